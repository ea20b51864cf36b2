package measure

// Verdict is the outcome of comparing one metric between two commits.
type Verdict string

// The verdicts of a comparison.
const (
	Worse   Verdict = "worse"
	Better  Verdict = "better"
	Same    Verdict = "same"    // any change is smaller than the threshold
	Unclear Verdict = "unclear" // the runs do not tell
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
