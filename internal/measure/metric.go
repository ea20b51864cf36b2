// Package measure is the model of a measurement: what identifies a metric, what one run of a
// benchmark produced, and how one metric compares between two commits. It also converts units and
// gives metrics their printed names. It imports no other package of perfprune.
package measure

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

// Key identifies a metric. Two values are repeats of one measurement only if their keys are equal,
// apart from units that convert. The function Names gives each key its printed name, and keys with
// the same printed name form one series.
type Key struct {
	Suite string // the suite or file that the metric belongs to
	Name  string
	// Params is what else tells apart values of one name: parameters, a Go import path, a Rust
	// binary. JoinParams makes it.
	Params string
	Unit   string
}

// Metric is one figure of one run. All its numbers are finite.
type Metric struct {
	Suite, Name, Params, Unit string // see Key

	Better  Direction
	Value   float64   // the tool's own figure, or the median of the repeats if it gives no summary
	Samples []float64 // independent repeats, if the file has at least two
	Count   int       // how many repeats Value summarizes; at least 1
	Spread  float64   // their standard deviation if only a summary is given, else 0
	PartOf  string    // for one component of a profiler's total, the Name of that total
}

// Key returns the metric's identity.
func (m Metric) Key() Key { return Key{m.Suite, m.Name, m.Params, m.Unit} }
