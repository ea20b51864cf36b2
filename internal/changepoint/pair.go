package changepoint

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/perfprune/perfprune/internal/arith"
)

// enoughSamples on each side let the Mann-Whitney U test reach benchstat's level of 5%.
const enoughSamples = 4

// comparePair judges a series of two points by their repeats, as there is no history to learn from.
func comparePair(before, after Point, threshold float64, g gate) Result {
	if !reachesThreshold(before.Value, after.Value, threshold) {
		return Result{}
	}
	step := Step{At: 1, Before: before.Value, After: after.Value, Positions: []Position{{At: 1, Probability: 1}}}
	switch {
	case repeatsDiffer(before, after):
		step.Weak = !g.passesWelchTest(before, after)
		return Result{Steps: []Step{step}}
	case before.isTestable() && after.isTestable():
		return Result{Undecided: "the samples of the two commits overlap too much to tell them apart; more samples or a quieter machine would help"}
	case reachesThreshold(before.Value, after.Value, minUntestedChange) && !overlap(before, after):
		step.Unconfirmed = true
		return Result{Steps: []Step{step}}
	}
	return Result{Undecided: fmt.Sprintf("too few samples to tell (%d and %d); take at least %d at each commit, or measure more commits",
		before.count(), after.count(), enoughSamples)}
}

// repeatsDiffer reports whether the repeats of two points differ at the 5% level: by the
// Mann-Whitney U test where there are samples, and otherwise by Welch's test on their summaries.
func repeatsDiffer(a, b Point) bool {
	if len(a.Samples) > 1 && len(b.Samples) > 1 {
		c := benchmath.AssumeNothing.Compare(a.sample(), b.sample())
		return c.P < c.Alpha
	}
	return a.isTestable() && b.isTestable() && welchP(a, b) < benchmath.DefaultThresholds.CompareAlpha
}

// welchP returns the two-sided p-value of Welch's t-test. Each point must have two or more repeats.
func welchP(a, b Point) float64 {
	errorOfBoth := math.Hypot(a.standardError(), b.standardError())
	if errorOfBoth == 0 {
		return 0
	}
	shareA, shareB := square(a.standardError()/errorOfBoth), square(b.standardError()/errorOfBoth)
	freedom := 1 / (shareA*shareA/float64(a.count()-1) + shareB*shareB/float64(b.count()-1))
	return 2 * studentTail(math.Abs(a.Value-b.Value)/errorOfBoth, freedom)
}

// overlap reports whether the little that is known of the spread could explain the difference.
func overlap(a, b Point) bool {
	return math.Abs(a.Value-b.Value) < 2*math.Hypot(a.standardError(), b.standardError())
}

func (p Point) sample() *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(p.Samples), &benchmath.DefaultThresholds)
}

func (p Point) count() int { return max(p.Count, len(p.Samples), 1) }

func (p Point) isTestable() bool {
	return len(p.Samples) >= enoughSamples || p.count() >= enoughSamples && p.Spread > 0
}

// standardError is that of Value within its run, or 0 if unknown.
func (p Point) standardError() float64 {
	spread := p.Spread
	if len(p.Samples) > 1 {
		spread = math.Sqrt(sumOfSquares(p.Samples) / float64(len(p.Samples)-1))
	}
	if !arith.Finite(spread) {
		return 0
	}
	return spread / math.Sqrt(float64(p.count()))
}
