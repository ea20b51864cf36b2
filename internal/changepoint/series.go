package changepoint

import (
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/arith"
)

const (
	// usualNoise is assumed of single values until the series shows otherwise.
	usualNoise = 0.02
	// usualRunNoise is assumed on top of what the repeats within a run show.
	usualRunNoise = 0.01
)

// series holds three or more points on an axis where noise is additive.
type series struct {
	points    []Point
	values    []float64
	x         []float64 // the values on the axis
	unit      float64   // 0 if the axis is logarithmic; else it is linear up to about this size
	threshold float64
	penalty   float64 // the evidence that a step needs in this round

	guess float64  // the scale of noise expected beforehand
	floor float64  // the least scale of noise; finer detail cannot reach the threshold
	noise []*noise // for each point
}

func newSeries(points []Point, threshold float64) *series {
	n := len(points)
	s := &series{
		points: points, threshold: threshold,
		values: make([]float64, n), x: make([]float64, n), noise: make([]*noise, n),
		floor: min(max(threshold, 1e-5), 0.05) / 20,
	}
	for i, p := range points {
		s.values[i] = p.Value
	}
	s.unit = linearUnit(s.values)
	for i, v := range s.values {
		s.x[i] = s.toAxis(v)
	}
	s.guess = s.guessNoise()
	return s
}

// linearUnit is 0 for positive values, and otherwise their typical size.
func linearUnit(values []float64) float64 {
	if slices.Min(values) > 0 {
		return 0
	}
	sizes := slices.DeleteFunc(magnitudes(values), func(v float64) bool { return v == 0 })
	if len(sizes) == 0 {
		return 1
	}
	return max(roughMedian(sizes)/2, slices.Max(sizes)*1e-100, math.SmallestNonzeroFloat64)
}

func (s *series) toAxis(v float64) float64 {
	if s.unit == 0 {
		return math.Log(v)
	}
	return math.Asinh(v / s.unit)
}

func (s *series) fromAxis(x float64) float64 {
	if s.unit == 0 {
		return math.Exp(x)
	}
	return math.Sinh(x) * s.unit
}

// guessNoise takes the newest points' repeats as a hint. It counts for only a
// few observations, as repeats share a machine and understate the noise between runs.
func (s *series) guessNoise() float64 {
	var errors []float64
	for _, p := range s.points[max(0, len(s.points)-shortSeries):] {
		if len(p.Samples) > 1 || p.Spread > 0 {
			errors = append(errors, min(1, p.standardError()/math.Hypot(p.Value, s.unit)))
		}
	}
	switch changes := len(slices.Compact(slices.Clone(s.values))) - 1; {
	case len(errors) > 0:
		return math.Hypot(arith.Median(errors), usualRunNoise)
	case 2*changes < len(s.values): // mostly exact repeats, as with a count
		return usualRunNoise
	}
	return usualNoise
}

// ends returns a segment's level at its first and last point, in the points' own unit.
func (s *series) ends(seg segment) (first, last float64) {
	if seg.slope != 0 {
		return s.fromAxis(seg.first()), s.fromAxis(seg.last())
	}
	const nearby = 100
	values := s.values[seg.from:seg.to]
	n := min(len(values), nearby)
	return arith.Median(values[:n]), arith.Median(values[len(values)-n:])
}

func (s *series) relativeNoise(newest segment) float64 {
	scale := s.noise[newest.to-1].scale
	if level := s.fromAxis(newest.last()); level != 0 {
		return min(scale*math.Hypot(level, s.unit)/math.Abs(level), 1)
	}
	return 0
}
