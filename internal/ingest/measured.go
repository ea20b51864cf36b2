package ingest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/usage"
)

// Measured is the commits that have results, as prune --measured reads them.
type Measured struct {
	// Hashes are whole or short, in lower case.
	Hashes []string
	// Listed are the entries of a listing, which may name a pull request instead of a commit.
	Listed []listing.Entry
}

// ReadMeasured returns the commits that a listing, a result file of several commits or a folder of
// results shows to be measured. A commit whose files are empty, damaged or show a failed run does
// not count. One whose files are only in an unknown format does. Now is the present time, against
// which a log's timestamps are checked.
func ReadMeasured(ctx context.Context, open Opener, path string, now time.Time) (Measured, error) {
	r := newReader(open)
	r.statusOnly = true
	if isFolder(path) {
		if err := r.readFolder(ctx, path); err != nil {
			return Measured{}, err
		}
		return Measured{Hashes: measuredHashes(r.records)}, nil
	}
	input, err := open(ctx, path)
	if err != nil {
		return Measured{}, err
	}
	defer input.Close()
	file, notResults := readResults(input)
	if notResults == nil {
		return measuredInFile(path, file)
	}
	if !errors.Is(notResults, results.ErrUnrecognized) {
		return Measured{}, notResults
	}
	list, err := readListing(ctx, input, now)
	if errors.Is(err, listing.ErrNoEntries) {
		return Measured{}, fmt.Errorf("%w\nNor is it a history of benchmark results, such as a data.js or a CSV with a commit column", err)
	} else if err != nil {
		return Measured{}, err
	}
	return Measured{Listed: list.Entries}, nil
}

// measuredInFile returns the commits that have a successful run in a result file. It is an error if the
// file has runs but no hashes.
func measuredInFile(path string, file *results.File) (Measured, error) {
	var measured Measured
	namesHashes := false
	for _, run := range file.Runs {
		hash := hashAtStart(run.Commit)
		namesHashes = namesHashes || hash != ""
		if hash != "" && run.Status == measure.Succeeded {
			measured.Hashes = append(measured.Hashes, hash)
		}
	}
	if !namesHashes && len(file.Runs) > 0 {
		return Measured{}, usage.Errorf("%s has results, but no commit hashes; put it in a folder, under a name that starts with its commit's hash", path)
	}
	return measured, nil
}

// measuredHashes returns the hashes of the commits that have a complete result. It modifies the
// records.
func measuredHashes(records []record) (hashes []string) {
	trustUnknownFormats(records)
	labelRecords(records)
	var commits []string
	runsOf := map[string][]*Run{}
	for i := range records {
		run := &records[i].Run
		if runsOf[run.Commit] == nil {
			commits = append(commits, run.Commit)
		}
		runsOf[run.Commit] = append(runsOf[run.Commit], run)
	}
	for _, commit := range commits {
		if hash := hashAtStart(commit); hash != "" && Failure(runsOf[commit]) == nil {
			hashes = append(hashes, hash)
		}
	}
	return hashes
}

// trustUnknownFormats marks each file in an unknown format as a successful run, if its commit has
// no recognized results. It leaves a file alone if another of the same base name shows a failure,
// as x.log beside a cut-off x.json.
func trustUnknownFormats(records []record) {
	withoutExtension := func(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
	commitHasResults, failed := map[string]bool{}, map[string]bool{}
	for _, r := range records {
		switch r.content {
		case hasResults:
			commitHasResults[r.Commit] = true
		case showsFailure:
			failed[withoutExtension(r.File)] = true
		}
	}
	for i := range records {
		if r := &records[i]; r.content == unknownFormat && !commitHasResults[r.Commit] && !failed[withoutExtension(r.File)] {
			r.content, r.Status = hasResults, measure.Succeeded
		}
	}
}
