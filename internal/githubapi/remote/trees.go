package remote

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi"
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

// Changes compares trees: GitHub's own diffs have no modes or old hashes, and are cut off.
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
	if err := s.readLikelyTrees(ctx, c, root); err != nil {
		return nil, err
	}
	changes, err := s.compareTrees(ctx, root)
	var files []history.File
	for _, change := range changes {
		files = append(files, change.Old, change.New)
	}
	s.blobs.expect(files)
	return changes, err
}

// readLikelyTrees reads at once the folders in which GitHub's diff has files. That only saves
// requests: otherwise each level of folders takes one.
func (s *source) readLikelyTrees(ctx context.Context, c *history.Commit, root folderPair) error {
	listed, err := s.listFiles(ctx, c)
	if err != nil {
		return err
	}
	wanted := map[string]bool{}
	for _, side := range []history.Hash{root.old, root.new} {
		if side.IsZero() {
			continue
		}
		wanted[side.String()] = true
		for _, file := range listed.paths {
			for folder := path.Dir(file); folder != "." && folder != "/"; folder = path.Dir(folder) {
				wanted[side.String()+":"+folder] = true
			}
		}
	}
	return s.readTrees(ctx, slices.Sorted(maps.Keys(wanted)))
}

func (s *source) compareTrees(ctx context.Context, root folderPair) ([]history.Change, error) {
	var changes []history.Change
	for level := []folderPair{root}; len(level) > 0; {
		if err := s.readTrees(ctx, s.unreadTrees(level)); err != nil {
			return nil, err
		}
		if unread := s.unreadTrees(level); len(unread) > 0 {
			return nil, fmt.Errorf("tree %.10s did not come whole: %w", unread[0], history.ErrNoContent)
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

func compare(folder string, before, after tree) (files []history.Change, folders []folderPair) {
	both := tree{}
	maps.Copy(both, before)
	maps.Copy(both, after)
	for key, entry := range both {
		switch {
		case before[key] == after[key]:
		case entry.Mode == folderMode:
			folders = append(folders, folderPair{folder + key, before[key].Hash, after[key].Hash})
		default:
			files = append(files, history.Change{Path: folder + key, Old: before[key], New: after[key]})
		}
	}
	return files, folders
}

func (s *source) unreadTrees(pairs []folderPair) (hashes []string) {
	empty := tree{}.hash()
	for _, pair := range pairs {
		for _, hash := range []history.Hash{pair.old, pair.new} {
			if !hash.IsZero() && hash != empty && s.trees[hash] == nil {
				hashes = append(hashes, hash.String())
			}
		}
	}
	return hashes
}

// readTrees caches each tree under the hash that its entries give, so one that was cut off is
// never taken for whole.
func (s *source) readTrees(ctx context.Context, expressions []string) error {
	const batch = 50
	answers, err := githubapi.AskEach[struct{ Entries []treeEntry }](ctx, s.client, s.reading(), expressions, batch, func(q *githubapi.Query, expression string) {
		q.Add("object(expression: %s) { ... on Tree { entries { nameRaw mode oid } } }", q.Text(expression))
	})
	for _, answer := range answers {
		if answer != nil {
			t := newTree(answer.Entries)
			s.trees[t.hash()] = t
		}
	}
	return err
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
	return history.HashObject("tree", content)
}
