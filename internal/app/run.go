package app

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"time"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/runreport"
	"github.com/perfprune/perfprune/internal/runner"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// Benchmark is what `run` measures: a program with its arguments, or else a shell script.
type Benchmark struct {
	Command []string
	Script  string
}

// Benchmarked is a finished `run`.
type Benchmarked struct {
	*job.Result

	job *Job
}

// Run benchmarks the window, or the pull request under test. The input, if not nil, is a listing of
// further commits to measure.
func (j *Job) Run(ctx context.Context, input *ingest.Input, benchmark Benchmark) (*Benchmarked, error) {
	switch {
	case j.Options.Source == options.SourceGitHub:
		return nil, usage.Errorf("run builds commits from a clone, so it cannot take --source github")
	case j.local == nil:
		return nil, usage.Errorf("run needs a clone to build commits from; start it in one, or give --repo DIR (%v)",
			cmp.Or(j.noLocal, usage.Errorf("this is a clone of another repository")))
	}
	rules, err := j.runOptions(ctx, input, benchmark)
	if err != nil {
		return nil, err
	}
	dir := cmp.Or(j.Options.Store, filepath.Join(j.local.Root(), store.DefaultFolder))
	if err := store.Create(dir); err != nil {
		return nil, err
	}
	j.stage("reading the store")
	kept, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	j.stage("walking history")
	result, err := job.Run(ctx, j.local, kept, rules)
	if err != nil {
		return nil, err
	}
	return &Benchmarked{result, j}, nil
}

func (j *Job) runOptions(ctx context.Context, input *ingest.Input, benchmark Benchmark) (job.Options, error) {
	list, err := j.readListing(ctx, input)
	if err != nil {
		return job.Options{}, err
	}
	var printed time.Time
	if list != nil {
		printed = list.Printed
	}
	o := j.Options
	rules := job.Options{
		Window: j.windowOptions(printed), Listing: list, Budget: o.Budget, Paths: o.Paths, Skip: o.Skip, Accept: o.Accept,
		OnlyMerged: j.request.OnlyMerged, Threshold: o.Threshold,
		Selection: ingest.Selection{Metrics: o.Metrics, HigherIsBetter: o.HigherIsBetter, LowerIsBetter: o.LowerIsBetter},
		Runner: runner.Config{
			Repo: cmp.Or(o.Repo, "."), StartDir: ".", Command: benchmark.Command, Script: benchmark.Script,
			Build: o.Build, Timeout: o.Timeout, Environ: j.env.Environ,
		},
		WallTime: o.WallTime, TimeLimit: o.TimeLimit, Clock: j.env.Clock, Progress: j.env.Progress,
	}
	if j.Client != nil && j.env.GitHub.Token != nil {
		rules.AcceptedPulls = func(ctx context.Context, pulls []int) (map[int]bool, error) {
			return j.Client.PullsWithLabel(ctx, pulls, finding.AcceptLabel)
		}
		if j.usesAPI() {
			rules.PullNumbers = remote.New(j.Client).PullNumbers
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
		return renderAlike(w, b, format)
	case options.HTML:
		return runreport.HTML(w, b.Result, b.job.env.GitHub.Server())
	}
	style.Verbose = b.job.Options.Verbose
	return runreport.Text(w, b.Result, style)
}

// Markdown returns the report in at most limit bytes.
func (b *Benchmarked) Markdown(limit int) string {
	return runreport.Markdown(b.Result, b.job.env.GitHub.Server(), limit)
}

// Queue returns nothing, since `run` has measured what it needs.
func (b *Benchmarked) Queue() []window.Summary { return nil }

// Finish returns the GateError of --fail-on-regression, if it trips.
func (b *Benchmarked) Finish() error {
	if reason := b.Gate(); b.job.Options.FailOnRegression && reason != "" {
		return GateError("--fail-on-regression: " + reason)
	}
	return nil
}

// Notes returns the warnings.
func (b *Benchmarked) Notes() []string { return b.Warnings }
