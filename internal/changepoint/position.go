package changepoint

import (
	"cmp"
	"math"
	"slices"
)

const (
	// credibility is the probability that a step's positions add up to.
	credibility = 0.98
	// reach is how many points on either side of a boundary bear on its position.
	reach = 200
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
	return credible(all)
}

// likelihoods walks p from start, and gives for each k the log likelihood that
// the first k+1 points follow g. It sums over the levels that g may really have.
func (s *series) likelihoods(g segment, p span, start, direction int) []float64 {
	out := make([]float64, p.len()-1)
	uncertainty := s.noise[g.from+g.len()/2].scale / math.Sqrt(float64(g.len()))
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
