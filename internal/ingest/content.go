package ingest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/store"
)

// Content is what was read from one file. Exactly one of its fields is set.
type Content struct {
	Listing  *listing.Listing
	Results  *results.File
	Snapshot *snapshot.Snapshot
}

// Warnings returns the warnings from reading the file.
func (c Content) Warnings() []string {
	switch {
	case c.Listing != nil:
		return c.Listing.WarningsWith(c.Listing.CountNotes(func(int) bool { return true }))
	case c.Results != nil:
		return c.Results.Warnings
	}
	return nil
}

// Inspect reads an argument as a store, a tool's folder, a result file, a snapshot or a listing,
// trying them in that order. It returns an error if it is none of these. Now is the present time,
// against which a log's timestamps are checked.
func Inspect(ctx context.Context, open Opener, argument string, now time.Time) (Content, error) {
	if store.Is(argument) {
		file, err := readStore(argument, false)
		return Content{Results: file}, err
	}
	if isFolder(argument) {
		if file, err := results.ReadFolder(argument, os.DirFS(argument)); !errors.Is(err, results.ErrUnrecognized) {
			return Content{Results: file}, err
		}
	}
	input, err := open(ctx, argument)
	if err != nil {
		return Content{}, err
	}
	defer input.Close()
	content, notResults := readResultsOrSnapshot(input)
	if !errors.Is(notResults, results.ErrUnrecognized) {
		return content, notResults
	}
	list, err := readListing(ctx, input, now)
	if errors.Is(err, listing.ErrNoEntries) && !errors.Is(err, listing.ErrUnusableForm) {
		return Content{}, fmt.Errorf("%w\nNor is it an environment snapshot (up to 4 MiB) or a listing of commits", notResults)
	}
	return Content{Listing: list}, err
}

// readResultsOrSnapshot reads the input as benchmark results or, failing that, as a snapshot. If it
// is neither, the error is that of results.Read, which wraps results.ErrUnrecognized, lists the
// known formats and says whether the file shows a failed run.
func readResultsOrSnapshot(input *Input) (Content, error) {
	file, notResults := readResults(input)
	if !errors.Is(notResults, results.ErrUnrecognized) {
		return Content{Results: file}, notResults
	}
	r, err := input.FromStart()
	if err != nil {
		return Content{}, err
	}
	machine, err := snapshot.Read(input.Name, r)
	if errors.Is(err, snapshot.ErrUnrecognized) {
		return Content{}, notResults
	}
	return Content{Snapshot: machine}, err
}

func readResults(input *Input) (*results.File, error) {
	r, err := input.FromStart()
	if err != nil {
		return nil, err
	}
	return results.Read(input.Name, r)
}

func readListing(ctx context.Context, input *Input, now time.Time) (*listing.Listing, error) {
	r, err := input.FromStart()
	if err != nil {
		return nil, err
	}
	list, err := listing.Read(ctx, r, now)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name, err)
	}
	return list, nil
}
