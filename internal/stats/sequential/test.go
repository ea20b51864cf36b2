package sequential

import (
	"math"

	"github.com/aclements/go-moremath/stats"
)

const (
	// ProofAlpha bounds the probability that one comparison proves a slowdown that is not there,
	// over all its looks and all its metrics.
	ProofAlpha = 0.002
	// leadAlpha is the significance level for a difference to be worth bisecting. It can be much
	// higher, since a mistake there costs runs and blames no one.
	leadAlpha = 0.02
	// minProofPairs is how many pairs of runs a noisy metric needs for a proof.
	minProofPairs = 3
	// minExactDF is how many identical repeats it takes for one pair of runs to be a proof.
	minExactDF = 4

	// A metric is cleared by Wald's sequential probability ratio test, which misses a slowdown of
	// designThresholds times the threshold with a probability of at most missRate.
	designThresholds = 1.5
	missRate         = 0.1
)

// Difference is the estimated difference between the scores of two commits.
type Difference struct {
	// Mean is the later commit's score minus the earlier one's, so it is positive if things got worse.
	Mean float64
	// StdErr has DF degrees of freedom. With none, it is unknown.
	StdErr, DF float64
	// Before and After are the levels of the two commits, from RunsBefore and RunsAfter undisturbed runs.
	Before, After         float64
	RunsBefore, RunsAfter int

	noise Noise
	// slowerRuns counts all runs of the slower commit, disturbed or not.
	slowerRuns int
	// cautiousStdErr also allows for rounding, and for these commits being noisier than the others.
	cautiousStdErr float64
}

// Compare estimates the difference between two commits, each of which has at least one score.
// Resolution is the step to which scores were rounded.
func Compare(before, after []float64, noise Noise, resolution float64) Difference {
	runsBefore, runsAfter := len(before), len(after)
	before, after = noise.Undisturbed(before), noise.Undisturbed(after)
	d := Difference{Before: mean(before), After: mean(after), RunsBefore: len(before), RunsAfter: len(after), DF: noise.DF, noise: noise}
	d.Mean = d.After - d.Before
	d.slowerRuns = runsAfter
	if d.Mean < 0 {
		d.slowerRuns = runsBefore
	}
	weight := 1/float64(len(before)) + 1/float64(len(after))
	own, _ := noise.pooledVariance([][]float64{before, after})
	// A value that lies between two steps flips between them, with a deviation of up to half a step.
	rounding := resolution * resolution / 4
	d.StdErr = math.Sqrt(noise.Variance * weight)
	d.cautiousStdErr = math.Sqrt(max(noise.Variance, own, rounding) * weight)
	return d
}

// Interval returns Student's 95% confidence interval for Mean.
func (d Difference) Interval() (low, high float64) {
	if d.DF < 1 {
		return math.Inf(-1), math.Inf(1)
	}
	margin := stats.InvCDF(stats.TDist{V: d.DF})(0.975) * d.StdErr
	return d.Mean - margin, d.Mean + margin
}

// pValue returns the one-sided p-value of Student's t-test.
func (d Difference) pValue(stdErr float64) float64 {
	switch t := math.Abs(d.Mean) / stdErr; {
	case d.DF < 1 || d.Mean == 0:
		return 1
	case math.IsInf(t, 0):
		return 0
	case d.noise.Exact(): // the error comes from rounding alone, and is not an estimate
		return stats.StdNormal.CDF(-t)
	default:
		return stats.TDist{V: d.DF}.CDF(-t)
	}
}

// Repeated reports whether each commit has at least two undisturbed runs, so that neither mean can
// be a single outlier. For a metric with no noise, one run is enough.
func (d Difference) Repeated() bool { return d.noise.Exact() || min(d.RunsBefore, d.RunsAfter) >= 2 }

// Test holds the parameters of the hypothesis tests in one comparison of two commits.
type Test struct {
	// Threshold is the smallest difference that counts.
	Threshold float64
	// Metrics is the number of metrics that the comparison tests, among which its error rate is shared.
	Metrics int
	// Refuted is the number of suspects that this job has already tested in vain. A search that
	// keeps trying has more chances to be wrong, so it needs stronger proof.
	Refuted int
}

// Reaches reports whether the estimate is at least the threshold, in either direction.
func (t Test) Reaches(d Difference) bool { return d.Mean != 0 && math.Abs(d.Mean) >= t.Threshold }

// Proves reports whether the difference reaches the threshold and is statistically significant,
// after the given number of pairs of runs. It is the only test that may blame a commit.
//
// The error rate is divided among the metrics (Bonferroni) and spent over the looks at the data:
// the k-th look gets 1/(k(k+1)) of it, which sums to one however many looks follow. The p-value is
// that of the t-test, plus the chance that every run of the slower commit was disturbed.
func (t Test) Proves(d Difference, pairs int) bool {
	if !t.Reaches(d) || !d.Repeated() {
		return false
	}
	p, look := d.pValue(d.cautiousStdErr), pairs
	if !d.noise.Exact() || d.DF < minExactDF {
		p += d.noise.AllDisturbed(d.slowerRuns)
		look = pairs - minProofPairs + 1
	}
	return look >= 1 && p <= ProofAlpha/float64(t.Metrics*look*(look+1)*(t.Refuted+1)*(t.Refuted+1))
}

// Suggests reports whether the difference is worth bisecting: it reaches the threshold, and passes
// a t-test at leadAlpha, which is far weaker than a proof.
func (t Test) Suggests(d Difference) bool {
	return t.Reaches(d) && d.Repeated() && d.pValue(d.cautiousStdErr) <= leadAlpha/float64(t.Metrics)
}

// Promising reports whether the difference reaches the threshold and two standard errors, so that
// more runs are likely to prove it.
func (t Test) Promising(d Difference) bool {
	const deviations = 2
	return t.Reaches(d) && math.Abs(d.Mean) >= deviations*d.StdErr
}

// Hints reports whether the difference reaches the threshold and three standard errors. It screens
// runs that were made for another purpose, perhaps one of each commit, for differences that are
// worth a proper comparison.
func (t Test) Hints(d Difference) bool {
	const deviations = 3
	return t.Reaches(d) && d.DF >= 1 && math.Abs(d.Mean) >= deviations*d.StdErr
}

// Clears reports whether the metric can be called unchanged, so that it needs no more runs. The
// estimate must be under the threshold, and a real slowdown must be unlikely. If bothWays is set, a
// real improvement must be unlikely too.
func (t Test) Clears(d Difference, bothWays bool) bool {
	if t.Reaches(d) || !d.Repeated() {
		return false
	}
	size := d.Mean
	if bothWays {
		size = math.Abs(size)
	}
	if size+2*d.StdErr <= t.Threshold {
		return true
	}
	design := designThresholds * t.Threshold
	logLikelihoodRatio := design * (size - design/2) / (d.StdErr * d.StdErr)
	return logLikelihoodRatio <= math.Log(missRate)
}
