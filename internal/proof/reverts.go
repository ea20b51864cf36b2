package proof

import (
	"context"
	"sync"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/patch"
)

// Pair is a commit and the later one that is its exact inverse.
type Pair struct{ Applied, Revert *history.Commit }

// Reverts pairs each commit with the one that exactly undoes it, one to one and in order: of
// apply, revert and reapply, the reapply is left over. The commits come parents first, and
// are all in the lineage.
func (p *Prover) Reverts(ctx context.Context, commits []*history.Commit, lineage *history.Lineage) ([]Pair, error) {
	return p.pairReverts(ctx, commits, lineage, quick)
}

func (p *Prover) pairReverts(ctx context.Context, commits []*history.Commit, lineage *history.Lineage, e effort) ([]Pair, error) {
	candidates, _ := p.worthComparing(commits, commits, mentionsRevert)
	x, err := p.newIndex(ctx, candidates, candidates, e)
	if err != nil {
		return nil, err
	}
	known := sync.OnceValue(func() nameIndex { return newNameIndex(commits) })
	revertsOlder := func(c *history.Commit) bool {
		precedes := func(named *history.Commit) bool { return lineage.Position(named.Hash) < lineage.Position(c.Hash) }
		return titledRevert(c) && known().revertsOlder(c, precedes)
	}
	var pairs []Pair
	for _, c := range candidates {
		applied, err := x.take(ctx, c, undoes, func(earlier *history.Commit) bool { return lineage.IsAncestor(earlier.Hash, c.Hash) })
		switch {
		case err != nil:
			return nil, err
		case applied == nil:
			x.add(c)
			continue
		case revertsOlder(applied):
			// The earlier commit itself reverts one outside this range, so c reapplies that commit and
			// the two do not cancel. Nor does c cancel with a later revert, whose real target is the same.
			continue
		}
		lost, err := p.lostInMerge(ctx, Pair{applied, c}, lineage)
		if err != nil {
			return nil, err
		}
		if !lost {
			pairs = append(pairs, Pair{applied, c})
		}
	}
	return pairs, nil
}

// lostInMerge reports whether the merge that brought a revert in may have thrown it away, as
// one does that resolves a conflict with "ours".
func (p *Prover) lostInMerge(ctx context.Context, pair Pair, lineage *history.Lineage) (bool, error) {
	landing := lineage.Landing(pair.Revert.Hash)
	if landing == pair.Revert || landing == lineage.Landing(pair.Applied.Hash) {
		return false, nil
	}
	fate, err := p.fate(ctx, pair.Applied, landing.Hash)
	return fate.Has(patch.Stands | unreadable), err
}

// Unpaired returns the commits that are in none of the pairs.
func Unpaired(commits []*history.Commit, pairs []Pair) (rest []*history.Commit) {
	paired := map[history.Hash]bool{}
	for _, pair := range pairs {
		paired[pair.Applied.Hash], paired[pair.Revert.Hash] = true, true
	}
	for _, c := range commits {
		if !paired[c.Hash] {
			rest = append(rest, c)
		}
	}
	return rest
}
