package proof

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
)

// OffPathIn is OffPath for a commit of a lineage. It also follows the commit's files through the
// merges that brought it in: a subtree merge, or a merge across a rename, lands a change at another
// path than the commit itself shows.
func (p *Prover) OffPathIn(ctx context.Context, c *history.Commit, lineage *history.Lineage, paths *pathspec.Set) (off, known bool, err error) {
	off, known, err = p.OffPath(ctx, c, paths)
	if !off || lineage.OnFirstParentLine(c.Hash) {
		return off, known, err
	}
	changed, err := p.pathsOf(ctx, c)
	if err != nil {
		return false, false, p.recordIfMissing(c, err)
	}
	for merge := range lineage.Merges(c.Hash) {
		m, err := p.landing(ctx, merge, paths)
		if err != nil {
			return false, false, p.recordIfMissing(c, err)
		}
		if slices.ContainsFunc(changed, m.mayMoveOntoPath) {
			return false, true, nil
		}
	}
	return true, true, nil
}

// landing describes where a merge puts the changes of its branch.
type landing struct {
	changed map[string]bool // the paths that it changes against its first parent
	// namesOnPath are the base names of those that the pathspec matches.
	namesOnPath map[string]bool
	// renamesOntoPath says that one of those is not in the branch, even in a folder further up. It
	// may then come from any file of the branch.
	renamesOntoPath bool
}

// mayMoveOntoPath reports whether a change to a file of the branch may have landed under the pathspec.
func (l landing) mayMoveOntoPath(file string) bool {
	return !l.changed[file] && (l.namesOnPath[path.Base(file)] || l.renamesOntoPath)
}

type landingKey struct {
	merge history.Hash
	paths *pathspec.Set
}

// landing compares a merge with its parents to find where it puts its branch's files, and caches the
// result.
func (p *Prover) landing(ctx context.Context, merge *history.Commit, paths *pathspec.Set) (landing, error) {
	key := landingKey{merge.Hash, paths}
	if l, ok := p.landings[key]; ok {
		return l, nil
	}
	changed, err := p.pathsOf(ctx, merge)
	if err != nil {
		return landing{}, err
	}
	l := landing{changed: map[string]bool{}, namesOnPath: map[string]bool{}}
	var onPath []string
	for _, file := range changed {
		l.changed[file] = true
		if paths.Match(file) {
			l.namesOnPath[path.Base(file)] = true
			onPath = append(onPath, file)
		}
	}
	l.renamesOntoPath, err = p.lacksAny(ctx, merge.Parents[1], onPath)
	if err != nil {
		return landing{}, err
	}
	p.landings[key] = l
	return l, nil
}

// lacksAny reports whether a commit lacks one of the files, at its own path and also with any
// number of leading folders removed.
func (p *Prover) lacksAny(ctx context.Context, commit history.Hash, files []string) (bool, error) {
	for len(files) > 0 {
		fileRefs := make([]history.FileRef, len(files))
		for i, file := range files {
			fileRefs[i] = history.FileRef{Commit: commit, Path: file}
		}
		found, err := p.source.Files(ctx, fileRefs)
		if err != nil {
			return false, err
		}
		var shorter []string
		for i, file := range files {
			if found[i].Exists() {
				continue
			}
			_, rest, nested := strings.Cut(file, "/")
			if !nested {
				return true, nil
			}
			shorter = append(shorter, rest)
		}
		files = shorter
	}
	return false, nil
}

// SameFiles reports whether two commits are known to have the same files under paths, or
// everywhere if that is nil.
func (p *Prover) SameFiles(ctx context.Context, a, b *history.Commit, paths *pathspec.Set) (bool, error) {
	if a.Tree == b.Tree || paths == nil {
		return a.Tree == b.Tree, nil
	}
	changes, err := p.source.Diff(ctx, a, b)
	if err != nil {
		return false, p.recordIfMissing(b, err)
	}
	return !slices.ContainsFunc(changes, func(change history.Change) bool { return paths.Match(change.Path) }), nil
}
