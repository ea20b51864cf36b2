// Package attribute finds the changes in benchmark results, names the recent commits that can
// have caused each, and picks the commits to measure next.
//
// Run is a pipeline. newTimeline finds each run's commit in history, gatherSeries collects each
// metric's values, detectChanges finds their steps (sudden changes of level), a blamer lists each
// step's suspects, and a planner picks what to measure next.
//
// The package is handed a history and a time, and touches no file, variable or clock. It may
// import the types of ingest, and the packages below that.
package attribute

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/proof"
	"github.com/perfprune/perfprune/internal/window"
)

// Options are the settings of the attribute command.
type Options struct {
	Window    window.Options
	Paths     *pathspec.Set
	Skip      []string // revisions, "#PR" or "A..B"
	Budget    int      // the most commits to offer for measuring; 0 means one for each finding
	Threshold float64  // the smallest change reported; 0.05 is 5%
	Selection ingest.Selection
	// OnlyMerged never offers a commit that head does not contain. It is for jobs that hold secrets.
	OnlyMerged bool
}

// Run finds the changes in the runs, lists their suspects and picks the commits to measure next. It
// does not modify the runs. Runs of commits that are neither in head nor under test are ignored
// with a warning, or give a usage error if there are no others.
func Run(ctx context.Context, source history.Source, runs []ingest.Run, options Options) (*Result, error) {
	t, err := newTimeline(ctx, source, runs, options)
	if err != nil {
		return nil, err
	}
	prover := proof.New(source)
	pathWarnings, err := prover.CheckPathsExist(ctx, options.Paths, t.window.Head, t.window.Commits)
	if err != nil {
		return nil, err
	}
	all, seriesWarnings, err := gatherSeries(t, options.Selection)
	if err != nil {
		return nil, err
	}
	found, err := detectChanges(ctx, t, all, options.Threshold)
	if err != nil {
		return nil, err
	}
	blamer := newBlamer(t, prover, options.Paths)
	recent, stale, err := blamer.blameAll(ctx, found.steps)
	if err != nil {
		return nil, err
	}
	planner := planner{timeline: t, offPath: blamer.offPath, budget: options.Budget, onlyMerged: options.OnlyMerged}
	unclear, err := planUnclear(ctx, found.unclear, recent, blamer, planner)
	if err != nil {
		return nil, err
	}
	findings := planner.findings(groupByBracket(recent))
	unmeasured := planner.unmeasuredEdge()
	return &Result{
		Frame: t.window.Frame, Findings: findings, Stale: stale, Drifts: found.drifts, Dismissed: found.dismissed, Unclear: unclear,
		Comparison: compareEnds(t, all, found.noise, options.Threshold),
		Next:       planner.queue(findings, unmeasured, unclear), Unmeasured: unmeasured, FailedRun: t.failedNewestRun(all),
		Metrics: found.metrics, Undecided: found.undecided, Measured: len(t.measured), Recent: t.countRecentMeasured(),
		Threshold: options.Threshold,
		Warnings: slices.Concat(t.window.Warnings, t.warnings, pathWarnings, seriesWarnings, found.warnings,
			t.warningsOfFailedRuns(), warningsOfUnconfirmed(recent), blamer.warnings()),
		QueueIncomplete:       t.window.Truncated,
		partial:               t.partial || t.window.Partial || blamer.lacksContents(),
		PullRequestUnmeasured: t.window.PR != 0 && !slices.ContainsFunc(t.measured, t.isUnderTest),
	}, nil
}
