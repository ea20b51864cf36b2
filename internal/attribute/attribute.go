// Package attribute finds the changes in benchmark results, names the recent commits that can
// have caused each, and picks the commits to measure next. A commit that is not worth running
// is not thereby innocent. It is handed a history and a time, and touches no file, variable
// or clock.
package attribute

import (
	"context"
	"fmt"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/proof"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/window"
)

// Options are the rules to attribute by.
type Options struct {
	Window    window.Options
	Paths     *pathspec.Set
	Skip      []string // revisions, "#PR" or "A..B"
	Budget    int      // 0 for one commit a finding
	Threshold float64  // the smallest change reported; 0.05 is 5%
	// Globs of metric names. No Metrics means all.
	Metrics, HigherIsBetter, LowerIsBetter []string
	// OnlyMerged never offers a commit that head does not contain. It is for jobs that hold secrets.
	OnlyMerged bool
}

// Measurement is what one file says of one commit. A commit whose measurements have no metrics
// was tried, and failed.
type Measurement struct {
	Commit string // a hash in lower case, whole or short, or any revision
	// Named says that the user typed Commit, so that it is a mistake if there is no such commit.
	Named       bool
	File        string // for messages
	Metrics     []results.Metric
	Environment *snapshot.Snapshot
}

// attributor is the state of one run. It knows commits by their positions in ancestry.
type attributor struct {
	options Options
	source  history.Source
	window  *window.Window
	prover  *proof.Prover
	result  *Result

	ancestry     *ancestry
	placed       []placed // parents first
	measured     []int    // the commits that have results
	tried        map[int]bool
	environments map[int]*snapshot.Snapshot
	skip         window.Selections
	series       []*series
	cases        []*inquiry
	doubtful     *chain // of Result.Doubt

	reverts  map[string][]revert // by the commits that were searched
	offPath  map[int]bool
	unproved map[string]bool // commits that claim a revert, and whose contents cannot be had
	unread   int             // commits whose paths could not be checked
}

// Run attributes the changes in the measurements, which it leaves as they are.
func Run(ctx context.Context, source history.Source, measurements []Measurement, options Options) (*Result, error) {
	a := &attributor{
		options: options, source: source, prover: proof.New(source), result: &Result{},
		reverts: map[string][]revert{}, offPath: map[int]bool{}, unproved: map[string]bool{},
	}
	for _, step := range []func(context.Context) error{
		func(ctx context.Context) error { return a.place(ctx, measurements) },
		a.readSkip, a.gatherSeries, a.detect, a.nameSuspects, a.settleDoubt,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	a.plan(a.group())
	a.warnOfFailed()
	a.warnOfUnconfirmed()
	a.warnOfUnread()
	r, w := a.result, a.window
	r.Frame, r.Warnings = w.Frame, append(w.Warnings, r.Warnings...)
	r.Short, r.partial = w.Truncated, r.partial || w.Partial
	return r, nil
}

func (a *attributor) readSkip(ctx context.Context) (err error) {
	a.skip, err = a.window.Select(ctx, "--skip", a.options.Skip)
	return err
}

// isRecent reports whether a commit is in the window or under test.
func (a *attributor) isRecent(at int) bool {
	c := a.ancestry.commits[at]
	return a.window.Contains(c.Hash) || a.window.UnderTest(c)
}

func (a *attributor) summarize(at int) window.Summary {
	return a.window.Summarize(a.ancestry.commits[at])
}

func (a *attributor) summarizeAll(commits []int) (summaries []window.Summary) {
	for _, at := range commits {
		summaries = append(summaries, a.summarize(at))
	}
	return summaries
}

func (a *attributor) warnf(format string, args ...any) { a.result.Warn(fmt.Sprintf(format, args...)) }
