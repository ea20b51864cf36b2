package changepoint

import (
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/arith"
)

// axis maps values to a scale on which noise is additive. It is logarithmic if all values are
// positive. Otherwise it is the inverse hyperbolic sine, which is linear near zero.
type axis struct {
	linearUpTo float64 // 0 if the axis is logarithmic
}

func axisFor(values []float64) axis {
	if slices.Min(values) > 0 {
		return axis{}
	}
	sizes := slices.DeleteFunc(magnitudes(values), func(v float64) bool { return v == 0 })
	if len(sizes) == 0 {
		return axis{1}
	}
	// The lower bounds keep value/linearUpTo finite.
	return axis{max(roughMedian(sizes)/2, slices.Max(sizes)*1e-100, math.SmallestNonzeroFloat64)}
}

func (a axis) position(value float64) float64 {
	if a.linearUpTo == 0 {
		return math.Log(value)
	}
	return math.Asinh(value / a.linearUpTo)
}

func (a axis) value(position float64) float64 {
	if a.linearUpTo == 0 {
		return math.Exp(position)
	}
	return math.Sinh(position) * a.linearUpTo
}

// relative converts a small distance at a position to a fraction of the value there, at most 1.
func (a axis) relative(distance, position float64) float64 {
	value := a.value(position)
	if value == 0 {
		return 0
	}
	return min(distance*math.Hypot(value, a.linearUpTo)/math.Abs(value), 1)
}

// trace is a series on its axis, with what is assumed of its noise.
type trace struct {
	Series
	axis
	x []float64 // the position of each point, less its effect
	// effect is the part of each point's position that is put down to the machine. It may be nil.
	effect    []float64
	threshold float64
	guess     float64 // the noise scale that is expected before the series is seen
	floor     float64 // the least noise scale: finer detail cannot reach the threshold
}

func newTrace(s Series, threshold float64) trace {
	x := make([]float64, len(s.Points))
	for i, p := range s.Points {
		x[i] = p.Value
	}
	a := axisFor(x)
	for i, value := range x {
		x[i] = a.position(value)
	}
	return trace{Series: s, axis: a, x: x, threshold: threshold, guess: guessNoise(s.Points, a), floor: noiseFloor(threshold)}
}

func noiseFloor(threshold float64) float64 { return min(max(threshold, 1e-5), 0.05) / 20 }

// guessNoise takes the repeats of the newest points as a hint. Repeats share a machine, so they
// understate the noise between runs.
func guessNoise(points []Point, a axis) float64 {
	var errors []float64
	for _, p := range points[max(0, len(points)-shortSeries):] {
		if len(p.Samples) > 1 || p.Spread > 0 {
			errors = append(errors, min(1, p.standardError()/math.Hypot(p.Value, a.linearUpTo)))
		}
	}
	if len(errors) > 0 {
		return math.Hypot(arith.Median(errors), usualRunNoise)
	}
	changes := 0
	for i := 1; i < len(points); i++ {
		if points[i].Value != points[i-1].Value {
			changes++
		}
	}
	if 2*changes < len(points) { // mostly exact repeats, as with a count
		return usualRunNoise
	}
	return usualNoise
}

// without returns the trace with a further machine effect taken out.
func (t trace) without(effect []float64) trace {
	x, total := make([]float64, len(t.x)), slices.Clone(effect)
	for i := range x {
		x[i] = t.x[i] - effect[i]
		if t.effect != nil {
			total[i] += t.effect[i]
		}
	}
	t.x, t.effect = x, total
	return t
}

// medianValue returns the median of some points in their own unit, with the machine effect taken out.
func (t trace) medianValue(p span) float64 {
	values := make([]float64, 0, p.len())
	for i := p.from; i < p.to; i++ {
		if t.effect == nil || t.effect[i] == 0 {
			values = append(values, t.Points[i].Value) // exact, where the axis would round
		} else {
			values = append(values, t.value(t.x[i]))
		}
	}
	return arith.Median(values)
}

// reaches reports whether a change is large enough to report. Any change from zero is.
func reaches(before, after, threshold float64) bool {
	const rounding = 1 - 1e-9
	return before != after && math.Abs(after-before) >= threshold*math.Abs(before)*rounding
}

// span is the points from one index up to, but without, another.
type span struct{ from, to int }

func (p span) len() int { return p.to - p.from }

// head returns the first n points of the span, or all if there are fewer.
func (p span) head(n int) span { return span{p.from, min(p.to, p.from+n)} }

// tail returns the last n points of the span, or all if there are fewer.
func (p span) tail(n int) span { return span{max(p.from, p.to-n), p.to} }

func (p span) of(values []float64) []float64 { return values[p.from:p.to] }
