package prune

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// proofs hold, for each commit that has one, the other half of a revert or backport.
type proofs struct {
	undone     map[history.Hash]*history.Commit // by the baseline's own branch
	backported map[history.Hash]*history.Commit
	reverted   map[history.Hash]*history.Commit // both halves
	// revertsBackport holds the reverts whose target the baseline has: they are a change against it.
	revertsBackport map[history.Hash]*history.Commit
}

func (p *pruner) prove(ctx context.Context) error {
	if p.window.Truncated {
		return nil // a commit that seems to be in the window may be in the baseline
	}
	if err := p.proveAgainstBranch(ctx); err != nil {
		return err
	}
	pairs, err := p.prover.Reverts(ctx, p.window.Commits, p.window.Lineage)
	p.proofs.reverted, p.proofs.revertsBackport = map[history.Hash]*history.Commit{}, map[history.Hash]*history.Commit{}
	for _, pair := range pairs {
		switch applied, revert := pair.Applied.Hash, pair.Revert.Hash; {
		case p.proofs.backported[applied] != nil:
			p.proofs.revertsBackport[revert] = pair.Applied
		case p.proofs.backported[revert] == nil:
			p.proofs.reverted[applied], p.proofs.reverted[revert] = pair.Revert, pair.Applied
		}
	}
	return err
}

// proveAgainstBranch compares with the commits that only the baseline has, if there are any.
func (p *pruner) proveAgainstBranch(ctx context.Context) error {
	own, lineage, err := p.window.BaselineOnly(ctx)
	if err != nil || len(own) == 0 {
		return err
	}
	branch, err := p.prover.Branch(ctx, own, lineage)
	if err != nil {
		return err
	}
	if p.proofs.backported, err = branch.Backports(ctx, p.window.Ahead); err != nil {
		return err
	}
	head := p.window.Lineage
	shared := slices.DeleteFunc(p.listedCommits(), func(c *history.Commit) bool {
		return !head.Has(c.Hash) || !p.window.InBaseline(c.Hash)
	})
	slices.SortFunc(shared, func(a, b *history.Commit) int { return head.Position(a.Hash) - head.Position(b.Hash) })
	p.proofs.undone, err = branch.Undid(ctx, slices.Compact(shared), head)
	return err
}
