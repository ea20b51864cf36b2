package prune

import (
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/window"
)

// Verdict is what to do with a listed commit.
type Verdict string

// The verdicts.
const (
	Keep  Verdict = "keep"
	Drop  Verdict = "drop"
	Defer Verdict = "defer"
)

// Reason is the rule that gave a verdict.
type Reason string

// The reasons, in the order in which the rules are tried.
const (
	Duplicate        Reason = "duplicate"
	Forced           Reason = "forced"
	UnderTest        Reason = "under-test"
	Unknown          Reason = "unknown"
	Unmerged         Reason = "unmerged"
	UndoneInBaseline Reason = "undone-in-baseline"
	InBaseline       Reason = "in-baseline"
	TooOld           Reason = "too-old"
	Tip              Reason = "tip"
	Backported       Reason = "backported"
	Reverted         Reason = "reverted"
	OffPath          Reason = "off-path"
	Skipped          Reason = "skipped"
	Measured         Reason = "measured"
	OverBudget       Reason = "over-budget"
	Recent           Reason = "recent"
)

// Verdict returns the verdict that goes with the reason.
func (r Reason) Verdict() Verdict {
	switch r {
	case Duplicate, InBaseline, TooOld, Backported, Reverted, OffPath, Skipped, Measured:
		return Drop
	case OverBudget:
		return Defer
	}
	return Keep
}

// Commit is the verdict on one entry.
type Commit struct {
	// Summary describes the commit. For an entry that was not found, its Hash is zero, and its
	// Subject and PR are the entry's.
	window.Summary
	Listed  string // the hash as listed, if any
	Entry   int    // the entry's index in the listing
	Line    int
	Reason  Reason
	Detail  string       // the reason in words
	Related history.Hash // the other half of a revert or backport
	// Queued says that the commit is to be built and run. A kept commit is not queued if it was not
	// found, or if it is unmerged and nobody asked for it, since a log can name untrusted code.
	Queued bool
}

// Verdict returns what to do with the commit.
func (c Commit) Verdict() Verdict { return c.Reason.Verdict() }

// SHA returns the whole hash or, for an entry that was not found, what was listed.
func (c Commit) SHA() string {
	if c.Hash.IsZero() {
		return c.Listed
	}
	return c.Hash.String()
}

// Result is the outcome of Run: the verdicts, and the head, baseline and cutoff that they are based
// on.
type Result struct {
	window.Frame
	// Commits has one element for each entry, in the order asked for.
	Commits []Commit
	// Unlisted are the window's commits, newest first, that the listing leaves out and that
	// the rules would not drop.
	Unlisted []window.Summary
	Warnings []string
	// NoteCount is zero unless the listing is a changelog.
	NoteCount listing.NoteCount
	// FromHistory says that there was no listing.
	FromHistory bool
	// QueueIncomplete says that a shallow clone hides commits which may belong in the queue.
	QueueIncomplete bool

	partial bool
}

// With returns the commits whose verdict is v.
func (r *Result) With(v Verdict) []Commit {
	return r.filter(func(c Commit) bool { return c.Verdict() == v })
}

// Count returns the number of commits whose verdict is v.
func (r *Result) Count(v Verdict) (n int) {
	for i := range r.Commits {
		if r.Commits[i].Verdict() == v {
			n++
		}
	}
	return n
}

// Because returns the commits whose reason is the given one.
func (r *Result) Because(reason Reason) []Commit {
	return r.filter(func(c Commit) bool { return c.Reason == reason })
}

// Queue returns the commits to build and run.
func (r *Result) Queue() []window.Summary {
	var queue []window.Summary
	for _, c := range r.Commits {
		if c.Queued {
			queue = append(queue, c.Summary)
		}
	}
	return queue
}

func (r *Result) filter(accept func(Commit) bool) (commits []Commit) {
	for _, c := range r.Commits {
		if accept(c) {
			commits = append(commits, c)
		}
	}
	return commits
}

// IsPartial reports whether history or file contents were missing, so that a full clone or the API
// might give other verdicts.
func (r *Result) IsPartial() bool { return r.partial }

// Warn appends a message to r.Warnings.
func (r *Result) Warn(message string) { r.Warnings = append(r.Warnings, message) }
