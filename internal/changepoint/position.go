package changepoint

import (
	"cmp"
	"math"
	"slices"
)

const (
	// credibility is the probability that a step's positions add up to.
	credibility = 0.99
	// clearPosition is the probability from which a position leads whatever lies around it.
	clearPosition = 0.75
	// reach is how many points on either side of a boundary bear on its position.
	reach = 200
	// levelStride is the distance between the levels tried for a segment, in noise scales over the root of its length.
	levelStride = 1.5
)

// positions weighs each place between two segments' far ends as the step's
// position. Where no point is anywhere near halfway, there is only one.
// It lies after the step before, which may have been placed inside left.
func (s *series) positions(left, right segment, previous int) []Position {
	p := span{max(left.from, left.to-reach, previous), min(right.to, right.from+reach)}
	if s.separated(span{p.from, left.to}, span{right.from, p.to}) {
		return []Position{{At: right.from, Probability: 1}}
	}
	before, after := s.likelihoods(left, p, p.from, 1), s.likelihoods(right, p, p.to-1, -1)
	all := make([]Position, p.len()-1)
	total := math.Inf(-1)
	for k := range all {
		weight := before[k] + after[len(all)-1-k]
		all[k], total = Position{At: p.from + k + 1, Probability: weight}, addLogs(total, weight)
	}
	for k := range all {
		all[k].Probability = math.Exp(all[k].Probability - total)
	}
	return centred(credible(all))
}

// likelihoods walks p from start, and gives for each k the log likelihood that
// the first k+1 points follow g. It sums over the levels that g may really have.
func (s *series) likelihoods(g segment, p span, start, direction int) []float64 {
	out := make([]float64, p.len()-1)
	uncertainty := levelStride * s.noise[g.from+g.len()/2].scale / math.Sqrt(float64(g.len()))
	for shift := -3.0; shift <= 3; shift++ {
		sum := 0.0
		for k := range out {
			i := start + k*direction
			sum -= s.noise[i].cost(s.x[i] - g.at(i) - shift*uncertainty)
			if shift == -3 {
				out[k] = sum
			} else {
				out[k] = addLogs(out[k], sum)
			}
		}
	}
	return out
}

// credible keeps the fewest positions that together are credible, likeliest first.
func credible(all []Position) []Position {
	slices.SortStableFunc(all, func(a, b Position) int { return cmp.Compare(b.Probability, a.Probability) })
	n, total := 0, 0.0
	for ; n < len(all) && total < credibility; n++ {
		total += all[n].Probability
	}
	return slices.Clone(all[:n])
}

// centred moves to the front the position with most probability at or near it,
// unless the likeliest is clear. The peak of a spread is often at its edge, and
// whoever looks for the cause starts at the first position and its neighbours.
func centred(positions []Position) []Position {
	const near, exactBonus = 2, 0.1
	if positions[0].Probability >= clearPosition {
		return positions
	}
	best, most := 0, 0.0
	for i, p := range positions {
		around := exactBonus * p.Probability
		for _, q := range positions {
			if max(p.At-q.At, q.At-p.At) <= near {
				around += q.Probability
			}
		}
		if around > most {
			best, most = i, around
		}
	}
	centre := positions[best]
	return slices.Insert(slices.Delete(positions, best, best+1), 0, centre)
}
