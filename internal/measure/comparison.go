package measure

import "math"

// Verdict is the outcome of comparing one metric between two commits.
type Verdict string

// The verdicts of a comparison.
const (
	Worse   Verdict = "worse"
	Better  Verdict = "better"
	Same    Verdict = "same"    // any change is smaller than the threshold
	Unclear Verdict = "unclear" // the runs are too few or too noisy to decide
)

// Comparison is one metric at two commits.
type Comparison struct {
	Metric, Unit  string // Metric is the name that is printed
	Direction     Direction
	Before, After float64
	// Delta is the change as a fraction of Before, and Low and High are its 95% confidence
	// interval. A bound that the runs do not give is infinite, and so is a change from zero.
	Delta, Low, High float64
	// CountBefore and CountAfter are the numbers of independent values on each side.
	CountBefore, CountAfter int
	Verdict                 Verdict
}

// OneSided returns the comparison of a metric that only one of the two commits has. The count of
// the other side is 0, and nothing is known about the change.
func OneSided(before float64, countBefore int, after float64, countAfter int) Comparison {
	return Comparison{
		Before: before, After: after, CountBefore: countBefore, CountAfter: countAfter,
		Delta: math.NaN(), Low: math.Inf(-1), High: math.Inf(1), Verdict: Unclear,
	}
}
