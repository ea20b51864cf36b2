package proof

import (
	"context"
	"slices"
	"sync"

	"github.com/perfprune/perfprune/internal/history"
)

// Pair is a commit and the later one that is its exact inverse.
type Pair struct{ Applied, Revert *history.Commit }

// Reverts pairs each commit with the one that exactly undoes it, one to one and in order: of
// apply, revert and reapply, the reapply is left over. The commits come parents first, and
// are all in the lineage.
func (p *Prover) Reverts(ctx context.Context, commits []*history.Commit, lineage *history.Lineage) ([]Pair, error) {
	candidates, _ := p.nominees(commits, commits, speaksOfRevert)
	x, err := p.newIndex(ctx, candidates, candidates)
	if err != nil {
		return nil, err
	}
	known := sync.OnceValue(func() directory { return newDirectory(commits) })
	// A revert of something older than these commits is that thing's second half already.
	revertsOlder := func(c *history.Commit) bool {
		return titledRevert(c) && !slices.ContainsFunc(known().namedBy(c), func(named *history.Commit) bool {
			return lineage.Position(named.Hash) < lineage.Position(c.Hash)
		})
	}
	var pairs []Pair
	for _, c := range candidates {
		applied, err := x.take(ctx, c, undoes, func(earlier *history.Commit) bool {
			return lineage.IsAncestor(earlier.Hash, c.Hash) && !revertsOlder(earlier)
		})
		switch {
		case err != nil:
			return nil, err
		case applied != nil:
			pairs = append(pairs, Pair{applied, c})
		default:
			x.add(c)
		}
	}
	return pairs, nil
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
