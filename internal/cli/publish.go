package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/usage"
)

// env returns the app.Env for a command, and starts the progress display, which the caller must
// stop.
func (p Process) env() (app.Env, *progress) {
	status := startProgress(p.Stderr, p.isTerminal(p.Stderr), progressDelay)
	env := app.NewEnv(p.Getenv, p.Stdin)
	env.Stage, env.GitHub.Notify = status.stage, status.stage
	env.Warn = func(message string) { status.above(func() { p.warn([]string{message}) }) }
	env.Environ = p.Environ
	return env, status
}

// errNotRewritten says that --write was not done because printing the report failed. It is shown
// even if the cause is a closed pipe, which otherwise ends the process without a message.
var errNotRewritten = errors.New("--write has left the listing as it was")

// publish posts the comment, if one is asked for, and prints the report. If the comment fails,
// nothing is printed and no file is written.
func (p Process) publish(ctx context.Context, inv *app.Invocation, r app.Report, status *progress) error {
	commentURL, err := postComment(ctx, inv, r)
	if err != nil {
		return err
	}
	return p.printReport(ctx, inv, r, status, commentURL)
}

// postComment returns the comment's address, or "" if no comment is asked for.
func postComment(ctx context.Context, inv *app.Invocation, r app.Report) (string, error) {
	if inv.Options.Comment == 0 {
		return "", nil
	}
	return inv.Comment(ctx, inv.Options.Comment, r, "")
}

// printReport stops the progress display, and prints the report, its warnings and the address of
// its comment, if it has one.
func (p Process) printReport(ctx context.Context, inv *app.Invocation, r app.Report, status *progress, commentURL string) error {
	status.stop()
	if err := ctx.Err(); err != nil {
		return err
	}
	err := inv.Print(r, p.Stdout, p.style())
	switch {
	case err != nil && inv.Options.Write:
		return usage.AsFailure(fmt.Errorf("%w, so %w", err, errNotRewritten))
	case err != nil:
		return err
	}
	p.warn(r.ListWarnings())
	if inv.Options.Format == options.Matrix {
		p.warn(report.MatrixWarning(r.Queue()))
	}
	if commentURL != "" {
		p.tell("the report is at " + commentURL)
	}
	return nil
}
