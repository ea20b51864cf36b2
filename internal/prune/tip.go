package prune

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// tipMayOverrule reports whether r is a drop that keepTip may turn into a keep. That is every drop
// not listed here, so by default a new reason cannot leave head unmeasured.
func (r Reason) tipMayOverrule() bool {
	switch r {
	case Duplicate, InBaseline, TooOld, OffPath, Skipped, Measured:
		return false
	}
	return r.Verdict() == Drop
}

// keepTip changes the newest listed commit to Tip, and queues it, if it was dropped as reverted or
// backported but its files differ from those of the previous commit to be benchmarked. If A speeds
// up, B slows down and head reverts A, then B was built with A, and only a run of head shows the
// slowdown.
func (r *rules) keepTip(ctx context.Context, commits []Commit, fromHistory bool) error {
	newest, err := r.tipCandidate(ctx, commits)
	if err != nil || newest == nil || !newest.Reason.tipMayOverrule() || r.measured[newest.Hash] {
		return err
	}
	tip := r.items[newest.Entry].Commit
	previous, err := r.previousBenchmarked(ctx, commits, tip, fromHistory)
	if err != nil || previous == nil {
		return err
	}
	same, err := r.prover.SameFiles(ctx, previous, tip, r.options.Paths)
	if err != nil || same {
		return err
	}
	newest.Reason, newest.Queued = Tip, true
	newest.Detail += ", but kept, as its files differ from those of the previous commit to be run, " + previous.Hash.Short()
	return nil
}

// tipCandidate returns the element of commits for the newest commit that head contains and that
// neither --path nor --skip excludes, or nil if there is none.
func (r *rules) tipCandidate(ctx context.Context, commits []Commit) (*Commit, error) {
	lineage := r.window.Lineage
	var inHead []*Commit
	for i, c := range commits {
		if lineage.Has(c.Hash) && c.Reason != Duplicate && c.Reason != OffPath && c.Reason != Skipped {
			inHead = append(inHead, &commits[i])
		}
	}
	slices.SortFunc(inHead, func(a, b *Commit) int { return lineage.Position(b.Hash) - lineage.Position(a.Hash) })
	for _, c := range inHead {
		if !c.Reason.tipMayOverrule() {
			return c, nil
		}
		// An earlier rule may have hidden that the commit is also off the path or skipped.
		commit := r.items[c.Entry].Commit
		offPath, _, err := r.prover.OffPathIn(ctx, commit, lineage, r.options.Paths)
		if err != nil || !offPath && r.skip.Naming(commit) == nil {
			return c, err
		}
	}
	return nil, nil
}

// previousBenchmarked returns the newest commit before tip that is kept or already has results. If
// there is none and there was no listing, it returns the baseline, or else the newest first-parent
// commit before the window. Otherwise it returns nil, since nothing is known of the commits that a
// listing leaves out.
func (r *rules) previousBenchmarked(ctx context.Context, commits []Commit, tip *history.Commit, fromHistory bool) (*history.Commit, error) {
	w := r.window
	kept := map[history.Hash]bool{}
	for _, c := range commits {
		kept[c.Hash] = kept[c.Hash] || c.Verdict() == Keep
	}
	for _, c := range slices.Backward(w.Lineage.Commits[:w.Lineage.Position(tip.Hash)]) {
		if kept[c.Hash] || r.measured[c.Hash] {
			return c, nil
		}
	}
	switch {
	case !fromHistory:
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
