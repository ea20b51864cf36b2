package proof

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
)

// OffPath reports whether c, against its first parent, changes nothing that paths match. If
// its trees are not available, known and off are both false. A nil set matches everything,
// even an empty commit.
func (p *Prover) OffPath(ctx context.Context, c *history.Commit, paths *pathspec.Set) (off, known bool, err error) {
	if paths == nil {
		return false, true, nil
	}
	changed, err := p.pathsOf(ctx, c)
	if err != nil {
		return false, false, p.recordIfMissing(c, err)
	}
	return !slices.ContainsFunc(changed, paths.Match), true, nil
}

// pathsOf returns the paths that c changes. Unlike changesOf, it returns an error if its trees are not
// available.
func (p *Prover) pathsOf(ctx context.Context, c *history.Commit) (paths []string, err error) {
	changes := p.changes[c.Hash]
	if len(changes) == 0 {
		changes, err = p.source.Changes(ctx, c)
	}
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}
