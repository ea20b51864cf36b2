package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// commitsPerBatch is how many commits are compared side by side. Each level of folders takes a
// request or more, so a larger batch wastes fewer, but holds more trees in memory.
const commitsPerBatch = 200

// diff is the comparison of a commit with its first parent, which goes down a level at a time.
type diff struct {
	commit  history.Hash
	changes []history.Change
	pending []folderPair // the folders that differ and have not been compared yet
}

// ExpectChanges implements history.Remote.
func (s *source) ExpectChanges(commits []*history.Commit) {
	var group []history.Hash
	for _, c := range commits {
		if _, cached := s.changes[c.Hash]; !cached {
			group = append(group, c.Hash)
		}
	}
	s.expectedChanges.add(group)
}

// Changes compares c's tree with its first parent's. It does not use GitHub's own diffs, which lack
// modes and old hashes, are cut off, and cost a request each. It also compares and caches other
// commits that ExpectChanges announced with c. The error wraps history.ErrNoContent if a tree cannot
// be read or the budget is spent.
func (s *source) Changes(ctx context.Context, c *history.Commit) ([]history.Change, error) {
	if _, cached := s.changes[c.Hash]; !cached && !s.unreadable[c.Hash] {
		err := s.compareCommits(ctx, s.expectedChanges.take(c.Hash, commitsPerBatch))
		if err != nil && !errors.Is(err, errBudgetSpent) {
			return nil, err
		}
	}
	changes, found := s.changes[c.Hash]
	if !found {
		return nil, fmt.Errorf("the trees of %s: %w", c.Hash.Short(), history.ErrNoContent)
	}
	var files []history.File
	for _, change := range changes {
		files = append(files, change.Old, change.New)
	}
	s.ExpectBlobs(files)
	return changes, nil
}

// Diff implements history.Source.
func (s *source) Diff(ctx context.Context, from, to *history.Commit) ([]history.Change, error) {
	d := diff{pending: []folderPair{{old: from.Tree, new: to.Tree}}}
	for len(d.pending) > 0 {
		err := s.readTrees(ctx, d.pendingTrees())
		if err != nil && !errors.Is(err, errBudgetSpent) {
			return nil, err
		}
		if !d.descend(&s.trees) {
			return nil, fmt.Errorf("the trees of %s and %s: %w", from.Hash.Short(), to.Hash.Short(), history.ErrNoContent)
		}
	}
	return d.sortedChanges(), nil
}

// compareCommits caches the changes of each commit, or marks it as unreadable.
func (s *source) compareCommits(ctx context.Context, commits []history.Hash) error {
	if err := s.checkContentsBudget(); err != nil {
		return err
	}
	diffs, err := s.startDiffs(ctx, commits)
	if err != nil {
		return err
	}
	s.trees.evictIfFull()
	for len(diffs) > 0 {
		var wanted []history.Hash
		for _, d := range diffs {
			wanted = append(wanted, d.pendingTrees()...)
		}
		if err := s.readTrees(ctx, wanted); err != nil {
			return err
		}
		var unfinished []*diff
		for _, d := range diffs {
			complete := d.descend(&s.trees)
			switch {
			case !complete:
				s.unreadable[d.commit] = true
			case len(d.pending) > 0:
				unfinished = append(unfinished, d)
			default:
				s.changes[d.commit] = d.sortedChanges()
			}
		}
		diffs = unfinished
	}
	return nil
}

// startDiffs pairs each commit's root tree with its first parent's.
func (s *source) startDiffs(ctx context.Context, hashes []history.Hash) ([]*diff, error) {
	var commits []*history.Commit
	var parents []string
	for _, hash := range hashes {
		c, err := s.Commit(ctx, hash)
		if err != nil {
			return nil, err
		}
		commits = append(commits, c)
		if len(c.Parents) > 0 {
			parents = append(parents, c.Parents[0].String())
		}
	}
	if _, err := s.Find(ctx, parents); err != nil { // reads those that are not cached, in one batch
		return nil, err
	}
	var diffs []*diff
	for _, c := range commits {
		root := folderPair{new: c.Tree}
		if len(c.Parents) > 0 {
			parent, err := s.Commit(ctx, c.Parents[0])
			if err != nil {
				return nil, err
			}
			root.old = parent.Tree
		}
		d := &diff{commit: c.Hash}
		if root.old != root.new {
			d.pending = []folderPair{root}
		}
		diffs = append(diffs, d)
	}
	return diffs, nil
}

// descend compares the pending folders, and makes their differing subfolders pending. It
// returns false if a tree is not in the cache.
func (d *diff) descend(trees *treeCache) bool {
	var below []folderPair
	for _, pair := range d.pending {
		before, hasBefore := trees.get(pair.old)
		after, hasAfter := trees.get(pair.new)
		if !hasBefore || !hasAfter {
			return false
		}
		files, folders := compareTrees(pair.path, before, after)
		d.changes, below = append(d.changes, files...), append(below, folders...)
	}
	d.pending = below
	return true
}

func (d *diff) pendingTrees() (trees []history.Hash) {
	for _, pair := range d.pending {
		trees = append(trees, pair.old, pair.new)
	}
	return trees
}

func (d *diff) sortedChanges() []history.Change {
	slices.SortFunc(d.changes, func(a, b history.Change) int { return cmp.Compare(a.Path, b.Path) })
	return d.changes
}
