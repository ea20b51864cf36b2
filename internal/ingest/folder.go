package ingest

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// readFolder records the runs in a store, a tool's folder, or a folder whose entries are named by
// commit hash, and warns of other entries there. If no entry is named by a hash, it reads the files
// below the folder that name their own commits. Finding none is a usage error, unless r.statusOnly
// is set.
func (r *reader) readFolder(ctx context.Context, folder string) error {
	if store.Is(folder) {
		return r.addStore(folder)
	}
	isToolFolder, err := r.readToolFolder(location{path: folder, origin: &origin{singleFile, folder}})
	if isToolFolder {
		return err
	}
	names, err := visibleNames(folder)
	if err != nil {
		return err
	}
	var others []string
	for _, name := range names {
		if hashAtStart(name) == "" {
			others = append(others, name)
		} else if err := r.readEntry(ctx, filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	switch {
	case len(others) == 0:
		return nil
	case len(others) < len(names):
		r.warnf("%s: ignored %s: an entry's name must start with a commit hash", folder, words.Some(others))
		return nil
	}
	before := len(r.records)
	if err := r.readFilesWithCommits(ctx, folder); err != nil || len(r.records) > before || r.statusOnly {
		return err
	}
	return usage.Errorf("no name in %s starts with a commit hash (%s), and no file in it names its commits; "+
		"for one commit's results write REV=%[1]s", folder, words.Some(others))
}

// readFilesWithCommits records the files below a folder that name their own commits, as those in
// pytest-benchmark's .benchmarks do. It ignores all other files, with a warning.
func (r *reader) readFilesWithCommits(ctx context.Context, folder string) error {
	var ignored []string
	err := walk(ctx, folder, func(file string, _ []string, kind fileKind) error {
		err := r.readWalked(ctx, location{path: file, origin: &origin{singleFile, file}}, kind)
		if usage.Is(err) {
			ignored = append(ignored, file)
			return nil
		}
		return err
	})
	if len(ignored) > 0 {
		r.warnf("ignored %s: no results that name their commit", words.Some(ignored))
	}
	if errors.Is(err, errTooDeep) {
		return nil
	}
	return err
}

// readEntry reads a file or folder whose name starts with its commit's hash.
func (r *reader) readEntry(ctx context.Context, entry string) error {
	folder, name := filepath.Dir(entry), filepath.Base(entry)
	if r.folders[folder] == nil {
		r.folders[folder] = &origin{folderOfHashes, folder}
	}
	return r.readCommit(ctx, location{path: entry, commit: hashAtStart(name), origin: r.folders[folder], entry: entryLabel(name)})
}

// readCommit records one commit's file, or all the files below its folder. If there are none, it
// records an empty run, so that the commit still counts as tried. With r.statusOnly, an error is
// recorded as an unreadable run instead of being returned.
func (r *reader) readCommit(ctx context.Context, at location) error {
	before := len(r.records)
	err := walk(ctx, at.path, func(file string, names []string, kind fileKind) error {
		inner := at
		inner.path = file
		for _, name := range names {
			inner.inner = path.Join(inner.inner, fileLabel(name, at.commit))
		}
		return r.readWalked(ctx, inner, kind)
	})
	if err != nil && r.statusOnly && ctx.Err() == nil {
		r.add(at, Run{Run: measure.Run{Commit: at.commit, Status: measure.Unreadable}}, showsFailure)
		return nil
	}
	if len(r.records) == before {
		r.add(at, Run{Run: measure.Run{Commit: at.commit}}, noFile)
	}
	return err
}

// readWalked reads one file or folder that walk has visited. It returns fs.SkipDir for a tool's
// folder, which it reads whole. Special files, such as pipes, are only noted for a warning.
func (r *reader) readWalked(ctx context.Context, at location, kind fileKind) error {
	switch kind {
	case regularFile:
		return r.readFile(ctx, at)
	case directory:
		isToolFolder, err := r.readToolFolder(at)
		if isToolFolder && err == nil {
			return fs.SkipDir
		}
		return err
	default:
		r.unknown = append(r.unknown, at.path)
		return nil
	}
}
