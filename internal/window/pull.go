package window

import (
	"cmp"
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
	// mergeBase is the newest commit that both it and head contain. It is zero if unknown.
	mergeBase history.Hash
}

// isTestMerge reports whether c is a synthetic merge of the pull request's head. GitHub makes a
// new one when the base moves, so the hash that the source gives is not the only one.
func (p *pullRequest) isTestMerge(c *history.Commit) bool {
	return c.Hash == p.TestMerge || history.IsTestMerge(c) && c.Parents[1] == p.Head
}

// describePull returns what the event and the source say of a pull request. It fails with
// history.ErrNotFound if neither knows it.
func (w *Window) describePull(ctx context.Context, number int) (history.PullRequest, error) {
	current, err := w.source.PullRequest(ctx, number)
	event := w.options.EventPull
	if event.Number != number || err != nil && !errors.Is(err, history.ErrNotFound) {
		return current, err
	}
	if _, err := w.Graph.Resolve(ctx, cmp.Or(event.Landed, event.Head).String()); err != nil {
		return current, fmt.Errorf("the event's commit of pull request #%d: %w", number, err)
	}
	pull := history.PullRequest{
		Number: number, Head: event.Head, TestMerge: event.TestMerge, Landed: cmp.Or(event.Landed, current.Landed),
	}
	if event.Base.Name == "" || event.Base.Name == current.Base.Name {
		pull.Base = current.Base
	}
	return pull, nil
}

// findPullRequest returns the pull request under test, and the head to use with it: the tip of its
// base branch, or the commit that landed it.
func (w *Window) findPullRequest(ctx context.Context) (*pullRequest, history.Ref, error) {
	described, err := w.describePull(ctx, w.PR)
	if err != nil && (usage.Is(err) || !errors.Is(err, history.ErrNotFound)) {
		return nil, history.Ref{}, err
	}
	pull := &pullRequest{PullRequest: described}
	head := history.Ref{Hash: pull.Landed}
	if w.options.Head != "" || pull.Landed.IsZero() {
		if head, err = w.findBase(ctx, pull); err != nil {
			return nil, history.Ref{}, err
		}
	}
	w.Head, w.tip = head, head.Hash
	if pull.Landed.IsZero() && !w.isRemote() {
		if pull.Landed, err = w.findLandingInClone(ctx, pull.Head); err != nil {
			return nil, history.Ref{}, err
		}
	}
	switch {
	case pull.Head.IsZero() && pull.Landed.IsZero():
		return nil, history.Ref{}, w.pullNotFound(w.PR)
	case w.options.Head == "" && !pull.Landed.IsZero():
		head = history.Ref{Name: fmt.Sprintf("#%d", w.PR), Hash: pull.Landed}
	}
	return pull, head, nil
}

// findBase returns the commit that a pull request is to be merged into, or the head that the user named.
func (w *Window) findBase(ctx context.Context, pull *pullRequest) (history.Ref, error) {
	named := w.options.Head != ""
	switch event := w.options.EventPull; {
	case named:
	case !pull.Base.Hash.IsZero():
		return pull.Base, nil
	case event.Number == w.PR && event.Base.Name != "":
		return w.findEventBase(ctx)
	}
	start, err := w.resolveStart(ctx)
	if err != nil {
		return start, err
	}
	c, err := w.Graph.Commit(ctx, start.Hash)
	switch {
	case err != nil:
		return start, err
	case c.Hash == pull.Head && !named:
		// The pull request itself is checked out. Its base is most likely the default branch.
		return cmp.Or(w.firstExisting(ctx, "origin/HEAD", "main", "master"), start), nil
	case c.Hash != pull.Head && (c.Hash == pull.TestMerge || history.IsTestMerge(c)):
		return w.baseOfTestMerge(ctx, c.Hash)
	}
	return start, nil
}

// findEventBase returns the base that the event names. It ignores what is checked out, which may
// be a commit that was pushed after the event.
func (w *Window) findEventBase(ctx context.Context) (history.Ref, error) {
	event := w.options.EventPull
	if !event.TestMerge.IsZero() {
		base, err := w.baseOfTestMerge(ctx, event.TestMerge)
		if !errors.Is(err, history.ErrNotFound) {
			return base, err
		}
	}
	base, err := w.Graph.Resolve(ctx, "origin/"+event.Base.Name)
	if err != nil {
		return base, fmt.Errorf("the base of pull request #%d: %w", w.PR, err)
	}
	return history.Ref{Name: event.Base.Name, Hash: base.Hash}, nil
}

func (w *Window) baseOfTestMerge(ctx context.Context, merge history.Hash) (history.Ref, error) {
	base, err := w.Graph.Resolve(ctx, merge.String()+"^")
	if err != nil {
		return base, fmt.Errorf("the base of pull request #%d: %w", w.PR, err)
	}
	return history.Ref{Name: base.Hash.Short(), Hash: base.Hash}, nil
}

// firstExisting returns the first of the names that resolves, or the zero Ref.
func (w *Window) firstExisting(ctx context.Context, names ...string) history.Ref {
	for _, name := range names {
		if ref, err := w.source.Lookup(ctx, name); err == nil {
			return ref
		}
	}
	return history.Ref{}
}

// findLandingInClone searches commit messages for the commit that landed the pull request under
// test, which a clone's refs do not record. It returns the zero Hash if there is none.
func (w *Window) findLandingInClone(ctx context.Context, pullHead history.Hash) (history.Hash, error) {
	depth := wholeHistory
	if !pullHead.IsZero() {
		depth = 0 // it cannot have landed before its own fork point
		if _, _, err := w.Graph.Only(ctx, w.tip, pullHead); err != nil {
			return history.Hash{}, fmt.Errorf("pull request #%d: %w", w.PR, err)
		}
	}
	landed, err := w.findLanded(ctx, []label{{pr: w.PR}}, depth)
	if c := landed[label{pr: w.PR}]; c != nil {
		return c.Hash, err
	}
	return history.Hash{}, err
}

// pushedAfterEvent reports whether an unmerged commit that claims to belong to the event's pull
// request is not among the commits that the event was about.
func (w *Window) pushedAfterEvent(c *history.Commit) bool {
	event := w.options.EventPull
	return event.Number != 0 && w.PROf(c) == event.Number && !w.Lineage.Has(c.Hash) && c.Hash != event.Head && !w.UnderTest(c)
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
	w.pull.mergeBase, err = w.findMergeBase(ctx, commits)
	return err
}

// findMergeBase returns the newest parent that the pull request's own commits have outside
// themselves. There are several such parents if the base branch was merged into it.
func (w *Window) findMergeBase(ctx context.Context, own []*history.Commit) (newest history.Hash, err error) {
	for _, c := range own {
		for _, parent := range c.Parents {
			if w.pull.own[parent] || parent == newest {
				continue
			}
			if newest.IsZero() {
				newest = parent
				continue
			}
			newer, _, err := w.Graph.Only(ctx, parent, newest)
			if err != nil {
				return history.Hash{}, fmt.Errorf("pull request #%d: %w", w.PR, err)
			}
			if len(newer) > 0 {
				newest = parent
			}
		}
	}
	return newest, nil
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
// merged, the commit that landed it. For an event, it is the one at the time of the event. It
// returns nil if none is under test.
func (w *Window) PullTip(ctx context.Context) (*history.Commit, error) {
	switch event := w.options.EventPull; {
	case w.pull == nil:
		return nil, nil
	case w.pull.Landed.IsZero(), event.Number == w.PR && event.Landed.IsZero() && !event.TestMerge.IsZero():
		return w.Graph.Commit(ctx, w.pull.Head)
	}
	return w.Graph.Commit(ctx, w.pull.Landed)
}

func (w *Window) isRemote() bool {
	_, ok := w.source.(history.Remote)
	return ok
}
