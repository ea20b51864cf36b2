package changepoint

import (
	"fmt"
	"math"
	"slices"
)

var (
	// shortSeries is the most points that a bisection is expected to have. There,
	// one point may be all that a side of the step has.
	shortSeries = 40
	// loneDistance is how many noise scales a point at either end must be from the rest.
	loneDistance = 5.0
	// loneMargin is how many times further out it must be than earlier outliers.
	loneMargin = 1.5
)

// splitEnds gives the newest point, and the oldest of a short series, a segment
// of its own if it stands out. Nothing beyond it says that it is a mere outlier.
func (s *series) splitEnds(segments []segment) []segment {
	n := len(s.x)
	if last := segments[len(segments)-1]; last.len() > 1 {
		if rest := s.trim(last, span{last.from, n - 1}); s.standsOut(n-1, rest, segments) {
			segments = append(segments[:len(segments)-1], rest, s.lone(n-1))
		}
	}
	if first := segments[0]; first.len() > 1 && n <= shortSeries {
		if rest := s.trim(first, span{1, first.to}); s.standsOut(0, rest, segments) {
			segments = slices.Replace(segments, 0, 1, s.lone(0), rest)
		}
	}
	return segments
}

func (s *series) lone(i int) segment { return segment{span: span{i, i + 1}, level: s.x[i]} }

func (s *series) trim(g segment, p span) segment {
	if p.len() < shortestDrift {
		return segment{span: p, level: median(s.x[p.from:p.to])}
	}
	return segment{span: p, level: g.at(p.from)/2 + g.at(p.to-1)/2, slope: g.slope}
}

// standsOut reports whether point i is far from its neighbours, both for the
// noise and for the outliers that the series has had lately.
func (s *series) standsOut(i int, rest segment, segments []segment) bool {
	const lately = 100
	deviations := s.deviations(append(slices.Clone(segments), rest))
	others := slices.Delete(deviations, i, i+1)[max(0, len(s.x)-lately):]
	jump := math.Abs(s.x[i] - rest.at(i))
	rivals := 0
	for _, d := range others {
		if math.Abs(d)*loneMargin > jump {
			rivals++
		}
	}
	return jump > loneDistance*s.scaleOf(others) && rivals == 0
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

// doubt explains a lack of findings in a few points that do differ.
func (s *series) doubt() string {
	n := len(s.x)
	if n >= shortestDrift || !reaches(s.values[0], s.values[n-1], s.threshold) {
		return ""
	}
	return fmt.Sprintf("%d commits are too few to tell a change of this size from noise; measure more commits, or take more samples at each", n)
}
