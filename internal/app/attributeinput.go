package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

const resultForms = "give REV=FILE, REV=FOLDER, a folder whose entries' names start with a commit hash, " +
	"a data.js, or a CSV with a commit column"

// resultReader turns the arguments of attribute into measurements.
type resultReader struct {
	job      *Job
	files    []resultFile
	seen     map[resultPlace]bool
	unread   []string // files that are neither results nor snapshots
	warnings []string
}

// resultPlace is a file or a folder, and the commit that it is of.
type resultPlace struct {
	path   string
	commit string // empty if the file must say
	named  bool   // the user typed the commit
}

func (j *Job) readResults(ctx context.Context, arguments []string) ([]attribute.Measurement, []string, error) {
	if len(arguments) == 0 {
		return nil, nil, usage.Errorf("no results were named; %s", resultForms)
	}
	r := &resultReader{job: j, seen: map[resultPlace]bool{}}
	for _, argument := range arguments {
		j.stage("reading " + argument)
		if err := r.readArgument(ctx, argument); err != nil {
			return nil, nil, err
		}
	}
	return nameMetrics(r.files), r.notes(), nil
}

func (r *resultReader) readArgument(ctx context.Context, argument string) error {
	place, err := splitArgument(argument)
	if err != nil {
		return err
	}
	name := filepath.Base(place.path)
	info, err := os.Stat(place.path)
	switch {
	case err == nil && place.commit == "" && hashAtStart(name) != "" && !startsWithDate.MatchString(name):
		return r.readCommit(ctx, resultPlace{path: place.path, commit: hashAtStart(name)}, entryLabel(name)) // as from results/*
	case err != nil || !info.IsDir():
		return r.readFile(ctx, place, fileLabel(name, place.commit), false)
	case place.commit == "":
		return r.readFolder(ctx, place.path)
	}
	return r.readCommit(ctx, place, "")
}

// splitArgument takes an argument that exists for a path, whatever is in its name.
func splitArgument(argument string) (resultPlace, error) {
	revision, path, found := strings.Cut(argument, "=")
	if _, err := os.Stat(argument); err == nil || !found || IsURL(argument) {
		return resultPlace{path: argument}, nil
	}
	if revision == "" || path == "" {
		return resultPlace{}, usage.Errorf("%q needs a revision before the = and a file or folder after it, as in main=before.txt", argument)
	}
	return resultPlace{path, revision, true}, nil
}

// readFolder reads a folder that has an entry for each commit.
func (r *resultReader) readFolder(ctx context.Context, folder string) error {
	entries, err := visibleEntries(folder)
	var strays []string
	for i := 0; i < len(entries) && err == nil; i++ {
		if name, hash := entries[i], hashAtStart(entries[i]); hash == "" {
			strays = append(strays, name)
		} else {
			err = r.readCommit(ctx, resultPlace{path: filepath.Join(folder, name), commit: hash}, entryLabel(name))
		}
	}
	switch {
	case err != nil || len(strays) == 0:
	case len(strays) < len(entries):
		r.warnf("%s: passed over %s: an entry's name must start with a commit hash", folder, words.Some(strays))
	default:
		return usage.Errorf("no name in %s starts with a commit hash (%s); for one commit's results write REV=%[1]s, "+
			"and name a data.js or a CSV itself", folder, words.Some(strays))
	}
	return err
}

// readCommit reads a file, or all the files below a folder. Even if there is none, the commit
// has been tried.
func (r *resultReader) readCommit(ctx context.Context, place resultPlace, label string) error {
	const deepest = 8 // folders, which also ends a loop of links
	r.add(place, "", false, attribute.Measurement{})
	switch info, err := os.Stat(place.path); {
	case errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() && !info.Mode().IsRegular():
		r.unread = append(r.unread, place.path)
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return r.readFile(ctx, place, label, true)
	case strings.Count(label, "/") >= deepest:
		return usage.Errorf("%s lies over %d folders deep; move it up, or remove the link that leads there", place.path, deepest)
	}
	entries, err := visibleEntries(place.path)
	for i := 0; i < len(entries) && err == nil; i++ {
		inner := place
		inner.path = filepath.Join(place.path, entries[i])
		err = r.readCommit(ctx, inner, label+"/"+fileLabel(entries[i], place.commit))
	}
	return err
}

func visibleEntries(folder string) (names []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (r *resultReader) warnf(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

// notes returns the warnings, of which thousands of files could give as many.
func (r *resultReader) notes() []string {
	const most = 25
	notes := r.warnings
	if len(notes) > most {
		notes = append(notes[:most], fmt.Sprintf("%d more warnings about result files; `perfprune inspect FILE` shows a file's own", len(notes)-most))
	}
	if len(r.unread) > 0 {
		notes = append(notes, words.Some(r.unread)+": neither benchmark results nor an environment snapshot, so passed over")
	}
	return notes
}
