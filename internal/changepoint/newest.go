package changepoint

import (
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/arith"
)

const (
	// newestPoints is the longest run at the end that is judged by its size alone.
	newestPoints = 5
	// lately is how many points back an outlier is still remembered.
	lately = 100
	// jumpMargin is how many times further out than an earlier outlier a jump must be to outdo it.
	jumpMargin = 1.5
	// loneMargin is the same for a jump of one point.
	loneMargin = 2
	// hugeJump is the factor from which a jump is reported unless its like is common.
	hugeJump = 1.8
	// commonEvery is the number of points among which one outlier is not yet common.
	commonEvery = 30
)

// splitNewest gives the newest few points a segment of their own if they stand
// out. They are too few to prove a step in the usual way, but nothing after
// them says that they are outliers.
func (s *series) splitNewest(segments []segment) []segment {
	if len(s.x) < fewPoints {
		return segments
	}
	last := segments[len(segments)-1]
	deviations := s.deviations(segments)[max(0, last.to-lately):]
	for k := min(newestPoints, last.len()-2); k > 0; k-- {
		if cut := len(deviations) - k; s.standOut(deviations[cut:], deviations[:cut]) {
			rest := last
			rest.to, rest.level = last.to-k, last.level-last.slope*float64(k)/2
			return append(segments[:len(segments)-1], rest, s.flat(span{rest.to, last.to}))
		}
	}
	return segments
}

// standOut reports whether the newest deviations are all far out on one side,
// both for the noise and for the earlier outliers. Each point after the first
// outweighs one of those.
func (s *series) standOut(newest, earlier []float64) bool {
	jump := max(slices.Min(newest), -slices.Max(newest))
	if jump < outlierDistance*s.noise[len(s.x)-1].scale || jump < math.Abs(arith.Median(newest))/2 {
		return false
	}
	rivalFrom, allowed := jump/jumpMargin, len(newest)-1
	switch huge := jump > math.Log(hugeJump); {
	case huge && len(newest) == 1:
		if familiar(newest[0], earlier) {
			return false
		}
		allowed = 1
	case huge:
		rivalFrom, allowed = jump, allowed+len(earlier)/commonEvery
	case len(newest) == 1:
		rivalFrom = jump / loneMargin
	}
	for _, d := range earlier {
		if math.Abs(d) > rivalFrom {
			allowed--
		}
	}
	return allowed >= 0
}

// familiar reports whether an earlier outlier went about as far the same way,
// and was no freak: another one went a fair part of that distance.
func familiar(jump float64, earlier []float64) bool {
	const asFar, fairPart = 0.87, 1.0 / 3
	matched, large := false, 0
	for _, d := range earlier {
		matched = matched || d/jump > asFar
		if math.Abs(d/jump) > fairPart {
			large++
		}
	}
	return matched && large > 1
}

// unconfirmed reports whether right is the newest point alone, with only one
// run behind it. Repeats within that run will do in a short series. In a long one
// it takes another run, or twice the samples of the point before, all nearer to the new level.
func (s *series) unconfirmed(left, right segment) bool {
	if right.len() > 1 || right.to < len(s.x) {
		return false
	}
	previous, newest := s.points[left.to-1], s.points[right.from]
	if len(s.x) <= shortSeries && differ(previous, newest) {
		return false
	}
	rerun := newest.Rerun || len(newest.Samples) >= 2*previous.count()
	return !rerun || slices.ContainsFunc(newest.Samples, func(v float64) bool {
		return math.Abs(v-previous.Value) < math.Abs(v-newest.Value)
	})
}
