package changepoint

import "math"

// Deviations are binned on a floating-point scale: finely near zero, and ever
// more coarsely in the tails. A cost is then one look-up.
const (
	binBits    = 5
	binOctaves = 8
	binOffset  = 2.0
	sideBins   = binOctaves << binBits
)

var (
	// tailFreedom is that of the Student-t distribution assumed beforehand.
	tailFreedom = 3.0
	// tailWeight is how many observations that assumption counts for.
	tailWeight = 30.0
	// guessWeight is how many observations the guessed scale counts for.
	guessWeight = 3.0
	// worstCost bounds what one point can prove, however far out it lies.
	worstCost = 6.5
	// blurRadius is the reach, in bins, of each of three smoothing passes.
	blurRadius = 8.0
)

// noise is the distribution of deviations from the level in one stretch of a
// series: a Student-t shape, reshaped by the deviations seen. So it learns a
// second hump or one heavy tail, and such points stop counting as evidence.
type noise struct {
	scale, perScale float64
	wild            float64
	costs           [2 * sideBins]float64 // negative log density, 0 at its peak
}

func (m *noise) cost(deviation float64) float64 { return m.costs[bin(deviation*m.perScale)] }

func bin(z float64) int {
	bits := math.Float64bits(math.Abs(z)+binOffset) - math.Float64bits(binOffset)
	i := int(min(bits>>(52-binBits), sideBins-1))
	return sideBins + (i ^ int(int64(math.Float64bits(z))>>63))
}

// binSpan returns the distance of a bin's middle from zero, and its width.
func binSpan(b int) (middle, width float64) {
	i := max(b-sideBins, sideBins-1-b)
	edge := func(i int) float64 {
		return math.Float64frombits(math.Float64bits(binOffset)+uint64(i)<<(52-binBits)) - binOffset
	}
	return (edge(i) + edge(i+1)) / 2, edge(i+1) - edge(i)
}

type histogram = [2 * sideBins]float64

// shape is a Student-t distribution of scale 1.
type shape struct {
	density, logDensity histogram
	mass                histogram // smoothed like the deviations that it is compared with
}

// shapes run from the lightest tails to the heaviest.
var shapes = mk()
var nu1, nu2, nu3 = 5.0, 2.5, 1.3

func mk() []*shape { return []*shape{student(nu1), student(nu2), student(nu3)} }

func student(freedom float64) *shape {
	var t shape
	total := 0.0
	for b := range t.density {
		z, width := binSpan(b)
		t.density[b] = math.Pow(1+z*z/freedom, -(freedom+1)/2)
		total += t.density[b] * width
	}
	for b := range t.density {
		_, width := binSpan(b)
		t.density[b] /= total
		t.logDensity[b], t.mass[b] = math.Log(t.density[b]), t.density[b]*width
	}
	smooth(&t.mass)
	return &t
}

// likeliestShape picks the tails that fit the counts best; with none, the lightest.
func likeliestShape(counts *histogram) (best *shape) {
	most := math.Inf(-1)
	for _, t := range shapes {
		likelihood := 0.0
		for b, count := range counts {
			likelihood += count * t.logDensity[b]
		}
		if likelihood > most {
			best, most = t, likelihood
		}
	}
	return best
}

// newNoise fits a distribution of that scale to the deviations. Trust, from 0 to
// 1, is how far they may bend it away from the Student-t shape.
func newNoise(scale float64, deviations []float64, trust float64) *noise {
	m := &noise{scale: scale, perScale: 1 / scale}
	var counts histogram
	for _, d := range deviations {
		counts[bin(d*m.perScale)]++
		if math.Abs(d) > wildZ*scale {
			m.wild += wildK / float64(len(deviations))
		}
	}
	m.wild = min(m.wild, 1)
	t := likeliestShape(&counts)
	smooth(&counts)
	peak := 0.0
	for b, count := range counts {
		m.costs[b] = t.density[b] * (trust*count/(t.mass[b]+1e-12) + tailWeight)
		peak = max(peak, m.costs[b])
	}
	least := math.Exp(-worstCost)
	for b, density := range m.costs {
		m.costs[b] = -math.Log(density/peak + least)
	}
	return m
}

// discount allows for neighbouring deviations being correlated, which makes
// each say less. A level far beyond the noise is no less of a surprise for it.
func (m *noise) discount(correlation float64) {
	independent := (1 - correlation) / (1 + correlation)
	for b := range m.costs {
		z, _ := binSpan(b)
		beyond := min(max((z-farFrom)/farFrom, 0), 1)
		m.costs[b] *= independent + (1-independent)*beyond
	}
}

var farFrom = 6.0

func smooth(h *histogram) {
	for range 3 {
		*h = blur(h)
	}
}

func blur(counts *[2 * sideBins]float64) (out [2 * sideBins]float64) {
	r := int(blurRadius)
	var sums [2*sideBins + 1]float64
	for b, count := range counts {
		sums[b+1] = sums[b] + count
	}
	for b := range out {
		out[b] = (sums[min(b+r+1, len(out))] - sums[max(b-r, 0)]) / float64(2*r+1)
	}
	return out
}

// scaleOf estimates the width of the deviations' core, helped by the guess where they are few.
func (s *series) scaleOf(deviations []float64) float64 {
	sizes := magnitudes(deviations)
	for range int(guessWeight) {
		sizes = append(sizes, s.guess)
	}
	scale := max(madToSigma*roughMedian(sizes), s.floor)
	for range 2 {
		sum, weights := 0.0, 0.0
		for _, d := range sizes {
			w := 1 / (tailFreedom + square(d/scale))
			sum, weights = sum+w*d*d, weights+w
		}
		scale = max(min(scale, math.Sqrt(sum/weights)), s.floor)
	}
	return scale * shrink
}

var shrink = 0.85
var wildZ, wildK = 5.0, 12.0
