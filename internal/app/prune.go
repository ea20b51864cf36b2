package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/perfprune/perfprune/internal/atomicfile"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/prunereport"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// Pruned is a finished prune. Its input must stay open while it is used.
type Pruned struct {
	*prune.Result

	inv     *Invocation
	input   *ingest.Input
	listing *listing.Listing
	// unchanged fails if the listing's file has changed since it was read.
	unchanged func() error
}

// Prune gives a verdict to each entry of a listing or, if input is nil, to the window's
// first-parent commits.
func (inv *Invocation) Prune(ctx context.Context, input *ingest.Input) (*Pruned, error) {
	unchanged, err := inv.watchListing(input)
	if err != nil {
		return nil, err
	}
	list, err := inv.readListing(ctx, input)
	if err != nil {
		return nil, err
	}
	result, err := inv.pruneListing(ctx, list)
	if err != nil {
		return nil, err
	}
	return &Pruned{result, inv, input, list, unchanged}, nil
}

// PruneEntry gives a verdict to one commit or pull request, as if it alone were listed.
func (inv *Invocation) PruneEntry(ctx context.Context, entry listing.Entry) (*prune.Result, error) {
	return inv.pruneListing(ctx, &listing.Listing{Entries: []listing.Entry{entry}})
}

// pruneListing runs the rules on a listing, or on the window's commits if list is nil.
func (inv *Invocation) pruneListing(ctx context.Context, list *listing.Listing) (*prune.Result, error) {
	o := inv.Options
	measured, err := inv.readMeasured(ctx)
	if err != nil {
		return nil, err
	}
	rules := prune.Options{
		Window: inv.windowOptions(list), Paths: o.Paths, Skip: o.Skip, Keep: o.Keep,
		Measured: measured, Budget: o.Budget, Order: o.Order, OnlyMerged: inv.request.OnlyMerged,
	}
	result, err := withHistory(ctx, inv, func(source history.Source) (*prune.Result, error) {
		return prune.Run(ctx, source, list, rules)
	})
	if err := inv.checkQueue(err == nil && result.QueueIncomplete, err); err != nil {
		return nil, err
	}
	if list != nil {
		result.AddListingWarnings(list)
	}
	return result, nil
}

// rereadsListing reports whether the listing will be read a second time, to be written out again.
func (inv *Invocation) rereadsListing() bool {
	return inv.Options.Write || inv.Options.Format == options.Source
}

// watchListing refuses a --write that cannot be done. It returns a function that fails if the
// listing's file has changed since this call, because rewriting it would then apply the verdicts to
// other entries and lose new ones. If the listing is not written out again, that function never
// fails.
func (inv *Invocation) watchListing(input *ingest.Input) (unchanged func() error, err error) {
	switch o := inv.Options; {
	case o.Write && (input == nil || input.Path == ""):
		return nil, usage.Errorf("--write replaces a listing that is a file; name one, or use --format source --output FILE")
	case o.Write && isSameFile(input.Path, o.Output):
		return nil, usage.Errorf("--write and --output would both replace %s; leave out --output", input.Path)
	case input == nil || !inv.rereadsListing():
		return func() error { return nil }, nil
	}
	return input.Watch()
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// readListing parses the input as a listing. It returns nil if input is nil.
func (inv *Invocation) readListing(ctx context.Context, input *ingest.Input) (list *listing.Listing, err error) {
	if input == nil {
		return nil, nil
	}
	inv.stage("reading " + input.Name)
	var content io.Reader = input
	if inv.rereadsListing() {
		content, err = input.FromStart()
		if err != nil {
			return nil, err
		}
	}
	list, err = listing.Read(ctx, content, inv.env.Clock())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name, err)
	}
	return list, nil
}

// readMeasured returns the commits that --measured names.
func (inv *Invocation) readMeasured(ctx context.Context) (entries []window.Entry, err error) {
	for _, path := range inv.Options.Measured {
		measured, err := ingest.ReadMeasured(ctx, inv.open, path, inv.env.Clock())
		if err != nil {
			return nil, fmt.Errorf("--measured: %w", err)
		}
		entries = append(entries, prune.WindowEntries(measured.Listed)...)
		for _, hash := range measured.Hashes {
			entries = append(entries, window.Entry{Hash: hash})
		}
	}
	return entries, nil
}

// checkQueue returns err, unless the output is a queue and a shallow clone has hidden commits, as
// incomplete or err says. It then returns an error with exit status 3, since a queue has no way to
// warn that commits are missing from it.
func (inv *Invocation) checkQueue(incomplete bool, err error) error {
	switch {
	case !inv.request.NeedsQueue && !inv.Options.Format.IsQueue():
		return err
	case errors.Is(err, history.ErrShallow):
		return usage.AsFailure(err)
	case incomplete:
		return fmt.Errorf("this shallow clone hides commits that may belong in the queue; %s", history.Unshallow)
	}
	return err
}

// Render writes the result in a format.
func (p *Pruned) Render(w io.Writer, format options.Format, style report.Style) error {
	switch format {
	case options.JSON:
		return prunereport.JSON(w, p.Result)
	case options.Markdown, options.Listing, options.Matrix:
		return renderCommonFormat(w, p, format)
	case options.Source:
		return p.writeSource(w)
	}
	style.Verbose = p.inv.Options.Verbose
	return prunereport.Text(w, p.Result, style)
}

// Markdown returns the report in at most limit bytes.
func (p *Pruned) Markdown(limit int) string {
	return prunereport.Markdown(p.Result, p.inv.env.GitHub.Server(), limit)
}

// writeSource writes the listing's own text without its dropped entries, and fails if its file has
// changed meanwhile. If there was no listing, it lists the commits that were not dropped.
func (p *Pruned) writeSource(w io.Writer) error {
	if p.listing == nil {
		var staying []window.Summary
		for _, c := range p.Commits {
			if c.Verdict() != prune.Drop {
				staying = append(staying, c.Summary)
			}
		}
		return report.Listing(w, staying)
	}
	original, err := p.input.FromStart()
	if err != nil {
		return err
	}
	err = p.listing.Rewrite(w, original, p.Verdicts(p.listing.Entries))
	return cmp.Or(p.unchanged(), err)
}

// RewriteListing replaces the listing's file with a copy that lacks the dropped entries, if --write
// asks for that. Call it after all other output, so that a failure leaves the file as it was.
func (p *Pruned) RewriteListing() error {
	if !p.inv.Options.Write {
		return nil
	}
	return atomicfile.Update(p.input.Path, p.writeSource, p.unchanged)
}

// ExitError returns a GateError if --strict is set and a commit is unknown, and otherwise nil.
func (p *Pruned) ExitError() error {
	if unknown := len(p.Because(prune.Unknown)); p.inv.Options.Strict && unknown > 0 {
		return GateError("--strict: " + words.Count(unknown, "unknown commit"))
	}
	return nil
}

// ListWarnings implements Report.
func (p *Pruned) ListWarnings() []string { return p.Warnings }
