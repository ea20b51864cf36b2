package changepoint

import "math"

const (
	// shortestRegime is the fewest points from which a noise of their own is learnt.
	shortestRegime = 15
	// regimeEvidence is the squared z-score at which the noise is held to have changed.
	regimeEvidence = 30
)

// span is the points from one index up to, but without, another.
type span struct{ from, to int }

func (p span) len() int { return p.to - p.from }

// jitter is the difference between neighbours, scaled to one point's noise. It
// needs no knowledge of the levels, as a step disturbs only one of its values.
func (s *series) jitter() []float64 {
	out := make([]float64, len(s.x))
	for i := 1; i < len(out); i++ {
		out[i] = (s.x[i] - s.x[i-1]) / math.Sqrt2
	}
	out[0] = s.guess
	return out
}

// regimes cuts the series where its noise changes in size, as on a move to other runners.
func (s *series) regimes(jitter []float64) []span {
	sums := make([]float64, len(jitter)+1)
	sizes := make([]float64, len(jitter))
	for i, d := range jitter {
		sizes[i] = math.Log(math.Abs(d) + s.floor)
		sums[i+1] = sums[i] + sizes[i]
	}
	var cut func(span) []span
	cut = func(p span) []span {
		at, gain := bestCut(sums, p)
		variance := (squares(sizes[p.from:p.to]) - gain) / float64(p.len())
		if gain < regimeEvidence*max(variance, 0.1) {
			return []span{p}
		}
		return append(cut(span{p.from, at}), cut(span{at, p.to})...)
	}
	return cut(span{0, len(jitter)})
}

// bestCut finds the cut that lowers the sum of squares most, given cumulative sums.
func bestCut(sums []float64, p span) (at int, gain float64) {
	n := float64(p.len())
	centre := (sums[p.to] - sums[p.from]) / n
	for i := p.from + shortestRegime; i <= p.to-shortestRegime; i++ {
		k := float64(i - p.from)
		if g := square(sums[i]-sums[p.from]-k*centre) * n / (k * (n - k)); g > gain {
			at, gain = i, g
		}
	}
	return at, gain
}

// assumeNoise gives each regime the plain shape that fits its jitter.
func (s *series) assumeNoise(regimes []span, jitter []float64) {
	for _, p := range regimes {
		d := jitter[p.from:p.to]
		s.setNoise(p, newNoise(s.scaleOf(d), d, 0))
	}
}

// learnNoise gives each regime the noise that the segments leave unexplained.
func (s *series) learnNoise(regimes []span, segments []segment) {
	deviations := s.deviations(segments)
	byChance := 1.5 / math.Sqrt(float64(len(s.x)))
	correlation := min(s.autocorrelation(deviations)-byChance, 0.9)
	for _, p := range regimes {
		d := deviations[p.from:p.to]
		scale := s.scaleOf(d)
		if len(d) < shortestRegime {
			d = nil
		}
		m := newNoise(scale, d, 1)
		m.discount(correlation)
		s.setNoise(p, m)
	}
}

func (s *series) setNoise(p span, m *noise) {
	for i := p.from; i < p.to; i++ {
		s.noise[i] = m
	}
}

func (s *series) deviations(segments []segment) []float64 {
	out := make([]float64, len(s.x))
	for _, seg := range segments {
		for i := seg.from; i < seg.to; i++ {
			out[i] = s.x[i] - seg.at(i)
		}
	}
	return out
}

// autocorrelation is that of neighbouring deviations, with outliers clipped.
func (s *series) autocorrelation(deviations []float64) float64 {
	var previous, product, power float64
	for i, d := range deviations {
		z := min(max(d*s.noise[i].perScale, -3), 3)
		product, power, previous = product+z*previous, power+z*z, z
	}
	return product / (power + 1)
}
