// Package runreport shows the result of `perfprune run` as text, Markdown, HTML and JSON. The first
// three share the sentences in this file, so that they say the same. It may import report, job and
// the packages below them.
package runreport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// Headline returns a one-line summary of a job, such as "1 new regression, 2 metrics unclear".
func Headline(r *job.Result) string {
	var parts []string
	if r.PR != 0 {
		parts = []string{pullHeadline(r)}
	} else {
		parts = findingCounts(r)
	}
	if n := r.CountRows(measure.Unclear); n > 0 {
		parts = append(parts, words.Count(n, "metric")+" unclear")
	}
	if r.Uncompared > 0 {
		parts = append(parts, words.Count(r.Uncompared, "commit")+" not compared")
	}
	if r.OutOfTime {
		parts = append(parts, "out of time")
	}
	return capitalize(strings.Join(parts, ", "))
}

func capitalize(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func pullHeadline(r *job.Result) string {
	worse, better := r.CountRows(measure.Worse), r.CountRows(measure.Better)
	switch {
	case !r.SubjectRuns:
		return "the pull request has no result"
	case len(r.Compared()) == 0:
		return "nothing was compared with the pull request"
	case worse > 0 && r.Accepted:
		return words.Count(worse, "metric") + " got worse, which is accepted"
	case worse > 0:
		return words.Count(worse, "metric") + " got worse"
	case slices.ContainsFunc(r.Compared(), func(c measure.Comparison) bool { return c.Verdict == measure.Unclear }):
		return "no metric is proved worse"
	case better > 0:
		return "no metric got worse, " + fmt.Sprint(better, " got better")
	}
	return "no metric got worse"
}

// findingCounts returns the phrases of the headline, such as "1 new regression".
func findingCounts(r *job.Result) (parts []string) {
	count := func(kind finding.Kind, state finding.State) int { return len(r.FindingsWith(kind, state)) }
	if !r.SubjectRuns {
		parts = append(parts, "head has no result")
	}
	switch n := count(finding.Regression, finding.New); {
	case n > 0:
		parts = append(parts, words.Count(n, "new regression"))
	case len(r.Compared()) > 0:
		parts = append(parts, "no new regression")
	case r.SubjectRuns && r.Reference.Hash == r.Subject.Hash:
		parts = append(parts, "nothing to compare head with")
	case r.SubjectRuns:
		parts = append(parts, "nothing was compared with head")
	}
	for _, c := range []struct {
		n    int
		noun string
	}{
		{count(finding.Regression, finding.Unconfirmed), "unconfirmed slowdown"},
		{count(finding.Regression, finding.Open), "open regression"},
		{count(finding.Regression, finding.Fixed), "fixed regression"},
		{count(finding.Failure, finding.Fixed), "fixed failure"},
		{count(finding.Regression, finding.Accepted), "accepted regression"},
		{count(finding.Improvement, finding.New), "improvement"},
	} {
		if c.n > 0 {
			parts = append(parts, words.Count(c.n, c.noun))
		}
	}
	return parts
}

// section holds the text that every format shows for one finding. The text is not escaped.
type section struct {
	*finding.Finding
	state finding.State
	// title and remarks go above and below the commits and metrics.
	title   string
	remarks []string
	rows    []measure.Comparison
	// repeat is a shell command that repeats the comparison, or empty.
	repeat string
	// folded says that the finding needs no action now, so that its details may be collapsed.
	folded bool
}

func sections(r *job.Result) []section {
	return report.Map(r.Findings, func(f *finding.Finding) section { return newSection(r, f) })
}

func newSection(r *job.Result, f *finding.Finding) section {
	s := section{Finding: f, state: r.State(f), rows: f.Rows()}
	s.folded = s.state != finding.New && s.state != finding.Unconfirmed && f.Kind != finding.Failure || f.Kind == finding.Improvement || s.state == finding.Fixed
	s.title = title(f, s.state)
	if f.Kind == finding.Failure {
		s.remarks = failureRemarks(f)
	} else {
		s.remarks = changeRemarks(f, s.state)
	}
	switch {
	case s.state == finding.Fixed && f.FixedBy != nil:
		s.remarks = []string{"Fixed by " + name(*f.FixedBy) + ": " + report.Title(*f.FixedBy)}
	case s.state == finding.Fixed:
		s.remarks = []string{"Fixed by a commit up to " + f.FixedAt.Short() + "."}
	case s.state == finding.Accepted:
		s.remarks = nil
	case f.Kind == finding.Regression:
		s.repeat = r.RepeatCommand(f.Before, f.After)
	}
	return s
}

func title(f *finding.Finding, state finding.State) string {
	label := capitalize(string(state)) + " " + string(f.Kind)
	switch {
	case f.Kind == finding.Improvement:
		label = "Improvement"
	case state == finding.Unconfirmed:
		return "Unconfirmed slowdown in a range of " + words.Count(len(f.Suspects), "commit")
	}
	if f.Culprit != nil {
		return label + " at " + name(*f.Culprit)
	}
	return label + " with " + words.Count(len(f.Suspects), "suspect")
}

// name returns a commit's short hash, and its pull request if it has one.
func name(c window.Summary) string {
	if c.PR == 0 {
		return c.Hash.Short()
	}
	return fmt.Sprintf("%s (#%d)", c.Hash.Short(), c.PR)
}

// Evidence describes the runs behind a finding, as in "3 runs of it and 3 of its parent 1a2b3c4d5e,
// in turn on one machine".
func Evidence(f *finding.Finding) string {
	before, after := 0, 0
	for _, m := range f.Metrics {
		before, after = max(before, m.CountBefore), max(after, m.CountAfter)
	}
	newer, older := f.After.Short(), f.Before.Short()
	if f.Culprit != nil {
		newer, older = "it", "its parent "+older
	}
	evidence := fmt.Sprintf("%s of %s and %d of %s, in turn on one machine", words.Count(after, "run"), newer, before, older)
	if f.IsConfirmed() && before == 1 && after == 1 { // only a metric with no noise is proved by one pair
		evidence += ", where repeats have always given equal results"
	}
	return evidence
}

func changeRemarks(f *finding.Finding, state finding.State) []string {
	if state == finding.Unconfirmed {
		return []string{"Seen in " + Evidence(f) + ". That is not enough for a proof, so no commit is blamed. The next job continues the search."}
	}
	remarks := []string{"Confirmed by " + Evidence(f) + "."}
	switch {
	case f.Culprit != nil && f.Culprit.Hash != f.To:
		remarks = append(remarks, "The merge "+f.To.Short()+" brought it in.")
	case f.Culprit != nil:
	case f.Unfinished:
		remarks = append(remarks, "The culprit is not known yet. The next job continues the search.")
	default:
		remarks = append(remarks, "No single commit could be proved: those in between give no result, or each adds only a little.")
	}
	return remarks
}

func failureRemarks(f *finding.Finding) []string {
	ends := "The benchmark runs on " + f.Before.Short() + " and fails on " + f.After.Short() + "."
	switch {
	case f.Culprit != nil:
		return []string{"The benchmark fails on it each time, and runs on its parent " + f.Before.Short() + "."}
	case f.Unfinished:
		return []string{ends, "The next job narrows it."}
	}
	return []string{ends, "The commits between them are skipped."}
}

// notices returns the sentences that follow the findings: why there is no result or no comparison,
// how to accept a pull request's slowdown, and how large a slowdown could have been missed.
func notices(r *job.Result) (notes []string) {
	if failure, ok := subjectFailure(r); ok {
		notes = append(notes, fmt.Sprintf("%s has no result: %s.", failure.Commit.Hash.Short(), failure.Reason))
	} else if !r.SubjectRuns && !r.OutOfTime {
		notes = append(notes, r.Subject.Hash.Short()+" has no result, as --skip names it.")
	}
	switch {
	case r.OutOfTime:
		notes = append(notes, outOfTime(r))
	case r.PR != 0 && r.CountRows(measure.Worse) > 0 && !r.Accepted:
		notes = append(notes, "If this is intended, add the label "+finding.AcceptLabel+" to the pull request or pass --accept, and run the job again.")
	case !r.SubjectRuns || len(r.Compared()) > 0:
	case r.PR != 0 && r.Reference.Hash.IsZero():
		notes = append(notes, "The pull request runs, but its base does not.")
	case r.Reference.Hash != r.Subject.Hash:
		notes = append(notes, "The two commits have no metric in common.")
	case len(r.Failures) > 0:
		notes = append(notes, "Head is the oldest commit in the window that runs. The next job compares with it.")
	case r.Baseline != nil && r.Baseline.Hash == r.Subject.Hash:
		notes = append(notes, "Head is the baseline. Uncommitted changes are never measured.")
	default:
		notes = append(notes, "There is no commit that earlier jobs have not compared, and uncommitted changes are never measured. "+
			"To compare again, as after changing the benchmark, delete the store or name another with --store.")
	}
	if r.CountRows(measure.Worse) == 0 {
		notes = append(notes, couldHaveMissed(r.Compared())...)
	}
	return notes
}

func outOfTime(r *job.Result) string {
	const enoughRuns = 12
	note := "The job reached its --time-limit."
	if r.PR == 0 {
		note += " The next one goes on from here."
	}
	if len(r.Runs) < enoughRuns {
		note += fmt.Sprintf(" It had time for %s, and a proof can take %d in one job, so the limit may be too short.", words.Count(len(r.Runs), "run"), enoughRuns)
	}
	return note
}

// subjectFailure returns the last failed or skipped run of head or the pull request. It reports
// false if that commit has a result, or was never run.
func subjectFailure(r *job.Result) (job.Failure, bool) {
	i := slices.IndexFunc(r.Failures, func(f job.Failure) bool { return f.Commit.Hash == r.Subject.Hash })
	if r.SubjectRuns || i < 0 {
		return job.Failure{}, false
	}
	return r.Failures[i], true
}

// couldHaveMissed returns a sentence that gives the largest slowdown within any metric's 95%
// interval, or nil if there are no rows.
func couldHaveMissed(rows []measure.Comparison) []string {
	if len(rows) == 0 {
		return nil
	}
	worstCase := func(c measure.Comparison) float64 {
		if c.Direction == measure.Higher {
			return -c.Low
		}
		return c.High
	}
	widest := slices.MaxFunc(rows, func(a, b measure.Comparison) int { return cmp.Compare(worstCase(a), worstCase(b)) })
	switch limit := worstCase(widest); {
	case math.IsInf(limit, 1):
		return []string{"There were too few runs to say how large a slowdown could have been missed."}
	case limit <= 0:
		return []string{"Every metric's 95% interval rules out a slowdown."}
	default:
		return []string{fmt.Sprintf("A slowdown of up to %.1f%% could have been missed, in %s. That is the worst end of any 95%% interval.", 100*limit, widest.Metric)}
	}
}

func comparisonTitle(r *job.Result) string {
	ends := "From " + r.Reference.Hash.Short() + " to " + r.Top.Hash.Short()
	if r.PR != 0 {
		ends = "From the base to the pull request"
	}
	return ends + ": " + comparison.Summary(r.Comparison)
}

// facts returns the report's labelled lines: what was compared, in how many runs, and with which
// program.
func facts(r *job.Result) []report.Fact {
	var all []report.Fact
	if r.PR != 0 {
		all = []report.Fact{{Label: "Change", Text: fmt.Sprintf("#%d at %s", r.PR, r.Subject.Hash.Short())}}
		if !r.Reference.Hash.IsZero() {
			all = append(all, report.Fact{Label: "Base", Text: r.Reference.Hash.Short()})
		}
	} else {
		all = report.FrameFacts(r.Frame)
		if ref := r.Reference.Hash; !ref.IsZero() && (r.Baseline == nil || r.Baseline.Hash != ref) {
			all = append(all, report.Fact{Label: "Reference", Text: name(r.Reference)})
		}
	}
	runs := fmt.Sprintf("%d on %s, in %s; changes from %.4g%%", len(r.Runs), words.Count(len(r.Measured), "commit"), duration(r.Elapsed), 100*r.Threshold)
	all = append(all, report.Fact{Label: "Runs", Text: runs})
	if r.Program != "" {
		all = append(all, report.Fact{Label: "Program", Text: r.Program})
	}
	return all
}
