package prune

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// keepTip keeps the newest listed commit after all, if it was dropped as reverted or backported and
// no other run would measure its files. If A speeds up, B slows down and head reverts A, then B was
// built with A, and only a run of head shows the slowdown.
func (p *pruner) keepTip(ctx context.Context) error {
	newest, err := p.newestRunnable(ctx)
	if err != nil || newest == nil || newest.Reason != Reverted && newest.Reason != Backported || p.measured[newest.Hash] {
		return err
	}
	tip := p.targets[newest.Entry].Commit
	previous, err := p.previousRun(ctx, tip)
	if err != nil || previous == nil {
		return err
	}
	same, err := p.prover.SameFiles(ctx, previous, tip, p.options.Paths)
	if err != nil || same {
		return err
	}
	newest.Reason, newest.Queued = Tip, true
	newest.Detail += ", but no other run has its files: they differ from " + previous.Hash.Short()
	return nil
}

// newestRunnable returns the verdict on the newest listed commit of head that is neither off the
// path nor skipped, or nil.
func (p *pruner) newestRunnable(ctx context.Context) (*Commit, error) {
	lineage := p.window.Lineage
	var inHead []*Commit
	for i, c := range p.result.Commits {
		if lineage.Has(c.Hash) && c.Reason != Duplicate && c.Reason != OffPath && c.Reason != Skipped {
			inHead = append(inHead, &p.result.Commits[i])
		}
	}
	slices.SortFunc(inHead, func(a, b *Commit) int { return lineage.Position(b.Hash) - lineage.Position(a.Hash) })
	for _, c := range inHead {
		if c.Reason != Reverted && c.Reason != Backported {
			return c, nil
		}
		// These two rules come first, so they hide whether the commit is also off the path or skipped.
		commit := p.targets[c.Entry].Commit
		offPath, _, err := p.prover.OffPathIn(ctx, commit, lineage, p.options.Paths)
		if err != nil || !offPath && p.skip.Naming(commit) == nil {
			return c, err
		}
	}
	return nil, nil
}

// previousRun returns the newest kept or measured commit below tip. If there is none and the
// entries are the whole window, it returns the commit that the window starts from. With a listing
// it then returns nil, since nothing is known of the commits that the listing leaves out.
func (p *pruner) previousRun(ctx context.Context, tip *history.Commit) (*history.Commit, error) {
	w := p.window
	kept := map[history.Hash]bool{}
	for _, c := range p.result.With(Keep) {
		kept[c.Hash] = true
	}
	for _, c := range slices.Backward(w.Lineage.Commits[:w.Lineage.Position(tip.Hash)]) {
		if kept[c.Hash] || p.measured[c.Hash] {
			return c, nil
		}
	}
	switch {
	case !p.result.FromHistory:
		return nil, nil
	case w.Baseline != nil:
		return w.Graph.Commit(ctx, w.Baseline.Hash)
	}
	for c := range w.Lineage.FirstParents(tip.Hash) {
		if !w.Contains(c.Hash) {
			return c, nil
		}
	}
	return nil, nil
}
