package changepoint

import (
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/arith"
)

// segment is a stretch of a series and the line that it follows.
type segment struct {
	span
	level, slope float64 // the level is that at the middle
	cost         float64 // the negative log likelihood of its points, and the penalty of a slope
}

func (g segment) offset(i int) float64 { return float64(2*i-g.from-g.to+1) / 2 }
func (g segment) at(i int) float64     { return g.level + g.slope*g.offset(i) }
func (g segment) first() float64       { return g.at(g.from) }
func (g segment) last() float64        { return g.at(g.to - 1) }

// part returns the same line over fewer points, without its cost.
func (g segment) part(p span) segment {
	return segment{span: p, level: (g.at(p.from) + g.at(p.to-1)) / 2, slope: g.slope}
}

// flat returns the level line through the median of p, without its cost.
func (t trace) flat(p span) segment { return segment{span: p, level: arith.Median(p.of(t.x))} }

// residuals returns each point's distance from its segment's line.
func (t trace) residuals(segments []segment) []float64 {
	out := make([]float64, len(t.x))
	for _, g := range segments {
		for i := g.from; i < g.to; i++ {
			out[i] = t.x[i] - g.at(i)
		}
	}
	return out
}

// ends returns the level at a segment's first and last point, in the metric's own unit.
func (t trace) ends(g segment) (first, last float64) {
	if g.slope != 0 {
		return t.invert(g.first()), t.invert(g.last())
	}
	return t.medianValue(g.head(nearbyPoints)), t.medianValue(g.tail(nearbyPoints))
}

// fit returns the cheapest line for p: a level one near any of the given levels, or a sloping one.
func (m *model) fit(p span, levels ...float64) segment {
	best := segment{cost: math.Inf(1)}
	for _, level := range levels {
		if g := m.refine(segment{span: p, level: level}, false); g.cost < best.cost {
			best = g
		}
	}
	if p.len() < minPoints {
		return best
	}
	sloping := m.fitSlope(p)
	sloping.cost += slopePenalty * m.penalty
	if sloping.cost < best.cost {
		return sloping
	}
	return best
}

// fitSlope returns the best sloping line for two or more points.
func (m *model) fitSlope(p span) segment {
	half := p.len() / 2
	early, late := sampledMedian(p.head(half).of(m.x)), sampledMedian(p.tail(half).of(m.x))
	return m.refine(segment{span: p, level: (early + late) / 2, slope: (late - early) / float64(p.len()-half)}, true)
}

// isSudden reports whether a boundary is a jump. In a series with slopes it may only be where two lines
// meet along a smooth curve, so there two lines must fit the nearest points clearly better than one.
func (m *model) isSudden(left, right segment) bool {
	hasSlope := slices.ContainsFunc(m.segments, func(g segment) bool { return g.slope != 0 })
	if !hasSlope || min(left.len(), right.len()) < minPoints/2 {
		return true
	}
	before, after := left.tail(2*minPoints), right.head(2*minPoints)
	return m.fitSlope(span{before.from, after.to}).cost-m.fitSlope(before).cost-m.fitSlope(after).cost > stepPenalty
}

// refine improves a line by iteratively reweighted least squares for Student's t, and sets its cost.
func (m *model) refine(g segment, sloping bool) segment {
	coarse := 1 + g.len()/256 // the first iterations over a long segment use a sample of its points
	for _, stride := range [...]int{coarse, coarse, 1} {
		var sw, st, stt, sr, str float64 // weighted sums of offsets t and residuals r
		for i, t := g.from, g.offset(g.from); i < g.to; i, t = i+stride, t+float64(stride) {
			r := m.x[i] - g.level - g.slope*t
			w := 1 / (noiseDegrees*square(m.noise[i].scale) + r*r)
			sw, st, stt, sr, str = sw+w, st+w*t, stt+w*t*t, sr+w*r, str+w*t*r
		}
		tilt := 0.0
		if determinant := sw*stt - st*st; sloping && determinant > 0 {
			tilt = (sw*str - st*sr) / determinant
		}
		g.level, g.slope = g.level+(sr-tilt*st)/sw, g.slope+tilt
	}
	g.cost = 0
	for i, t := g.from, g.offset(g.from); i < g.to; i, t = i+1, t+1 {
		g.cost += m.noise[i].cost(m.x[i] - g.level - g.slope*t)
	}
	return g
}
