package githubapi

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

const folderMode = 0o40000

type treeEntry struct {
	NameRaw []byte
	Mode    uint32
	Oid     oid
}

func (e treeEntry) file() history.File { return history.File{Mode: e.Mode, Hash: e.Oid.hash()} }

// tree holds a folder's entries by git's sort key, in which a folder's name ends in a slash.
type tree map[string]history.File

// folderPair is a folder before and after a commit. A zero hash means that it is absent.
type folderPair struct {
	path     string
	old, new history.Hash
}

// Changes compares trees, with one request for each level of folders. GitHub's own diffs
// have no modes or old hashes, and are cut off.
func (s *source) Changes(ctx context.Context, c *history.Commit) ([]history.Change, error) {
	root := folderPair{new: c.Tree}
	if len(c.Parents) > 0 {
		parent, err := s.Commit(ctx, c.Parents[0])
		if err != nil {
			return nil, err
		}
		root.old = parent.Tree
	}
	if root.old == root.new {
		return nil, nil
	}
	var changes []history.Change
	for level := []folderPair{root}; len(level) > 0; {
		if err := s.readTrees(ctx, level); err != nil {
			return nil, err
		}
		var below []folderPair
		for _, pair := range level {
			files, folders := compare(pair.path, s.trees[pair.old], s.trees[pair.new])
			changes, below = append(changes, files...), append(below, folders...)
		}
		level = below
	}
	slices.SortFunc(changes, func(a, b history.Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes, nil
}

func compare(path string, before, after tree) (files []history.Change, folders []folderPair) {
	both := tree{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	for key, entry := range both {
		switch {
		case before[key] == after[key]:
		case entry.Mode == folderMode:
			folders = append(folders, folderPair{path + key, before[key].Hash, after[key].Hash})
		default:
			files = append(files, history.Change{Path: path + key, Old: before[key], New: after[key]})
		}
	}
	return files, folders
}

// readTrees caches both sides of each pair. A tree counts only if its entries give its hash,
// so one that was cut off is never taken for whole.
func (s *source) readTrees(ctx context.Context, pairs []folderPair) error {
	const batch = 50
	missing := map[history.Hash]bool{}
	for _, pair := range pairs {
		for _, hash := range []history.Hash{pair.old, pair.new} {
			if !hash.IsZero() && s.trees[hash] == nil && hash != (tree{}).hash() {
				missing[hash] = true
			}
		}
	}
	hashes := slices.Collect(maps.Keys(missing))
	answers, err := askEach[struct{ Entries []treeEntry }](ctx, s.client, s.reading(), hashes, batch, func(q *query, hash history.Hash) {
		q.add("object(oid: %s) { ... on Tree { entries { nameRaw mode oid } } }", q.hash(hash))
	})
	if err != nil {
		return err
	}
	for i, answer := range answers {
		if answer == nil || newTree(answer.Entries).hash() != hashes[i] {
			return fmt.Errorf("tree %s did not come whole: %w", hashes[i].Short(), history.ErrNoContent)
		}
		s.trees[hashes[i]] = newTree(answer.Entries)
	}
	return nil
}

func newTree(entries []treeEntry) tree {
	t := make(tree, len(entries))
	for _, entry := range entries {
		key := string(entry.NameRaw)
		if entry.Mode == folderMode {
			key += "/"
		}
		t[key] = entry.file()
	}
	return t
}

func (t tree) hash() history.Hash {
	var content []byte
	for _, key := range slices.Sorted(maps.Keys(t)) {
		entry := t[key]
		content = fmt.Appendf(content, "%o %s\x00%s", entry.Mode, strings.TrimSuffix(key, "/"), entry.Hash[:])
	}
	return objectHash("tree", content)
}
