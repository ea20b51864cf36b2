package window

import (
	"context"
	"errors"
	"fmt"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// pullRequest is the one under test.
type pullRequest struct {
	history.PullRequest
	own map[history.Hash]bool // its commits that head does not contain
}

// findPullRequest moves head to the tip of the pull request's base, or to the commit that landed it.
func (w *Window) findPullRequest(ctx context.Context) error {
	pr, err := w.source.PullRequest(ctx, w.PR)
	if err != nil && !errors.Is(err, history.ErrNotFound) {
		return err
	}
	w.pull = &pullRequest{PullRequest: pr}
	if !w.isRemote() {
		if err := w.completeFromClone(ctx); err != nil {
			return err
		}
	}
	if w.pull.Head.IsZero() && w.pull.Landed.IsZero() {
		return w.pullNotFound(w.PR)
	}
	switch {
	case w.options.Head != "" && w.tip == w.pull.TestMerge:
		return w.leaveCheckedOutPull(ctx)
	case w.options.Head != "":
	case !w.pull.Landed.IsZero():
		w.Head = history.Ref{Name: fmt.Sprintf("#%d", w.PR), Hash: w.pull.Landed}
	case !w.pull.Base.Hash.IsZero():
		w.Head = w.pull.Base
	}
	w.tip = w.Head.Hash
	return nil
}

// completeFromClone works out what a clone's refs do not say of the pull request: whether it
// has landed, and its base when the pull request itself is checked out.
func (w *Window) completeFromClone(ctx context.Context) error {
	if w.options.Head == "" {
		if err := w.leaveCheckedOutPull(ctx); err != nil {
			return fmt.Errorf("the base of pull request #%d: %w", w.PR, err)
		}
	}
	depth := wholeHistory
	if !w.pull.Head.IsZero() {
		depth = 0 // it cannot have landed before its own fork point
		if _, _, err := w.Graph.Only(ctx, w.tip, w.pull.Head); err != nil {
			return fmt.Errorf("pull request #%d: %w", w.PR, err)
		}
	}
	landed, err := w.findLanded(ctx, []label{{pr: w.PR}}, depth)
	if c := landed[label{pr: w.PR}]; c != nil {
		w.pull.Landed = c.Hash
	}
	return err
}

// leaveCheckedOutPull moves head to the base if it stands on the pull request itself. The
// synthetic merge tells the base; without one, the default branch is the likeliest.
func (w *Window) leaveCheckedOutPull(ctx context.Context) error {
	switch w.tip {
	case w.pull.TestMerge:
		base, err := w.Graph.Resolve(ctx, w.tip.String()+"^")
		w.Head, w.tip = history.Ref{Name: base.Hash.Short(), Hash: base.Hash}, base.Hash
		return err
	case w.pull.Head:
		for _, name := range []string{"origin/HEAD", "main", "master"} {
			if base, err := w.source.Lookup(ctx, name); err == nil {
				w.Head, w.tip = base, base.Hash
				break
			}
		}
	}
	return nil
}

func (w *Window) pullNotFound(number int) error {
	switch {
	case w.isRemote():
		return usage.Errorf("pull request #%d was %w in %s", number, history.ErrNotFound, w.Repository)
	case w.source.Shallow():
		return usage.Errorf("pull request #%d is unknown or %w; %s", number, history.ErrBeyondEdge, history.Unshallow)
	}
	return usage.Errorf("pull request #%d was %w in the messages of %s or in refs/pull; "+
		"run `git fetch origin pull/%[1]d/head:refs/pull/%[1]d/head`, or use --source github", number, history.ErrNotFound, w.Head.Name)
}

func (w *Window) findOwnCommits(ctx context.Context) error {
	if w.pull == nil || w.pull.Head.IsZero() {
		return nil
	}
	commits, whole, err := w.Graph.Only(ctx, w.pull.Head, w.Head.Hash)
	if err != nil {
		return fmt.Errorf("pull request #%d: %w", w.PR, err)
	}
	w.pull.own = map[history.Hash]bool{w.pull.Head: true}
	if !whole {
		w.Partial = true // the others may be the base branch's
		return nil
	}
	for _, c := range commits {
		w.pull.own[c.Hash] = true
	}
	return nil
}

// UnderTest reports whether a commit belongs to the pull request under test.
func (w *Window) UnderTest(c *history.Commit) bool {
	if w.pull == nil {
		return false
	}
	landing := w.Lineage.Landing(c.Hash)
	return w.pull.own[c.Hash] || landing != nil && (landing.Hash == w.pull.Landed || w.PROf(c) == w.PR)
}

// PullTip returns the newest commit of the pull request under test: its head or, once it is
// merged, the commit that landed it. It returns nil if none is under test.
func (w *Window) PullTip(ctx context.Context) (*history.Commit, error) {
	switch {
	case w.pull == nil:
		return nil, nil
	case w.pull.Landed.IsZero():
		return w.Graph.Commit(ctx, w.pull.Head)
	}
	return w.Graph.Commit(ctx, w.pull.Landed)
}

func (w *Window) isRemote() bool {
	_, ok := w.source.(history.Remote)
	return ok
}
