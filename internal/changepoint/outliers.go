package changepoint

import (
	"math"
	"slices"
)

// splitOutlierRuns gives a run of outliers a segment of its own if chance is unlikely to have made
// it. Such a run is too short to pay the step penalty. It is the newest points of a series, or a
// regression that was soon mended.
func (m *model) splitOutlierRuns(segments []segment) (out []segment) {
	if len(m.x) < fewPoints {
		return segments
	}
	residuals := m.residuals(segments)
	for _, g := range segments {
		for from := g.from + 2; from < g.to; from++ {
			run := m.outlierRun(residuals, span{from, g.to})
			if run.len() == 0 {
				continue
			}
			from = run.to - 1
			if run.from >= g.from+2 && m.isOwnLevel(residuals, run, g) {
				out = append(out, g.part(span{g.from, run.from}), m.flat(run))
				g = g.part(span{run.to, g.to})
			}
		}
		if g.len() > 0 {
			out = append(out, g)
		}
	}
	return out
}

// outlierRun returns the outliers at the start of p that lie within a factor of two of the first.
func (m *model) outlierRun(residuals []float64, p span) span {
	to := p.from
	for to < p.to && math.Abs(residuals[to]) > min(outlierDistance*m.noise[to].scale, math.Log(hugeJump)) {
		if ratio := residuals[to] / residuals[p.from]; ratio < 0.5 || ratio > 2 {
			break
		}
		to++
	}
	return span{p.from, to}
}

// isOwnLevel judges a run of outliers within a segment. One that is over could have been anywhere,
// so it needs ln(n) more surprise, and it needs three points.
func (m *model) isOwnLevel(residuals []float64, run span, within segment) bool {
	distance, needed := slices.Min(magnitudes(run.of(residuals))), float64(strongEvidence)
	switch isOver := run.to < len(m.x); {
	case isOver && (run.len() < confirmingPoints || run.to == within.to):
		return false
	case isOver:
		needed += math.Log(float64(len(m.x)))
	case distance > math.Log(hugeJump):
		needed /= 2
	}
	others := slices.Concat(span{0, run.from}.tail(memory).of(residuals), span{run.to, len(m.x)}.head(memory).of(residuals))
	first, next := outlierChances(distance, others, m.noise[run.from].scale)
	return -math.Log(first)-float64(run.len()-1)*math.Log(next) >= needed
}

// outlierChances estimates, from the other residuals, the probability that one reaches a distance,
// and that the next one then does too, as outliers may come in bursts.
//
// A residual that went as far counts fully, and a nearer one by the fourth power of its share of the
// distance. A few imagined residuals with a heavier tail keep the estimate above zero.
func outlierChances(distance float64, others []float64, scale float64) (first, next float64) {
	const imaginedAt = outlierDistance / 2 // noise scales
	var reached, inPairs, previous float64
	for _, r := range others {
		share := square(square(min(1, math.Abs(r)/distance)))
		reached, inPairs, previous = reached+share, inPairs+share*previous, share
	}
	first = (reached + guessWeight*square(min(1, imaginedAt*scale/distance))) / float64(len(others)+guessWeight)
	return first, max(first, inPairs/(reached+1))
}
