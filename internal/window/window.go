// Package window decides which commits are recent: those that head contains, that the baseline
// does not, and that were merged at or after the cutoff. It is handed a history and a time,
// and touches no file, variable or clock.
package window

import (
	"context"
	"fmt"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
)

// Options say where a window lies.
type Options struct {
	Repository string    // "owner/name", or empty if unknown
	Now        time.Time // the time at which ages are counted
	Head       string    // a revision that the user named
	Start      string    // stands in for HEAD when Head is empty
	Rewind     bool      // move Start back to where it stood at Now
	PR         int       // the pull request under test, or 0
	Baseline   string    // empty means latest-tag, or none when there is a cutoff
	Cutoff     time.Time // zero for none

	// EventPull is a pull request as the event that started the job describes it, or zero. What
	// it says wins over the source, since the author may have pushed after the event was approved.
	// Of its Base, only the name is used.
	EventPull history.PullRequest

	// SuccessfulRuns serves the baseline last-success, whose workflow may be empty.
	SuccessfulRuns func(ctx context.Context, workflow string) ([]history.Run, error)
}

// Window is a history, read far enough to place its own commits and the entries it was opened for.
type Window struct {
	Frame
	// Graph can answer further questions. Lineage does not change with it.
	Graph *history.Graph
	// Lineage is head's. It is exact for Ahead and for Targets.
	Lineage *history.Lineage
	// Ahead are the commits that head contains and the baseline does not, parents first.
	// With no baseline it may also hold some that are older than the cutoff.
	Ahead []*history.Commit
	// Commits are the window's, parents first.
	Commits []*history.Commit
	// Targets has what each entry stands for.
	Targets []Target
	// Truncated says that a shallow clone's edge cuts through the window, so that Commits may
	// lack some, and hold some that the baseline contains.
	Truncated bool
	// Partial says that a whole history might have given another window.
	Partial  bool
	Warnings []string

	source  history.Source
	options Options
	tip     history.Hash // head before it was moved back
	base    *history.Lineage
	pull    *pullRequest
	askedPR map[history.Hash]int
}

// Frame is what a report says about a window.
type Frame struct {
	Source     string // "git" or "github"
	Repository string
	Now        time.Time
	Cutoff     time.Time
	Head       history.Ref
	Rewound    int       // first-parent commits by which head was moved back
	Baseline   *Baseline // nil for none
	PR         int       // the pull request under test, or 0
}

// Open finds the window, and the commit that each entry stands for. An error that wraps
// history.ErrNotFound, ErrBeyondEdge or ErrNoContent might not occur with a fuller source.
func Open(ctx context.Context, source history.Source, options Options, entries []listing.Entry) (*Window, error) {
	if w := openByShortcut(ctx, source, options, entries); w != nil {
		return w, nil
	}
	w := newWindow(source, options)
	if err := w.findTip(ctx); err != nil {
		return nil, err
	}
	if err := w.place(ctx, entries); err != nil {
		return nil, err
	}
	return w, nil
}

func newWindow(source history.Source, options Options) *Window {
	return &Window{
		Frame: Frame{Source: source.Name(), Repository: options.Repository, Now: options.Now, Cutoff: options.Cutoff, PR: options.PR},
		Graph: history.NewGraph(source), source: source, options: options, askedPR: map[history.Hash]int{},
	}
}

// place finds all that follows from the tip.
func (w *Window) place(ctx context.Context, entries []listing.Entry) error {
	if err := w.findTargets(ctx, entries); err != nil {
		return err
	}
	for _, step := range []func(context.Context) error{w.rewind, w.findBaseline, w.findOwnCommits, w.collect} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// InBaseline reports whether the baseline is known to contain a commit.
func (w *Window) InBaseline(hash history.Hash) bool { return w.base != nil && w.base.Has(hash) }

// TooOld reports whether a commit of head was merged before the cutoff.
func (w *Window) TooOld(hash history.Hash) bool {
	landing := w.Lineage.Landing(hash)
	return landing != nil && landing.Time.Before(w.Cutoff)
}

// Contains reports whether a commit is in the window.
func (w *Window) Contains(hash history.Hash) bool {
	return w.Lineage.Has(hash) && !w.InBaseline(hash) && !w.TooOld(hash)
}

// BaselineOnly returns, parents first, the commits that the baseline contains and head does
// not, and the baseline's lineage. It returns none if a shallow clone leaves them in doubt.
func (w *Window) BaselineOnly(ctx context.Context) ([]*history.Commit, *history.Lineage, error) {
	if w.Baseline == nil || w.Lineage.Has(w.Baseline.Hash) {
		return nil, nil, nil
	}
	commits, whole, err := w.Graph.Only(ctx, w.Baseline.Hash, w.Head.Hash)
	if err != nil || !whole {
		return nil, nil, err
	}
	return commits, w.Graph.Lineage(w.Baseline.Hash, w.Repository), nil
}

// collect reads the rest of the window, and fixes the lineages.
func (w *Window) collect(ctx context.Context) error {
	edge, err := w.edge(ctx)
	if err != nil {
		return err
	}
	_, whole, err := w.Graph.Only(ctx, w.Head.Hash, edge)
	if err != nil {
		return err
	}
	settled := append(w.targetHashes(), w.Head.Hash)
	if w.Baseline != nil {
		settled = append(settled, w.Baseline.Hash)
	}
	if err := w.Graph.Settle(ctx, settled...); err != nil {
		return err
	}
	w.Lineage = w.Graph.Lineage(w.Head.Hash, w.Repository)
	w.placeBaseline()
	for _, c := range w.Lineage.Commits {
		if !w.InBaseline(c.Hash) {
			w.Ahead = append(w.Ahead, c)
		}
		if w.Contains(c.Hash) {
			w.Commits = append(w.Commits, c)
		}
	}
	w.markHidden()
	if !whole {
		w.Truncated, w.Partial = true, true
		w.warnf("this shallow clone ends inside the window, so commits may be missing and no revert or backport is proved; %s", history.Unshallow)
	}
	return nil
}

// edge returns a commit that contains nothing of the window, or the zero Hash.
func (w *Window) edge(ctx context.Context) (history.Hash, error) {
	if w.Baseline != nil {
		return w.Baseline.Hash, nil
	}
	if w.Cutoff.IsZero() {
		return history.Hash{}, nil
	}
	// One old date may be a wrong clock. Only a long run of them ends the search.
	const oldInARow = 100
	var edge history.Hash
	old := 0
	_, err := w.walkFirstParents(ctx, w.Head.Hash, func(c *history.Commit) bool {
		if !c.Time.Before(w.Cutoff) {
			edge, old = history.Hash{}, 0
		} else if old++; old == 1 {
			edge = c.Hash
		}
		return old < oldInARow
	})
	return edge, err
}

func (w *Window) warnf(format string, args ...any) {
	w.Warnings = append(w.Warnings, fmt.Sprintf(format, args...))
}
