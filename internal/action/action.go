// Package action is the program behind action.yml. It turns the step's inputs and the event
// into a request, and the report into outputs, a job summary and a comment.
package action

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// step is one use of the action.
type step struct {
	*runner
	env   app.Env
	event event
}

// Run runs the step that the runner's variables describe, and writes its log to stdout. The
// error that it returns has been annotated and put in the job summary.
func Run(ctx context.Context, getenv func(string) string, stdout io.Writer) error {
	if getenv("GITHUB_EVENT_NAME") == "" {
		return usage.Errorf("this command is for a GitHub Actions runner, which sets GITHUB_EVENT_NAME; elsewhere, run `perfprune prune`")
	}
	s := &step{runner: newRunner(getenv, stdout)}
	s.env = app.NewEnv(s.getenvWithToken, strings.NewReader(""))
	s.env.GitHub.Notify = s.log
	err := s.dispatch(ctx)
	if err != nil {
		s.fail(err)
	}
	return errors.Join(err, s.flush())
}

// getenvWithToken lets the token input win over a token in the job's environment.
func (s *step) getenvWithToken(name string) string {
	if name == "GH_TOKEN" {
		return cmp.Or(s.input("token"), s.getenv(name))
	}
	return s.getenv(name)
}

func (s *step) dispatch(ctx context.Context) (err error) {
	if s.event, err = readEvent(s.getenv); err != nil {
		return err
	}
	if s.event.name == "issue_comment" {
		return s.answerComment(ctx)
	}
	return s.runCommand(ctx)
}

// runCommand runs the command that the inputs ask for.
func (s *step) runCommand(ctx context.Context) error {
	in, err := s.readInputs()
	if err != nil {
		return err
	}
	p := s.plan(ctx, in)
	if s.event.name == "workflow_run" {
		s.env.Workflow = "" // the running workflow only reports, so its successes say nothing
	}
	job, err := app.Start(ctx, s.env, s.request(in, p))
	if err != nil {
		return err
	}
	defer job.Close()
	if in.command == options.Attribute {
		return s.attribute(ctx, job, p, in.results)
	}
	return s.prune(ctx, job, p, cmp.Or(in.listing, p.listing))
}

func (s *step) prune(ctx context.Context, job *app.Job, p plan, listing string) (err error) {
	var input *ingest.Input
	if listing != "" {
		if input, err = s.env.Open(ctx, listing); err != nil {
			return err
		}
		defer input.Close()
	}
	pruned, err := job.Prune(ctx, input)
	if err != nil {
		return err
	}
	if err := s.acceptFrame(job, p, &pruned.Frame); err != nil {
		return err
	}
	s.setVerdictOutputs(pruned.Result)
	return s.publish(ctx, job, pruned)
}

func (s *step) attribute(ctx context.Context, job *app.Job, p plan, results []string) error {
	attributed, err := job.Attribute(ctx, results)
	if err != nil {
		return err
	}
	if err := s.acceptFrame(job, p, &attributed.Frame); err != nil {
		return err
	}
	s.setOutput("regressions", attributed.Regressions())
	return s.publish(ctx, job, attributed)
}
