package changepoint

import (
	"math"

	"github.com/aclements/go-moremath/mathx"
)

// gate bounds false alarms over all metrics together: the more there are, the more evidence a step
// needs before it may stop a pipeline. A step can bring that evidence by lasting or by its size.
type gate struct {
	metrics float64
}

// excess is the logarithm of the factor by which there are more than a few metrics.
func (g gate) excess() float64 { return math.Log(g.metrics / fewMetrics) }

// admitsScore applies a Bonferroni correction to a statistic that follows Student's t.
func (g gate) admitsScore(t, freedom, rate float64) bool {
	return g.excess() <= 0 || studentTail(t, freedom) <= rate/g.metrics
}

// admitsRepeats applies it to Welch's test. A rank test of a few samples cannot give so small a p-value.
func (g gate) admitsRepeats(before, after Point) bool {
	return g.excess() <= 0 || before.isTestable() && after.isTestable() && welchP(before, after)/2 <= falseAlarmRate/g.metrics
}

// admitsBySize reports whether a step is far beyond all noise seen near it, outliers included.
func (g gate) admitsBySize(m *model, left, right segment, rate float64) bool {
	before, after := left.tail(memory).of(m.x), right.head(memory).of(m.x)
	n := float64(len(before) + len(after))
	deviation := math.Sqrt((sumOfSquares(before) + sumOfSquares(after) + guessWeight*square(m.guess)) / (n - 2 + guessWeight))
	if g.admitsScore(math.Abs(right.first()-left.last())/deviation, sizeFreedom, rate) {
		return true
	}
	// A few points say little of the noise, so their repeats count as they do for two points.
	return len(m.x) < fewPoints && g.admitsRepeats(m.Points[left.to-1], m.Points[right.from])
}

// admitsByDuration reports whether enough points lie on each side of a step.
func (g gate) admitsByDuration(m *model, left, right segment) bool {
	if g.excess() <= 0 {
		return true
	}
	return right.len() > confirmingPoints && m.exactEvidence(left, right) >= exactPower*g.excess() && m.evidence(left, right) >= 2*m.penalty
}

// evidence returns by how much a boundary's log likelihood ratio exceeds the step penalty.
func (m *model) evidence(left, right segment) float64 {
	left, right = m.refine(left, false), m.refine(right, false)
	return m.fit(span{left.from, right.to}, left.level, right.level).cost - left.cost - right.cost
}

// exactEvidence returns -ln(p) of Fisher's exact test, on which side of a step's midpoint the points
// before and after it lie. It assumes nothing about the distribution of the noise.
func (t trace) exactEvidence(left, right segment) float64 {
	half := (right.first() - left.last()) / 2
	nl, nr := left.len(), right.len()
	early, late := int(t.countBeyond(left, half)), nr-int(t.countBeyond(right, -half))
	p := 0.0
	for k := late; k <= min(nr, early+late); k++ {
		p += math.Exp(mathx.Lchoose(nr, k) + mathx.Lchoose(nl, early+late-k) - mathx.Lchoose(nl+nr, early+late))
	}
	return -math.Log(p)
}
