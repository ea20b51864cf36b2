package changepoint

import (
	"math"
	"slices"
)

const (
	// mostLevels bounds the work for each point.
	mostLevels = 128
	// mostRounds bounds how often the segments and the noise are estimated in turn.
	mostRounds = 4
)

// segment cuts the series into stretches of steady level or steady drift. Levels
// and noise each depend on the other, so they are estimated in turn.
func (s *series) segment() []segment {
	jitter := s.jitter()
	regimes := s.regimes(jitter)
	s.assumeNoise(regimes, jitter)
	levels := s.levels()
	var segments []segment
	for round := range mostRounds {
		s.penalty = stepPenalty(len(s.x), round)
		previous := segments
		segments = s.straighten(s.merge(s.partition(levels)))
		s.learnNoise(regimes, segments)
		if slices.EqualFunc(previous, segments, func(a, b segment) bool { return a.span == b.span }) {
			break
		}
	}
	return segments
}

// stepPenalty is what a step must save in cost among n points: more than one
// point can, more where there are more places to find one by chance, and more
// where the noise is known from few points.
//
// A step missed in the first round is learnt as noise, and so hides itself.
// Where there are points enough to learn from, that round is lenient, and the
// later ones, which judge by a noise fitted to the steps, are strict.
func stepPenalty(n, round int) float64 {
	const margin = 1.5
	penalty := 3.9 + math.Log(float64(n)) + 40/float64(n)
	switch {
	case n <= shortSeries:
		return penalty
	case round == 0:
		return penalty - margin
	}
	return penalty + margin
}

// levels lists the levels worth trying: those that the series visits, on a grid finer than its noise.
func (s *series) levels() []float64 {
	spacing := math.Inf(1)
	for _, m := range s.noise {
		spacing = min(spacing, m.scale/2)
	}
	visited := make([]float64, 0, len(s.x))
	for i := range len(s.x) - 4 {
		visited = append(visited, medianOfFive([5]float64(s.x[i:])))
	}
	visited = append(visited, roughMedian(s.x))
	for {
		if levels := thin(visited, spacing); len(levels) <= mostLevels {
			return levels
		}
		spacing *= 1.5
	}
}

// thin keeps the first value in each cell of a grid, and stops when there are too many.
func thin(values []float64, spacing float64) []float64 {
	var kept []float64
	taken := map[int64]bool{}
	for _, v := range values {
		if cell := int64(math.Floor(v / spacing)); !taken[cell] {
			taken[cell] = true
			if kept = append(kept, v); len(kept) > mostLevels {
				break
			}
		}
	}
	return kept
}

// partition finds the cheapest path through the levels by dynamic programming, in linear time.
func (s *series) partition(levels []float64) []segment {
	costs := make([]float64, len(levels)) // of the best path that ends at each level
	starts := make([]int, len(levels))    // where that path's last segment starts
	type choice struct{ start, level int }
	best := make([]choice, len(s.x))
	cheapest := 0.0
	for i, x := range s.x {
		m, jump, winner := s.noise[i], cheapest+s.penalty, 0
		cheapest = math.Inf(1)
		for l, level := range levels {
			cost := costs[l]
			if cost > jump {
				cost, starts[l] = jump, i
			}
			cost += m.cost(x - level)
			costs[l] = cost
			if cost < cheapest {
				cheapest, winner = cost, l
			}
		}
		best[i] = choice{starts[winner], winner}
	}
	var segments []segment
	for to := len(s.x); to > 0; to = best[to-1].start {
		c := best[to-1]
		segments = append(segments, s.fit(span{c.start, to}, levels[c.level]))
	}
	slices.Reverse(segments)
	return segments
}
