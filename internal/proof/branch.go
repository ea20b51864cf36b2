package proof

import (
	"context"
	"slices"
	"sync"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/patch"
)

// Branch is what a baseline has that head lacks: the commits of a release branch.
type Branch struct {
	prover  *Prover
	lineage *history.Lineage
	// standing are its commits that it has not itself reverted, parents first.
	standing []*history.Commit
}

// Branch describes the commits, parents first, that only the lineage's tip contains.
func (p *Prover) Branch(ctx context.Context, commits []*history.Commit, lineage *history.Lineage) (*Branch, error) {
	pairs, err := p.Reverts(ctx, commits, lineage)
	if err != nil {
		return nil, err
	}
	return &Branch{p, lineage, Unpaired(commits, pairs)}, nil
}

// Backports returns, for each of head's commits whose change the branch has made too and has
// not undone, the branch's commit. Each of those stands for one commit, the earliest.
func (b *Branch) Backports(ctx context.Context, commits []*history.Commit) (map[history.Hash]*history.Commit, error) {
	copies, originals := b.prover.nominees(b.standing, commits, anyCommit)
	found, err := b.match(ctx, copies, originals, repeats)
	if err != nil {
		return nil, err
	}
	var matched []*history.Commit
	for _, original := range originals {
		if backport := found[original.Hash]; backport != nil {
			matched = append(matched, backport)
		}
	}
	if err := b.prover.prefetchFates(ctx, matched, b.lineage.Tip()); err != nil {
		return nil, err
	}
	reverts := b.claimedReverts(slices.Concat(copies, originals))
	for _, original := range originals {
		backport := found[original.Hash]
		if backport == nil {
			continue
		}
		fate, err := b.prover.fate(ctx, backport, b.lineage.Tip())
		if err != nil {
			return nil, err
		}
		claimed := slices.ContainsFunc(slices.Concat(reverts[backport], reverts[original]), func(revert *history.Commit) bool {
			return b.lineage.Position(revert.Hash) > b.lineage.Position(backport.Hash)
		})
		if fate.Has(patch.Undone|unseen) || claimed && fate.Has(patch.Rewritten) {
			delete(found, original.Hash)
		}
		b.prover.lacking[original.Hash] = b.prover.lacking[original.Hash] || fate.Has(unseen)
	}
	return found, nil
}

// MayHave reports whether the branch may have some of the change of one of head's commits, as
// after a backport that met conflicts.
func (b *Branch) MayHave(ctx context.Context, c *history.Commit) (bool, error) {
	fate, err := b.prover.fate(ctx, c, b.lineage.Tip())
	if fate.Has(patch.Stands|unseen) || !fate.Has(patch.Rewritten) {
		return fate.Has(patch.Stands | unseen), err
	}
	known := newDirectory([]*history.Commit{c})
	return slices.ContainsFunc(b.standing, func(own *history.Commit) bool { return len(known.namedBy(own)) > 0 }), err
}

// Undid returns, for each of the shared commits that the branch has reverted while head still
// has some of it, the commit that did so. The merge that landed such a commit counts too. The
// lineage is head's.
func (b *Branch) Undid(ctx context.Context, shared []*history.Commit, lineage *history.Lineage) (map[history.Hash]*history.Commit, error) {
	reverts, targets := b.prover.nominees(b.standing, shared, speaksOfRevert)
	newestFirst := slices.Clone(targets)
	slices.Reverse(newestFirst)
	found, err := b.match(ctx, reverts, newestFirst, undoes)
	if err != nil {
		return nil, err
	}
	if err := b.addInexactReverts(ctx, found, shared, lineage); err != nil {
		return nil, err
	}
	for _, c := range shared {
		if found[c.Hash] == nil {
			continue
		}
		fate, err := b.prover.fate(ctx, c, lineage.Tip())
		if err != nil {
			return nil, err
		}
		if landing := lineage.Landing(c.Hash).Hash; fate == patch.Undone {
			delete(found, c.Hash)
		} else if found[landing] == nil {
			found[landing] = found[c.Hash]
		}
	}
	return found, nil
}

// addInexactReverts adds the commits that a revert names, itself or by the merge that landed
// it, unless the branch's tip shows that they still stand. This errs towards keeping: such a
// revert may have met conflicts, or have undone a whole merge.
func (b *Branch) addInexactReverts(ctx context.Context, found map[history.Hash]*history.Commit, shared []*history.Commit, lineage *history.Lineage) error {
	named := slices.Clone(shared)
	for _, c := range shared {
		named = append(named, lineage.Landing(c.Hash))
	}
	reverts := b.claimedReverts(named)
	for _, c := range shared {
		claims := slices.Concat(reverts[c], reverts[lineage.Landing(c.Hash)])
		if len(claims) == 0 || found[c.Hash] != nil {
			continue
		}
		fate, err := b.prover.fate(ctx, c, b.lineage.Tip())
		if err != nil {
			return err
		}
		if fate.Has(^patch.Stands) {
			found[c.Hash] = claims[0]
		}
	}
	return nil
}

// claimedReverts returns, for each of the commits, those of the branch that say they revert it.
func (b *Branch) claimedReverts(commits []*history.Commit) map[*history.Commit][]*history.Commit {
	known := sync.OnceValue(func() directory { return newDirectory(commits) })
	reverts := map[*history.Commit][]*history.Commit{}
	for _, own := range b.standing {
		if ClaimsRevert(own) {
			for _, named := range known().namedBy(own) {
				reverts[named] = append(reverts[named], own)
			}
		}
	}
	return reverts
}

// match gives each of head's commits, in turn, the branch's earliest free commit that repeats or undoes it.
func (b *Branch) match(ctx context.Context, own, heads []*history.Commit, d direction) (map[history.Hash]*history.Commit, error) {
	found := map[history.Hash]*history.Commit{}
	if len(own) == 0 {
		return found, nil
	}
	x, err := b.prover.newIndex(ctx, own, heads)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(own) {
		x.add(c)
	}
	for _, c := range heads {
		if other, err := x.take(ctx, c, d, nil); err != nil {
			return nil, err
		} else if other != nil {
			found[c.Hash] = other
		}
	}
	return found, nil
}
