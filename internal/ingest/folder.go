package ingest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// readFolder reads a folder that has an entry for each commit or, if no entry is named by a hash,
// the files below it that name their own commits.
func (r *reader) readFolder(ctx context.Context, folder string) error {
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
		r.warnf("%s: passed over %s: an entry's name must start with a commit hash", folder, words.Some(others))
		return nil
	}
	before := len(r.records)
	if err := r.readSelfNamed(ctx, folder); err != nil || len(r.records) > before || r.statusOnly {
		return err
	}
	return usage.Errorf("no name in %s starts with a commit hash (%s), and no file in it names its commits; "+
		"for one commit's results write REV=%[1]s", folder, words.Some(others))
}

// readSelfNamed reads the files below a folder that name their own commits, as those in
// pytest-benchmark's .benchmarks do, and passes over all others.
func (r *reader) readSelfNamed(ctx context.Context, folder string) error {
	var passedOver []string
	err := walk(ctx, folder, func(file string, _ []string, regular bool) error {
		if !regular {
			return nil
		}
		err := r.readFile(ctx, location{path: file, origin: &origin{singleFile, file}})
		if usage.Is(err) {
			passedOver = append(passedOver, file)
			return nil
		}
		return err
	})
	if len(passedOver) > 0 {
		r.warnf("passed over %s: no results that name their commit", words.Some(passedOver))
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

// readCommit reads one commit's file, or all the files below its folder. Even if there is none,
// the commit counts as tried.
func (r *reader) readCommit(ctx context.Context, at location) error {
	before := len(r.records)
	err := walk(ctx, at.path, func(file string, names []string, regular bool) error {
		if !regular {
			r.unknown = append(r.unknown, file)
			return nil
		}
		inner := at
		inner.path = file
		for _, name := range names {
			inner.inner = path.Join(inner.inner, fileLabel(name, at.commit))
		}
		return r.readFile(ctx, inner)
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

var errTooDeep = errors.New("over 8 folders deep")

// A visitor is called for each file of a walk. Names is its path below the root. Regular is false
// for a broken link, a pipe or a device.
type visitor func(file string, names []string, regular bool) error

// walk visits the files at or below root that are not hidden. It follows links, but enters each
// folder only once, and never a folder that contains root.
func walk(ctx context.Context, root string, visit visitor) error {
	w := &walker{visit: visit}
	return w.walk(ctx, root, nil)
}

type walker struct {
	visit visitor
	// entered has the real paths of root's ancestors and of the folders walked so far.
	entered map[string]bool
}

func (w *walker) walk(ctx context.Context, file string, names []string) error {
	const deepest = 8
	if err := ctx.Err(); err != nil {
		return err
	}
	switch info, err := os.Stat(file); {
	case errors.Is(err, fs.ErrPermission):
		return usage.Errorf("%s: %w; make it readable", file, fs.ErrPermission)
	case err != nil || !info.IsDir():
		return w.visit(file, names, err == nil && info.Mode().IsRegular())
	}
	if first, err := w.enter(file); err != nil || !first {
		return err
	}
	if len(names) >= deepest {
		return usage.Errorf("%s lies %w; move it up, or remove the link that leads there", file, errTooDeep)
	}
	children, err := visibleNames(file)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := w.walk(ctx, filepath.Join(file, child), append(slices.Clip(names), child)); err != nil {
			return err
		}
	}
	return nil
}

// enter marks a folder as entered, and reports whether that is the first time.
func (w *walker) enter(folder string) (first bool, err error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return false, err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil || w.entered[resolved] {
		return false, err
	}
	if w.entered == nil {
		w.entered = map[string]bool{}
		for above := resolved; !w.entered[above]; above = filepath.Dir(above) {
			w.entered[above] = true
		}
	}
	w.entered[resolved] = true
	return true, nil
}

// visibleNames lists a folder without the names that start with a dot.
func visibleNames(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}
