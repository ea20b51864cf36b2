package attribute

import (
	"math"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/window"
)

// Result is the outcome of the attribute command.
type Result struct {
	window.Frame
	// Findings are the changes that reach into the window, the most serious first.
	Findings []Finding
	// Stale are the changes that lie wholly before the window, newest first. They have no suspects.
	Stale []Change
	// Drifts are the gradual changes that reach into the window.
	Drifts []Drift
	// Dismissed are the jumps in the window that were put down to the machine or to rounding.
	Dismissed []Dismissal
	// Unclear is nil if there is a regression that has not recovered.
	Unclear *Unclear
	// Comparison is set for a pull request, and when just two commits are measured.
	Comparison *Comparison
	// FailedRun is set if the newest commit that was tried has no complete result.
	FailedRun *FailedRun
	// PullRequestUnmeasured says that --pr was given, and none of its commits has results.
	PullRequestUnmeasured bool
	// Next has the commits to measure, for all findings together and within the budget.
	Next []window.Summary
	// Unmeasured is the newest commit before the window, or a pull request's base, if nothing at or
	// before it has results. A change between it and the oldest results cannot be detected.
	Unmeasured *window.Summary

	Metrics   int // selected metrics
	Undecided int // metrics with too few results to tell
	Measured  int // commits that have results
	Recent    int // those of them that are in the window or under test
	Threshold float64
	Warnings  []string
	// QueueIncomplete says that a shallow clone hides commits which may belong in Next.
	QueueIncomplete bool

	partial bool
}

// Finding is the changes of one or more metrics between the same two measured commits.
type Finding struct {
	// Changes has the most serious first.
	Changes []Change
	// Blame is that of the change which leaves the fewest suspects.
	Blame
	// Further counts the suspects that other changes of the same kind have, and Blame lacks.
	Further int
}

// Blame lists the possible causes of a change: commits, and differences in the machine or workload.
type Blame struct {
	// LastGood and FirstBad are the measured commits on either side of the step.
	LastGood, FirstBad window.Summary
	// Committed is FirstBad's own date if it was measured on a branch that was merged later. It is
	// otherwise zero.
	Committed time.Time
	Suspects  []Suspect // likeliest first
	Cleared   []Cleared // commits in the range that are ruled out by an exact revert
	// Environment is what changed at the same place in the machine, and Workload in what the
	// benchmark was asked to do.
	Environment, Workload []snapshot.Difference
	// BothLevels is a commit that gave both levels in separate runs, or nil. If there is one, the
	// machine changed, and not the code.
	BothLevels *window.Summary
	// Faults are the failed health checks, faults and busy GPUs after the change, where the
	// environment did not change.
	Faults []snapshot.Difference
	// SameMachine says that both sides have snapshots, and that they agree.
	SameMachine bool
	// Older counts the commits before the window that may have caused it too.
	Older int
	// Next has the commits whose results would best narrow down the suspects.
	Next []window.Summary
}

// Suspect is a recent commit that can have caused a change.
type Suspect struct {
	window.Summary
	OffPath   bool // it changes nothing under --path
	UnderTest bool // it belongs to the pull request of --pr
	// Outside says that it is not between LastGood and FirstBad. It is a suspect only because noise
	// makes the position of the change uncertain.
	Outside bool
	// Untestable is "skipped" or "failed" if that is why it has no value and is not offered for
	// measuring. Otherwise it is "".
	Untestable string
}

// Cleared is a commit that is not a suspect, because it and Inverse exactly undo each other.
type Cleared struct {
	window.Summary
	Inverse history.Hash
}

// Shift is a metric's move from one level to another.
type Shift struct {
	Metric, Unit  string
	Before, After float64
	Worse         bool
}

// Change is a sudden move of one metric.
type Change struct {
	Shift
	Blame
	// Recovered says that the metric later came back.
	Recovered bool
	// Unconfirmed says that it needs more runs: only the newest ones show it, or it is Weak.
	Unconfirmed bool
	// Weak says that, among this many metrics, chance alone would too often give such a change.
	Weak bool
	// Shared says that the metrics which usually move with this one have the change too.
	Shared bool
	// Retired says that the metric has long been missing from the results.
	Retired bool
	// Latest is the level at the last of Points.
	Latest float64
	// Parts are those of a profiler's total that moved with it, the largest move first.
	Parts []Shift
	// Points are the metric's values in order of ancestry. Points[At] is the first after the
	// change. From and To bound the points that are at its two levels, as in Points[From:To].
	Points       []Point
	From, At, To int
}

// Drift is a gradual move, which no one commit caused.
type Drift struct {
	Shift
	First, Last window.Summary
	// Points[From:To] are the values that drift.
	Points   []Point
	From, To int
}

// Unclear is the largest worsening among the metrics that have too few results to tell it from
// noise.
type Unclear struct {
	Shift
	// Next has the commits whose results would help most.
	Next []window.Summary
}

// Point is a metric's value at one commit.
type Point struct {
	*PointCommit
	Value float64
}

// PointCommit is the commit of a point.
type PointCommit struct {
	Hash     history.Hash
	MergedAt time.Time // zero for a commit under test
	Recent   bool      // in the window, or under test
}

// Percent returns the move as a percentage of Before. It is infinite for a move from zero.
func (s Shift) Percent() float64 { return (s.After - s.Before) / math.Abs(s.Before) * 100 }

// size is the absolute log ratio, so that a doubling and a halving are equally large.
func (s Shift) size() float64 {
	if s.Before*s.After <= 0 {
		return math.MaxFloat64
	}
	return math.Abs(math.Log(s.After / s.Before))
}

// Stands reports whether the change is a regression that has not recovered.
func (c Change) Stands() bool { return c.Worse && !c.Recovered }

// Stands reports whether any of the changes is a regression that has not recovered.
func (f Finding) Stands() bool { return f.Changes[0].Stands() }

// AllOffPath reports whether there are suspects, and none of them changes anything under --path.
func (b Blame) AllOffPath() bool { return len(b.Suspects) > 0 && b.Suspects[0].OffPath }

// Changes returns the changes of all findings.
func (r *Result) Changes() (changes []Change) {
	for _, f := range r.Findings {
		changes = append(changes, f.Changes...)
	}
	return changes
}

// Queue returns the commits to build and run.
func (r *Result) Queue() []window.Summary { return r.Next }

// IsPartial reports whether history or file contents were missing, so that a full clone or the API
// might give another result.
func (r *Result) IsPartial() bool { return r.partial }

// Warn adds a warning.
func (r *Result) Warn(message string) { r.Warnings = append(r.Warnings, message) }
