package app

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/notify"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/runreport"
	"github.com/perfprune/perfprune/internal/runner"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// Benchmark is what `run` measures: a program with its arguments, or else a shell script.
type Benchmark struct {
	Command []string
	Script  string
	// CheckHead, if set, may refuse the window's head before anything is built.
	CheckHead func(history.Ref) error
}

// Benchmarked is a finished `run`.
type Benchmarked struct {
	*job.Result
	// Notified has the addresses of the comments that --notify posted or edited.
	Notified []string
	// PushErr says why the store's branch could not be pushed. The front end must report it after
	// the report, also if publishing the report fails.
	PushErr error

	inv *Invocation
}

// Run benchmarks the window, or the pull request under test. The input, if not nil, is a listing of
// further commits to measure. It creates or fetches the store, comments on culprits' pull requests
// if --notify is set, and pushes the store's branch even if the job fails. If only the push fails,
// that error is in the result's PushErr.
func (inv *Invocation) Run(ctx context.Context, input *ingest.Input, benchmark Benchmark) (*Benchmarked, error) {
	switch {
	case inv.Options.Source == options.SourceGitHub:
		return nil, usage.Errorf("run builds commits from a clone, so it cannot take --source github")
	case inv.local == nil:
		return nil, usage.Errorf("run needs a clone to build commits from; start it in one, or give --repo DIR (%v)",
			cmp.Or(inv.noLocal, usage.Errorf("this is a clone of another repository")))
	}
	if err := inv.checkNotify(); err != nil {
		return nil, err
	}
	rules, err := inv.runOptions(ctx, input, benchmark)
	if err != nil {
		return nil, err
	}
	kept, onBranch, err := inv.openStore(ctx)
	if err != nil {
		return nil, err
	}
	checkpoint, push := func() {}, func() error { return nil }
	if onBranch != nil {
		checkpoint, push = inv.pushWhileRunning(ctx, onBranch)
	}
	rules.Progress = func(progress job.Progress) {
		if inv.env.Progress != nil {
			inv.env.Progress(progress)
		}
		if progress.Status != "" {
			checkpoint()
		}
	}

	inv.stage("walking history")
	result, err := job.Run(ctx, inv.local, kept, rules)
	var told notify.Result
	if err == nil && inv.Options.Notify {
		told, err = inv.notify(ctx, result)
	}
	pushErr := push()
	if err != nil {
		return nil, errors.Join(err, pushErr)
	}
	result.Warnings = append(result.Warnings, told.Warnings...)
	return &Benchmarked{Result: result, Notified: told.URLs, PushErr: pushErr, inv: inv}, nil
}

// checkNotify returns a usage error if --notify is set without a token or a GitHub repository, so
// that this is known before any benchmark runs.
func (inv *Invocation) checkNotify() error {
	if !inv.Options.Notify {
		return nil
	}
	if inv.env.GitHub.Token == nil {
		return usage.Errorf("--notify needs a token that can comment on pull requests; set GH_TOKEN")
	}
	return inv.requireClient("--notify")
}

func (inv *Invocation) notify(ctx context.Context, result *job.Result) (notify.Result, error) {
	inv.stage("commenting on the culprits' pull requests")
	return notify.Notifier{
		Client: inv.Client, Server: inv.env.GitHub.Server(), JobURL: inv.env.JobURL, Key: inv.Options.CommentKey,
		Head: result.Subject.Hash, RepeatCommand: result.RepeatCommand, Save: result.Save,
	}.Notify(ctx, result.Known)
}

// runOptions reads the listing, if there is one, and returns the options for package job.
func (inv *Invocation) runOptions(ctx context.Context, input *ingest.Input, benchmark Benchmark) (job.Options, error) {
	list, err := inv.readListing(ctx, input)
	if err != nil {
		return job.Options{}, err
	}
	o := inv.Options
	rules := job.Options{
		Window: inv.windowOptions(list), Listing: list, Budget: o.Budget, Paths: o.Paths, Skip: o.Skip, Accept: o.Accept,
		OnlyMerged: inv.request.OnlyMerged, CheckHead: benchmark.CheckHead, Threshold: o.Threshold,
		Selection: o.Selection,
		Runner: runner.Config{
			Repo: cmp.Or(o.Repo, "."), StartDir: ".", Command: benchmark.Command, Script: benchmark.Script,
			Build: o.Build, Timeout: o.Timeout, Environ: inv.env.Environ,
		},
		WallTime: o.WallTime, TimeLimit: o.TimeLimit, Clock: inv.env.Clock,
	}
	if inv.Client != nil && inv.env.GitHub.Token != nil {
		rules.AcceptedPulls = func(ctx context.Context, pulls []int) (map[int]bool, error) {
			return inv.Client.PullsWithLabel(ctx, pulls, finding.AcceptLabel)
		}
		if inv.usesAPI() {
			rules.PullNumbers = remote.New(inv.Client).PullNumbers
		}
	}
	return rules, nil
}

// Render writes the result in a format.
func (b *Benchmarked) Render(w io.Writer, format options.Format, style report.Style) error {
	switch format {
	case options.JSON:
		return runreport.JSON(w, b.Result)
	case options.Markdown:
		return renderCommonFormat(w, b, format)
	case options.HTML:
		return runreport.HTML(w, b.Result, b.inv.env.GitHub.Server())
	}
	style.Verbose = b.inv.Options.Verbose
	return runreport.Text(w, b.Result, style)
}

// Markdown returns the report in at most limit bytes.
func (b *Benchmarked) Markdown(limit int) string {
	return runreport.Markdown(b.Result, b.inv.env.GitHub.Server(), limit)
}

// Queue returns nothing, since `run` has measured what it needs.
func (b *Benchmarked) Queue() []window.Summary { return nil }

// ExitError returns a GateError if --fail-on-regression is set and the job fails it, joined with
// PushErr. It returns nil if there is neither.
func (b *Benchmarked) ExitError() error {
	if reason := b.GateFailure(); b.inv.Options.FailOnRegression && reason != "" {
		return errors.Join(GateError("--fail-on-regression: "+reason), b.PushErr)
	}
	return b.PushErr
}

// ListWarnings implements Report.
func (b *Benchmarked) ListWarnings() []string { return b.Warnings }
