package gitrepo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
)

// refStore reads refs, and caches nothing. Loose refs are read before packed ones, as
// `git pack-refs` deletes a loose ref only after it has packed it.
type refStore struct{ private, common string }

// resolve follows symbolic refs. It returns the last ref's full name, and the zero hash if
// that ref does not exist.
func (s refStore) resolve(name string) (last string, hash history.Hash, err error) {
	const maxLinks = 5 // as in git
	for range maxLinks + 1 {
		if !isRefName(name) {
			return name, hash, nil
		}
		text, found, err := s.readLoose(name)
		if err != nil {
			return name, hash, err
		}
		if !found {
			hash, err = s.packedRef(name)
			return name, hash, err
		}
		target, isSymbolic := strings.CutPrefix(text, "ref:")
		if !isSymbolic {
			hash, err = parseLooseRef(s.path(name), text)
			return name, hash, err
		}
		name = strings.TrimSpace(target)
	}
	return name, hash, pack.Damaged("ref "+name, errors.New("it leads back to itself"))
}

func (s refStore) readLoose(name string) (text string, found bool, err error) {
	path := s.path(name)
	if target, err := os.Readlink(path); err == nil && strings.HasPrefix(target, "refs/") {
		return "ref: " + target, true, nil // core.preferSymlinkRefs
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false, ignoreAbsent(err)
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil, ignoreAbsent(err)
}

// parseLooseRef allows text after the hash, which FETCH_HEAD has.
func parseLooseRef(path, text string) (history.Hash, error) {
	if end := strings.IndexAny(text, " \t\r\n"); end >= 0 {
		text = text[:end]
	}
	hash, ok := history.ParseHash(text)
	if !ok && filepath.Base(path) != "FETCH_HEAD" { // a failed fetch leaves FETCH_HEAD empty
		return hash, pack.Damaged(path, errors.New("it holds no hash"))
	}
	return hash, nil
}

// path returns a loose ref's file. HEAD and a few folders of refs belong to one worktree.
func (s refStore) path(name string) string {
	switch kind, _, _ := strings.Cut(strings.TrimPrefix(name, "refs/"), "/"); {
	case !strings.HasPrefix(name, "refs/"), kind == "bisect", kind == "worktree", kind == "rewritten":
		return filepath.Join(s.private, name)
	}
	return filepath.Join(s.common, name)
}

// list returns the refs in a folder such as "refs/tags/", keyed by their names below it. Loose refs
// are listed without being read, so their hash is zero. For a packed annotated tag, the hash is that
// of its target if the file records it.
func (s refStore) list(folder string) (map[string]history.Hash, error) {
	refs := map[string]history.Hash{}
	err := fs.WalkDir(os.DirFS(s.path(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && isRefName(folder+name) {
			refs[name] = history.Hash{}
		}
		return ignoreAbsent(err)
	})
	if err != nil {
		return nil, err
	}
	return refs, s.scanPacked(folder, true, func(name string, hash history.Hash) bool {
		if _, isLoose := refs[name[len(folder):]]; !isLoose {
			refs[name[len(folder):]] = hash
		}
		return true
	})
}

// isRefName applies the rules of git check-ref-format, which also keep a name from escaping
// the refs folder. Outside refs/ there are only names such as HEAD and FETCH_HEAD.
func isRefName(name string) bool {
	if !strings.HasPrefix(name, "refs/") {
		return strings.HasSuffix(name, "HEAD") && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == ""
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") {
			return false
		}
	}
	return !strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || strings.ContainsRune("~^:?*[\\\x7f", c) }) &&
		!strings.Contains(name, "..") && !strings.Contains(name, "@{") && !strings.HasSuffix(name, ".")
}
