package ingest

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/usage"
)

// readFile records the runs in one file.
func (r *reader) readFile(ctx context.Context, at location) error {
	key := fileOfCommit{filepath.Clean(at.path), at.commit}
	if r.seen[key] {
		return nil // a file that is named twice is not a repeat
	}
	r.seen[key] = true
	input, err := r.open(ctx, at.path)
	if err != nil {
		return err
	}
	defer input.Close()
	content, err := readResultsOrSnapshot(input)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return r.handleReadError(at, err)
	case content.Results != nil:
		return r.addResults(at, content.Results)
	}
	commit := cmp.Or(at.commit, content.Snapshot.Commit)
	if commit == "" {
		return errNoCommit(at.path)
	}
	r.add(at, Run{Run: measure.Run{Commit: commit}, Snapshot: content.Snapshot}, noFile)
	return nil
}

// readToolFolder records the runs in a folder that one tool lays out, such as asv's or Criterion's.
// It reports false for any other folder. A damaged one is treated as handleReadError treats a file.
func (r *reader) readToolFolder(at location) (recognized bool, err error) {
	file, err := results.ReadFolder(at.path, os.DirFS(at.path))
	switch {
	case errors.Is(err, results.ErrUnrecognized):
		return false, nil
	case err != nil:
		return true, r.handleReadError(at, err)
	}
	return true, r.addResults(at, file)
}

func errNoCommit(path string) error {
	return usage.Errorf("%s does not say which commit it is of; write REV=%[1]s, as in HEAD=%[1]s", path)
}

// handleReadError records a file that gave no results, or returns the reader's error. A damaged or
// unknown file is an error only if the user named it: in a folder, one crash would otherwise stop
// every later report.
func (r *reader) handleReadError(at location, err error) error {
	run := Run{Run: measure.Run{Commit: at.commit, Status: measure.Unreadable}}
	tooLarge := errors.Is(err, results.ErrTooLarge)
	switch {
	case at.commit != "" && errors.Is(err, results.ErrFailedRun):
		if !at.origin.inFolder() {
			r.namedFailure = cmp.Or(r.namedFailure, err)
		}
		r.warnf("%v", err)
		run.Status = measure.Failed
		r.add(at, run, showsFailure)
	case !at.origin.inFolder() || !usage.Is(err) || tooLarge && !r.statusOnly:
		return err
	case tooLarge || errors.Is(err, results.ErrUnrecognized):
		r.unknown = append(r.unknown, at.path)
		r.add(at, run, unknownFormat)
	default:
		r.warnf("%v; it counts as a failed run", err)
		r.add(at, run, showsFailure)
	}
	return nil
}

// addResults records a file's runs. A file of several commits names them itself. For a file of
// one commit, a revision given from outside wins over the one that the file names.
func (r *reader) addResults(at location, file *results.File) error {
	r.warnings = append(r.warnings, file.Warnings...)
	if len(file.Runs) == 0 && at.commit != "" {
		r.add(at, Run{Run: measure.Run{Commit: at.commit, Status: measure.Failed}}, blank)
		return nil
	}
	isMultiCommit := len(file.Runs) > 1
	if isMultiCommit && at.named && !at.origin.inFolder() {
		return usage.Errorf("%s has the results of several commits; name it without %s=", at.path, at.commit)
	}
	if isMultiCommit && !at.origin.inFolder() {
		at.origin.kind = multiCommitFile
	}
	for _, run := range file.Runs {
		if !isMultiCommit && at.commit != "" {
			r.warnOfOtherCommit(at, run.Commit)
			run.Commit = at.commit
		}
		run.Commit = cmp.Or(run.Commit, at.commit)
		if run.Commit == "" {
			return errNoCommit(at.path)
		}
		r.add(at, Run{Run: run, MultiCommit: isMultiCommit}, contentOf(run))
	}
	return nil
}

func contentOf(run measure.Run) contentKind {
	if len(run.Metrics) == 0 {
		return showsFailure
	}
	return hasResults
}

// warnOfOtherCommit warns if a file names another hash than the one that it is filed under.
func (r *reader) warnOfOtherCommit(at location, own string) {
	given := strings.ToLower(at.commit)
	if history.LooksLikeHash(own) && history.LooksLikeHash(given) && !strings.HasPrefix(own, given) && !strings.HasPrefix(given, own) {
		r.warnf("%s says that it is of commit %.10s, but is taken to be of %.10s, under which it was given", at.path, own, given)
	}
}
