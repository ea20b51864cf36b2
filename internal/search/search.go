// Package search decides what to measure next. For `perfprune run` it compares head with a
// reference, bisects each difference and confirms the culprit against its parent. For `perfprune
// attribute` it picks the commits that split the suspects best. docs/run-method.md describes the
// method. These terms are used throughout:
//
//   - A line is a chain of first-parent commits, oldest first.
//   - A score is a metric's value on the scale that the statistics use, where higher is worse.
//   - A lead is a difference between two commits that is likely enough to be worth bisecting.
//   - A step is a change in one or more metrics, with the commit or the range of commits that has
//     it.
//   - To trace a difference is to find the steps that it consists of.
//
// The package is pure: all that it learns comes through the Machine that it is handed, so tests can
// drive it with a simulated one. It may import only history, measure and the packages under stats.
package search

import (
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/stats/sequential"
)

// Machine runs the benchmark.
type Machine interface {
	// Run measures a commit once. A run that fails is a result, with that status. An error, such as
	// running out of time, ends the search. Metrics of unknown direction are taken as lower-is-better.
	Run(Request) (measure.Run, error)
}

// Request asks for one run of a commit. The other fields are only for showing progress.
type Request struct {
	Commit  history.Hash
	Purpose Purpose
	// Suspects is the number of commits in the range that is still open, or 0.
	Suspects int
	// RunsLeft estimates how many runs the search still needs, this one included.
	RunsLeft int
}

// Purpose is the stage of the search that a run belongs to, in words for a progress line.
type Purpose string

// The purposes of a run.
const (
	Comparing  Purpose = "comparing"
	Bisecting  Purpose = "bisecting"
	Confirming Purpose = "confirming"
	Queued     Purpose = "measuring the queue"
	Failing    Purpose = "looking for a failure"
)

// Commit is what the search needs to know of a commit.
type Commit struct {
	Hash history.Hash
	// Dropped says that prune would drop it, so it is an unlikely culprit, and is run only for a proof.
	Dropped bool
	// RevertedBy is the later commit that is its exact inverse, or zero.
	RevertedBy history.Hash
	// BackMerge says that it only merges the main line into a branch.
	BackMerge bool
}

// Line is a chain of commits, oldest first, each the first parent of the next.
type Line []Commit

// Index returns a commit's position in the line, or -1.
func (l Line) Index(hash history.Hash) int {
	return slices.IndexFunc(l, func(c Commit) bool { return c.Hash == hash })
}

// between returns the part of the line from one commit to another, including both. It returns nil
// unless both are on the line and from is the older.
func (l Line) between(from, to history.Hash) Line {
	first, last := l.Index(from), l.Index(to)
	if first < 0 || last <= first {
		return nil
	}
	return l[first : last+1]
}

func (l Line) first() history.Hash { return l[0].Hash }
func (l Line) last() history.Hash  { return l[len(l)-1].Hash }

// Plan is what a search starts from.
type Plan struct {
	// Line runs from the window's edge to head. Nothing older is run.
	Line Line
	// Reference is the index in Line of the commit to compare head with.
	Reference int
	// Queue has commits to measure whether or not the search needs them.
	Queue []history.Hash
	// Branch returns the branch that a merge brought in, from its fork point to its tip, or nil.
	Branch func(merge history.Hash) Line
	// Skip has the commits that must not be run.
	Skip map[history.Hash]bool
	// Threshold is the smallest change that counts; 0.05 is 5%.
	Threshold float64
	// ProveFirst proves a difference before bisecting it. That costs a few runs, but a search that
	// is cut short then has something confirmed to report.
	ProveFirst bool

	Memory
}

// Memory is what a search knows from earlier jobs.
type Memory struct {
	// Runs has the runs of recent jobs, a slice for each job, from which noise is learned.
	Runs [][]measure.Run
	// Tries counts the unsuccessful runs of commits that have not succeeded since.
	Tries map[history.Hash]Tries
	// Steps are the changes that have been found. The search goes on with the unfinished ones.
	Steps []Step
	// Watched has the metrics of open regressions. They are tested as carefully for an improvement as
	// for a slowdown, so that a fix is not missed.
	Watched map[measure.Key]bool
	// Broken says that an earlier job found where the benchmark began to fail, and that it is not
	// known to be fixed.
	Broken bool
	// RanBeforeFailure is set if an earlier job ran out of time while it bisected a failure. It is
	// the newest commit that was found to run, from which the bisection goes on.
	RanBeforeFailure history.Hash
	// HeadWaits says that the last job spent all its time on unfinished steps, and never compared head.
	HeadWaits bool
	// LastSeen has, for each metric, the newest commit before the reference that is known to give it.
	LastSeen map[measure.Key]history.Hash
}

// Step is a change that lies in the first-parent commits after From, up to and including To.
type Step struct {
	From, To history.Hash
	// Culprit is the commit that was proved to differ from its parent: To itself, or a commit that To
	// merged. It is zero if no single commit was proved.
	Culprit history.Hash
	// Before and After are the commits that were compared to give Changes.
	Before, After history.Hash
	// Changes has the metrics that moved. It is empty for a step at which the benchmark began to
	// fail.
	Changes   []Change
	Confirmed bool
	// Unfinished says that more runs would narrow or confirm the step.
	Unfinished bool
}

// Change is one metric's difference between two commits.
type Change struct {
	Key measure.Key
	// Comparison lacks the metric's printed name.
	measure.Comparison
	// Difference is in scores, in which higher is worse.
	Difference sequential.Difference

	evidence evidence
}

// Outcome is what a search found.
type Outcome struct {
	// HeadRuns says that head gave results. If it did not, Top is the newest commit found that does.
	HeadRuns bool
	// NothingRuns says that neither head nor the reference runs.
	NothingRuns bool
	// Reference and Top are the commits that Comparison is between. Reference is not the planned one
	// if that no longer runs.
	Reference, Top history.Hash
	Comparison     []Change
	// Settled says that every difference between Reference and Top was traced as far as it can be.
	Settled bool
	// Steps are ordered by To, oldest first.
	Steps []Step
	// Failure is where the benchmark stopped running, if head fails and that was not known.
	Failure *Step
	// Repair is the commit that made the benchmark run again after Memory.Broken, or zero.
	Repair history.Hash
	// Stopped is the Machine's error or ErrMachineBroke, if either ended the search early.
	Stopped error
}

// Run compares head with the reference, and finds the commits that changed a metric or broke the
// benchmark. It also continues the unfinished steps of earlier jobs, and measures the queue. If the
// machine returns an error, the outcome has what was found until then, and the error in Stopped.
func Run(plan Plan, machine Machine) Outcome {
	b := newBench(plan, machine)
	out := findEnds(b, plan)
	if !out.Top.IsZero() && !out.Reference.IsZero() {
		t := newTracer(b, plan)
		// Unfinished steps and head take turns at coming first, so that short jobs starve neither.
		if !plan.HeadWaits {
			t.resume(plan.Line)
		}
		if line := plan.Line.between(out.Reference, out.Top); line != nil {
			out.Comparison, out.Settled = t.traceAll(line)
			t.traceNewMetrics(plan.Line, line, plan.LastSeen)
		}
		if plan.HeadWaits {
			t.resume(plan.Line)
		}
		out.Settled = out.Settled && b.stopped == nil
		t.measureQueue(plan.Line, plan.Queue)
		t.searchMerges()
		out.Steps = t.steps
		slices.SortStableFunc(out.Steps, func(a, b Step) int { return plan.Line.Index(a.To) - plan.Line.Index(b.To) })
	}
	out.Stopped = b.stopped
	return out
}

// Compare compares a pull request with its base, and does not bisect. Of the plan it uses only the
// threshold and the memory of noise.
func Compare(plan Plan, base, pull history.Hash, machine Machine) Outcome {
	b := newBench(Plan{Threshold: plan.Threshold, Memory: Memory{Runs: plan.Runs}}, machine)
	out := Outcome{HeadRuns: b.run(Request{Commit: pull, Purpose: Comparing, RunsLeft: typicalComparison})}
	baseRuns := b.run(Request{Commit: base, Purpose: Comparing, RunsLeft: typicalComparison - 1})
	if baseRuns {
		out.Reference = base
	}
	if baseRuns && out.HeadRuns {
		out.Top = pull
		out.Comparison = b.compare(comparison{before: base, after: pull, goal: proved, purpose: Comparing, continues: true})
	}
	out.NothingRuns = !out.HeadRuns && !baseRuns && b.stopped == nil
	out.Stopped = b.stopped
	return out
}
