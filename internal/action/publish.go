package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/atomicfile"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/window"
)

// publish writes the log, the summary, the outputs and the comment. The comment comes last, so that
// the rest is written even if GitHub fails.
func (s *step) publish(ctx context.Context, inv *app.Invocation, r app.Report) error {
	if err := s.show(r); err != nil {
		return err
	}
	if err := s.setFileOutputs(r); err != nil {
		return err
	}
	if err := s.writeOutputFile(inv, r); err != nil {
		return err
	}
	err := s.comment(ctx, inv, r)
	for _, note := range r.ListWarnings() { // after the step's own, as the runner shows only ten
		s.annotate("warning", note)
	}
	return err
}

// show puts the report in the log and in the summary.
func (s *step) show(r app.Report) error {
	s.setSummary(r.Markdown(maxSummaryBytes))
	text, err := render(r, options.Text)
	s.log(text)
	return err
}

func (s *step) setVerdictOutputs(r *prune.Result) {
	s.setOutput("kept", r.Count(prune.Keep))
	s.setOutput("dropped", r.Count(prune.Drop))
	s.setOutput("deferred", r.Count(prune.Defer))
}

// applyFrame checks and records the head and baseline that a command chose. It returns an error if
// head is unmerged code, sets the output baseline, and changes frame.Head.Name to the branch's name
// for the report.
func (s *step) applyFrame(inv *app.Invocation, p plan, frame *window.Frame) error {
	if err := p.checkHead(inv.Options, frame.Head); err != nil {
		return err
	}
	if frame.Baseline != nil {
		s.setOutput("baseline", frame.Baseline.Hash)
	}
	if frame.Head.Name == hashOf(s.event.sha).Short() && s.event.branch != "" {
		frame.Head.Name = s.event.branch
	} else if p.branch != "" && inv.Options.Head == "" && inv.Options.PR == 0 {
		frame.Head.Name = p.branch
	}
	return nil
}

// setFileOutputs sets the outputs that hold the report and the queue. Each use of the action has
// a folder of its own for them.
func (s *step) setFileOutputs(r app.Report) error {
	dir, err := os.MkdirTemp(s.getenv("RUNNER_TEMP"), "perfprune-")
	if err == nil {
		err = os.Chmod(dir, 0o755) // a later step may run as another user
	}
	if err != nil {
		return fmt.Errorf("making a folder for the outputs: %w", err)
	}
	setFile := func(output, name string, format options.Format) error {
		path := filepath.Join(dir, name)
		s.setOutput(output, path)
		return atomicfile.Write(path, func(w io.Writer) error { return r.Render(w, format, report.Style{}) })
	}
	if err := setFile("report", "report.json", options.JSON); err != nil {
		return err
	}
	if _, ranItsQueue := r.(*app.Benchmarked); ranItsQueue {
		return nil
	}
	if err := setFile("listing", "queue.txt", options.Listing); err != nil {
		return err
	}
	matrix, err := render(r, options.Matrix)
	s.setOutput("matrix", strings.TrimSpace(matrix))
	s.setOutput("queued", len(r.Queue()))
	for _, warning := range report.MatrixWarning(r.Queue()) {
		s.warn(warning)
	}
	return err
}

func (s *step) writeOutputFile(inv *app.Invocation, r app.Report) error {
	if inv.Options.Output != "" && inv.Options.Output != "-" {
		return inv.Print(r, io.Discard, report.Style{})
	}
	if format := inv.Options.Format; format != options.Text {
		s.warn(fmt.Sprintf("`format: %s` has no effect without `output`; name a file to write", format))
	}
	return nil
}

// comment posts or updates the report's comment, if there is a thread to comment on, and sets the
// output comment-url. A missing permission is only a warning, because the token is read-only on
// every pull request from a fork.
func (s *step) comment(ctx context.Context, inv *app.Invocation, r app.Report) error {
	if inv.Options.Comment == 0 {
		return nil
	}
	address, err := inv.Comment(ctx, inv.Options.Comment, r, "")
	switch {
	case errors.Is(err, githubapi.ErrForbidden) || errors.Is(err, githubapi.ErrNoToken):
		s.warn(fmt.Sprintf("%v. The report is in the job summary; `comment: false` turns the comment off", err))
	case err != nil:
		return err
	default:
		s.setOutput("comment-url", address)
		s.log("\nThe report is at " + address)
	}
	return nil
}

func render(r app.Report, format options.Format) (string, error) {
	var text strings.Builder
	err := r.Render(&text, format, report.Style{})
	return text.String(), err
}
