package measure

// Status says how a run ended.
type Status string

// The statuses of a run. They are stored, so their spelling is fixed.
const (
	Succeeded  Status = "succeeded"
	Failed     Status = "failed"     // the build or the benchmark failed
	Unreadable Status = "unreadable" // it left output that is damaged or in no known format
	Skipped    Status = "skipped"    // the commit cannot be measured, as with exit status 125
)

// Facts are named properties of a run, such as "cpu" or "request_rate".
type Facts map[string]string

// Run is one execution of a benchmark on one commit.
type Run struct {
	// Commit is a lower-case hash, whole or short, or a revision as the user wrote it. It is
	// empty if the results do not say.
	Commit string
	// Job is the same for runs that were made one after another on one machine. It is empty if unknown.
	Job    string
	Status Status
	// Machine says where the benchmark ran, and Workload what it was asked to do. Both may be nil.
	Machine, Workload Facts
	// Metrics have distinct keys.
	Metrics []Metric
}
