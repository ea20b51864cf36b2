package proof

import (
	"context"
	"slices"
	"sync"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/patch"
)

// Branch is a release branch: the commits that the baseline contains and head does not.
type Branch struct {
	prover  *Prover
	lineage *history.Lineage
	// inEffect are the branch's commits, parents first, without the pairs that revert each other.
	inEffect []*history.Commit
}

// Branch returns the release branch that has these commits, parents first. The lineage is that of its
// tip. It compares contents, to leave out the commits that revert each other.
func (p *Prover) Branch(ctx context.Context, commits []*history.Commit, lineage *history.Lineage) (*Branch, error) {
	pairs, err := p.pairReverts(ctx, commits, lineage, thorough)
	if err != nil {
		return nil, err
	}
	return &Branch{p, lineage, Unpaired(commits, pairs)}, nil
}

// Backports maps each of commits, which are head's, to its exact backport on the branch. It leaves out
// those that have none, whose backport the branch later undid, or whose files cannot be read. If
// several commits make the same change, a backport counts only for the earliest.
func (b *Branch) Backports(ctx context.Context, commits []*history.Commit) (map[history.Hash]*history.Commit, error) {
	copies, originals := b.prover.worthComparing(b.inEffect, commits, anyCommit)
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
		if fate.Has(patch.Undone|unreadable) || claimed && fate.Has(patch.Rewritten) {
			delete(found, original.Hash)
		}
		b.prover.lacking[original.Hash] = b.prover.lacking[original.Hash] || fate.Has(unreadable)
	}
	return found, nil
}

// MayHave reports whether the branch may have all or part of the change that c, one of head's commits,
// makes, as after a backport with conflicts. If the files cannot be read, the answer is yes.
func (b *Branch) MayHave(ctx context.Context, c *history.Commit) (bool, error) {
	fate, err := b.prover.fate(ctx, c, b.lineage.Tip())
	if fate.Has(patch.Stands|unreadable) || !fate.Has(patch.Rewritten) {
		return fate.Has(patch.Stands | unreadable), err
	}
	known := newNameIndex([]*history.Commit{c})
	return slices.ContainsFunc(b.inEffect, func(own *history.Commit) bool { return len(known.namedBy(own)) > 0 }), err
}

// Undid finds those of shared that the branch has reverted while head still has some of their change,
// and maps each to its revert. The merge that landed such a commit is included. Shared are commits
// that both the branch and head contain, and the lineage is head's.
func (b *Branch) Undid(ctx context.Context, shared []*history.Commit, lineage *history.Lineage) (map[history.Hash]*history.Commit, error) {
	reverts, targets := b.prover.worthComparing(b.inEffect, shared, mentionsRevert)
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

// addInexactReverts adds to found the commits that a message on the branch claims to revert, directly
// or by reverting their merge, unless the branch's tip still has their whole change. Such a revert may
// have had conflicts, and so is no exact inverse, but keeping the commit is the safe choice.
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
	known := sync.OnceValue(func() nameIndex { return newNameIndex(commits) })
	reverts := map[*history.Commit][]*history.Commit{}
	for _, own := range b.inEffect {
		if ClaimsRevert(own) {
			for _, named := range known().namedBy(own) {
				reverts[named] = append(reverts[named], own)
			}
		}
	}
	return reverts
}

// match maps each of heads, in order, to the earliest of own, the branch's commits, that repeats or
// undoes it, as d says. Each of own is matched at most once.
func (b *Branch) match(ctx context.Context, own, heads []*history.Commit, d direction) (map[history.Hash]*history.Commit, error) {
	found := map[history.Hash]*history.Commit{}
	if len(own) == 0 {
		return found, nil
	}
	x, err := b.prover.newIndex(ctx, own, heads, thorough)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(own) {
		x.add(c)
	}
	for _, c := range heads {
		other, err := x.take(ctx, c, d, nil)
		if err != nil {
			return nil, err
		}
		if other != nil {
			found[c.Hash] = other
		}
	}
	return found, nil
}
