package app

import (
	"context"
	"io"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/attributereport"
	"github.com/perfprune/perfprune/internal/usage"
)

// Attributed is a finished attribution.
type Attributed struct {
	*attribute.Result

	inv *Invocation
}

// Attribute finds the changes in benchmark results, and the commits that can have caused them.
// Each argument is REV=FILE, REV=FOLDER, a folder of entries named by hash, or a file that
// names its own commits.
func (inv *Invocation) Attribute(ctx context.Context, results []string) (*Attributed, error) {
	results, err := inv.downloadBranches(ctx, results)
	if err != nil {
		return nil, err
	}
	read, err := ingest.Read(ctx, inv.open, results)
	if err != nil {
		return nil, err
	}
	o := inv.Options
	rules := attribute.Options{
		Window: inv.windowOptions(nil), Paths: o.Paths, Skip: o.Skip, Budget: o.Budget,
		Threshold: o.Threshold, OnlyMerged: inv.request.OnlyMerged,
		Selection: o.Selection,
	}
	result, err := withHistory(ctx, inv, func(source history.Source) (*attribute.Result, error) {
		return attribute.Run(ctx, source, read.Runs, rules)
	})
	if err := inv.checkQueue(err == nil && result.QueueIncomplete, err); err != nil {
		return nil, err
	}
	result.Warnings = append(result.Warnings, read.Warnings...)
	// A file that the user named and that has no results is bad input, unless the gate reports it.
	if read.NamedFailure != nil && (!o.FailOnRegression || result.FailedRun == nil) {
		return nil, read.NamedFailure
	}
	if o.FailOnRegression && result.Measured == 0 {
		return nil, usage.Errorf("--fail-on-regression: none of the results could be read, so nothing was compared\n%s",
			strings.Join(result.Warnings, "\n")) // they say why
	}
	return &Attributed{result, inv}, nil
}

// Render writes the result in a format.
func (a *Attributed) Render(w io.Writer, format options.Format, style report.Style) error {
	switch format {
	case options.JSON:
		return attributereport.JSON(w, a.Result)
	case options.Markdown, options.Listing, options.Matrix:
		return renderCommonFormat(w, a, format)
	case options.HTML:
		return attributereport.HTML(w, a.Result, a.inv.env.GitHub.Server())
	}
	style.Verbose = a.inv.Options.Verbose
	return attributereport.Text(w, a.Result, style)
}

// Markdown returns the report in at most limit bytes.
func (a *Attributed) Markdown(limit int) string {
	return attributereport.Markdown(a.Result, a.inv.env.GitHub.Server(), limit)
}

// ExitError returns a GateError if --fail-on-regression is set and the result fails it, and
// otherwise nil.
func (a *Attributed) ExitError() error {
	if reason := a.GateFailure(); a.inv.Options.FailOnRegression && reason != "" {
		return GateError("--fail-on-regression: " + reason)
	}
	return nil
}

// ListWarnings implements Report.
func (a *Attributed) ListWarnings() []string { return a.Warnings }
