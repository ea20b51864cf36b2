package changepoint

import (
	"math"
	"slices"
)

// model is a trace of three or more points, with the segments and the noise that explain it best.
type model struct {
	trace
	segments []segment
	noise    []*noise // of each point
	// isSwitch says of each segment whether it starts with a switch within a pool of machines.
	isSwitch []bool
	penalty  float64 // by how much a step must lower the cost
}

// fitModel estimates the segments and the noise in turn, as each depends on the other.
func fitModel(t trace, extraPenalty float64) *model {
	// A short series pays as much as a longer one, because its noise is less well known.
	n := float64(max(len(t.x), shortSeries))
	m := &model{
		trace: t, noise: make([]*noise, len(t.x)),
		penalty: math.Log(n) + stepPenalty + extraPenalty,
	}
	differences := t.differences()
	regimes := t.noiseRegimes(differences)
	for _, p := range regimes {
		m.setNoise(p, newNoise(t.scaleOf(p.of(differences)), nil, 0))
	}
	levels := m.candidateLevels()
	for range fitRounds {
		previous := m.segments
		m.segments = m.merge(m.partition(levels))
		if slices.EqualFunc(previous, m.segments, func(a, b segment) bool { return a.span == b.span }) {
			break
		}
		m.learnNoise(regimes)
	}
	m.segments = m.splitOutlierRuns(m.splitCleanGroups(m.segments))
	m.isSwitch = make([]bool, len(m.segments))
	for i := 1; i < len(m.segments); i++ {
		m.isSwitch[i] = m.switchesBackAndForth(m.segments, i, machineSwitches) || m.switchesAmongSeveralLevels(m.segments, i)
	}
	return m
}

// learnNoise estimates the noise of each regime from the residuals of the current segments.
func (m *model) learnNoise(regimes []span) {
	all := m.residuals(m.segments)
	for _, p := range regimes {
		residuals := p.of(all)
		scale := m.scaleOf(residuals)
		correlation := autocorrelation(residuals, scale)
		if p.len() < minPoints {
			residuals = nil
		}
		m.setNoise(p, newNoise(scale, residuals, correlation))
	}
}

func (m *model) setNoise(p span, n *noise) {
	for i := p.from; i < p.to; i++ {
		m.noise[i] = n
	}
}

// candidateLevels returns the levels that partition may use: values of the running median, about half
// a noise scale apart, or further if that would make too many.
func (m *model) candidateLevels() []float64 {
	const mostLevels = 64 // bounds the work for each point
	spacing := math.Inf(1)
	for _, n := range m.noise {
		spacing = min(spacing, n.scale/2)
	}
	visited := make([]float64, 0, len(m.x))
	for i := range len(m.x) - 4 {
		visited = append(visited, medianOfFive([5]float64(m.x[i:])))
	}
	visited = append(visited, sampledMedian(m.x))
	for ; ; spacing *= 1.5 {
		if levels := firstInEachCell(visited, spacing, mostLevels); levels != nil {
			return levels
		}
	}
}

// firstInEachCell returns the first value in each cell of a grid, or nil if there are more than limit.
func firstInEachCell(values []float64, spacing float64, limit int) (kept []float64) {
	taken := map[int64]bool{}
	for _, v := range values {
		cell := int64(math.Floor(v / spacing))
		if taken[cell] {
			continue
		}
		if len(kept) == limit {
			return nil
		}
		taken[cell], kept = true, append(kept, v)
	}
	return kept
}

// partition finds the cheapest sequence of levels with the Viterbi algorithm, in linear time.
func (m *model) partition(levels []float64) []segment {
	costs := make([]float64, len(levels)) // of the best path that ends at each level
	starts := make([]int, len(levels))    // where the last segment of that path starts
	type choice struct{ start, level int }
	best := make([]choice, len(m.x))
	cheapest := 0.0
	for i, x := range m.x {
		n, afterStep, winner := m.noise[i], cheapest+m.penalty, 0
		cheapest = math.Inf(1)
		for l, level := range levels {
			cost := costs[l]
			if cost > afterStep {
				cost, starts[l] = afterStep, i
			}
			cost += n.cost(x - level)
			costs[l] = cost
			if cost < cheapest {
				cheapest, winner = cost, l
			}
		}
		best[i] = choice{starts[winner], winner}
	}
	var segments []segment
	for to := len(m.x); to > 0; to = best[to-1].start {
		c := best[to-1]
		segments = append(segments, m.fit(span{c.start, to}, levels[c.level]))
	}
	slices.Reverse(segments)
	return segments
}

// merge joins neighbouring segments, weakest boundary first, until each boundary has more evidence
// than the penalty. Stairs that a slope explains better become one sloping segment.
func (m *model) merge(segments []segment) []segment {
	boundaries := make([]boundary, len(segments)-1)
	for i := range boundaries {
		boundaries[i] = m.boundaryBetween(segments[i], segments[i+1])
	}
	for {
		weakest, least := -1, m.penalty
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
			boundaries[i] = m.boundaryBetween(segments[i], segments[i+1])
		}
	}
}

// boundary has the one segment that two neighbours would make, and the evidence for keeping them apart.
type boundary struct {
	joined   segment
	evidence float64
}

func (m *model) boundaryBetween(left, right segment) boundary {
	joined := m.fit(span{left.from, right.to}, left.level, right.level)
	return boundary{joined, min(joined.cost-left.cost-right.cost, m.mixedEvidence(left, right))}
}

// mixedEvidence is an upper bound on the evidence for a boundary when some points lie at the other
// side's level, as when runs land on two kinds of machine. Only the proportion of points at each level
// may then have changed, so the bound is a G-test of those proportions. With no such point it is infinite.
func (m *model) mixedEvidence(left, right segment) float64 {
	half := (right.first() - left.last()) / 2
	if max(math.Abs(left.last()-left.first()), math.Abs(right.last()-right.first())) >= math.Abs(half) {
		return math.Inf(1) // with so steep a slope, there are no two distinct levels
	}
	l, r := m.countBeyond(left, half), m.countBeyond(right, -half)
	nl, nr := float64(left.len()), float64(right.len())
	if l+r == 0 {
		return math.Inf(1)
	}
	return mixedFactor * gTest(l, nl, nr-r, nr)
}

// countBeyond counts the points of a segment that lie further from its line than a signed distance.
func (t trace) countBeyond(g segment, distance float64) (n float64) {
	for i := g.from; i < g.to; i++ {
		if (t.x[i]-g.at(i))/distance > 1 {
			n++
		}
	}
	return n
}
