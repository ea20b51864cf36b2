// Package results reads the files that benchmark tools write. It tells the format by content,
// and gives every figure a name that holds from run to run, a unit and a direction. A run that
// failed leaves a gap and a warning, never a zero.
package results

import "errors"

// ErrUnrecognized is wrapped by the error of Read when the content is no result file.
var ErrUnrecognized = errors.New("no benchmark results found")

// Direction says which way a metric is better.
type Direction int

// The directions of a metric.
const (
	Unknown Direction = iota
	Lower
	Higher
)

// String returns "unknown", "lower" or "higher".
func (d Direction) String() string {
	switch d {
	case Lower:
		return "lower"
	case Higher:
		return "higher"
	default:
		return "unknown"
	}
}

// Metric is one figure of one run. All its numbers are finite.
type Metric struct {
	Name, Unit string
	Better     Direction
	Value      float64   // the tool's own figure, or the median of repeats that it does not sum up
	Samples    []float64 // independent repeats, if the file has at least two
	Count      int       // how many repeats stand behind Value; at least 1
	Spread     float64   // their standard deviation if only a summary is given, else 0
	PartOf     string    // for a profiler's part, the name of its total
}

// Run is what was measured on one commit. Its metrics have distinct names, and there is at
// least one.
type Run struct {
	// Commit is a lower-case hash, whole or short, or the revision as written. It is empty if
	// the file does not say.
	Commit  string
	Metrics []Metric
}

// File is the content of a result file. A history (data.js or CSV) has a run for each commit, in
// order of first appearance. Other formats have one run, or none if all of it failed.
type File struct {
	Format   string
	Runs     []Run
	Failed   []string // commits that a history names, and whose runs all failed
	Warnings []string // each starts with the file's name
}
