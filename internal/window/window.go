// Package window decides which commits are recent: those that head contains, that the baseline
// does not, and that were merged at or after the cutoff. It is given a history and a time, and
// reads no file, environment variable or clock. It may import history and the packages below it.
//
// Open works in steps, each of which returns a finished value for the next: where head starts
// (head.go, pull.go), what the entries stand for (targets.go), the baseline (baseline.go), and
// the commits in between (span.go, cutoff.go).
package window

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/history"
)

// Options choose the head, the baseline and the cutoff.
type Options struct {
	Repository string    // "owner/name", or empty if unknown
	Project    string    // the repository's name without its owner, which may start its release tags
	Now        time.Time // the time at which ages are counted
	Head       string    // a revision that the user named
	Start      string    // the revision to use in place of HEAD when Head is empty
	Rewind     bool      // move Start back to where it stood at Now
	PR         int       // the pull request under test, or 0
	Baseline   string    // empty means latest-tag, or none when there is a cutoff
	Cutoff     time.Time // zero for none

	// EventPull is a pull request as the event that started the job describes it, or zero. What
	// it says wins over the source, since the author may have pushed after the event was approved.
	// Of its Base, only the name is used.
	EventPull history.PullRequest

	// SuccessfulRuns lists a workflow's runs for the baseline last-success. An empty workflow
	// means the running one.
	SuccessfulRuns func(ctx context.Context, workflow string) ([]history.Run, error)
}

// Window is the recent part of a history, and the commits that a list of entries stand for.
type Window struct {
	Frame
	*Span
	*Pulls
	// Graph can answer further questions about ancestry. The Span does not change as it grows.
	Graph *history.Graph
	// Targets has one element for each entry.
	Targets []Target
	// Partial says that a full clone, or the API, might have given another window.
	Partial bool
	// Warnings are for the user.
	Warnings []string

	tip history.Hash // head before it was moved back
}

// Frame is what a report says about a window.
type Frame struct {
	Source     string // "git" or "github"
	Repository string
	Now        time.Time
	Cutoff     time.Time
	Head       history.Ref
	Rewound    int       // the number of first-parent commits by which head was moved back
	Baseline   *Baseline // nil for none
	PR         int       // the pull request under test, or 0
}

// Open finds the window, and the commit that each entry stands for. An error that wraps
// history.ErrNotFound, ErrShallow or ErrNoContent might not occur with a fuller source.
func Open(ctx context.Context, source history.Source, options Options, entries []Entry) (*Window, error) {
	w := openSkippingNewer(ctx, source, options, entries)
	if w != nil {
		return w, nil
	}
	r := newReader(source, options)
	from, err := r.findStart(ctx)
	if err == nil {
		w, err = openFrom(ctx, r, from, entries)
	}
	if err != nil {
		return nil, r.budget.realCause(err)
	}
	return r.budget.finish(w)
}

// openFrom builds the window once it is known where head starts.
func openFrom(ctx context.Context, r *reader, from start, entries []Entry) (*Window, error) {
	entries, err := r.withoutOwnLinks(ctx, from.tip.Hash, entries)
	if err != nil {
		return nil, err
	}
	targets, err := targetFinder{r, from}.find(ctx, entries)
	if err != nil {
		return nil, err
	}
	head, rewound, err := r.rewind(ctx, from.tip, hashesOf(targets))
	if err != nil {
		return nil, err
	}
	chosen, err := baselineFinder{r, head, from.tip.Hash}.find(ctx)
	if err != nil {
		return nil, err
	}
	branch, err := r.readPullBranch(ctx, from.pull, head.Hash)
	if err != nil {
		return nil, err
	}
	span, err := r.readSpan(ctx, head, chosen.commit, hashesOf(targets))
	if err != nil {
		return nil, err
	}
	pulls := &Pulls{reader: r, lineage: span.Lineage, underTest: from.pull, branch: branch}
	targets = r.markHidden(targets, span, pulls)
	o := r.options
	return &Window{
		Frame: Frame{
			Source: r.source.Name(), Repository: o.Repository, Now: o.Now, Cutoff: o.Cutoff, PR: o.PR,
			Head: head, Rewound: rewound, Baseline: chosen.describe(span),
		},
		Span: span, Pulls: pulls, Graph: r.graph, Targets: targets,
		Partial:  chosen.partial || span.Truncated || branch.partial || r.budget.Shallow() || fullerSourceMayFind(entries, targets),
		Warnings: slices.Concat(chosen.warnings, span.warnings(chosen.name, r.budget.spent)),
		tip:      from.tip.Hash,
	}, nil
}

// openSkippingNewer is a fast path of Open for an old log. It skips the commits made after Now without
// reading them in full, and opens the window from there. That gives the same window provided that
// every entry is in it or before it. It returns nil if that is not so, if little would be skipped, or
// on any error; Open then takes the usual path.
func openSkippingNewer(ctx context.Context, source history.Source, options Options, entries []Entry) *Window {
	const fewestWorthSkipping = 64
	skimmer, canSkim := source.(history.Skimmer)
	// A pull request stands for the newest commit that landed it, which may be a skipped one.
	namesPR := isPullSpec(options.Baseline) || slices.ContainsFunc(entries, func(e Entry) bool { return e.Hash == "" })
	if !canSkim || !options.rewinds() || namesPR {
		return nil
	}
	tip, err := history.NewGraph(source).Resolve(ctx, options.start())
	if err != nil {
		return nil
	}
	last, skipped := skimmer.Skim(ctx, tip.Hash, options.Now)
	if skipped < fewestWorthSkipping {
		return nil
	}
	r := newReader(source, options)
	if _, err := r.graph.Commit(ctx, last); err != nil {
		return nil
	}
	w, err := openFrom(ctx, r, start{tip: history.Ref{Name: tip.Name, Hash: last}}, entries)
	if err != nil {
		return nil
	}
	for _, t := range w.Targets {
		if t.Commit == nil || t.StandIn || !w.Lineage.Has(t.Commit.Hash) {
			return nil
		}
	}
	w.tip, w.Rewound = tip.Hash, w.Rewound+skipped
	return w
}

// Summary is what a report says about a commit.
type Summary struct {
	Hash     history.Hash
	Subject  string
	PR       int       // 0 if unknown
	MergedAt time.Time // zero if head does not contain the commit
	// Base is the commit that this one builds on: its first parent or, for the head of the pull
	// request under test, its merge base. It is zero for a root commit, and is not stored.
	Base history.Hash
}

// Summarize describes a commit that is in Ahead or in Targets.
func (w *Window) Summarize(c *history.Commit) Summary {
	s := Summary{Hash: c.Hash, Subject: c.Subject(), PR: w.PROf(c)}
	if landing := w.Lineage.Landing(c.Hash); landing != nil {
		s.MergedAt = landing.Time
	}
	switch {
	case w.underTest != nil && c.Hash == w.underTest.Head && !w.branch.mergeBase.IsZero():
		s.Base = w.branch.mergeBase
	case len(c.Parents) > 0:
		s.Base = c.Parents[0]
	}
	return s
}

// AskForPRs asks a remote source, in one batch, for the pull requests of commits whose messages name
// none, so that PROf knows them. A failed request is returned as a warning. The error is set only if
// ctx has ended.
func (w *Window) AskForPRs(ctx context.Context, commits []*history.Commit) (warnings []string, err error) {
	if err := w.fetchNumbers(ctx, commits); err != nil {
		warnings = []string{fmt.Sprintf("only pull requests that messages name are known: %v", err)}
	}
	return warnings, ctx.Err()
}

// BaselineOnly returns, parents first, the commits of the baseline's own branch, and that branch's
// lineage. Those are the commits that head does not contain or, if head has merged the branch, did
// not before that merge. It returns none if a shallow clone may hide some.
func (w *Window) BaselineOnly(ctx context.Context) ([]*history.Commit, *history.Lineage, error) {
	if w.Baseline == nil || w.Lineage.OnFirstParentLine(w.Baseline.BranchTip) {
		return nil, nil, nil
	}
	mainline := w.Head.Hash
	if merge := w.Lineage.Landing(w.Baseline.BranchTip); merge != nil {
		mainline = merge.Parents[0]
	}
	commits, complete, err := w.Graph.Only(ctx, w.Baseline.BranchTip, mainline)
	if err != nil || !complete {
		return nil, nil, err
	}
	return commits, w.Graph.Lineage(w.Baseline.BranchTip, w.Repository), nil
}

// ForkedBeforeBaseline returns those of the commits that branched off before the baseline, so that
// they lack changes which both the baseline and head have. The commits must be in the Graph.
func (w *Window) ForkedBeforeBaseline(ctx context.Context, commits []history.Hash) ([]history.Hash, error) {
	mergeBase := w.mergeBase()
	commits = slices.DeleteFunc(slices.Clone(commits), w.InBaseline)
	if mergeBase == nil || w.Truncated || len(commits) == 0 {
		return nil, nil
	}
	if err := w.Graph.Settle(ctx, mergeBase.Hash); err != nil {
		return nil, err
	}
	var forked []history.Hash
	for i, contains := range w.Graph.Contain(commits, mergeBase.Hash) {
		if !contains {
			forked = append(forked, commits[i])
		}
	}
	return forked, nil
}
