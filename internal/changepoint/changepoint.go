// Package changepoint finds the steps in a series of benchmark results, and
// says how sure it is of their positions. docs/detection.md has the method.
package changepoint

import (
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/arith"
)

// Point is one measured commit. Its numbers must be finite: a failed run is no point.
type Point struct {
	Value   float64
	Samples []float64 // repeats, if any
	Count   int       // repeats behind Value
	Spread  float64   // their standard deviation when only a summary is known
	Rerun   bool      // the repeats are known to come from separate runs
}

// Step is a sudden, lasting change of level, up or down.
type Step struct {
	At            int        // index of the first point after the best estimate of the position
	Before, After float64    // the levels on either side
	Positions     []Position // the credible positions: At, then the others, likeliest first
	Unconfirmed   bool       // rests on the newest point alone: needs one more run
	Recovered     bool       // the series later came back to (or beyond) the level before
}

// Position is the gap between points At-1 and At, and the chance that a step lies in it.
type Position struct {
	At          int
	Probability float64
}

// Drift is a gradual change over points From to To, both included. No one commit caused it.
type Drift struct {
	From, To      int
	Before, After float64
}

// Result is what a series shows. Steps and Drifts are oldest first.
type Result struct {
	Steps  []Step
	Drifts []Drift
	Noise  float64 // typical recent run-to-run deviation as a share of the level, up to 1; 0 under three points
	Doubt  string  // why nothing can be told, and what would help; else ""
}

// Detect finds the changes in points, which come in ancestry order with gaps
// left out. Threshold is the smallest relative change reported, as in 0.05.
func Detect(points []Point, threshold float64) Result {
	switch {
	case slices.ContainsFunc(points, Point.broken):
		return Result{Doubt: "a value is not a finite number; leave failed runs out"}
	case len(points) < 2:
		return Result{Doubt: "fewer than two commits are measured; measure another to compare with"}
	case len(points) == 2:
		return comparePair(points[0], points[1], threshold)
	}
	s := newSeries(points, threshold)
	return s.describe(s.splitNewest(s.splitShort(s.segment())))
}

// describe reports the segments' boundaries and slopes that reach the threshold.
func (s *series) describe(segments []segment) Result {
	result := Result{Noise: s.relativeNoise(segments[len(segments)-1])}
	steepest, previous := 0.0, 0
	for _, seg := range segments {
		steepest = max(steepest, math.Abs(seg.slope))
	}
	for i, seg := range segments {
		if first, last := s.ends(seg); seg.slope != 0 && reaches(first, last, s.threshold) {
			result.Drifts = append(result.Drifts, Drift{From: seg.from, To: seg.to - 1, Before: first, After: last})
		}
		if i == 0 {
			continue
		}
		if step, ok := s.stepBetween(segments[i-1], seg, steepest, previous); ok {
			step.Recovered = s.recovers(segments[i-1], segments[i:])
			result.Steps, previous = append(result.Steps, step), step.At
		}
	}
	if len(result.Steps) == 0 && len(result.Drifts) == 0 {
		result.Doubt = s.doubt()
	}
	return result
}

func (s *series) stepBetween(left, right segment, steepest float64, previous int) (Step, bool) {
	_, before := s.ends(left)
	after, _ := s.ends(right)
	if !reaches(before, after, s.threshold) || !s.sudden(left, right, steepest) {
		return Step{}, false
	}
	positions := s.positions(left, right, previous)
	return Step{
		At: positions[0].At, Before: before, After: after, Positions: positions,
		Unconfirmed: s.unconfirmed(left, right),
	}, true
}

// recovers reports whether the series, having stepped from left to later[0],
// comes back to within the threshold or the noise of where it was.
func (s *series) recovers(left segment, later []segment) bool {
	was := left.last()
	jump := later[0].first() - was
	slack := min(math.Abs(jump)/3, max(math.Log1p(s.threshold), s.noise[left.to-1].scale))
	back := func(level float64) bool { return (level-was)*math.Copysign(1, jump) <= slack }
	for i, seg := range later {
		if i > 0 && s.unconfirmed(later[i-1], seg) {
			break
		}
		if back(seg.first()) || back(seg.last()) {
			return true
		}
	}
	return false
}

// reaches reports whether the change is one to report. Any change from zero is.
func reaches(before, after, threshold float64) bool {
	const rounding = 1 - 1e-9
	return before != after && math.Abs(after-before) >= threshold*math.Abs(before)*rounding
}

func (p Point) broken() bool {
	return !arith.Finite(p.Value) || slices.ContainsFunc(p.Samples, func(v float64) bool { return !arith.Finite(v) })
}
