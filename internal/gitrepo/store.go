package gitrepo

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/history"
)

const (
	baseCacheSize   = 32 << 20
	recentCacheSize = 2 << 20
)

// objectStore finds objects in a repository's packs and loose files, and in its alternates.
type objectStore struct {
	dirs   []string
	lost   []string // alternates that do not exist
	packs  []*pack  // the one that answered last comes first
	opened map[string]bool
	tools  packTools
	recent *cache[history.Hash] // one commit's old trees are the next one's new trees
}

func openObjects(dir string) (*objectStore, error) {
	s := &objectStore{
		opened: map[string]bool{},
		tools:  packTools{newEntryReader(), newCache[packEntry](baseCacheSize)},
		recent: newCache[history.Hash](recentCacheSize),
	}
	if err := s.addDir(dir); err != nil {
		return nil, err
	}
	if err := s.openNewPacks(); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *objectStore) close() error {
	var errs []error
	for _, p := range s.packs {
		errs = append(errs, p.close())
	}
	s.packs = nil
	s.dirs = nil
	return errors.Join(errs...)
}

// addDir adds an objects folder and, through its alternates, those that it borrows from.
func (s *objectStore) addDir(path string) error {
	dir, err := physical(path)
	if isAbsent(err) {
		s.lost = append(s.lost, path) // harmless until an object is missed
		return nil
	}
	if err != nil || slices.Contains(s.dirs, dir) {
		return err
	}
	s.dirs = append(s.dirs, dir)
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
		if err := s.addDir(under(dir, line)); err != nil {
			return err
		}
	}
	return nil
}

// openNewPacks opens the packs that have appeared since the last call. A pack without an index
// is still being written. One that vanishes was replaced by a repack, so the folder is read again.
func (s *objectStore) openNewPacks() error {
	const attempts = 5
	for _, dir := range s.dirs {
		for range attempts {
			err := s.openPacksIn(filepath.Join(dir, "pack"))
			if err == nil {
				break
			}
			if !isAbsent(err) {
				return err
			}
		}
	}
	return nil
}

// openPacksIn reports a file that vanished only after it has opened the rest.
func (s *objectStore) openPacksIn(folder string) (vanished error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return unlessAbsent(err)
	}
	for _, entry := range entries {
		stem, isIndex := strings.CutSuffix(filepath.Join(folder, entry.Name()), ".idx")
		if !isIndex || s.opened[stem] || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		switch p, err := openPack(stem, s.tools); {
		case isAbsent(err):
			vanished = err
		case err != nil:
			return err
		default:
			s.packs, s.opened[stem] = append(s.packs, p), true
		}
	}
	return vanished
}

// read returns an object whose hash has been checked. It fails with errMissing or errTooLarge.
func (s *objectStore) read(hash history.Hash) (object, error) {
	if o, ok := s.recent.get(hash); ok {
		return o, nil
	}
	o, err := s.search(hash, true)
	if err == nil && o.kind == plumbing.TreeObject {
		s.recent.put(hash, o)
	}
	return o, err
}

// kind tells what an object is without decoding it. It fails with errMissing.
func (s *objectStore) kind(hash history.Hash) (plumbing.ObjectType, error) {
	o, err := s.search(hash, false)
	return o.kind, err
}

// search returns the first sound copy. git writes a new pack before it deletes what the pack
// replaces, so an object that is missed in passing is in a pack by the end.
func (s *objectStore) search(hash history.Hash, whole bool) (o object, err error) {
	var failure error
	found := func(candidate object, err error) bool {
		if err != nil && !errors.Is(err, errMissing) {
			failure = cmp.Or(failure, err)
		}
		o = candidate
		return err == nil
	}
	inPacks := func(from int) bool {
		for i := from; i < len(s.packs); i++ {
			if p := s.packs[i]; found(p.read(hash, whole)) {
				copy(s.packs[1:], s.packs[:i])
				s.packs[0] = p
				return true
			}
		}
		return false
	}
	if inPacks(0) || slices.ContainsFunc(s.dirs, func(dir string) bool { return found(readLoose(dir, hash, whole)) }) {
		return o, nil
	}
	searched := len(s.packs)
	if err = s.openNewPacks(); err == nil && inPacks(searched) {
		return o, nil
	}
	return object{}, cmp.Or(failure, err, errMissing)
}
