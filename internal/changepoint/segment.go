package changepoint

import (
	"math"

	"github.com/perfprune/perfprune/internal/arith"
)

const (
	// slopeCost is how much dearer a drift is than a step.
	slopeCost = 1
	// fewPoints is the length below which a stretch cannot show a drift.
	fewPoints = 12
)

// segment is a stretch of the series and the line that it follows.
type segment struct {
	span
	level, slope float64 // the level is that at the middle
	cost         float64
}

func (g segment) offset(i int) float64 { return float64(2*i-g.from-g.to+1) / 2 }
func (g segment) at(i int) float64     { return g.level + g.slope*g.offset(i) }
func (g segment) first() float64       { return g.at(g.from) }
func (g segment) last() float64        { return g.at(g.to - 1) }
func (g segment) rise() float64        { return math.Abs(g.last() - g.first()) }

// flat is the level line through the median of p, unpriced.
func (s *series) flat(p span) segment { return segment{span: p, level: arith.Median(s.x[p.from:p.to])} }

// fit returns the best level line for p near any of the given levels, or a
// sloping one where that pays.
func (s *series) fit(p span, levels ...float64) segment {
	best := segment{cost: math.Inf(1)}
	for _, level := range levels {
		best = cheaper(best, s.refine(segment{span: p, level: level}, false))
	}
	if p.len() < fewPoints {
		return best
	}
	sloped := s.incline(p)
	sloped.cost += s.penalty + slopeCost
	return cheaper(best, sloped)
}

// incline returns the best sloping line for two or more points.
func (s *series) incline(p span) segment {
	half := p.len() / 2
	early, late := roughMedian(s.x[p.from:p.from+half]), roughMedian(s.x[p.to-half:p.to])
	return s.refine(segment{span: p, level: (early + late) / 2, slope: (late - early) / float64(p.len()-half)}, true)
}

func cheaper(a, b segment) segment {
	if b.cost < a.cost {
		return b
	}
	return a
}

// refine improves a line by reweighted least squares, and prices it.
func (s *series) refine(g segment, sloping bool) segment {
	coarse := 1 + g.len()/256 // a long segment is first approached on a sample of its points
	for _, stride := range [...]int{coarse, coarse, 1} {
		var sw, st, stt, sd, std float64 // weighted sums over offsets t and deviations d
		for i, t := g.from, g.offset(g.from); i < g.to; i, t = i+stride, t+float64(stride) {
			d := s.x[i] - g.level - g.slope*t
			w := 1 / (fitFreedom*square(s.noise[i].scale) + d*d)
			sw, st, stt, sd, std = sw+w, st+w*t, stt+w*t*t, sd+w*d, std+w*t*d
		}
		tilt := 0.0
		if spread := sw*stt - st*st; sloping && spread > 0 {
			tilt = (sw*std - st*sd) / spread
		}
		g.level, g.slope = g.level+(sd-tilt*st)/sw, g.slope+tilt
	}
	g.cost = 0
	for i, t := g.from, g.offset(g.from); i < g.to; i, t = i+1, t+1 {
		g.cost += s.noise[i].cost(s.x[i] - g.level - g.slope*t)
	}
	return g
}
