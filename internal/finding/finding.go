// Package finding defines what `perfprune run` has learned about a commit: a regression, an
// improvement or a failure, with its identity, its evidence and its state. It also holds the rules
// by which one job's results update the findings of earlier jobs. It does no I/O, and imports only
// the packages that describe commits and measurements.
package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/window"
)

// AcceptLabel is the pull request label that marks a regression as intended.
const AcceptLabel = "perf-accepted"

// Kind says what a commit did.
type Kind string

// The kinds of finding. They are stored, so their spelling is fixed.
const (
	Regression  Kind = "regression" // at least one metric got worse
	Improvement Kind = "improvement"
	Failure     Kind = "failure" // the benchmark stopped running
)

// State is where a finding stands, as seen from one head.
type State string

// The states of a finding. They are stored, so their spelling is fixed.
const (
	Unconfirmed State = "unconfirmed" // the difference is not proved, and blames no one
	New         State = "new"         // first confirmed at this head
	Open        State = "open"        // confirmed at an earlier head, and still there
	Accepted    State = "accepted"
	Fixed       State = "fixed"
	// Retracted is only ever a comment's state. Its finding was withdrawn, or has turned out to be an improvement.
	Retracted State = "retracted"
)

// Finding is one change in a benchmark, and what is known of its cause.
type Finding struct {
	// ID never changes, even when later jobs narrow the suspects.
	ID   string
	Kind Kind
	// Benchmark identifies the command and build script that found it.
	Benchmark string

	// From and To are first-parent commits. The change is in To, and not in From.
	From, To history.Hash
	// Culprit is the commit that was proved to differ from its parent, or nil if there is none.
	Culprit *window.Summary
	// Suspects are the commits that can have caused it, newest first. With a culprit, that is the only one.
	Suspects []window.Summary
	// Before and After are the two commits that were run in turn to give Metrics.
	Before, After history.Hash
	Metrics       []Metric

	// ConfirmedAt is the head of the job that proved the difference, or zero.
	ConfirmedAt history.Hash
	// Unfinished says that more runs are needed to confirm or narrow it, which the next job makes.
	Unfinished bool
	// Withdrawn says that the finding no longer counts: a later job found no difference, or the
	// window moved past it before it was confirmed.
	Withdrawn bool
	// Unreported says that the job which confirmed it or saw it fixed ended without a report, so that
	// the next job must report it as new or as fixed.
	Unreported bool
	Accepted   bool
	// FixedAt is the head of the job that saw the metrics come back, or zero.
	FixedAt history.Hash
	// FixedBy is the commit that brought them back. It is nil if that could not be narrowed to one.
	FixedBy *window.Summary

	// Notified is the state that the comment on the culprit's pull request shows. It is empty until
	// that comment has been posted.
	Notified State
	// Revision counts how often the finding has been stored. The highest revision is the current one.
	Revision int
}

// Metric is how one metric moved.
type Metric struct {
	Key measure.Key
	measure.Comparison
	// Size is how much worse the metric got, as a log ratio; it is negative for an improvement.
	// StdErr is its standard error.
	Size, StdErr float64
	// Recovered is the part of Size that later improvements have made up for.
	Recovered float64
}

// State returns the finding's state in a job whose head is given.
func (f *Finding) State(head history.Hash) State {
	switch {
	case !f.IsConfirmed():
		return Unconfirmed
	case f.IsFixed():
		return Fixed
	case f.Accepted:
		return Accepted
	case f.ConfirmedAt == head:
		return New
	}
	return Open
}

// IsConfirmed reports whether a job has proved the difference.
func (f *Finding) IsConfirmed() bool { return !f.ConfirmedAt.IsZero() }

// IsFixed reports whether a job has seen the metrics come back, or the benchmark run again.
func (f *Finding) IsFixed() bool { return !f.FixedAt.IsZero() }

// IsUnfixedRegression reports whether f is a confirmed regression that is still there. It may have
// been accepted.
func (f *Finding) IsUnfixedRegression() bool {
	return f.Kind == Regression && f.IsConfirmed() && !f.IsFixed() && !f.Withdrawn
}

// Rows returns f's metrics as the rows of a comparison table.
func (f *Finding) Rows() []measure.Comparison {
	rows := make([]measure.Comparison, len(f.Metrics))
	for i, m := range f.Metrics {
		rows[i] = m.Comparison
	}
	return rows
}

// Clone returns a copy whose metrics can be changed without changing f's.
func (f *Finding) Clone() *Finding {
	clone := *f
	clone.Metrics = slices.Clone(f.Metrics)
	return &clone
}

// newID derives an ID from what was first observed, so that two jobs which find the same change at
// the same time give it the same ID.
func newID(f *Finding) string {
	identity := string(f.Kind) + "\x00" + f.Benchmark + "\x00" + f.From.String() + f.To.String()
	if f.Culprit != nil {
		identity += f.Culprit.Hash.String()
	}
	sum := sha256.Sum256([]byte(identity))
	return hex.EncodeToString(sum[:6])
}
