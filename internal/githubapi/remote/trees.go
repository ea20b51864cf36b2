package remote

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
)

const (
	folderMode      = 0o40000
	treesPerRequest = 100
)

type treeEntry struct {
	NameRaw []byte
	Mode    uint32
	Oid     oid
}

func (e treeEntry) file() history.File { return history.File{Mode: e.Mode, Hash: e.Oid.hash()} }

// tree holds a folder's entries by git's sort key, in which a folder's name ends in a slash.
type tree map[string]history.File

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

// folderPair is a folder before and after a commit. A zero hash means that it is absent.
type folderPair struct {
	path     string
	old, new history.Hash
}

// compareTrees returns the files and the subfolders that differ between two versions of a folder.
func compareTrees(folder string, before, after tree) (files []history.Change, folders []folderPair) {
	add := func(key string, entry history.File) {
		if entry.Mode == folderMode {
			folders = append(folders, folderPair{folder + key, before[key].Hash, after[key].Hash})
		} else {
			files = append(files, history.Change{Path: folder + key, Old: before[key], New: after[key]})
		}
	}
	for key, entry := range before {
		if after[key] != entry {
			add(key, entry)
		}
	}
	for key, entry := range after {
		if _, existed := before[key]; !existed {
			add(key, entry)
		}
	}
	return files, folders
}

// treeCache stores each tree under the hash that its entries give, so a tree that GitHub cut
// off is never found under the hash of the whole one.
type treeCache struct {
	trees   map[history.Hash]tree
	entries int
}

var emptyTree = tree{}.hash()

func (c *treeCache) get(hash history.Hash) (t tree, found bool) {
	t, found = c.trees[hash]
	return t, found || hash.IsZero() || hash == emptyTree
}

func (c *treeCache) add(t tree) {
	c.trees[t.hash()] = t
	c.entries += len(t)
}

func (c *treeCache) evictIfFull() {
	const capacity = 200_000 // entries, of about 100 bytes each
	if c.entries > capacity {
		clear(c.trees)
		c.entries = 0
	}
}

// readTrees adds to the cache those of the trees that it lacks and that GitHub sends whole.
func (s *source) readTrees(ctx context.Context, hashes []history.Hash) error {
	seen := map[history.Hash]bool{}
	var unread []history.Hash
	for _, hash := range hashes {
		if _, cached := s.trees.get(hash); !cached && !seen[hash] {
			unread, seen[hash] = append(unread, hash), true
		}
	}
	for batch := range slices.Chunk(unread, treesPerRequest) {
		if err := s.checkContentsBudget(); err != nil {
			return err
		}
		type answer struct{ Entries []treeEntry }
		answers, err := githubapi.AskEach[answer](ctx, s.client, s.reading(), batch, s.treeBatch, func(q *githubapi.Query, hash history.Hash) {
			q.Add("object(oid: %s) { ... on Tree { entries { nameRaw mode oid } } }", q.Hash(hash))
		})
		if err != nil {
			return err
		}
		for _, a := range answers {
			if a != nil {
				s.trees.add(newTree(a.Entries))
			}
		}
	}
	return nil
}
