// Package stats compares samples of benchmark results. It knows nothing of commits or files, and
// may import only measure and arith.
package stats

import (
	"math"
	"slices"
	"sync"

	"github.com/aclements/go-moremath/stats"

	"github.com/perfprune/perfprune/internal/measure"
)

// tail is the probability on each side of a 95% confidence interval.
const tail = 0.025

// Sample is what is known about one metric at one commit.
type Sample struct {
	// Center is the figure that is shown: the median of Values, or the tool's own figure.
	Center float64
	// Values are independent repeats. If there are fewer than two, Count and Spread may
	// summarize the repeats instead, as some tools do.
	Values []float64
	Count  int
	Spread float64 // the standard deviation of one repeat
	// Noise is the standard deviation of Center from run to run as a fraction of it, estimated
	// from a longer history, or 0. It is used only where the repeats give no interval.
	Noise float64
}

func (s Sample) size() int { return max(len(s.Values), s.Count, 1) }

// Compare compares two independent samples, and fills in all of a comparison but the metric's name
// and unit. Threshold is the smallest change that matters, as a fraction.
//
// With enough values on both sides the interval is the distribution-free one that goes with the
// Mann-Whitney U test, which is benchstat's test (Hollander and Wolfe, Nonparametric Statistical
// Methods, section 4.3). With fewer values, or only their summary, it is Welch's t interval.
func Compare(before, after Sample, better measure.Direction, threshold float64) measure.Comparison {
	c := measure.Comparison{
		Direction: better, Before: before.Center, After: after.Center, CountBefore: before.size(), CountAfter: after.size(),
		Delta: relative(after.Center-before.Center, before.Center),
	}
	low, high, ok := rankInterval(before, after)
	if !ok {
		low, high = normalInterval(before, after)
	}
	c.Low, c.High = min(low, c.Delta), max(high, c.Delta)
	c.Verdict = judge(c, threshold)
	return c
}

// judge returns the verdict for a comparison's change and confidence interval. A metric is worse or
// better if the interval excludes zero and the change reaches the threshold, the same if the whole
// interval lies within the threshold, and otherwise unclear. If the direction is unknown, lower is
// assumed to be better.
func judge(c measure.Comparison, threshold float64) measure.Verdict {
	const rounding = 1e-9
	significant := c.Low > 0 || c.High < 0
	switch {
	case significant && math.Abs(c.Delta) >= threshold*(1-rounding):
		if (c.Delta > 0) == (c.Direction == measure.Higher) {
			return measure.Better
		}
		return measure.Worse
	case -threshold <= c.Low && c.High <= threshold:
		return measure.Same
	}
	return measure.Unclear
}

// relative returns a difference as a fraction of a base. From a base of zero, any change is infinite.
func relative(difference, base float64) float64 {
	if difference == 0 {
		return 0
	}
	return difference / math.Abs(base)
}

// rankInterval returns the Hodges-Lehmann confidence interval of the relative change: it sorts the
// changes between all pairs of a value before and a value after, and cuts off both tails. It
// reports false if there are too few values for 95% confidence.
func rankInterval(before, after Sample) (low, high float64, ok bool) {
	xs, ys := thin(before.Values), thin(after.Values)
	if len(xs) < 2 || len(ys) < 2 {
		return 0, 0, false
	}
	k := criticalU(len(xs), len(ys))
	if k < 0 {
		return 0, 0, false
	}
	positive := xs[0] > 0 && ys[0] > 0
	changes := make([]float64, 0, len(xs)*len(ys))
	for _, x := range xs {
		base := before.Center
		if positive {
			base = x
		}
		for _, y := range ys {
			changes = append(changes, relative(y-x, base))
		}
	}
	slices.Sort(changes)
	return changes[k], changes[len(changes)-1-k], true
}

// thin sorts a copy of the values and, to bound the number of pairs, keeps at most 100 evenly
// spaced quantiles. That can only widen the interval.
func thin(values []float64) []float64 {
	const most = 100
	sorted := slices.Sorted(slices.Values(values))
	if len(sorted) <= most {
		return sorted
	}
	quantiles := make([]float64, most)
	for i := range quantiles {
		quantiles[i] = sorted[(2*i+1)*len(sorted)/(2*most)]
	}
	return quantiles
}

// criticalUs caches criticalU by [2]int{n, m}, as the exact distribution is slow to compute.
var criticalUs sync.Map

// criticalU returns the critical value of the Mann-Whitney U statistic for samples of n and m
// values: the largest k with P(U <= k) <= 2.5%. It returns -1 if the samples are too small to have
// one. Large samples use the normal approximation.
func criticalU(n, m int) int {
	const exactUpTo = 20
	if min(n, m) > exactUpTo/2 && max(n, m) > exactUpTo {
		mean, deviation := float64(n*m)/2, math.Sqrt(float64(n*m*(n+m+1))/12)
		return int(math.Floor(mean - 0.5 + stats.StdNormal.InvCDF(tail)*deviation))
	}
	if k, known := criticalUs.Load([2]int{n, m}); known {
		return k.(int)
	}
	k := -1
	for (stats.UDist{N1: n, N2: m}).CDF(float64(k+1)) <= tail*(1+1e-9) {
		k++
	}
	criticalUs.Store([2]int{n, m}, k)
	return k
}

// normalInterval returns the confidence interval of the relative change, assuming normal noise. It
// is Welch's t interval if both sides have repeats, and otherwise uses Sample.Noise. With neither
// it is unbounded, unless the two figures are identical, as counts often are.
func normalInterval(before, after Sample) (low, high float64) {
	difference := after.Center - before.Center
	va, knownBefore := before.varianceOfCenter()
	vb, knownAfter := after.varianceOfCenter()
	var halfWidth float64
	switch noise := max(before.Noise, after.Noise); {
	case knownBefore && knownAfter && va+vb > 0:
		// The Welch-Satterthwaite degrees of freedom, written with fractions of the total variance so that nothing overflows.
		a, b := va/(va+vb), vb/(va+vb)
		freedom := 1 / (a*a/float64(before.size()-1) + b*b/float64(after.size()-1))
		if math.IsNaN(freedom) {
			return math.Inf(-1), math.Inf(1)
		}
		halfWidth = stats.InvCDF(stats.TDist{V: min(freedom, 1000)})(1-tail) * math.Sqrt(va+vb)
	case knownBefore && knownAfter:
		halfWidth = 0
	case noise > 0:
		halfWidth = stats.StdNormal.InvCDF(1-tail) * noise * math.Hypot(before.Center, after.Center)
	case difference != 0:
		return math.Inf(-1), math.Inf(1)
	}
	return relative(difference-halfWidth, before.Center), relative(difference+halfWidth, before.Center)
}

// varianceOfCenter returns the squared standard error of the mean, and false if the sample has
// neither repeated values nor a deviation.
func (s Sample) varianceOfCenter() (variance float64, known bool) {
	switch {
	case len(s.Values) > 1:
		return stats.Variance(s.Values) / float64(len(s.Values)), true
	case s.Count > 1 && s.Spread > 0:
		return s.Spread * s.Spread / float64(s.Count), true
	}
	return 0, false
}
