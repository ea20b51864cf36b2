package window

import (
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// numberingStart returns the position in lineage from which pull requests are this repository's.
// A project that was split off another keeps its history, and with it the other's numbers. The
// sign of that is a point on the first-parent line where the numbers fall to a fraction, and stay
// there. It returns 0 if there is none.
func numberingStart(lineage *history.Lineage) int {
	const (
		sample    = 25 // pull requests on each side; a few old ones that land late do not move the median
		minSample = 5
	)
	var numbers, positions []int
	for at, c := range lineage.Commits {
		if pr := lineage.PR(c.Hash); pr != 0 && lineage.OnFirstParentLine(c.Hash) {
			numbers, positions = append(numbers, pr), append(positions, at)
		}
	}
	isFall := func(before, after int) bool { return before > 4*after+100 }
	median := func(numbers []int) int { return slices.Sorted(slices.Values(numbers))[len(numbers)/2] }
	for i := len(numbers) - minSample; i >= minSample; i-- {
		if !isFall(numbers[i-1], numbers[i]) {
			continue
		}
		before, after := numbers[max(0, i-sample):i], numbers[i:min(len(numbers), i+sample)]
		if isFall(median(before), median(after)) {
			return positions[i-1] + 1
		}
	}
	return 0
}
