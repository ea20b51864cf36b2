// Package sequential decides whether two commits differ, from runs that are added a pair at a time.
// Its error rates hold although the data is looked at after every pair, and across many metrics.
// docs/run-method.md gives the method and its sources.
//
// It works on scores: log values, negated if need be so that higher is worse. It imports no other
// package of perfprune.
package sequential

import (
	"math"
	"slices"
)

// Noise is how much one metric varies between runs of the same commit.
type Noise struct {
	// Variance is that of one undisturbed run, estimated with DF degrees of freedom.
	Variance, DF float64
	// Cutoff is how much worse than its commit's median a run must be to count as disturbed: an
	// outlier, as when another process was busy. Disturbed runs are left out of means and variances.
	Cutoff float64

	// repeated counts the runs of commits that have several, and disturbed those among them that were
	// worse than their commit's best by more than Cutoff.
	disturbed, repeated int
}

const (
	// A run is disturbed if it is this many robust standard deviations worse than its commit's
	// median, and also this many thresholds. The second bound protects the first few runs, from
	// which the standard deviation may come out far too small.
	cutoffDeviations = 5
	cutoffThresholds = 2
	// Before any run is seen, one in twenty is assumed to be disturbed, with the weight of ten runs.
	priorDisturbed, priorRuns = 0.5, 10
	// maxEarlierDF limits the weight of earlier jobs, which ran on other machines.
	maxEarlierDF = 20
	// medianGap is the median distance between two draws from a normal distribution, in standard deviations.
	medianGap = 0.954
)

// EstimateNoise returns a metric's pooled variance and its cutoff for outliers. Each group holds
// the scores of one commit in one job. Current has this job's groups, and earlier those of earlier
// jobs, which count for at most maxEarlierDF degrees of freedom.
func EstimateNoise(current, earlier [][]float64, threshold float64) Noise {
	all := slices.Concat(current, earlier)
	n := Noise{Cutoff: max(cutoffDeviations*robustDeviation(all), cutoffThresholds*threshold)}
	for _, group := range all {
		if len(group) < 2 {
			continue
		}
		limit := slices.Min(group) + n.Cutoff
		for _, score := range group {
			if score > limit {
				n.disturbed++
			}
		}
		n.repeated += len(group)
	}
	n = n.Pool(n.pooledVariance(current))
	variance, df := n.pooledVariance(earlier)
	return n.Pool(variance, min(df, maxEarlierDF))
}

// Pool returns a copy of n whose variance is averaged with another estimate, each weighted by its
// degrees of freedom.
func (n Noise) Pool(variance, df float64) Noise {
	if df > 0 {
		n.Variance = (n.Variance*n.DF + variance*df) / (n.DF + df)
		n.DF += df
	}
	return n
}

// Exact reports whether the metric has no noise: there have been at least two repeats, and each
// gave the same value as before.
func (n Noise) Exact() bool { return n.DF >= 2 && n.Variance == 0 && n.disturbed == 0 }

// AllDisturbed returns the probability that the given number of further runs are all disturbed. It
// is the beta-binomial one, which allows for the rate being known from only a few runs.
func (n Noise) AllDisturbed(runs int) float64 {
	p := 1.0
	for i := range runs {
		p *= (priorDisturbed + float64(n.disturbed+i)) / float64(priorRuns+n.repeated+i)
	}
	return p
}

// Undisturbed returns the scores of one commit without those of disturbed runs.
func (n Noise) Undisturbed(scores []float64) []float64 {
	if len(scores) < 2 || slices.Max(scores) <= slices.Min(scores)+n.Cutoff {
		return scores
	}
	limit := lowerMedian(scores) + n.Cutoff
	return slices.DeleteFunc(slices.Clone(scores), func(score float64) bool { return score > limit })
}

// Level returns the mean of the undisturbed scores, of which there must be at least one.
func (n Noise) Level(scores []float64) float64 { return mean(n.Undisturbed(scores)) }

// pooledVariance returns the variance within the groups and its degrees of freedom, leaving out
// disturbed runs.
func (n Noise) pooledVariance(groups [][]float64) (variance, df float64) {
	squares := 0.0
	for _, group := range groups {
		kept := n.Undisturbed(group)
		if len(kept) < 2 {
			continue
		}
		center := mean(kept)
		for _, score := range kept {
			squares += (score - center) * (score - center)
		}
		df += float64(len(kept) - 1)
	}
	return squares / max(df, 1), df
}

// robustDeviation estimates the standard deviation from the median difference between successive
// runs of a commit, which outliers barely affect. It returns 0 if no commit has two runs.
func robustDeviation(groups [][]float64) float64 {
	gaps := make([]float64, 0, 64)
	for _, group := range groups {
		for i := 1; i < len(group); i++ {
			gaps = append(gaps, math.Abs(group[i]-group[i-1]))
		}
	}
	if len(gaps) == 0 {
		return 0
	}
	return lowerMedian(gaps) / medianGap
}

// lowerMedian returns the median, or the smaller of the two middle values if their number is even.
// The smaller is safer, since a disturbance only makes a run worse.
func lowerMedian(values []float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted[(len(sorted)-1)/2]
}

// mean returns the arithmetic mean. It sums the offsets from the first value, so that the mean of
// equal values is exactly that value, with no rounding error.
func mean(values []float64) float64 {
	offsets := 0.0
	for _, v := range values {
		offsets += v - values[0]
	}
	return values[0] + offsets/float64(len(values))
}
