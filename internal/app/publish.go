package app

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/perfprune/perfprune/internal/atomicfile"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// Report is the result of any command, as front ends publish it. Each command's result also has
// an ExitError method, for the error with which to end once all output is written.
type Report interface {
	// Render writes it in one of its command's formats.
	Render(w io.Writer, format options.Format, style report.Style) error
	// Markdown returns it in at most limit bytes.
	Markdown(limit int) string
	// Queue returns the commits to build and run next.
	Queue() []window.Summary
	// ListWarnings returns its warnings.
	ListWarnings() []string
}

// GateError says that a check which the user asked for, such as --strict or --fail-on-regression,
// has failed. Its exit status is 1.
type GateError string

func (e GateError) Error() string { return string(e) }

// Exit statuses, as ExitStatus gives them.
const (
	exitGate    = 1
	exitUsage   = 2
	exitFailure = 3
)

// ExitStatus returns the status with which err ends the process.
func ExitStatus(err error) int {
	switch {
	case err == nil:
		return 0
	case errors.As(err, new(GateError)):
		return exitGate
	case usage.Is(err):
		return exitUsage
	}
	return exitFailure
}

// maxReportBytes leaves room in a comment for its marker.
const maxReportBytes = githubapi.MaxCommentBytes - 512

// renderCommonFormat writes a report as a listing, a matrix or Markdown, which is done in the same
// way for every command.
func renderCommonFormat(w io.Writer, r Report, format options.Format) error {
	switch format {
	case options.Listing:
		return report.Listing(w, r.Queue())
	case options.Matrix:
		return report.Matrix(w, r.Queue())
	}
	_, err := io.WriteString(w, r.Markdown(maxReportBytes))
	return err
}

// Print writes the report in the format that --format names, to the --output file or else to stdout.
func (inv *Invocation) Print(r Report, stdout io.Writer, style report.Style) error {
	if inv.Options.Output == "" || inv.Options.Output == "-" {
		return atomicfile.Buffered(stdout, func(w io.Writer) error { return r.Render(w, inv.Options.Format, style) })
	}
	return atomicfile.Write(inv.Options.Output, func(w io.Writer) error { return r.Render(w, inv.Options.Format, report.Style{}) })
}

// Marker returns the hidden first line by which the comment for this --comment-key is found again.
func (inv *Invocation) Marker() string { return githubapi.Marker(inv.Options.CommentKey) }

// Comment posts or updates the report on a pull request or an issue, and returns the comment's
// address. Hidden, if not empty, is a line to store between the marker and the report.
func (inv *Invocation) Comment(ctx context.Context, thread int, r Report, hidden string) (string, error) {
	inv.stage("posting the comment")
	marker := inv.Marker()
	start := marker + "\n" + hidden
	comment, err := inv.Client.Upsert(ctx, thread, marker, start+r.Markdown(githubapi.MaxCommentBytes-len(start)))
	return comment.URL, err
}

// checkOutput returns a usage error if the --output path is a folder, or is in a folder that does
// not exist.
func checkOutput(path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return usage.Errorf("--output %s is a folder; name a file in it", path)
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return usage.Errorf("--output %s: there is no folder %s; create it first", path, filepath.Dir(path))
	}
	return nil
}
