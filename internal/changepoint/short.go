package changepoint

import (
	"math"
	"slices"
)

// splitCleanGroups cuts a short series wherever it falls into two well-separated groups. In a bisection,
// one side of the step may be a single point, which is too little evidence for the step penalty.
func (m *model) splitCleanGroups(segments []segment) []segment {
	for len(m.x) <= shortSeries {
		i, at := m.cleanestCut(segments)
		if at == 0 {
			break
		}
		g := segments[i]
		segments = slices.Replace(segments, i, i+1, m.flat(span{g.from, at}), m.flat(span{at, g.to}))
	}
	return segments
}

// cleanestCut returns a segment and the point before which to cut it, which is 0 if no cut is clean.
func (m *model) cleanestCut(segments []segment) (index, at int) {
	priorScale := m.priorScale
	if len(segments) > 1 {
		priorScale = max(priorScale, secondStepNoise)
	}
	total := priorScaleWeight * priorScale * priorScale
	for _, g := range segments {
		total += sumOfSquares(g.of(m.x))
	}
	freedom := float64(len(m.x)-len(segments)-1) + priorScaleWeight
	best := 0.0
	for i, g := range segments {
		for cut := g.from + 1; cut < g.to; cut++ {
			left, right := span{g.from, cut}, span{cut, g.to}
			if !m.areSeparated(left, right) || m.isSpike(left) || m.isSpike(right) {
				continue
			}
			a, b := left.of(m.x), right.of(m.x)
			variance := (total - sumOfSquares(g.of(m.x)) + sumOfSquares(a) + sumOfSquares(b)) / freedom
			distance := math.Abs(mean(a)-mean(b)) / math.Sqrt(variance)
			if distance > best && (distance > groupDistance || len(segments) == 1 && m.repeatsShowStep(left, right)) {
				best, index, at = distance, i, cut
			}
		}
	}
	return index, at
}

// repeatsShowStep reports whether the repeats of the two points at a cut differ significantly, and the
// other points lie at their levels. So a step that two commits show survives measuring a third.
func (m *model) repeatsShowStep(left, right span) bool {
	before, after := m.Points[left.to-1], m.Points[right.from]
	tolerance := levelTolerance * math.Abs(m.x[right.from]-m.x[left.to-1])
	return width(left.of(m.x)) <= tolerance && width(right.of(m.x)) <= tolerance &&
		reachesThreshold(before.Value, after.Value, m.threshold) && repeatsDiffer(before, after)
}

// isSpike reports whether p is one point that lies above or below both its neighbours.
func (t trace) isSpike(p span) bool {
	i := p.from
	return p.len() == 1 && i > 0 && i+1 < len(t.x) && (t.x[i]-t.x[i-1])*(t.x[i+1]-t.x[i]) < 0
}

// areSeparated reports whether two groups do not overlap, and the empty band between them is wide
// beside the distance between their means.
func (t trace) areSeparated(left, right span) bool {
	a, b := left.of(t.x), right.of(t.x)
	band := max(slices.Min(b)-slices.Max(a), slices.Min(a)-slices.Max(b))
	return band > (1-2*levelTolerance)*math.Abs(mean(a)-mean(b))
}
