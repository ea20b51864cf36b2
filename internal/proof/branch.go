package proof

import (
	"context"
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// Branch is what a baseline has that head lacks: the commits of a release branch.
type Branch struct {
	prover *Prover
	tip    history.Hash
	// standing are its commits that it has not itself reverted, parents first.
	standing []*history.Commit
}

// Branch describes the commits, parents first, that only the lineage's tip contains.
func (p *Prover) Branch(ctx context.Context, commits []*history.Commit, lineage *history.Lineage) (*Branch, error) {
	pairs, err := p.Reverts(ctx, commits, lineage)
	if err != nil {
		return nil, err
	}
	return &Branch{p, lineage.Commits[len(lineage.Commits)-1].Hash, Unpaired(commits, pairs)}, nil
}

// Backports returns, for each of head's commits whose change the branch has made too and has
// not undone, the branch's commit. Each of those stands for one commit, the earliest.
func (b *Branch) Backports(ctx context.Context, commits []*history.Commit) (map[history.Hash]*history.Commit, error) {
	copies, originals := b.prover.nominees(b.standing, commits, anyCommit)
	found, err := b.match(ctx, copies, originals, repeats)
	if err != nil {
		return nil, err
	}
	for _, original := range originals {
		backport := found[original.Hash]
		if backport == nil {
			continue
		}
		undone, known, err := b.prover.undone(ctx, backport, b.tip)
		if err != nil {
			return nil, err
		}
		if undone || !known {
			delete(found, original.Hash)
		}
		b.prover.lacking[original.Hash] = b.prover.lacking[original.Hash] || !known
	}
	return found, nil
}

// Undid returns, for each of the shared commits that the branch has reverted while head still
// has it, the commit that did so. The lineage is head's.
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
	head := lineage.Commits[len(lineage.Commits)-1].Hash
	for _, c := range shared {
		if found[c.Hash] == nil {
			continue
		}
		if undone, _, err := b.prover.undone(ctx, c, head); err != nil {
			return nil, err
		} else if undone {
			delete(found, c.Hash)
		}
	}
	return found, nil
}

// addInexactReverts adds the commits that a revert names, itself or by the merge that landed
// it, unless the branch's tip shows that they still stand. This errs towards keeping: such a
// revert may have met conflicts, or have undone a whole merge.
func (b *Branch) addInexactReverts(ctx context.Context, found map[history.Hash]*history.Commit, shared []*history.Commit, lineage *history.Lineage) error {
	bringers := map[*history.Commit][]*history.Commit{}
	for _, c := range shared {
		bringers[c] = append(bringers[c], c)
		if landing := lineage.Landing(c.Hash); landing != c {
			bringers[landing] = append(bringers[landing], c)
		}
	}
	known := newDirectory(slices.Collect(maps.Keys(bringers)))
	for _, revert := range b.standing {
		if !ClaimsRevert(revert) {
			continue
		}
		for _, named := range known.namedBy(revert) {
			for _, c := range bringers[named] {
				undone, known, err := b.prover.undone(ctx, c, b.tip)
				if err != nil {
					return err
				}
				if (undone || !known) && found[c.Hash] == nil {
					found[c.Hash] = revert
				}
			}
		}
	}
	return nil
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
