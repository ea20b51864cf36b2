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
	return axis{max(sampledMedian(sizes)/2, slices.Max(sizes)*1e-100, math.SmallestNonzeroFloat64)}
}

func (a axis) transform(value float64) float64 {
	if a.linearUpTo == 0 {
		return math.Log(value)
	}
	return math.Asinh(value / a.linearUpTo)
}

func (a axis) invert(x float64) float64 {
	if a.linearUpTo == 0 {
		return math.Exp(x)
	}
	return math.Sinh(x) * a.linearUpTo
}

// relative converts a small distance at x to a fraction of the value there, at most 1.
func (a axis) relative(distance, x float64) float64 {
	value := a.invert(x)
	if value == 0 {
		return 0
	}
	return min(distance*math.Hypot(value, a.linearUpTo)/math.Abs(value), 1)
}

// trace is a series with its values transformed, ready to be fitted.
type trace struct {
	Series
	axis
	x []float64 // the transformed value of each point, minus its machine effect
	// effect is the machine effect that was subtracted from each x. It may be nil.
	effect     []float64
	threshold  float64
	priorScale float64 // the noise scale that is assumed until the residuals show it
	minScale   float64 // the lower bound on the noise scale, so that constant series have one
}

func newTrace(s Series, threshold float64) trace {
	x := make([]float64, len(s.Points))
	for i, p := range s.Points {
		x[i] = p.Value
	}
	a := axisFor(x)
	for i, value := range x {
		x[i] = a.transform(value)
	}
	return trace{Series: s, axis: a, x: x, threshold: threshold, priorScale: expectedNoise(s.Points, a), minScale: noiseFloor(threshold)}
}

// noiseFloor returns a noise scale that is negligible beside the threshold.
func noiseFloor(threshold float64) float64 { return min(max(threshold, 1e-5), 0.05) / 20 }

// expectedNoise returns the prior noise scale, from the repeats of the newest points if they have any.
// Repeats share a machine, so usualRunNoise is added for the noise between runs.
func expectedNoise(points []Point, a axis) float64 {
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
			values = append(values, t.invert(t.x[i]))
		}
	}
	return arith.Median(values)
}

// reachesThreshold reports whether a change is large enough to report. Any change from zero is.
func reachesThreshold(before, after, threshold float64) bool {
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
