package gitrepo

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
)

const treeCacheSize = 2 << 20

// objectStore finds objects in a repository's packs and loose files, and in its alternates.
type objectStore struct {
	objectDirs
	packs *pack.Set
	trees *pack.Cache[history.Hash] // one commit's old trees are the next one's new trees
}

// objectDirs is a repository's objects folder, followed by its alternates.
type objectDirs struct {
	dirs    []string
	missing []string // alternates that do not exist
}

func openObjects(dir string) (*objectStore, error) {
	var found objectDirs
	if err := found.add(dir); err != nil {
		return nil, err
	}
	var packFolders []string
	for _, dir := range found.dirs {
		packFolders = append(packFolders, filepath.Join(dir, "pack"))
	}
	packs, err := pack.Open(packFolders)
	if err != nil {
		return nil, err
	}
	return &objectStore{found, packs, pack.NewCache[history.Hash](treeCacheSize)}, nil
}

// add adds an objects folder and, recursively, its alternates.
func (d *objectDirs) add(path string) error {
	dir, err := realPath(path)
	if isAbsent(err) {
		d.missing = append(d.missing, path) // harmless until an object is not found
		return nil
	}
	if err != nil || slices.Contains(d.dirs, dir) {
		return err
	}
	d.dirs = append(d.dirs, dir)
	alternates, err := readOptional(filepath.Join(dir, "info", "alternates"))
	if err != nil {
		return err
	}
	for line := range strings.Lines(alternates) {
		line = strings.TrimRight(line, "\r\n")
		if line == "" || line[0] == '#' {
			continue
		}
		if unquoted, err := strconv.Unquote(line); err == nil && line[0] == '"' {
			line = unquoted
		}
		if err := d.add(joinUncleaned(dir, line)); err != nil {
			return err
		}
	}
	return nil
}

// read returns an object whose hash has been checked. It fails with pack.ErrMissing or
// pack.ErrTooLarge.
func (s *objectStore) read(hash history.Hash) (pack.Object, error) {
	if o, ok := s.trees.Get(hash); ok {
		return o, nil
	}
	o, err := search(s, hash, s.packs.Read, readLoose)
	if err == nil && o.Type == plumbing.TreeObject {
		s.trees.Put(hash, o)
	}
	return o, err
}

// typeOf returns an object's type without decoding it. It fails with pack.ErrMissing.
func (s *objectStore) typeOf(hash history.Hash) (plumbing.ObjectType, error) {
	return search(s, hash, s.packs.Type, looseType)
}

// search returns the result for the first intact copy of an object. It tries the packs, the
// loose files, and then any new packs, because git may have packed the object in the meantime.
func search[T any](s *objectStore, hash history.Hash, packed func(history.Hash) (T, error), loose func(dir string, hash history.Hash) (T, error)) (T, error) {
	result, failure := packed(hash)
	if failure == nil {
		return result, nil
	}
	note := func(err error) { // damage says more than a missing object does
		if errors.Is(failure, pack.ErrMissing) {
			failure = cmp.Or(err, failure)
		}
	}
	for _, dir := range s.dirs {
		result, err := loose(dir, hash)
		if err == nil {
			return result, nil
		}
		note(err)
	}
	added, err := s.packs.Refresh()
	if added {
		result, err = packed(hash)
		if err == nil {
			return result, nil
		}
	}
	note(err)
	return result, failure
}

// isUnavailable reports whether an object is missing or too large, and not damaged.
func isUnavailable(err error) bool {
	return errors.Is(err, pack.ErrMissing) || errors.Is(err, pack.ErrTooLarge)
}
