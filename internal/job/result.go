package job

import (
	"errors"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/search"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// Result is a finished job.
type Result struct {
	window.Frame
	// Subject is the commit under test: head, or a pull request's newest commit or test merge.
	// SubjectRuns says that it gave results.
	Subject     window.Summary
	SubjectRuns bool
	// Reference and Top are the commits that Comparison is between. Top is Subject if that runs.
	// They are equal if there was nothing new to compare, and zero if they were not found to run.
	Reference, Top window.Summary
	Comparison     []measure.Comparison
	// Uncompared counts the commits left out because the planned reference does not run.
	Uncompared int
	// Findings are those to report at this head, the most urgent first.
	Findings []*finding.Finding
	// Accepted says that the slowdown of the pull request under test is intended.
	Accepted bool
	// OutOfTime says that the time limit ended the search.
	OutOfTime bool

	// Runs are in the order in which they were made, with the selected metrics. Names has their printed names.
	Runs  []measure.Run
	Names map[measure.Key]string
	// Measured are the commits that were run, parents first.
	Measured []window.Summary
	Failures []Failure
	Elapsed  time.Duration
	// Program says where a relative program was taken from. It is empty for any other.
	Program   string
	Threshold float64
	Warnings  []string

	// Known are all the findings in head's history, including those that are no longer reported.
	Known []*finding.Finding

	options Options
	command []string // the words after "--" that run the same benchmark
	writer  *store.Writer
	stored  []*finding.Finding // as the job found them
	// headStarved says that neither this job nor the last had the time to compare head.
	headStarved bool
}

func newResult(s *scope, m *machine, stored []*finding.Finding, outcome search.Outcome, o Options) *Result {
	r := &Result{
		Frame: s.window.Frame, Subject: s.summarize(s.subject()), SubjectRuns: outcome.HeadRuns,
		OutOfTime: errors.Is(outcome.Stopped, errOutOfTime),
		Runs:      m.runs, Names: m.metrics.names, Measured: measuredCommits(s, m.runs), Failures: m.failures,
		Program: m.runner.Program(), Threshold: o.Threshold, options: o, command: commandWords(o.Runner, m.runner), writer: m.writer, stored: stored,
	}
	if s.pull != nil {
		r.Cutoff = time.Time{} // it only served to keep the window empty
		if o.Listing != nil {
			r.warn("with --pr only the pull request and its base are run, so the listing is ignored")
		}
	}
	if !outcome.Reference.IsZero() {
		r.Reference = s.summarize(outcome.Reference)
	}
	if !outcome.Top.IsZero() {
		r.Top = s.summarize(outcome.Top)
	}
	for _, change := range outcome.Comparison {
		change.Metric = r.Names[change.Key]
		r.Comparison = append(r.Comparison, change.Comparison)
	}
	for _, script := range m.runner.ScriptsThatUseTheWorkTree() {
		r.warnf("%s seems to load files from its own folder, which is your work tree, so it may measure the same code at every commit; "+
			"make it load them from its working folder, and then delete the store", script)
	}
	r.warn(slices.Concat(s.warnings, m.metrics.warnings(), m.warnings)...)
	if !r.Top.Hash.IsZero() && r.Top.Hash != r.Reference.Hash {
		r.addOneSidedRows()
	}
	r.warnOfChangedConditions(outcome.Reference, outcome.Top)
	return r
}

// addOneSidedRows adds a row and a warning for the metrics that only one end of the comparison has.
func (r *Result) addOneSidedRows() {
	var keys []measure.Key
	values := map[measure.Key]*[2][]float64{}
	for side, commit := range []history.Hash{r.Reference.Hash, r.Top.Hash} {
		for _, run := range r.successfulRuns(commit) {
			for _, m := range run.Metrics {
				if values[m.Key()] == nil {
					keys, values[m.Key()] = append(keys, m.Key()), new([2][]float64)
				}
				values[m.Key()][side] = append(values[m.Key()][side], m.Value)
			}
		}
	}
	var names []string
	for _, key := range keys {
		before, after := values[key][0], values[key][1]
		if len(before) > 0 && len(after) > 0 {
			continue
		}
		level := arith.Median(slices.Concat(before, after))
		row := measure.OneSided(level, len(before), level, len(after))
		row.Metric, row.Unit = r.Names[key], key.Unit
		r.Comparison, names = append(r.Comparison, row), append(names, row.Metric)
	}
	if len(names) > 0 {
		r.warnf("%s could not be compared, as only one of %s and %s has such a result", words.Some(names), r.Reference.Hash.Short(), r.Top.Hash.Short())
	}
}

// Compared returns the rows of the comparison for the metrics that both commits have.
func (r *Result) Compared() []measure.Comparison {
	return slices.DeleteFunc(slices.Clone(r.Comparison), func(c measure.Comparison) bool { return c.CountBefore == 0 || c.CountAfter == 0 })
}

// measuredCommits lists the commits that have runs, without duplicates, oldest first and with the
// subject last.
func measuredCommits(s *scope, runs []measure.Run) []window.Summary {
	var commits []window.Summary
	for _, run := range runs {
		hash, _ := history.ParseHash(run.Commit)
		if !slices.ContainsFunc(commits, func(c window.Summary) bool { return c.Hash == hash }) {
			commits = append(commits, s.summarize(hash))
		}
	}
	position := func(c window.Summary) int {
		if c.Hash == s.subject() {
			return len(s.window.Lineage.Commits)
		}
		return s.window.Lineage.Position(c.Hash)
	}
	slices.SortFunc(commits, func(a, b window.Summary) int { return position(a) - position(b) })
	return commits
}

// State returns a finding's state at this job's head.
func (r *Result) State(f *finding.Finding) finding.State { return f.State(r.Subject.Hash) }

// FindingsWith returns the reported findings that have the given kind and state.
func (r *Result) FindingsWith(kind finding.Kind, state finding.State) []*finding.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f *finding.Finding) bool { return f.Kind != kind || r.State(f) != state })
}

// CountRows returns how many rows of the comparison have the given verdict.
func (r *Result) CountRows(verdict measure.Verdict) (n int) {
	for _, row := range r.Comparison {
		if row.Verdict == verdict {
			n++
		}
	}
	return n
}

// GateFailure returns why --fail-on-regression fails the job, or "" if it passes.
func (r *Result) GateFailure() string {
	return finding.Gate(finding.GateFacts{
		Findings: r.Findings, Head: r.Subject.Hash, PR: r.PR, HeadRuns: r.SubjectRuns,
		WorseRows: r.CountRows(measure.Worse), Accepted: r.Accepted,
		NoTimeToCompare: r.OutOfTime && len(r.Runs) < 2 || r.headStarved,
	})
}

// Save writes findings to the store again. It is for changes made after Run has returned, such as
// recording that a pull request has been notified.
func (r *Result) Save(changed ...*finding.Finding) error {
	return r.writer.SaveFindings(r.recordsToStore(changed)...)
}
