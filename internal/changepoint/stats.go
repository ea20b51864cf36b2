package changepoint

import (
	"math"

	"github.com/perfprune/perfprune/internal/arith"
)

// madToSigma turns a median absolute deviation into a normal standard deviation.
const madToSigma = 1.4826

func square(v float64) float64 { return v * v }

// roughMedian is the median of an even spread of at most 256 values.
func roughMedian(values []float64) float64 {
	var picked [256]float64
	n := min(len(values), len(picked))
	for i := range n {
		picked[i] = values[i*len(values)/n]
	}
	return arith.Median(picked[:n])
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// deviation is the sample standard deviation of two or more values.
func deviation(values []float64) float64 { return math.Sqrt(squares(values) / float64(len(values)-1)) }

// squares is the sum of squared differences from the mean.
func squares(values []float64) float64 {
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

// addLogs returns log(exp(a) + exp(b)).
func addLogs(a, b float64) float64 {
	high, low := max(a, b), min(a, b)
	if low < high-20 {
		return high
	}
	return high + math.Log1p(math.Exp(low-high))
}

func medianOfFive(v [5]float64) float64 {
	a, b := max(min(v[0], v[1]), min(v[2], v[3])), min(max(v[0], v[1]), max(v[2], v[3]))
	return max(min(a, b), min(max(a, b), v[4]))
}

// entropy is the cost of saying which k of n points are of one kind.
func entropy(k, n float64) float64 {
	if k == 0 || k == n {
		return 0
	}
	return -k*math.Log(k/n) - (n-k)*math.Log(1-k/n)
}
