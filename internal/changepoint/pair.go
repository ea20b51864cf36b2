package changepoint

import (
	"fmt"
	"math"
	"slices"

	"golang.org/x/perf/benchmath"

	"github.com/perfprune/perfprune/internal/arith"
)

const (
	// enoughSamples on each side let the rank test reach benchstat's 5% level.
	enoughSamples = 4
	// plainChange between two runs is worth a look with nothing known of the noise.
	plainChange = 0.10
)

// comparePair judges two points by their repeats, as there is no history to learn from.
func comparePair(before, after Point, threshold float64) Result {
	if !reaches(before.Value, after.Value, threshold) {
		return Result{}
	}
	step := Step{At: 1, Before: before.Value, After: after.Value, Positions: []Position{{At: 1, Probability: 1}}}
	switch {
	case differ(before, after):
		return Result{Steps: []Step{step}}
	case before.testable() && after.testable():
		return Result{Doubt: "the samples of the two commits overlap too much to tell them apart; more samples or a quieter machine would help"}
	case reaches(before.Value, after.Value, plainChange) && !overlap(before, after):
		step.Unconfirmed = true
		return Result{Steps: []Step{step}}
	}
	return Result{Doubt: fmt.Sprintf("too few samples to tell (%d and %d); take at least %d at each commit, or measure more commits",
		before.count(), after.count(), enoughSamples)}
}

// differ reports whether the repeats of two points show a significant difference:
// by benchstat's test where there are samples, else by Welch's on the summaries.
func differ(a, b Point) bool {
	if len(a.Samples) > 1 && len(b.Samples) > 1 {
		c := benchmath.AssumeNothing.Compare(a.sample(), b.sample())
		return c.P < c.Alpha
	}
	if !a.testable() || !b.testable() {
		return false
	}
	va, vb := square(a.standardError()), square(b.standardError())
	freedom := square(va+vb) / (va*va/float64(a.count()-1) + vb*vb/float64(b.count()-1))
	critical := 1.96 + 2.4/freedom + 4/square(freedom) // Student's t at 5%, within 2% from three degrees up
	return math.Abs(a.Value-b.Value) > critical*math.Sqrt(va+vb)
}

// overlap reports whether the little that is known of the spread could explain the difference.
func overlap(a, b Point) bool {
	return math.Abs(a.Value-b.Value) < 2*math.Hypot(a.standardError(), b.standardError())
}

func (p Point) sample() *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(p.Samples), &benchmath.DefaultThresholds)
}

func (p Point) count() int { return max(p.Count, len(p.Samples), 1) }

func (p Point) testable() bool {
	return len(p.Samples) >= enoughSamples || p.count() >= enoughSamples && p.Spread > 0
}

// standardError is that of Value within its run, or 0 if unknown.
func (p Point) standardError() float64 {
	spread := p.Spread
	if len(p.Samples) > 1 {
		spread = deviation(p.Samples)
	}
	if !arith.Finite(spread) {
		return 0
	}
	return spread / math.Sqrt(float64(p.count()))
}
