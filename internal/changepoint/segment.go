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
	sloped := s.incline(p)
	sloped.cost += s.penalty() + slopeCost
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
		var sw, st, stt, sd, std float64
		for i, t := g.from, g.offset(g.from); i < g.to; i, t = i+stride, t+float64(stride) {
			d := s.x[i] - g.level - g.slope*t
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
	for i, t := g.from, g.offset(g.from); i < g.to; i, t = i+1, t+1 {
		g.cost += s.noise[i].cost(s.x[i] - g.level - g.slope*t)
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
	saved = min(saved, s.sorting(left, right))
	return saved - burstCost*s.noise[right.from].wild/float64(min(left.len(), right.len()))
}

var burstCost = 12.0

var sortK, sortK2, sortShare = 1.6, 1.1, 0.1

// sorting bounds a boundary's evidence where both levels occur on both sides of
// it, as when runs land on two kinds of machine. All that counts then is how
// unevenly the two kinds are shared out.
func (s *series) sorting(left, right segment) float64 {
	if left.slope != 0 || right.slope != 0 {
		return math.Inf(1)
	}
	half := (right.first() - left.last()) / 2
	strays := func(g segment, towards float64) (n float64) {
		for i := g.from; i < g.to; i++ {
			if (s.x[i]-g.at(i))/towards > 1 {
				n++
			}
		}
		return n
	}
	l, r, nl, nr := strays(left, half), strays(right, -half), float64(left.len()), float64(right.len())
	if l+r < max(2, sortShare*(nl+nr)) {
		return math.Inf(1)
	}
	k := sortK
if min(nl,nr)<12{k=sortK2}
	return k * (entropy(l+nr-r, nl+nr) - entropy(l, nl) - entropy(r, nr))
}

// entropy is the cost of saying which k of n points are of one kind.
func entropy(k, n float64) float64 {
	if k == 0 || k == n {
		return 0
	}
	return -k*math.Log(k/n) - (n-k)*math.Log(1-k/n)
}

// straighten joins three segments at a time where that is cheaper. A drift can
// pass for a staircase whose every single stair looks sound.
func (s *series) straighten(segments []segment) []segment {
	before := len(segments)
	for i := 0; i+2 < len(segments); i++ {
		a, b, c := segments[i], segments[i+1], segments[i+2]
		if all := s.fit(span{a.from, c.to}, a.level); all.cost < a.cost+b.cost+c.cost+2*s.penalty() {
			segments = slices.Replace(segments, i, i+3, all)
		}
	}
	if len(segments) == before {
		return segments
	}
	return s.merge(segments)
}

var sharpReach, sharpEvidence = 20.0, 7.0

// sudden reports whether a boundary next to a drift is a step, and not just
// the place where one straight line takes over from another along a curve.
func (s *series) sudden(left, right segment) bool {
	if left.slope == 0 && right.slope == 0 || min(left.len(), right.len()) <= newestPoints {
		return true
	}
	before := span{max(left.from, left.to-int(sharpReach)), left.to}
	after := span{right.from, min(right.to, right.from+int(sharpReach))}
	return s.incline(span{before.from, after.to}).cost-s.incline(before).cost-s.incline(after).cost > sharpEvidence
}
