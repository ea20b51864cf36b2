package changepoint

import (
	"math"

	"github.com/aclements/go-moremath/mathx"
)

// gate corrects for multiple comparisons: the more metrics there are, the more evidence a step needs
// to stop a pipeline. A step passes if it lasts long enough or is large enough.
type gate struct {
	metrics float64
}

// logExcessMetrics is ln(metrics/fewMetrics). If it is not positive, every step passes.
func (g gate) logExcessMetrics() float64 { return math.Log(g.metrics / fewMetrics) }

// passesTTest is a one-sided t-test at a significance level, with Bonferroni's correction.
func (g gate) passesTTest(t, freedom, rate float64) bool {
	return g.logExcessMetrics() <= 0 || studentTail(t, freedom) <= rate/g.metrics
}

// passesWelchTest compares the repeats of two points, with Bonferroni's correction. A rank test of a
// few samples could not reach so small a p-value.
func (g gate) passesWelchTest(before, after Point) bool {
	return g.logExcessMetrics() <= 0 || before.isTestable() && after.isTestable() && welchP(before, after)/2 <= falseAlarmRate/g.metrics
}

// isLargeEnough tests the size of a step against the standard deviation of the nearby points,
// outliers included.
func (g gate) isLargeEnough(m *model, left, right segment, rate float64) bool {
	before, after := left.tail(nearbyPoints).of(m.x), right.head(nearbyPoints).of(m.x)
	n := float64(len(before) + len(after))
	squares := sumOfSquares(before) + sumOfSquares(after) + priorScaleWeight*square(m.priorScale)
	deviation := math.Sqrt(squares / (n - 2 + priorScaleWeight))
	if g.passesTTest(math.Abs(right.first()-left.last())/deviation, sizeTestDegrees, rate) {
		return true
	}
	// A few points cannot show the noise, so fall back on the repeats of the two beside the step.
	return len(m.x) < minPoints && g.passesWelchTest(m.Points[left.to-1], m.Points[right.from])
}

// lastsLongEnough reports whether a step has outlasted a burst of outliers, passes Fisher's exact test,
// and has twice the evidence that finding it took. With less, the next runs often make it vanish.
func (g gate) lastsLongEnough(m *model, left, right segment) bool {
	if g.logExcessMetrics() <= 0 {
		return true
	}
	return right.len() > longestBurst &&
		m.fisherEvidence(left, right) >= exactPower*g.logExcessMetrics() &&
		m.evidence(left, right) >= 2*m.penalty
}

// evidence returns the log likelihood ratio of two segments against one.
func (m *model) evidence(left, right segment) float64 {
	left, right = m.refine(left, false), m.refine(right, false)
	return m.fit(span{left.from, right.to}, left.level, right.level).cost - left.cost - right.cost
}

// fisherEvidence returns -ln(p) of Fisher's exact test, on which side of a step's midpoint the points
// before and after it lie. It assumes nothing about the distribution of the noise.
func (t trace) fisherEvidence(left, right segment) float64 {
	half := (right.first() - left.last()) / 2
	nl, nr := left.len(), right.len()
	early, late := int(t.countBeyond(left, half)), nr-int(t.countBeyond(right, -half))
	p := 0.0
	for k := late; k <= min(nr, early+late); k++ {
		p += math.Exp(mathx.Lchoose(nr, k) + mathx.Lchoose(nl, early+late-k) - mathx.Lchoose(nl+nr, early+late))
	}
	return -math.Log(p)
}
