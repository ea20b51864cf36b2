package changepoint

import (
	"math"
	"slices"
)

// splitOutlierRuns gives consecutive outliers a segment of their own if they are unlikely to be chance.
// This finds steps with too few points for the step penalty: those at the newest commits, and
// regressions that were soon fixed.
func (m *model) splitOutlierRuns(segments []segment) (out []segment) {
	if len(m.x) < minPoints {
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
			if run.from >= g.from+2 && m.isUnlikelyRun(residuals, run, g) {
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

// isUnlikelyRun tests a run of outliers against the other outliers nearby. A run that has ended could
// have been at any of n places, so its p-value must be n times smaller.
func (m *model) isUnlikelyRun(residuals []float64, run span, within segment) bool {
	distance, needed := slices.Min(magnitudes(run.of(residuals))), float64(strongEvidence)
	hasEnded := run.to < len(m.x)
	switch {
	case hasEnded && (run.len() < longestBurst || run.to == within.to):
		return false
	case hasEnded:
		needed += math.Log(float64(len(m.x)))
	case distance > math.Log(hugeJump):
		needed /= 2
	}
	others := slices.Concat(span{0, run.from}.tail(nearbyPoints).of(residuals), span{run.to, len(m.x)}.head(nearbyPoints).of(residuals))
	first, next := outlierChances(distance, others, m.noise[run.from].scale)
	return -math.Log(first)-float64(run.len()-1)*math.Log(next) >= needed
}

// outlierChances estimates from the other residuals the probability that one is at least a distance
// out, and the probability that the next one then is too, since outliers come in bursts.
//
// The count is smoothed: a nearer residual counts by the fourth power of its fraction of the distance.
// A few pseudo-residuals with a heavier tail keep the estimate above zero.
func outlierChances(distance float64, others []float64, scale float64) (first, next float64) {
	const pseudoResidual = outlierDistance / 2 // noise scales
	var reached, inPairs, previous float64
	for _, r := range others {
		share := square(square(min(1, math.Abs(r)/distance)))
		reached, inPairs, previous = reached+share, inPairs+share*previous, share
	}
	first = (reached + priorScaleWeight*square(min(1, pseudoResidual*scale/distance))) / float64(len(others)+priorScaleWeight)
	return first, max(first, inPairs/(reached+1))
}
