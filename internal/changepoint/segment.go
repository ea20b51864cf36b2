package changepoint

import (
	"math"
	"slices"
)

var (
	// slopeCost is how much dearer a drift is than a step.
	slopeCost = 1.0
	// shortestDrift is the fewest points that can show a drift.
	shortestDrift = 12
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

// fit returns the best level line for p near any of the given levels, or a
// sloping one where that pays.
func (s *series) fit(p span, levels ...float64) segment {
	best := segment{cost: math.Inf(1)}
	for _, level := range levels {
		best = cheaper(best, s.refine(segment{span: p, level: level}, false))
	}
	if p.len() < shortestDrift {
		return best
	}
	half := p.len() / 2
	early, late := roughMedian(s.x[p.from:p.from+half]), roughMedian(s.x[p.to-half:p.to])
	sloped := s.refine(segment{span: p, level: (early + late) / 2, slope: (late - early) / float64(p.len()-half)}, true)
	sloped.cost += s.penalty() + slopeCost
	return cheaper(best, sloped)
}

func cheaper(a, b segment) segment {
	if b.cost < a.cost {
		return b
	}
	return a
}

// refine improves a line by reweighted least squares, and prices it.
func (s *series) refine(g segment, sloping bool) segment {
	for range 3 {
		var sw, st, stt, sd, std float64
		for i := g.from; i < g.to; i++ {
			t, d := g.offset(i), s.x[i]-g.at(i)
			w := 1 / (tailFreedom*square(s.noise[i].scale) + d*d)
			sw, st, stt, sd, std = sw+w, st+w*t, stt+w*t*t, sd+w*d, std+w*t*d
		}
		tilt := 0.0
		if spread := sw*stt - st*st; sloping && spread > 0 {
			tilt = (sw*std - st*sd) / spread
		}
		g.level, g.slope = g.level+(sd-tilt*st)/sw, g.slope+tilt
	}
	g.cost = 0
	for i := g.from; i < g.to; i++ {
		g.cost += s.noise[i].cost(s.x[i] - g.at(i))
	}
	return g
}

// merge joins neighbours, weakest boundary first, until every boundary pays its
// penalty. A staircase that a slope explains better becomes one drifting segment.
func (s *series) merge(segments []segment) []segment {
	joined := make([]segment, len(segments)-1)
	for i := range joined {
		joined[i] = s.join(segments[i], segments[i+1])
	}
	for {
		weakest, least := -1, s.penalty()
		for i, both := range joined {
			if evidence := s.evidence(segments[i], segments[i+1], both); evidence < least {
				weakest, least = i, evidence
			}
		}
		if weakest < 0 {
			return segments
		}
		segments = slices.Replace(segments, weakest, weakest+2, joined[weakest])
		joined = slices.Delete(joined, weakest, weakest+1)
		for i := max(weakest-1, 0); i <= weakest && i < len(joined); i++ {
			joined[i] = s.join(segments[i], segments[i+1])
		}
	}
}

func (s *series) join(left, right segment) segment {
	return s.fit(span{left.from, right.to}, left.level, right.level)
}

// evidence is the cost that the boundary between two segments saves. A lone
// point is none: only splitEnds may give one a segment.
func (s *series) evidence(left, right, both segment) float64 {
	saved := both.cost - left.cost - right.cost
	if left.len() == 1 || right.len() == 1 {
		return -1 / (1 + max(saved, 0))
	}
	return saved
}
