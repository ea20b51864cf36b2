package changepoint

import "math"

// noise is the distribution of the residuals in one stretch of a series: a symmetric kernel density
// estimate with Student's t as its prior. If the residuals have a second mode or a heavy tail, points
// there cost little, and so are weak evidence of a step.
type noise struct {
	scale, perScale float64
	costs           histogram // the negative log density, which is 0 at the peak
}

func (n *noise) cost(residual float64) float64 { return n.costs[bin(residual*n.perScale)] }

// newNoise estimates the density of the residuals, which may be none.
//
// Autocorrelated points say less than independent ones, so their costs are scaled by the effective
// sample size of an AR(1) process. The scaling fades out for outliers, which correlation cannot explain.
func newNoise(scale float64, residuals []float64, autocorrelation float64) *noise {
	n := &noise{scale: scale, perScale: 1 / scale}
	var counts histogram
	for _, r := range residuals {
		counts[bin(r*n.perScale)]++
	}
	counts = counts.smoothed()

	// The counts correct the prior by a factor (Hjort and Glad's estimator), which does not blur the peak.
	var density histogram
	peak := 0.0
	for b := range density {
		density[b] = priorDensity[b] * (counts[b]/priorMass[b] + priorShapeWeight)
		peak = max(peak, density[b])
	}
	minDensity, effective := math.Exp(-maxPointCost), (1-autocorrelation)/(1+autocorrelation)
	for b := range density {
		distance, _ := binMiddle(b)
		outlier := min(max(distance/outlierDistance-1, 0), 1)
		n.costs[b] = -math.Log(density[b]/peak+minDensity) * (effective + (1-effective)*outlier)
	}
	return n
}

// histogram has a value for each range of distances from the level, in noise scales. The bins are
// even in z/(z+binMedian), so they are narrow near zero and the last one has no end.
type histogram [bins]float64

const bins, binMedian = 64, 4

func bin(z float64) int {
	z = math.Abs(z)
	return min(int(bins*z/(z+binMedian)), bins-1)
}

func binMiddle(b int) (z, width float64) {
	u := (float64(b) + 0.5) / bins
	return binMedian * u / (1 - u), binMedian / square(1-u) / bins
}

// smoothed applies a triangular kernel, reflected at both ends. The result is not normalized.
func (h *histogram) smoothed() (out histogram) {
	for b, count := range h {
		if count == 0 {
			continue
		}
		for offset := 1 - kernelWidth; offset < kernelWidth; offset++ {
			to := max(b+offset, -1-b-offset)
			out[min(to, 2*bins-1-to)] += count * float64(kernelWidth-abs(offset))
		}
	}
	return out
}

// priorDensity is that of Student's t. priorMass is each bin's probability, smoothed like the counts.
var priorDensity, priorMass = func() (density, mass histogram) {
	total := 0.0
	for b := range density {
		z, width := binMiddle(b)
		density[b] = math.Pow(1+z*z/noiseDegrees, -(noiseDegrees+1)/2.0)
		mass[b] = density[b] * width
		total += mass[b]
	}
	for b := range mass {
		mass[b] /= total
	}
	return density, mass.smoothed()
}()

// scaleOf estimates the scale of a t distribution from the median absolute residual. A few copies of
// the prior scale are added, which matter only if the residuals are few.
func (t trace) scaleOf(residuals []float64) float64 {
	const medianOfT = 0.816 // of the size of a t variable with 2 degrees of freedom
	sizes := magnitudes(residuals)
	for range priorScaleWeight {
		sizes = append(sizes, t.priorScale)
	}
	return max(sampledMedian(sizes)/medianOfT, t.minScale)
}

// autocorrelation returns the lag-1 autocorrelation of the residuals, with outliers winsorized, less
// what chance alone may give. It is at least 0 and less than 1.
func autocorrelation(residuals []float64, scale float64) float64 {
	var previous, product, power float64
	for _, r := range residuals {
		z := min(max(r/scale, -outlierDistance), outlierDistance)
		product, power, previous = product+z*previous, power+z*z, z
	}
	return max(product/(power+1)-chanceCorrelation/math.Sqrt(float64(len(residuals))), 0)
}

// differences returns each point's difference from the one before, scaled to the noise of one point.
// They show the noise before the levels are known, because a step disturbs only one of them.
func (t trace) differences() []float64 {
	out := make([]float64, len(t.x))
	out[0] = t.priorScale
	for i := 1; i < len(out); i++ {
		out[i] = (t.x[i] - t.x[i-1]) / math.Sqrt2
	}
	return out
}

// noiseRegimes cuts the series where its noise changes in size, as after a move to other runners. It is
// binary segmentation of the logarithms of the differences' sizes.
func (t trace) noiseRegimes(differences []float64) []span {
	const leastVariance = 0.1 // a constant series has none
	sizes, sums := make([]float64, len(differences)), make([]float64, len(differences)+1)
	for i, d := range differences {
		sizes[i] = math.Log(math.Abs(d) + t.minScale)
		sums[i+1] = sums[i] + sizes[i]
	}
	var cut func(span) []span
	cut = func(p span) []span {
		at, gain := bestCut(sums, p)
		variance := (sumOfSquares(p.of(sizes)) - gain) / float64(p.len())
		if gain < varianceChange*max(variance, leastVariance) {
			return []span{p}
		}
		return append(cut(span{p.from, at}), cut(span{at, p.to})...)
	}
	return cut(span{0, len(differences)})
}

// bestCut returns the cut of p that lowers the sum of squares most, given cumulative sums.
func bestCut(sums []float64, p span) (at int, gain float64) {
	n := float64(p.len())
	centre := (sums[p.to] - sums[p.from]) / n
	for i := p.from + minPoints; i <= p.to-minPoints; i++ {
		k := float64(i - p.from)
		if g := square(sums[i]-sums[p.from]-k*centre) * n / (k * (n - k)); g > gain {
			at, gain = i, g
		}
	}
	return at, gain
}
