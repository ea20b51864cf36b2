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

// readFile records the runs or the snapshot in one file, unless it has been read for the same
// commit already. It is a usage error if neither the location nor the file names a commit. A file
// that cannot be read goes to handleReadError.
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

// readToolFolder records the runs in a folder whose layout belongs to one tool, such as asv's or
// Criterion's. It reports false for any other folder. An error in reading it goes to
// handleReadError.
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
	return usage.Errorf("%s does not say which commit was measured; write REV=%[1]s, as in HEAD=%[1]s", path)
}

// handleReadError decides what an error in reading a file means. It either records a failed or
// unreadable run with a warning and returns nil, or returns err to stop the command.
//
// A file that shows a crash is recorded if its commit is known; if the user named the file, the
// error is also kept in r.namedFailure. A damaged or unknown file is recorded only if it was found
// in a folder, where one crash would otherwise stop every later report. I/O errors are returned,
// and so is a file past the size limit unless r.statusOnly is set.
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
		r.warnf("%v; the results in this file are not used", err)
		r.add(at, run, showsFailure)
	}
	return nil
}

// addResults records a file's runs and warnings. For a file of one commit, the commit from the
// argument or file name overrides the one that the file names. A blank file is a failed run of that
// commit. It is a usage error if a run has no commit, or if a file of several commits is given as
// REV=FILE.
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

// warnOfOtherCommit warns if the hash that a file names differs from the hash that its argument or
// file name gives.
func (r *reader) warnOfOtherCommit(at location, own string) {
	given := strings.ToLower(at.commit)
	if history.LooksLikeHash(own) && history.LooksLikeHash(given) && !strings.HasPrefix(own, given) && !strings.HasPrefix(given, own) {
		r.warnf("%s names commit %.10s, but is used for %.10s, as its argument or file name says", at.path, own, given)
	}
}
