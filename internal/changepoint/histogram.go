package changepoint

import "math"

// Deviations are binned like floating-point numbers: finely near zero, and ever
// more coarsely in the tails. Finding a bin then takes no logarithm.
const (
	binBits    = 5
	binOctaves = 8
	binOffset  = 2.0
	sideBins   = binOctaves << binBits
)

// histogram has a value for each bin of deviations, in noise scales, most negative first.
type histogram [2 * sideBins]float64

func bin(z float64) int {
	bits := math.Float64bits(math.Abs(z)+binOffset) - math.Float64bits(binOffset)
	i := int(min(bits>>(52-binBits), sideBins-1))
	sign := int(int64(math.Float64bits(z)) >> 63) // all ones if negative, which mirrors i
	return sideBins + (i ^ sign)
}

// binSpan returns the distance of a bin's middle from zero, and its width.
func binSpan(b int) (middle, width float64) {
	i := max(b-sideBins, sideBins-1-b)
	edge := func(i int) float64 {
		return math.Float64frombits(math.Float64bits(binOffset)+uint64(i)<<(52-binBits)) - binOffset
	}
	return (edge(i) + edge(i+1)) / 2, edge(i+1) - edge(i)
}

// smooth applies a moving average three times, which is nearly a Gaussian kernel.
func (h *histogram) smooth() {
	const radius = 8
	var sums [len(h) + 1]float64
	for range 3 {
		for b, v := range h {
			sums[b+1] = sums[b] + v
		}
		for b := range h {
			h[b] = (sums[min(b+radius+1, len(h))] - sums[max(b-radius, 0)]) / (2*radius + 1)
		}
	}
}

// shape is a Student-t distribution of scale 1.
type shape struct {
	density, logDensity histogram
	mass                histogram // smoothed like the counts that it is compared with
}

// shapes run from the lightest tails to the heaviest.
var shapes = [...]*shape{student(5), student(2.5), student(1.3)}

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
	t.mass.smooth()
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
