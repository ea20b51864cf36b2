package changepoint

import (
	"cmp"
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

// madToSigma turns a median absolute deviation into a normal standard deviation.
const madToSigma = 1.4826

func square(v float64) float64 { return v * v }

func abs(n int) int { return max(n, -n) }

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func mean(values []float64) float64 { return stats.Mean(values) }

func width(values []float64) float64 { return slices.Max(values) - slices.Min(values) }

// sumOfSquares is that of the differences from the mean.
func sumOfSquares(values []float64) float64 {
	centre, sum := mean(values), 0.0
	for _, v := range values {
		sum += square(v - centre)
	}
	return sum
}

func magnitudes(values []float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = math.Abs(v)
	}
	return out
}

// sampledMedian is the median of at most 256 evenly spaced values.
func sampledMedian(values []float64) float64 {
	var picked [256]float64
	n := min(len(values), len(picked))
	for i := range n {
		picked[i] = values[i*len(values)/n]
	}
	return medianInPlace(picked[:n])
}

// medianInPlace reorders the values.
func medianInPlace(values []float64) float64 {
	half := len(values) / 2
	upper := kthSmallest(values, half)
	if len(values)%2 == 1 {
		return upper
	}
	return slices.Max(values[:half])/2 + upper/2
}

// kthSmallest moves the k-th smallest value to index k, with no larger one before it, and returns it.
// It is Hoare's quickselect: medians are most of the detector's work, and sorting takes twice as long.
func kthSmallest(values []float64, k int) float64 {
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[k], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			low = i
		}
		if k < i {
			high = j
		}
	}
	return values[k]
}

func medianOfFive(v [5]float64) float64 {
	a, b := max(min(v[0], v[1]), min(v[2], v[3])), min(max(v[0], v[1]), max(v[2], v[3]))
	return max(min(a, b), min(max(a, b), v[4]))
}

// robustSlope returns the least-absolute-deviations slope of y on x through the origin, which is
// the median of y/x weighted by |x|.
func robustSlope(x, y []float64) float64 {
	type ratio struct{ value, weight float64 }
	ratios, total := make([]ratio, 0, len(x)), 0.0
	for k := range x {
		if x[k] != 0 {
			ratios, total = append(ratios, ratio{y[k] / x[k], math.Abs(x[k])}), total+math.Abs(x[k])
		}
	}
	slices.SortFunc(ratios, func(a, b ratio) int { return cmp.Compare(a.value, b.value) })
	below := 0.0
	for _, r := range ratios {
		below += r.weight
		if below >= total/2 {
			return r.value
		}
	}
	return 0
}

// gTest is the log likelihood ratio for k1 of n1 and k2 of n2 having different probabilities.
func gTest(k1, n1, k2, n2 float64) float64 {
	entropy := func(k, n float64) float64 {
		if k == 0 || k == n {
			return 0
		}
		return -k*math.Log(k/n) - (n-k)*math.Log(1-k/n)
	}
	return entropy(k1+k2, n1+n2) - entropy(k1, n1) - entropy(k2, n2)
}

// studentTail is the probability that Student's t exceeds a value that is not negative.
func studentTail(t, freedom float64) float64 {
	if math.IsInf(t*t, 0) {
		return 0
	}
	return stats.TDist{V: freedom}.CDF(-t)
}
