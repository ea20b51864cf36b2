package prune

import (
	"context"
	"errors"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/proof"
)

// proofs hold, for each commit that has one, the other half of a revert or backport.
type proofs struct {
	undone     map[history.Hash]*history.Commit // by the baseline's own branch
	backported map[history.Hash]*history.Commit
	reverted   map[history.Hash]*history.Commit // both halves
	// revertsBackport holds the reverts whose target the baseline may have: they are a change against it.
	revertsBackport map[history.Hash]*history.Commit
}

func (p *pruner) prove(ctx context.Context) error {
	if p.window.Truncated {
		return nil // a commit that seems to be in the window may be in the baseline
	}
	branch, err := p.proveAgainstBranch(ctx)
	if err != nil {
		return err
	}
	pairs, err := p.prover.Reverts(ctx, p.window.Commits, p.window.Lineage)
	p.proofs.reverted, p.proofs.revertsBackport = map[history.Hash]*history.Commit{}, map[history.Hash]*history.Commit{}
	for _, pair := range pairs {
		applied, revert := pair.Applied.Hash, pair.Revert.Hash
		if !p.window.SameSideOfCutoff(applied, revert) {
			continue // if only the revert landed in the window, it is the change
		}
		inBaseline := p.proofs.backported[applied] != nil
		if branch != nil && !inBaseline {
			if inBaseline, err = branch.MayHave(ctx, pair.Applied); err != nil {
				return err
			}
		}
		switch {
		case inBaseline:
			p.proofs.revertsBackport[revert] = pair.Applied
		case p.proofs.backported[revert] == nil:
			p.proofs.reverted[applied], p.proofs.reverted[revert] = pair.Revert, pair.Applied
		}
	}
	return err
}

// proveAgainstBranch compares with the commits that only the baseline has. It returns nil if there are none.
func (p *pruner) proveAgainstBranch(ctx context.Context) (*proof.Branch, error) {
	w := p.window
	// A fork point does not have what was backported to its release branch.
	isForkPoint := w.Baseline != nil && w.Baseline.Hash != w.Baseline.BranchTip
	if isForkPoint && !slices.ContainsFunc(p.listedCommits(), func(c *history.Commit) bool { return w.InBaseline(c.Hash) }) {
		return nil, nil
	}
	own, lineage, err := w.BaselineOnly(ctx)
	if err != nil || len(own) == 0 {
		return nil, err
	}
	branch, err := p.prover.Branch(ctx, own, lineage)
	if err != nil {
		return nil, err
	}
	shared, head, err := p.sharedCommits(ctx)
	if err != nil {
		return nil, err
	}
	if p.proofs.undone, err = branch.Undid(ctx, shared, head); err != nil || isForkPoint {
		return nil, err
	}
	p.proofs.backported, err = branch.Backports(ctx, w.Ahead)
	return branch, err
}

// sharedCommits returns, parents first, the listed commits that both head and the baseline
// contain, with those that they merged; and a lineage of head that has them all.
func (p *pruner) sharedCommits(ctx context.Context) (shared []*history.Commit, head *history.Lineage, err error) {
	w := p.window
	listed := map[*history.Commit]bool{}
	for _, c := range p.listedCommits() {
		listed[c] = w.InBaseline(c.Hash)
	}
	isListedMerge := func(c *history.Commit) bool { return listed[c] && c.IsMerge() }
	if oldest := slices.IndexFunc(w.Lineage.Commits, isListedMerge); oldest >= 0 {
		_, _, err = w.Graph.Only(ctx, w.Head.Hash, w.Lineage.Commits[oldest].Parents[0])
	}
	if err != nil && !errors.Is(err, history.ErrBeyondEdge) {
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
