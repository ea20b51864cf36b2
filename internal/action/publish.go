package action

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/atomicfile"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/window"
)

// publish comments last, so that all else is written whatever GitHub answers. Then a gate may trip.
func (s *step) publish(ctx context.Context, job *app.Job, r app.Report) error {
	if err := s.show(r); err != nil {
		return err
	}
	if err := s.setQueueOutputs(r); err != nil {
		return err
	}
	if err := s.writeOutputFile(job, r); err != nil {
		return err
	}
	err := s.comment(ctx, job, r)
	for _, note := range r.Notes() { // after the step's own, as the runner shows only ten
		s.annotate("warning", note)
	}
	if err != nil {
		return err
	}
	return r.Finish()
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

// acceptFrame checks head, calls it by its branch, and sets the output baseline.
func (s *step) acceptFrame(job *app.Job, p plan, frame *window.Frame) error {
	if err := p.checkHead(job.Options, frame.Head); err != nil {
		return err
	}
	if frame.Baseline != nil {
		s.setOutput("baseline", frame.Baseline.Hash)
	}
	if frame.Head.Name == hashOf(s.event.sha).Short() && s.event.branch != "" {
		frame.Head.Name = s.event.branch
	} else if p.branch != "" && job.Options.Head == "" && job.Options.PR == 0 {
		frame.Head.Name = p.branch
	}
	return nil
}

// setQueueOutputs gives each use of the action a folder of its own.
func (s *step) setQueueOutputs(r app.Report) error {
	dir, err := os.MkdirTemp(s.getenv("RUNNER_TEMP"), "perfprune-")
	if err == nil {
		err = os.Chmod(dir, 0o755) // a later step may run as another user
	}
	if err != nil {
		return fmt.Errorf("making a folder for the outputs: %w", err)
	}
	for _, file := range []struct {
		output, name string
		format       options.Format
	}{{"listing", "queue.txt", options.Listing}, {"report", "report.json", options.JSON}} {
		path := filepath.Join(dir, file.name)
		if err := atomicfile.Write(path, func(w io.Writer) error { return r.Render(w, file.format, report.Style{}) }); err != nil {
			return err
		}
		s.setOutput(file.output, path)
	}
	matrix, err := render(r, options.Matrix)
	s.setOutput("matrix", strings.TrimSpace(matrix))
	s.setOutput("queued", len(r.Queue()))
	for _, warning := range report.MatrixWarning(r.Queue()) {
		s.warn(warning)
	}
	return err
}

func (s *step) writeOutputFile(job *app.Job, r app.Report) error {
	if !slices.Contains([]string{"", "-"}, job.Options.Output) {
		return job.Print(r, io.Discard, report.Style{})
	}
	if format := job.Options.Format; format != options.Text {
		s.warn(fmt.Sprintf("`format: %s` has no effect without `output`; name a file to write", format))
	}
	return nil
}

// comment takes a refusal for a warning: the token is read-only on every pull request from a fork.
func (s *step) comment(ctx context.Context, job *app.Job, r app.Report) error {
	if job.Options.Comment == 0 {
		return nil
	}
	address, err := job.Comment(ctx, job.Options.Comment, r, "")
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
