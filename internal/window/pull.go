package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// describePull returns a pull request's commits. If the event that started the job is about that pull
// request, its commits take precedence over the source's. The error wraps history.ErrNotFound if
// neither knows it.
func (r *reader) describePull(ctx context.Context, number int) (history.PullRequest, error) {
	current, err := r.source.PullRequest(ctx, number)
	event := r.options.EventPull
	if event.Number != number || err != nil && !errors.Is(err, history.ErrNotFound) {
		return current, err
	}
	if _, err := r.graph.Resolve(ctx, cmp.Or(event.Landed, event.Head).String()); err != nil {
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

// findPullStart returns the pull request under test, and the head to use with it: the tip of its
// base branch or, once it is merged, the commit that landed it.
func (r *reader) findPullStart(ctx context.Context) (start, error) {
	number, named := r.options.PR, r.options.Head != ""
	pull, err := r.describePull(ctx, number)
	unknownToSource := errors.Is(err, history.ErrNotFound) && !usage.Is(err) // commit messages may still name it
	if err != nil && !unknownToSource {
		return start{}, err
	}
	var tip history.Ref
	if named || pull.Landed.IsZero() {
		tip, err = r.findBase(ctx, pull)
		if err != nil {
			return start{}, err
		}
	}
	if pull.Landed.IsZero() && !r.isRemote() {
		pull.Landed, err = r.findLandingInClone(ctx, tip.Hash, pull.Head)
		if err != nil {
			return start{}, err
		}
	}
	switch {
	case pull.Head.IsZero() && pull.Landed.IsZero():
		return start{}, r.pullNotFound(number, tip.Name)
	case !named && !pull.Landed.IsZero():
		tip = history.Ref{Name: fmt.Sprintf("#%d", number), Hash: pull.Landed}
	}
	return start{tip, &pull}, nil
}

// findBase returns the commit that a pull request is to be merged into, or the head that the user named.
func (r *reader) findBase(ctx context.Context, pull history.PullRequest) (history.Ref, error) {
	named := r.options.Head != ""
	switch event := r.options.EventPull; {
	case named:
	case !pull.Base.Hash.IsZero():
		return pull.Base, nil
	case event.Number == r.options.PR && event.Base.Name != "":
		return r.findEventBase(ctx)
	}
	tip, err := r.resolveStart(ctx)
	if err != nil {
		return tip, err
	}
	c, err := r.graph.Commit(ctx, tip.Hash)
	switch {
	case err != nil:
		return tip, err
	case c.Hash == pull.Head && !named:
		// The pull request itself is checked out. Its base is most likely the default branch.
		return cmp.Or(r.firstExisting(ctx, "origin/HEAD", "main", "master"), tip), nil
	case c.Hash != pull.Head && (c.Hash == pull.TestMerge || history.IsTestMerge(c)):
		return r.baseOfTestMerge(ctx, c.Hash)
	}
	return tip, nil
}

// findEventBase returns the base that the event names. It ignores what is checked out, which may
// be a commit that was pushed after the event.
func (r *reader) findEventBase(ctx context.Context) (history.Ref, error) {
	event := r.options.EventPull
	if !event.TestMerge.IsZero() {
		base, err := r.baseOfTestMerge(ctx, event.TestMerge)
		if !errors.Is(err, history.ErrNotFound) {
			return base, err
		}
	}
	base, err := r.graph.Resolve(ctx, "origin/"+event.Base.Name)
	if err != nil {
		return base, fmt.Errorf("the base of pull request #%d: %w", event.Number, err)
	}
	return history.Ref{Name: event.Base.Name, Hash: base.Hash}, nil
}

// baseOfTestMerge returns the first parent of GitHub's test merge, which is the pull request's base.
func (r *reader) baseOfTestMerge(ctx context.Context, merge history.Hash) (history.Ref, error) {
	base, err := r.graph.Resolve(ctx, merge.String()+"^")
	if err != nil {
		return base, fmt.Errorf("the base of pull request #%d: %w", r.options.PR, err)
	}
	return history.Ref{Name: base.Hash.Short(), Hash: base.Hash}, nil
}

// firstExisting returns the first of the names that resolves, or the zero Ref.
func (r *reader) firstExisting(ctx context.Context, names ...string) history.Ref {
	for _, name := range names {
		if ref, err := r.source.Lookup(ctx, name); err == nil {
			return ref
		}
	}
	return history.Ref{}
}

// findLandingInClone searches tip's commit messages for the commit that landed the pull request
// under test, which a clone's refs do not record. It returns the zero Hash if there is none.
func (r *reader) findLandingInClone(ctx context.Context, tip, pullHead history.Hash) (history.Hash, error) {
	limit := wholeHistory
	if !pullHead.IsZero() {
		// It cannot have landed before its own fork point, so only the commits since are searched.
		limit = onlyWhatIsRead
		if _, _, err := r.graph.Only(ctx, tip, pullHead); err != nil {
			return history.Hash{}, fmt.Errorf("pull request #%d: %w", r.options.PR, err)
		}
	}
	key := pullKey{pr: r.options.PR}
	landed, err := r.findLanded(ctx, tip, []pullKey{key}, limit)
	if c := landed[key]; c != nil {
		return c.Hash, err
	}
	return history.Hash{}, err
}

// pullNotFound returns the error for a pull request that could not be found, with advice that fits the
// source. Searched names the branch whose messages were searched.
func (r *reader) pullNotFound(number int, searched string) error {
	switch {
	case r.budget.spent != nil:
		return r.budget.spent // its commit may be among those that could not be read
	case r.isRemote():
		return usage.Errorf("pull request #%d was %w in %s", number, history.ErrNotFound, r.options.Repository)
	case r.source.Shallow():
		return usage.Errorf("pull request #%d is unknown or %w; %s", number, history.ErrShallow, history.Unshallow)
	}
	return usage.Errorf("pull request #%d was %w in the messages of %s or in refs/pull; "+
		"run `git fetch origin +pull/%[1]d/head:refs/pull/%[1]d/head`, or use --source github", number, history.ErrNotFound, searched)
}

// newestCommitOf returns the newest commit of a pull request: its head or, once it is merged, the
// commit that landed it. If it was still open when the event fired, that is its head at the time.
func (r *reader) newestCommitOf(ctx context.Context, pull *history.PullRequest) (*history.Commit, error) {
	event := r.options.EventPull
	openAtEvent := event.Number == r.options.PR && !event.TestMerge.IsZero()
	if pull.Landed.IsZero() || openAtEvent {
		return r.graph.Commit(ctx, pull.Head)
	}
	return r.graph.Commit(ctx, pull.Landed)
}

// pullBranch is the part of a pull request that head does not contain.
type pullBranch struct {
	// commits always has the pull request's head, even if that is merged.
	commits map[history.Hash]bool
	// mergeBase is the newest commit that both it and head contain, or zero if that is unknown.
	mergeBase history.Hash
	// partial says that a shallow clone cannot tell its other commits from the base branch's.
	partial bool
}

// readPullBranch finds the pull request's commits that head does not contain, and their merge base.
// The result is empty if pull is nil, or if it is merged and the source lacks its branch.
func (r *reader) readPullBranch(ctx context.Context, pull *history.PullRequest, head history.Hash) (pullBranch, error) {
	if pull == nil || pull.Head.IsZero() {
		return pullBranch{}, nil
	}
	if _, err := r.graph.Resolve(ctx, pull.Head.String()); usage.Is(err) && !pull.Landed.IsZero() {
		return pullBranch{}, nil // a clone need not have the branch of a pull request that was squashed
	}
	commits, complete, err := r.graph.Only(ctx, pull.Head, head)
	if err != nil {
		return pullBranch{}, fmt.Errorf("pull request #%d: %w", r.options.PR, err)
	}
	own := map[history.Hash]bool{pull.Head: true}
	if !complete {
		return pullBranch{commits: own, partial: true}, nil
	}
	for _, c := range commits {
		own[c.Hash] = true
	}
	mergeBase, err := r.newestParentOutside(ctx, commits, own)
	return pullBranch{commits: own, mergeBase: mergeBase}, err
}

// newestParentOutside returns the merge base of a pull request: the newest parent of its commits that
// is not itself one of them. There are several such parents if the base branch was merged into it.
func (r *reader) newestParentOutside(ctx context.Context, commits []*history.Commit, own map[history.Hash]bool) (newest history.Hash, err error) {
	for _, c := range commits {
		for _, parent := range c.Parents {
			if own[parent] || parent == newest {
				continue
			}
			if newest.IsZero() {
				newest = parent
				continue
			}
			newer, _, err := r.graph.Only(ctx, parent, newest)
			if err != nil {
				return history.Hash{}, fmt.Errorf("pull request #%d: %w", r.options.PR, err)
			}
			if len(newer) > 0 {
				newest = parent
			}
		}
	}
	return newest, nil
}
