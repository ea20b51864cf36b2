package prune

import (
	"context"
	"errors"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/proof"
	"github.com/perfprune/perfprune/internal/window"
)

// proofs are the reverts and backports that were proved by comparing contents. Each map leads from
// a commit to its counterpart: the commit that reverts it, that it reverts, or that backports it.
type proofs struct {
	undone     map[history.Hash]*history.Commit // reverted on the baseline's own branch
	backported map[history.Hash]*history.Commit
	reverted   map[history.Hash]*history.Commit // has both halves as keys
	// revertsBaseline has the reverts whose target was, or may have been, backported. Against the
	// baseline they are a change.
	revertsBaseline map[history.Hash]*history.Commit
}

// findProofs looks for the reverts and backports of the window's commits, and for the listed
// commits that the baseline's branch has reverted. It finds none if a shallow clone cuts the window
// short.
func findProofs(ctx context.Context, prover *proof.Prover, w *window.Window, listed []*history.Commit) (proofs, error) {
	if w.Truncated {
		return proofs{}, nil // a commit that seems to be in the window may be in the baseline
	}
	release, err := compareWithBranch(ctx, prover, w, listed)
	if err != nil {
		return proofs{}, err
	}
	// If a commit landed before the cutoff after all, its revert is a change and must stay.
	pairs, err := prover.Reverts(ctx, slices.DeleteFunc(slices.Clone(w.Commits), w.MayBeOld), w.Lineage)
	if err != nil {
		return proofs{}, err
	}
	reverted, revertsBaseline := map[history.Hash]*history.Commit{}, map[history.Hash]*history.Commit{}
	for _, pair := range pairs {
		applied, revert := pair.Applied.Hash, pair.Revert.Hash
		inBaseline, err := release.mayHave(ctx, pair.Applied)
		switch {
		case err != nil:
			return proofs{}, err
		case inBaseline:
			revertsBaseline[revert] = pair.Applied
		case release.backported[revert] == nil:
			reverted[applied], reverted[revert] = pair.Revert, pair.Applied
		}
	}
	return proofs{release.undone, release.backported, reverted, revertsBaseline}, nil
}

// releaseBranch records which of head's commits were reverted on, or backported to, the branch from
// which the baseline was released.
type releaseBranch struct {
	branch             *proof.Branch // nil if the baseline has no commits of its own
	undone, backported map[history.Hash]*history.Commit
}

// mayHave reports whether the baseline's own branch may have all or part of a commit's change.
func (b releaseBranch) mayHave(ctx context.Context, c *history.Commit) (bool, error) {
	if b.branch == nil {
		return false, nil
	}
	if b.backported[c.Hash] != nil {
		return true, nil
	}
	return b.branch.MayHave(ctx, c)
}

// compareWithBranch finds what the baseline's release branch has reverted and what was backported to
// it. The result is empty if the baseline has no commits of its own.
func compareWithBranch(ctx context.Context, prover *proof.Prover, w *window.Window, listed []*history.Commit) (releaseBranch, error) {
	// If head contains the baseline, as it does a fork point, a backport is no reason to drop. The
	// branch's reverts still matter, also after a merge of the branch, which may have discarded them.
	onlyReverts := w.Baseline != nil && w.Lineage.Has(w.Baseline.Hash)
	if onlyReverts && !slices.ContainsFunc(listed, func(c *history.Commit) bool { return w.InBaseline(c.Hash) }) {
		return releaseBranch{}, nil
	}
	own, lineage, err := w.BaselineOnly(ctx)
	if err != nil || len(own) == 0 {
		return releaseBranch{}, err
	}
	branch, err := prover.Branch(ctx, own, lineage)
	if err != nil {
		return releaseBranch{}, err
	}
	shared, head, err := sharedCommits(ctx, w, listed)
	if err != nil {
		return releaseBranch{}, err
	}
	undone, err := branch.Undid(ctx, shared, head)
	if err != nil || onlyReverts {
		return releaseBranch{undone: undone}, err
	}
	backported, err := branch.Backports(ctx, w.Ahead)
	return releaseBranch{branch, undone, backported}, err
}

// sharedCommits returns, parents first, the listed commits that both head and the baseline contain
// and, for those that are merges, the commits that they brought in. It reads more history if it
// must, and also returns a lineage of head that includes them all.
func sharedCommits(ctx context.Context, w *window.Window, commits []*history.Commit) (shared []*history.Commit, head *history.Lineage, err error) {
	listed := map[*history.Commit]bool{}
	for _, c := range commits {
		listed[c] = w.InBaseline(c.Hash)
	}
	isListedMerge := func(c *history.Commit) bool { return listed[c] && c.IsMerge() }
	if oldest := slices.IndexFunc(w.Lineage.Commits, isListedMerge); oldest >= 0 {
		_, _, err = w.Graph.Only(ctx, w.Head.Hash, w.Lineage.Commits[oldest].Parents[0])
	}
	if err != nil && !errors.Is(err, history.ErrShallow) {
		return nil, nil, err
	}
	head = w.Graph.Lineage(w.Head.Hash, w.Repository)
	for _, c := range head.Commits {
		if listed[c] || listed[head.Landing(c.Hash)] {
			shared = append(shared, c)
		}
	}
	return shared, head, nil
}
