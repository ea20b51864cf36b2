package window

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// start is the commit that head starts from, before rewind moves it back in time, and the pull request
// under test.
type start struct {
	tip  history.Ref
	pull *history.PullRequest // under test, or nil
}

// start returns the revision that head starts from.
func (o Options) start() string { return cmp.Or(o.Head, o.Start, "HEAD") }

// rewinds reports whether head is to be moved back to Now. Naming a head or a pull request prevents
// that.
func (o Options) rewinds() bool { return o.Rewind && o.Head == "" && o.PR == 0 }

func (r *reader) findStart(ctx context.Context) (start, error) {
	if r.options.PR != 0 {
		return r.findPullStart(ctx)
	}
	tip, err := r.resolveStart(ctx)
	return start{tip: tip}, err
}

func (r *reader) resolveStart(ctx context.Context) (history.Ref, error) {
	ref, err := r.graph.Resolve(ctx, r.options.start())
	if err != nil {
		return ref, fmt.Errorf("head: %w", err)
	}
	return ref, nil
}

// rewind follows tip's first parents back to the commit at which its branch stood at Now, and returns
// that commit and the number of steps. It stops early rather than leave a listed commit out of head's
// history. It returns tip if the options ask for no rewind, and a usage error if history ends first.
func (r *reader) rewind(ctx context.Context, tip history.Ref, listed []history.Hash) (head history.Ref, steps int, err error) {
	if !r.options.rewinds() {
		return tip, 0, nil
	}
	lineage := r.lineage(tip.Hash)
	needed := map[*history.Commit]bool{}
	for _, hash := range listed {
		needed[lineage.Landing(hash)] = true
	}
	now := r.options.Now
	head, visited := tip, 0
	end, err := r.walkFirstParents(ctx, tip.Hash, func(c *history.Commit) bool {
		head.Hash = c.Hash
		visited++
		return c.Time.After(now) && !needed[c]
	})
	switch end {
	case atRoot:
		err = usage.Errorf("%s has no commit as old as %s; check that --repo is the right repository, give a later --now, or name --head", tip.Name, now.Format(time.RFC3339))
	case atShallowBoundary:
		err = usage.Errorf("where %s stood at %s is %w; %s", tip.Name, now.Format(time.RFC3339), history.ErrShallow, history.Unshallow)
	}
	return head, visited - 1, err
}
