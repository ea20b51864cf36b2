package ingest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

var errTooDeep = errors.New("over 8 folders deep")

// A visitor is called for each file and folder of a walk, with its path below the root in names.
// For a folder it may return fs.SkipDir.
type visitor func(path string, names []string, kind fileKind) error

type fileKind int

const (
	regularFile fileKind = iota
	directory
	specialFile // a broken link, a pipe or a device
)

// walk visits the files and folders at or below root that are not hidden. It follows links, but
// enters each folder only once, and never a folder that contains root. A path that is not readable,
// or folders nested too deep (errTooDeep), end it with a usage error.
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
	case err == nil && info.Mode().IsRegular():
		return w.visit(file, names, regularFile)
	case err != nil || !info.IsDir():
		return w.visit(file, names, specialFile)
	}
	first, err := w.enter(file)
	if err != nil || !first {
		return err
	}
	if len(names) >= deepest {
		return usage.Errorf("%s lies %w; move it up, or remove the link that leads there", file, errTooDeep)
	}
	if err := w.visit(file, names, directory); errors.Is(err, fs.SkipDir) {
		return nil
	} else if err != nil {
		return err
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

// enter marks a folder as entered, and reports whether that is the first time. The first call also
// marks the folder's ancestors, so that a link cannot lead above the root.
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

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
