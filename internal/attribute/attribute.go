// Package attribute finds the changes in benchmark results, names the recent commits that can
// have caused each, and picks the commits to measure next.
//
// Run is a pipeline, and each stage returns a complete value: a timeline places the runs in
// history, series gather each metric's values, detection finds their steps, a blamer lists the
// suspects, and a planner picks what to measure.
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

// Options are the rules to attribute by.
type Options struct {
	Window    window.Options
	Paths     *pathspec.Set
	Skip      []string // revisions, "#PR" or "A..B"
	Budget    int      // 0 for one commit for each finding
	Threshold float64  // the smallest change reported; 0.05 is 5%
	Selection ingest.Selection
	// OnlyMerged never offers a commit that head does not contain. It is for jobs that hold secrets.
	OnlyMerged bool
}

// Run attributes the changes in the runs, which it does not modify.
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
