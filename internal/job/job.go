// Package job carries out one use of `perfprune run`. It turns the window and the store into a plan
// for package search, runs the benchmark as the search asks, and turns the outcome into findings.
// It may import everything below app, apart from options and reports.
package job

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/runner"
	"github.com/perfprune/perfprune/internal/search"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/window"
)

// Options say what to run, on which commits, and what counts as a change.
type Options struct {
	Window window.Options
	// Listing, if not nil, names commits to measure. So does a Budget.
	Listing      *listing.Listing
	Budget       int
	Paths        *pathspec.Set
	Skip, Accept []string // revisions, "#PR" or "A..B"
	// OnlyMerged refuses to run a commit that head does not contain. It is for jobs that hold secrets.
	OnlyMerged bool
	// CheckHead, if set, may refuse the window's head before anything is built.
	CheckHead func(history.Ref) error

	Threshold float64 // 0.05 is 5%
	Selection ingest.Selection

	// Runner says what to build and run. Its LogDir is ignored, as logs go to the store.
	Runner    runner.Config
	WallTime  bool
	TimeLimit time.Duration // 0 for none

	Clock func() time.Time
	// Progress, if set, is told of each build and run.
	Progress func(Progress)
	// PullNumbers, if set, finds the pull requests of commits whose messages name none.
	PullNumbers func(context.Context, []history.Hash) (map[history.Hash]int, error)
	// AcceptedPulls, if set, says which pull requests have finding.AcceptLabel.
	AcceptedPulls func(context.Context, []int) (map[int]bool, error)
}

// Run benchmarks the window of a local repository, or a pull request, and records what it finds in
// the store. Regressions, failing commits and reaching the time limit are results. An error means
// bad usage, an interruption, or a fault of the repository or the machine, and the store then still
// has every run and finding up to that point.
func Run(ctx context.Context, source history.Source, s *store.Store, o Options) (*Result, error) {
	started := o.Clock()
	benchmark := benchmarkID(o)
	remembered := loadMemory(s, benchmark, o)
	scope, err := openScope(ctx, source, o, remembered.measuredCommits())
	if err != nil {
		return nil, err
	}
	if o.CheckHead != nil {
		if err := o.CheckHead(scope.window.Head); err != nil {
			return nil, err
		}
	}
	stored, err := scope.findingsOfHead(ctx, remembered.findings)
	if err != nil {
		return nil, err
	}
	earlier := prepareFindings(stored, o.Selection, scope.subject())
	plan := remembered.plan(scope, earlier, o)

	writer, err := s.Begin(store.Header{
		Started: started, Benchmark: benchmark, Head: scope.subject(), PR: o.Window.PR,
		Threshold: o.Threshold, MetricGlobs: o.Selection.Metrics, WallTime: o.WallTime,
	})
	if err != nil {
		return nil, err
	}
	o.Runner.LogDir = writer.LogDir()
	programs, err := runner.Open(ctx, o.Runner)
	if err != nil {
		return nil, err
	}
	defer programs.Close()
	m := newMachine(ctx, programs, writer, scope, o, started, plan.Runs)

	var outcome search.Outcome
	if scope.pull != nil {
		outcome = search.Compare(plan, scope.pull.base, scope.pull.tip, m)
	} else {
		outcome = search.Run(plan, m)
	}
	if outcome.NothingRuns {
		return nil, machineFault(describeNothingRuns(scope), m.failures[:min(len(m.failures), 1)])
	}

	result := newResult(scope, m, remembered.findings, outcome, o)
	result.Warnings = append(result.Warnings, s.Warnings...)
	if scope.pull != nil {
		result.Accepted = result.isPullAccepted(ctx, scope, o)
	} else {
		result.updateFindings(ctx, scope, earlier, outcome, o)
		result.warnOfOtherBenchmarks(remembered.openElsewhere)
	}
	var stopped error
	if errors.Is(outcome.Stopped, search.ErrMachineBroke) {
		stopped = machineFault("a commit that had run has stopped running", m.failures[len(m.failures)-1:])
	} else if !result.OutOfTime {
		stopped = outcome.Stopped
	}
	saveErr := result.finish(scope, stored, plan, outcome, stopped != nil)
	if err := errors.Join(stopped, saveErr); err != nil {
		return nil, err
	}
	result.restoreLaterFixes(ctx, scope)
	result.Elapsed = o.Clock().Sub(started)
	return result, nil
}

// benchmarkID returns a hash of the command and the build script, under which the store keeps their
// runs and findings. Users' stores hold it, so the way in which it is computed must never change.
func benchmarkID(o Options) string {
	identity, _ := json.Marshal([]any{append([]string{}, o.Runner.Command...), o.Runner.Script, o.Runner.Build})
	sum := sha256.Sum256(identity)
	return hex.EncodeToString(sum[:8])
}

func describeNothingRuns(s *scope) string {
	if s.pull != nil {
		return "neither the pull request nor its base runs"
	}
	return "neither head nor the reference runs"
}

// machineFault returns the error for failures that are the machine's or the command's fault, and no
// commit's. It quotes the log of the first of the failures, if there is one.
func machineFault(symptom string, failures []Failure) error {
	message := symptom + ", so the machine or the command is probably at fault, and no commit is blamed"
	if len(failures) == 0 {
		return fmt.Errorf("%s; check that --skip does not name them", message)
	}
	f := failures[0]
	reason := f.Reason
	if f.Hint != "" {
		reason += " (" + f.Hint + ")"
	}
	return fmt.Errorf("%s\n%s: %s; its log is %s\n%s", message, f.Commit.Hash.Short(), reason, f.Log, f.Tail)
}
