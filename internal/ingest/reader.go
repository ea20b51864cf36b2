package ingest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// reader collects the runs of a command's arguments.
type reader struct {
	open Opener
	// statusOnly is for prune, which asks only whether each commit has results. Metrics are not
	// kept, and a file that cannot be read is a failed run and never an error.
	statusOnly bool

	records  []record
	keys     map[measure.Key]measure.Key // for internKeys
	seen     map[fileOfCommit]bool
	folders  map[string]*origin // by path, for entries that the shell has listed one by one
	unknown  []string           // files that are neither results nor snapshots
	warnings []string
	// namedFailure is for Results.NamedFailure.
	namedFailure error
}

type fileOfCommit struct{ path, commit string }

func newReader(open Opener) *reader {
	return &reader{open: open, keys: map[measure.Key]measure.Key{}, seen: map[fileOfCommit]bool{}, folders: map[string]*origin{}}
}

// record is a run, with what is needed to tell its file from the other files of its commit.
type record struct {
	Run
	origin *origin
	// entry and inner are labels, as fileLabel makes them. For 3f2a9c1-arm/serving.json, entry is
	// "arm" and inner is "serving". Below REV=FOLDER only inner is set, and for REV=FILE neither is.
	entry, inner string
	content      contentKind
}

// contentKind says what a record's file holds.
type contentKind int

const (
	noFile        contentKind = iota // an empty folder, or a snapshot
	hasResults                       // at least one metric, though the run may have failed later
	showsFailure                     // no metric, and it is damaged or shows a failed run
	blank                            // an empty file
	unknownFormat                    // text that no reader knows
)

// origin is the argument that some records came from.
type origin struct {
	kind originKind
	path string
}

type originKind int

const (
	singleFile      originKind = iota // one commit's file
	singleFolder                      // one commit's folder
	multiCommitFile                   // a file that names several commits
	folderOfHashes                    // a folder whose entries are named by hash
)

// inFolder reports whether the files were found in a commit's folder or are named by its hash.
func (o *origin) inFolder() bool { return o.kind == singleFolder || o.kind == folderOfHashes }

// isOneCommit reports whether the argument is one commit's file or folder, as in REV=PATH.
func (o *origin) isOneCommit() bool { return o.kind == singleFile || o.kind == singleFolder }

// location is a file or folder to read, with what its argument and its path say about it.
type location struct {
	path         string
	commit       string // empty if the file must name its commits
	named        bool   // the user typed the commit
	origin       *origin
	entry, inner string // as in record
}

// readArgument reads one argument into the reader: a file, a folder of several commits, or REV=FILE or
// REV=FOLDER.
func (r *reader) readArgument(ctx context.Context, argument string) error {
	revision, path, err := splitArgument(argument)
	if err != nil {
		return err
	}
	name := filepath.Base(path)
	info, err := os.Stat(path)
	switch {
	case err == nil && revision == "" && hashAtStart(name) != "" && !startsWithDate.MatchString(name) && !store.Is(path):
		return r.readEntry(ctx, path) // as from results/*
	case err != nil || !info.IsDir():
		return r.readFile(ctx, location{path: path, commit: revision, named: revision != "", origin: &origin{singleFile, path}})
	case revision == "":
		return r.readFolder(ctx, path)
	}
	return r.readCommit(ctx, location{path: path, commit: revision, named: true, origin: &origin{singleFolder, path}})
}

// splitArgument splits REV=PATH. The revision is "" for a URL, an argument without "=", or one that
// exists as a path. An empty side is a usage error.
func splitArgument(argument string) (revision, path string, err error) {
	revision, path, found := strings.Cut(argument, "=")
	if _, err := os.Stat(argument); err == nil || !found || IsURL(argument) {
		return "", argument, nil
	}
	if revision == "" || path == "" {
		return "", "", usage.Errorf("%q needs a revision before the = and a file or folder after it, as in main=before.txt", argument)
	}
	return revision, path, nil
}

// add records a run that was read at a location. Its commit must be set. With r.statusOnly, its
// metrics and snapshot are dropped.
func (r *reader) add(at location, run Run, content contentKind) {
	run.File, run.Named = at.path, at.named && run.Commit == at.commit
	if r.statusOnly {
		run.Metrics, run.Snapshot = nil, nil
	}
	if at.origin.kind != multiCommitFile {
		r.internKeys(run.Metrics)
	}
	r.records = append(r.records, record{Run: run, origin: at.origin, entry: at.entry, inner: at.inner, content: content})
}

// internKeys replaces the key strings of metrics with those of earlier metrics that have the same
// key, so that thousands of files do not each keep a copy of every name.
func (r *reader) internKeys(metrics []measure.Metric) {
	for i := range metrics {
		m := &metrics[i]
		key, known := r.keys[m.Key()]
		if known {
			m.Suite, m.Name, m.Params, m.Unit = key.Suite, key.Name, key.Params, key.Unit
		} else {
			r.keys[m.Key()] = m.Key()
		}
	}
}

func (r *reader) warnf(format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

// allWarnings returns the first 25 warnings and a count of the rest, since thousands of files can
// each give one. It adds a warning that lists the files in unknown formats.
func (r *reader) allWarnings() []string {
	const most = 25
	warnings := r.warnings
	if len(warnings) > most {
		warnings = append(warnings[:most:most],
			fmt.Sprintf("%d more warnings about result files; `perfprune inspect FILE` shows a file's own", len(warnings)-most))
	}
	if len(r.unknown) > 0 {
		warnings = append(warnings, words.Some(r.unknown)+": neither benchmark results nor an environment snapshot, so ignored; "+
			"`perfprune inspect FILE` lists the formats")
	}
	return warnings
}
