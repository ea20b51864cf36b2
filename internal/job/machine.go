package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/runner"
	"github.com/perfprune/perfprune/internal/search"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

var errOutOfTime = errors.New("the time limit is reached")

// Progress describes a run that is under way, or has just ended.
type Progress struct {
	search.Request
	Number   int // of the run, from 1
	Building bool
	// Status is empty until the run has ended. Reason and Elapsed are set with it.
	Status  measure.Status
	Reason  string
	Elapsed time.Duration
	// TimeLeft estimates the rest of the job. It is 0 until a run has been timed.
	TimeLeft time.Duration
}

// Failure is the latest unsuccessful run of a commit.
type Failure struct {
	Commit window.Summary
	Reason string
	Hint   string // as in runner.Outcome
	// Log is a path, and Tail is the end of that log. Nothing masks secrets in it.
	Log, Tail string
}

// machine is the search.Machine that builds and runs real commits, and stores each run.
type machine struct {
	ctx      context.Context
	runner   *runner.Runner
	writer   *store.Writer
	scope    *scope
	options  Options
	deadline time.Time // zero for none
	metrics  *metricSet

	lastBuilt          history.Hash
	buildTime, runTime recentDurations

	runs     []measure.Run // with the selected metrics only
	failures []Failure
	warnings []string
}

func newMachine(ctx context.Context, r *runner.Runner, w *store.Writer, s *scope, o Options, started time.Time, earlier [][]measure.Run) *machine {
	m := &machine{ctx: ctx, runner: r, writer: w, scope: s, options: o, metrics: newMetricSet(o.Selection, earlier)}
	if o.TimeLimit > 0 {
		m.deadline = started.Add(o.TimeLimit)
	}
	return m
}

// Run implements search.Machine. It builds and runs a commit, writes the run to the store, and
// returns it with only the selected metrics. It returns errOutOfTime instead if the run would
// probably end after the deadline, except for the job's first run.
func (m *machine) Run(request search.Request) (measure.Run, error) {
	expected := m.runTime.longest()
	if request.Commit != m.lastBuilt {
		expected += m.buildTime.longest()
	}
	if len(m.runs) > 0 && !m.deadline.IsZero() && m.options.Clock().Add(expected).After(m.deadline) {
		return measure.Run{}, errOutOfTime
	}
	progress := Progress{Request: request, Number: len(m.runs) + 1, TimeLeft: m.timeLeft(request.RunsLeft)}
	outcome, err := m.buildAndRun(progress)
	if err != nil {
		return measure.Run{}, err
	}
	run, reason, err := m.readResults(request.Commit, outcome)
	if err != nil {
		return measure.Run{}, err
	}
	if err := m.writer.AddRun(run, outcome.Elapsed); err != nil {
		return measure.Run{}, err
	}
	if run.Status == measure.Succeeded {
		run.Metrics, err = m.metrics.selected(run)
		if err != nil && request.Commit == m.scope.subject() {
			return measure.Run{}, err
		}
		if len(run.Metrics) == 0 {
			run.Status, reason = measure.Skipped, "it has none of the metrics of --metric"
		}
	}
	if run.Status != measure.Succeeded {
		m.recordFailure(Failure{m.scope.summarize(request.Commit), reason, outcome.Hint, outcome.Log, outcome.Tail})
	}
	m.runs = append(m.runs, run)
	progress.Status, progress.Reason, progress.Elapsed = run.Status, reason, outcome.Elapsed
	progress.TimeLeft = m.timeLeft(request.RunsLeft - 1)
	m.reportProgress(progress)
	return run, nil
}

// buildAndRun builds a commit and runs the benchmark once. It reports progress, and records how long
// each took.
func (m *machine) buildAndRun(progress Progress) (runner.Outcome, error) {
	commit := progress.Commit
	progress.Building = commit != m.lastBuilt
	m.reportProgress(progress)
	began := m.options.Clock()
	outcome, err := m.runner.Prepare(m.ctx, commit.String())
	built := m.options.Clock()
	if progress.Building {
		m.buildTime.add(built.Sub(began))
	}
	m.lastBuilt = commit
	if err != nil || outcome.Status != measure.Succeeded {
		outcome.Reason = "the build: " + outcome.Reason
		return outcome, err
	}
	progress.Building = false
	m.reportProgress(progress)
	outcome, err = m.runner.Run(m.ctx, commit.String())
	m.runTime.add(m.options.Clock().Sub(built))
	return outcome, err
}

// readResults parses a run's output, and adds any warnings to m.warnings. A run without usable
// results comes back as failed or skipped, with the reason. If head succeeds without ever having
// printed a result, that is a usage error.
func (m *machine) readResults(commit history.Hash, outcome runner.Outcome) (run measure.Run, reason string, err error) {
	empty := measure.Run{Commit: commit.String(), Job: m.writer.ID(), Status: outcome.Status}
	if outcome.Status != measure.Succeeded {
		return empty, outcome.Reason, nil
	}
	run, warnings, err := ingest.Output(m.ctx, commit.String(), outcome.Stdout, outcome.OutputDir)
	if err != nil {
		return run, "", fmt.Errorf("reading the results of %s: %w", commit.Short(), err)
	}
	if outcome.Truncated {
		warnings = append(warnings, "the command's standard output was too long to keep whole; write the results to $PERFPRUNE_OUTPUT instead")
	}
	m.warnings = append(m.warnings, warnings...)

	hasResults := len(run.Metrics) > 0
	switch {
	case run.Status == measure.Succeeded, !hasResults && m.options.WallTime:
	case hasResults || run.Status == measure.Failed:
		empty.Status = measure.Failed
		return empty, "it exited with status 0, but its output is cut off or shows a failure", nil
	case commit != m.scope.subject():
		empty.Status = measure.Skipped
		return empty, "it printed no results", nil
	case slices.ContainsFunc(m.runs, func(r measure.Run) bool { return r.Commit == empty.Commit && r.Status == measure.Succeeded }):
		empty.Status = measure.Failed
		return empty, "it printed no results this time", nil
	default:
		return empty, "", noResultError(commit, outcome, warnings)
	}
	run.Job, run.Status = empty.Job, measure.Succeeded
	if m.options.WallTime {
		run.Metrics = append(run.Metrics, measure.Metric{Name: "wall time", Unit: "s", Better: measure.Lower, Value: outcome.Elapsed.Seconds(), Count: 1})
	}
	m.metrics.convertUnits(run.Metrics)
	return run, "", nil
}

// noResultError explains that head's run left nothing readable. The warnings name any files in an
// unknown format.
func noResultError(commit history.Hash, outcome runner.Outcome, warnings []string) error {
	const advice = `Print results, or write them to a file in the folder $PERFPRUNE_OUTPUT, in a known format such as ` +
		`[{"name": "parse", "unit": "ms", "value": 1.5}]. To measure the command's own time instead, put --wall-time before --`
	return usage.Errorf("the command succeeded on %s, but printed no result that can be read; its log is %s\n%s",
		commit.Short(), outcome.Log, strings.Join(slices.Concat(warnings, []string{advice, outcome.Tail}), "\n"))
}

// recordFailure appends a failure to m.failures, and removes any earlier one of the same commit.
func (m *machine) recordFailure(failure Failure) {
	m.failures = slices.DeleteFunc(m.failures, func(f Failure) bool { return f.Commit.Hash == failure.Commit.Hash })
	m.failures = append(m.failures, failure)
}

func (m *machine) reportProgress(progress Progress) {
	if m.options.Progress != nil {
		m.options.Progress(progress)
	}
}

// timeLeft estimates how long the given number of runs will take, if every second one needs a
// build. It is never more than the time until the deadline.
func (m *machine) timeLeft(runs int) time.Duration {
	left := time.Duration(runs) * (m.runTime.longest() + m.buildTime.latest()/2)
	if !m.deadline.IsZero() {
		left = min(left, m.deadline.Sub(m.options.Clock()))
	}
	return max(left, 0)
}

// recentDurations holds the last three durations. Older ones are forgotten, since the first build
// of a job is often much slower than the rest.
type recentDurations []time.Duration

func (r *recentDurations) add(d time.Duration) {
	const kept = 3
	*r = append((*r)[max(0, len(*r)-kept+1):], d)
}

func (r recentDurations) longest() time.Duration { return slices.Max(append(slices.Clone(r), 0)) }

func (r recentDurations) latest() time.Duration {
	if len(r) == 0 {
		return 0
	}
	return r[len(r)-1]
}
