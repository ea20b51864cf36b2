package prune

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBudgetAgainstBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		total := 1 + random.IntN(11)
		runs := [][]int{{0}}
		for n := 1; n < total; n++ {
			if random.IntN(4) == 0 {
				runs = append(runs, nil)
			}
			runs[len(runs)-1] = append(runs[len(runs)-1], n)
		}
		budget := 1 + random.IntN(total+1)
		left := unpicked(runs, budget)
		got := longestStretch(runs, func(n int) bool { return slices.Contains(left, n) })
		best := total
		for taken := uint(1); taken < 1<<total; taken += 2 { // the newest is always taken
			if bits.OnesCount(taken) <= budget {
				best = min(best, longestStretch(runs, func(n int) bool { return taken&(1<<n) == 0 }))
			}
		}
		if got != best || slices.Contains(left, 0) || len(left) != max(0, total-budget) {
			t.Fatalf("%v with budget %d leaves %v: %d in a row, where %d is possible", runs, budget, left, got, best)
		}
	}
}

func longestStretch(runs [][]int, isLeft func(int) bool) (longest int) {
	for _, run := range runs {
		length := 0
		for _, n := range run {
			if length++; !isLeft(n) {
				length = 0
			}
			longest = max(longest, length)
		}
	}
	return longest
}
