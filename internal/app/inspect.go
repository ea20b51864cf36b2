package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/snapshot"
)

// Inspect reads a result file, an environment snapshot or a listing, whichever the input is.
func (e Env) Inspect(ctx context.Context, input *Input) (report.Content, error) {
	content, err := e.read(ctx, input, asResults, asSnapshot, asListing)
	if errors.Is(err, listing.ErrNoEntries) {
		err = fmt.Errorf("%w\nNor is it a file of benchmark results (up to 256 MiB) or an environment snapshot (up to 4 MiB)", err)
	}
	return content, err
}

// reader reads one kind of content, or fails with the error that says it is not of that kind.
type reader func(ctx context.Context, name string, r io.Reader, clock time.Time) (report.Content, error)

// read returns what the first of the readers that recognises the input makes of it.
func (e Env) read(ctx context.Context, input *Input, readers ...reader) (content report.Content, err error) {
	for _, read := range readers {
		var r io.Reader
		if r, err = input.fromStart(); err != nil {
			break
		}
		content, err = read(ctx, input.Name, r, e.Clock())
		if !errors.Is(err, results.ErrUnrecognized) && !errors.Is(err, snapshot.ErrUnrecognized) {
			break
		}
	}
	return content, err
}

func asResults(_ context.Context, name string, r io.Reader, _ time.Time) (report.Content, error) {
	file, err := results.Read(name, r)
	return report.Content{Results: results.WithPrintedNames(file)}, err
}

func asSnapshot(_ context.Context, name string, r io.Reader, _ time.Time) (report.Content, error) {
	environment, err := snapshot.Read(name, r)
	return report.Content{Environment: environment}, err
}

func asListing(ctx context.Context, name string, r io.Reader, clock time.Time) (report.Content, error) {
	list, err := listing.Read(ctx, r, clock)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return report.Content{Listing: list}, err
}
