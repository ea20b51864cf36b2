// Package action is the program behind action.yml. It turns the step's inputs and the event
// into a request, and the report into outputs, a job summary and a comment. It may import bot,
// app and the packages below them.
package action

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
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

// Run runs the step that the runner's variables describe, and writes its log to stdout.
// Environ is the environment for a benchmark. An error is also reported as an annotation and in
// the job summary.
func Run(ctx context.Context, getenv func(string) string, environ []string, stdout io.Writer) error {
	if getenv("GITHUB_EVENT_NAME") == "" {
		return usage.Errorf("this command is for a GitHub Actions runner, which sets GITHUB_EVENT_NAME; elsewhere, run `perfprune prune`")
	}
	s := &step{runner: newRunner(getenv, stdout)}
	s.env = app.NewEnv(s.getenvWithToken, strings.NewReader(""))
	s.env.GitHub.Notify, s.env.Warn = s.log, s.log
	s.env.Environ, s.env.Progress = s.environWithToken(environ), s.logProgress
	err := s.dispatch(ctx)
	if err != nil {
		s.fail(err)
	}
	return errors.Join(err, s.flush())
}

// getenvWithToken gives the token input precedence over a token in the job's environment.
func (s *step) getenvWithToken(name string) string {
	if name == "GH_TOKEN" {
		return cmp.Or(s.input("token"), s.getenv(name))
	}
	return s.getenv(name)
}

// environWithToken returns environ with GH_TOKEN set as getenvWithToken gives it. Git may need the
// token to fetch a submodule. Package runner removes it from the benchmark's environment.
func (s *step) environWithToken(environ []string) []string {
	return append(slices.Clip(environ), "GH_TOKEN="+s.getenvWithToken("GH_TOKEN"))
}

// dispatch reads the event, and then answers a comment, posts another workflow's comparison, or
// runs the command that the inputs name.
func (s *step) dispatch(ctx context.Context) (err error) {
	s.event, err = readEvent(s.getenv)
	if err != nil {
		return err
	}
	if s.event.name == "issue_comment" {
		return s.answerComment(ctx)
	}
	if strings.EqualFold(s.input("command"), relayCommand) {
		return s.relayComparison(ctx)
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
	if err := s.checkMayRun(in, p); err != nil {
		return err
	}
	if s.event.name == "workflow_run" {
		s.env.Workflow = "" // last-success must not default to this workflow, which measures nothing
	}
	inv, err := app.Start(ctx, s.env, s.request(in, p))
	if err != nil {
		return err
	}
	defer inv.Close()
	switch in.command {
	case options.Attribute:
		return s.attribute(ctx, inv, p, in.results)
	case options.Run:
		return s.run(ctx, inv, p, in)
	}
	return s.prune(ctx, inv, p, cmp.Or(in.listing, p.listing))
}

// openListing opens a path or a URL. For "" it returns nil, which may be closed.
func (s *step) openListing(ctx context.Context, listing string) (*ingest.Input, error) {
	if listing == "" {
		return nil, nil
	}
	return s.env.Open(ctx, listing)
}

func (s *step) prune(ctx context.Context, inv *app.Invocation, p plan, listing string) error {
	input, err := s.openListing(ctx, listing)
	if err != nil {
		return err
	}
	defer input.Close()
	pruned, err := inv.Prune(ctx, input)
	if err != nil {
		return err
	}
	if err := s.applyFrame(inv, p, &pruned.Frame); err != nil {
		return err
	}
	s.setVerdictOutputs(pruned.Result)
	if err := s.publish(ctx, inv, pruned); err != nil {
		return err
	}
	if err := pruned.RewriteListing(); err != nil {
		return err
	}
	return pruned.ExitError()
}

// attribute runs the attribute command on the result paths, sets its outputs and publishes the report.
// It refuses a head that is unmerged code. A failure to publish takes precedence over the gate.
func (s *step) attribute(ctx context.Context, inv *app.Invocation, p plan, results []string) error {
	attributed, err := inv.Attribute(ctx, results)
	if err != nil {
		return err
	}
	if err := s.applyFrame(inv, p, &attributed.Frame); err != nil {
		return err
	}
	s.setOutput("regressions", attributed.Regressions())
	return cmp.Or(s.publish(ctx, inv, attributed), attributed.ExitError())
}
