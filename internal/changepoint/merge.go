package changepoint

import (
	"math"
	"slices"
)

const (
	// burstCost, spread over its points, is charged to a short segment in a
	// series rich in outliers, as those come in bursts.
	burstCost = 24
	// newestBurstCost is lower: a regression that is still there is the one not to miss.
	newestBurstCost = 6
	// richInOutliers is the share of outliers at which these are charged in full.
	richInOutliers = 0.08
)

// boundary holds what two neighbouring segments would be as one, and the cost saved by keeping them apart.
type boundary struct {
	joined   segment
	evidence float64
}

// merge joins neighbours, weakest boundary first, until every boundary pays its
// penalty. Stairs that a slope explains better become one drifting segment.
func (s *series) merge(segments []segment) []segment {
	boundaries := make([]boundary, len(segments)-1)
	for i := range boundaries {
		boundaries[i] = s.weigh(segments[i], segments[i+1])
	}
	for {
		weakest, least := -1, s.penalty
		for i, b := range boundaries {
			if b.evidence < least {
				weakest, least = i, b.evidence
			}
		}
		if weakest < 0 {
			return segments
		}
		segments = slices.Replace(segments, weakest, weakest+2, boundaries[weakest].joined)
		boundaries = slices.Delete(boundaries, weakest, weakest+1)
		for i := max(weakest-1, 0); i <= weakest && i < len(boundaries); i++ {
			boundaries[i] = s.weigh(segments[i], segments[i+1])
		}
	}
}

func (s *series) weigh(left, right segment) boundary {
	joined := s.fit(span{left.from, right.to}, left.level, right.level)
	saved := min(joined.cost-left.cost-right.cost, s.sorting(left, right))
	burst := burstCost / float64(min(left.len(), right.len()))
	if right.to == len(s.x) && right.len() < left.len() {
		burst = newestBurstCost / float64(right.len())
	}
	return boundary{joined, saved - burst*min(s.noise[right.from].outliers/richInOutliers, 1)}
}

// sorting bounds a boundary's evidence where both levels occur on both sides of
// it, as when runs land on two kinds of machine. What counts then is how
// unevenly the two kinds are shared out.
func (s *series) sorting(left, right segment) float64 {
	const fewStrays, strayShare = 3, 0.1
	half := (right.first() - left.last()) / 2
	if max(left.rise(), right.rise()) >= math.Abs(half) {
		return math.Inf(1)
	}
	l, r := s.strays(left, half), s.strays(right, -half)
	nl, nr := float64(left.len()), float64(right.len())
	if l+r < max(fewStrays, strayShare*(nl+nr)) {
		return math.Inf(1)
	}
	// The values say more than their kinds do, but a brief excursion could have been anywhere.
	allowance := 1.6
	if s.excursion(left) || s.excursion(right) {
		allowance = 1.1
	}
	return allowance * (entropy(l+nr-r, nl+nr) - entropy(l, nl) - entropy(r, nr))
}

// strays counts a segment's points that lie beyond a signed distance from its line.
func (s *series) strays(g segment, distance float64) (n float64) {
	for i := g.from; i < g.to; i++ {
		if (s.x[i]-g.at(i))/distance > 1 {
			n++
		}
	}
	return n
}

func (s *series) excursion(g segment) bool {
	return g.len() < fewPoints && g.from > 0 && g.to < len(s.x)
}

// straighten joins three segments at a time where that is cheaper. A drift can
// pass for a staircase whose every single stair looks sound.
func (s *series) straighten(segments []segment) []segment {
	before := len(segments)
	for i := 0; i+2 < len(segments); i++ {
		a, b, c := segments[i], segments[i+1], segments[i+2]
		if all := s.fit(span{a.from, c.to}, a.level); all.cost < a.cost+b.cost+c.cost+2*s.penalty {
			segments = slices.Replace(segments, i, i+3, all)
		}
	}
	if len(segments) == before {
		return segments
	}
	return s.merge(segments)
}

// sudden reports whether a boundary is a step, and not just the place where one
// straight line takes over from another along a curve. That is in question
// where the series' steepest drift could soon cover the jump.
func (s *series) sudden(left, right segment, steepest float64) bool {
	const window, evidence = 20, 7
	if math.Abs(right.first()-left.last()) > 3*window*steepest || min(left.len(), right.len()) <= newestPoints {
		return true
	}
	before := span{max(left.from, left.to-window), left.to}
	after := span{right.from, min(right.to, right.from+window)}
	return s.incline(span{before.from, after.to}).cost-s.incline(before).cost-s.incline(after).cost > evidence
}
