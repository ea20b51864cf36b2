package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

func (o Options) start() string { return cmp.Or(o.Head, o.Start, "HEAD") }

func (o Options) rewinds() bool { return o.Rewind && o.Head == "" && o.PR == 0 }

// findTip sets head to where it stands before any rewinding.
func (w *Window) findTip(ctx context.Context) (err error) {
	if w.PR != 0 {
		w.pull, w.Head, err = w.findPullRequest(ctx)
	} else {
		w.Head, err = w.resolveStart(ctx)
	}
	w.tip = w.Head.Hash
	return err
}

func (w *Window) resolveStart(ctx context.Context) (history.Ref, error) {
	ref, err := w.Graph.Resolve(ctx, w.options.start())
	if err != nil {
		return ref, fmt.Errorf("head: %w", err)
	}
	return ref, nil
}

// rewind moves head back to where it stood at Now, but not past a listed commit.
func (w *Window) rewind(ctx context.Context) error {
	if !w.options.rewinds() {
		return nil
	}
	lineage := w.Graph.Lineage(w.tip, w.Repository)
	needed := map[*history.Commit]bool{}
	for _, hash := range w.targetHashes() {
		needed[lineage.Landing(hash)] = true
	}
	w.Rewound = -1
	end, err := w.walkFirstParents(ctx, w.tip, func(c *history.Commit) bool {
		w.Head.Hash = c.Hash
		w.Rewound++
		return c.Time.After(w.Now) && !needed[c]
	})
	switch end {
	case atRoot:
		return usage.Errorf("%s has no commit as old as %s; give a later --now, or name --head", w.Head.Name, w.Now.Format(time.RFC3339))
	case atShallowEdge:
		return usage.Errorf("where %s stood at %s is %w; %s", w.Head.Name, w.Now.Format(time.RFC3339), history.ErrBeyondEdge, history.Unshallow)
	}
	return err
}

// walkEnd says why a walk ended.
type walkEnd int

const (
	stopped walkEnd = iota
	atRoot
	atShallowEdge
)

// walkFirstParents visits a commit and then its first parents, while visit returns true.
func (w *Window) walkFirstParents(ctx context.Context, from history.Hash, visit func(*history.Commit) bool) (walkEnd, error) {
	for next := from; ctx.Err() == nil; {
		c, err := w.Graph.Commit(ctx, next)
		switch {
		case errors.Is(err, history.ErrBeyondEdge):
			return atShallowEdge, nil
		case err != nil || !visit(c):
			return stopped, err
		case len(c.Parents) == 0:
			return atRoot, nil
		}
		next = c.Parents[0]
	}
	return stopped, ctx.Err()
}
