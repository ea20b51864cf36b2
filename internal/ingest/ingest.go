// Package ingest turns files, folders and REV=FILE arguments into runs, for every command. It
// decides which commit a file belongs to, which values are repeats of one metric, and whether a
// commit's run failed. It reads the file system but no git history, and may import the readers
// (results, snapshot, listing), the store and the packages below them.
package ingest

import (
	"context"
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/usage"
)

// Run is what one file says about one commit. A run that is only a snapshot of the machine, or
// an empty folder, has no metrics and no status: it shows that the commit was tried.
type Run struct {
	measure.Run
	// File is the path that messages name.
	File string
	// Named says that the user typed Commit, as in REV=FILE. An unknown commit is then an error,
	// and not just a warning.
	Named bool
	// MultiCommit says that the file holds runs of several commits.
	MultiCommit bool
	Snapshot    *snapshot.Snapshot

	// benchmark is the same for the files of one benchmark, so that a retry can replace a failure.
	benchmark string
}

// Results is all that was read from a command's arguments.
type Results struct {
	Runs     []Run
	Warnings []string
	// NamedFailure is a usage error if a file given as REV=FILE is the log of a crash or is cut
	// off. Its run is among Runs, as a failed one.
	NamedFailure error
}

// Opener opens an argument that is not a folder. OpenFile is the simplest.
type Opener func(ctx context.Context, argument string) (*Input, error)

const argumentForms = "give REV=FILE, REV=FOLDER, a folder whose entries' names start with a commit hash, " +
	"a data.js, or a CSV with a commit column"

// Read reads the result arguments of attribute. Each is REV=FILE, REV=FOLDER, a folder whose
// entries are named by commit hash, or a file or folder that names its own commits. A damaged file
// in a commit's folder becomes a failed run with a warning, while one that an argument names is a
// usage error.
func Read(ctx context.Context, open Opener, arguments []string) (*Results, error) {
	if len(arguments) == 0 {
		return nil, usage.Errorf("no results were named; %s", argumentForms)
	}
	r := newReader(open)
	for _, argument := range arguments {
		if err := r.readArgument(ctx, argument); err != nil {
			return nil, err
		}
	}
	r.warnings = append(r.warnings, labelRecords(r.records)...)
	results := &Results{Runs: make([]Run, len(r.records)), Warnings: r.allWarnings(), NamedFailure: r.namedFailure}
	for i, record := range r.records {
		results.Runs[i] = record.Run
	}
	return results, nil
}

// Names returns the printed name of each metric, given the runs of each commit.
//
// A file of several commits drops details that a tool's own output has, such as the number of
// processors. Its runs are therefore passed to measure.Names as if they were of another commit, so
// that the missing detail does not split a series in two.
func Names(commits [][]*Run) map[measure.Key]string {
	var runs []measure.Run
	for i, commit := range commits {
		for _, run := range commit {
			runs = append(runs, measure.Run{Commit: fmt.Sprint(i, run.MultiCommit), Metrics: run.Metrics})
		}
	}
	return measure.Names(runs)
}

// Failure takes the runs of one commit, and returns nil if the commit has a complete result or no
// runs. Otherwise it returns the run to show the user: one that failed or, if none succeeded, the
// first. A failure does not count if another run of the same benchmark succeeded.
func Failure(runs []*Run) *Run {
	succeeded := map[string]bool{}
	for _, run := range runs {
		if run.Status == measure.Succeeded {
			succeeded[run.benchmark] = true
		}
	}
	for _, run := range runs {
		if run.Status != "" && run.Status != measure.Skipped && !succeeded[run.benchmark] {
			return run
		}
	}
	if len(runs) == 0 || slices.ContainsFunc(runs, func(run *Run) bool { return run.Status == measure.Succeeded }) {
		return nil
	}
	return runs[0]
}
