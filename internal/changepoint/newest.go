package changepoint

import (
	"math"
	"slices"
)

var (
	// newestPoints is the longest run at the end that is judged by its size alone.
	newestPoints = 5
	// lately is how many points back an outlier is still remembered.
	lately = 100
	// jumpDistance is how many noise scales such a run must be from the level.
	jumpDistance = 6.0
	// jumpMargin is how many times further out it must be than earlier outliers.
	jumpMargin = 1.5
	rivalK     = 1.0
)

// splitNewest gives the newest few points a segment of their own if they stand
// out. They are too few to prove a step in the usual way, but nothing after
// them says that they are outliers.
func (s *series) splitNewest(segments []segment) []segment {
	last := segments[len(segments)-1]
	if last.len() < shortestDrift {
		return segments
	}
	deviations := s.deviations(segments)[max(0, last.to-lately):]
	for k := newestPoints; k > 0; k-- {
		if cut := len(deviations) - k; s.standOut(deviations[cut:], deviations[:cut]) {
			rest := span{last.from, last.to - k}
			level := (last.at(rest.from) + last.at(rest.to-1)) / 2
			return append(segments[:len(segments)-1], segment{span: rest, level: level, slope: last.slope}, s.flat(span{rest.to, last.to}))
		}
	}
	return segments
}

// standOut reports whether the newest deviations are all far out on one side,
// both for the noise and for the earlier outliers. Each point after the first outweighs one of those.
func (s *series) standOut(newest, earlier []float64) bool {
	jump := max(slices.Min(newest), -slices.Max(newest))
	if jump < jumpDistance*s.noise[len(s.x)-1].scale || jump < math.Abs(median(newest))/2 {
		return false
	}
	rivals := 0
	for _, d := range earlier {
		if math.Abs(d)*jumpMargin > jump {
			rivals++
		}
	}
	return float64(rivals) <= rivalK*float64(len(newest)-1)
}

// unconfirmed reports whether right is the newest point alone, with only one run behind it.
func (s *series) unconfirmed(left, right segment) bool {
	if right.len() > 1 || right.to < len(s.x) {
		return false
	}
	previous, newest := s.points[left.to-1], s.points[right.from]
	if len(s.x) <= shortSeries && differ(previous, newest) {
		return false
	}
	rerun := len(newest.Samples) >= 2*previous.count()
	return !rerun || slices.ContainsFunc(newest.Samples, func(v float64) bool {
		return math.Abs(v-previous.Value) < math.Abs(v-newest.Value)
	})
}
