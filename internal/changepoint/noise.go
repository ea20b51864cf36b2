package changepoint

import "math"

// Costs and evidence are in nats: natural logarithms of likelihood ratios.
const (
	// worstCost bounds what one point can prove, however far out it lies.
	worstCost = 8.25
	// shapeWeight is how many observations the Student-t shape counts for.
	shapeWeight = 15
	// mirrored is the share of a deviation that counts for the opposite side. Few
	// outliers are seen, and by chance they may all have gone one way.
	mirrored = 0.25
	// guessWeight is how many observations the guessed scale counts for.
	guessWeight = 3
	// fitFreedom is that of the Student-t weights with which scales and lines are fitted.
	fitFreedom = 3
	// outlierDistance is where, in noise scales, the far tail starts.
	outlierDistance = 6
)

// noise is the distribution of deviations from the level in one stretch of a
// series: a Student-t shape, bent to the deviations seen. So it learns a second
// hump or one heavy tail, and such points stop counting as evidence.
type noise struct {
	scale, perScale float64
	outliers        float64   // the share of deviations in the far tail
	costs           histogram // negative log density, 0 at its peak
}

func (m *noise) cost(deviation float64) float64 { return m.costs[bin(deviation*m.perScale)] }

// newNoise fits a distribution of that scale to the deviations. Trust, from 0 to
// 1, is how far they may bend it away from the Student-t shape.
func newNoise(scale float64, deviations []float64, trust float64) *noise {
	m := &noise{scale: scale, perScale: 1 / scale}
	var counts histogram
	for _, d := range deviations {
		counts[bin(d*m.perScale)] += 1 - mirrored
		counts[bin(-d*m.perScale)] += mirrored
		if math.Abs(d) > outlierDistance*scale {
			m.outliers += 1 / float64(len(deviations))
		}
	}
	t := likeliestShape(&counts)
	counts.smooth()
	var density histogram
	peak := 0.0
	for b, count := range counts {
		density[b] = t.density[b] * (trust*count/(t.mass[b]+1e-12) + shapeWeight)
		peak = max(peak, density[b])
	}
	least := math.Exp(-worstCost)
	for b := range density {
		m.costs[b] = -math.Log(density[b]/peak + least)
	}
	return m
}

// discount allows for neighbouring deviations being correlated, which makes
// each say less. A level far beyond the noise is no less of a surprise for it.
func (m *noise) discount(correlation float64) {
	if correlation <= 0 {
		return
	}
	independent := (1 - correlation) / (1 + correlation)
	for b := range m.costs {
		z, _ := binSpan(b)
		beyond := min(max(z/outlierDistance-1, 0), 1)
		m.costs[b] *= independent + (1-independent)*beyond
	}
}

// scaleOf estimates the width of the deviations' core, helped by the guess where they are few.
func (s *series) scaleOf(deviations []float64) float64 {
	const core = 0.85 // heavy-tailed shapes are wider than their scale
	sizes := magnitudes(deviations)
	for range guessWeight {
		sizes = append(sizes, s.guess)
	}
	scale := max(madToSigma*roughMedian(sizes), s.floor)
	for range 2 {
		sum, weights := 0.0, 0.0
		for _, d := range sizes {
			w := 1 / (fitFreedom*scale*scale + d*d)
			sum, weights = sum+w*d*d, weights+w
		}
		scale = max(min(scale, math.Sqrt(sum/weights)), s.floor)
	}
	return core * scale
}
