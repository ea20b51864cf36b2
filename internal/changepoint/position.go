package changepoint

import (
	"cmp"
	"math"
	"slices"
)

// positions returns the smallest credible set of positions for the step between two segments, likeliest
// first, under a uniform prior. All of them lie after the point earliest.
func (m *model) positions(left, right segment, earliest int) []Position {
	p := span{max(left.tail(nearbyPoints).from, earliest), right.head(nearbyPoints).to}
	if m.areSeparated(span{p.from, left.to}, span{right.from, p.to}) {
		return []Position{{At: right.from, Probability: 1}}
	}
	// Moving the step past a point moves that point from the right line to the left one.
	all := make([]Position, 0, p.len()-1)
	logLikelihoods, sum := make([]float64, 0, p.len()-1), 0.0
	for i := p.from; i < p.to-1; i++ {
		sum += m.noise[i].cost(m.x[i]-right.at(i)) - m.noise[i].cost(m.x[i]-left.at(i))
		logLikelihoods = append(logLikelihoods, sum)
	}
	peak, total := slices.Max(logLikelihoods), 0.0
	for k, l := range logLikelihoods {
		all = append(all, Position{At: p.from + k + 1, Probability: math.Exp(l - peak)})
		total += all[k].Probability
	}
	slices.SortStableFunc(all, func(a, b Position) int { return cmp.Compare(b.Probability, a.Probability) })
	n := 0
	for covered := 0.0; n < len(all) && covered < credibility; n++ {
		all[n].Probability /= total
		covered += all[n].Probability
	}
	return slices.Clone(all[:n])
}
