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
	tailFreedom = 4.0
	// tailWeight is how many observations that assumption counts for.
	tailWeight = 30.0
	// guessWeight is how many observations the guessed scale counts for.
	guessWeight = 3.0
	// worstCost bounds what one point can prove, however far out it lies.
	worstCost = 7.5
	// blurRadius is the reach, in bins, of each of three smoothing passes.
	blurRadius = 6.0
)

// noise is the distribution of deviations from the level in one stretch of a
// series: a Student-t shape, reshaped by the deviations seen. So it learns a
// second hump or one heavy tail, and such points stop counting as evidence.
type noise struct {
	scale, perScale float64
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

// studentDensity is the assumed density in each bin.
var studentDensity = student()

func student() (density [2 * sideBins]float64) {
	total := 0.0
	for b := range density {
		z, width := binSpan(b)
		density[b] = math.Pow(1+z*z/tailFreedom, -(tailFreedom+1)/2)
		total += density[b] * width
	}
	for b := range density {
		density[b] /= total
	}
	return density
}

// newNoise shapes a distribution of that scale by the deviations, if any.
func newNoise(scale float64, deviations []float64) *noise {
	m := &noise{scale: scale, perScale: 1 / scale}
	for _, d := range deviations {
		m.costs[bin(d*m.perScale)]++
	}
	for range 3 {
		m.costs = blur(&m.costs)
	}
	peak := 0.0
	for b, count := range m.costs {
		_, width := binSpan(b)
		m.costs[b] = count/width + tailWeight*studentDensity[b]
		peak = max(peak, m.costs[b])
	}
	least := math.Exp(-worstCost)
	for b, density := range m.costs {
		m.costs[b] = -math.Log(density/peak + least)
	}
	return m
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
	return scale
}
