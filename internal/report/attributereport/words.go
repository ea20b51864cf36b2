package attributereport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// headline returns the result in one line, such as "2 regressions, 1 improvement". It has no text
// from commits or result files, so it needs no escaping.
func headline(r *attribute.Result) string {
	var worse, unconfirmed, better, recovered, machine int
	for _, c := range r.Changes() {
		switch {
		case c.BothLevels != nil:
			machine++
		case c.Stands() && c.Unconfirmed:
			unconfirmed++
		case c.Stands():
			worse++
		case c.Worse:
			recovered++
		default:
			better++
		}
	}
	var parts []string
	if worse > 0 {
		parts = append(parts, words.Count(worse, "regression"))
	}
	if unconfirmed > 0 {
		parts = append(parts, words.Count(unconfirmed, "unconfirmed regression"))
	}
	switch own := r.Regressions(); {
	case len(parts) == 0:
		parts = append(parts, noRegression(r))
	case r.PR != 0 && own < worse+unconfirmed:
		parts[len(parts)-1] += fmt.Sprintf(" (%d from this pull request)", own)
	}
	if recovered > 0 {
		parts = append(parts, fmt.Sprint(recovered, " recovered"))
	}
	if better > 0 {
		parts = append(parts, words.Count(better, "improvement"))
	}
	if machine > 0 {
		parts = append(parts, words.Count(machine, "change")+" due to the machine")
	}
	if len(r.Drifts) > 0 {
		parts = append(parts, words.Count(len(r.Drifts), "drift"))
	}
	if r.FailedRun != nil && r.FailedRun.File != "" && r.Measured > 0 {
		parts = append(parts, "but the newest run failed")
	}
	return strings.Join(parts, ", ")
}

// noRegression returns the headline when no regression was found. It says so if there were too few
// results to find one.
func noRegression(r *attribute.Result) string {
	switch {
	case r.Measured == 0:
		return "Nothing to tell: no run has results"
	case r.PullRequestUnmeasured:
		return "Nothing to tell: the pull request has no results"
	case r.Recent == 0:
		return "Nothing to tell: no commit in the window has results"
	case r.Undecided >= r.Metrics && len(r.Findings) == 0:
		return "Too few results to tell"
	case r.Undecided > 0:
		return fmt.Sprintf("No regression found (too few results for %s)", words.Count(r.Undecided, "metric"))
	}
	return "No regression"
}

// notices returns the caveats that apply to the whole report, and are shown at its top: the base of
// a pull request is not measured, or the newest run failed.
func notices(r *attribute.Result) (all []string) {
	if c := r.Comparison; c != nil && c.Behind > 0 {
		all = append(all, fmt.Sprintf("The nearest measured commit, %s, is %s behind the pull request's base. "+
			"The commits between may be the cause of any difference; measure the base to rule them out.",
			c.Before.Hash.Short(), words.Count(c.Behind, "commit")))
	}
	if failed := r.FailedRun; failed != nil && failed.File != "" && r.Measured > 0 {
		all = append(all, fmt.Sprintf("The newest run, of %s, failed or cannot be read, so a change there may not show. See %s",
			failed.Hash.Short(), failed.File))
	}
	return all
}

func comparisonTitle(c *attribute.Comparison, name func(history.Hash) string) string {
	return "From " + name(c.Before.Hash) + " to " + name(c.After.Hash) + ": " + comparison.Summary(c.Rows)
}

// How much of a long list a report shows at first.
const (
	mostFindings = 5
	mostChanges  = 4
	mostSuspects = 8
	mostBriefs   = 8
)

// leadingFindings splits the findings into up to n that are shown in full, and the rest, which are
// shown briefly. Improvements and recovered regressions are shown in full only if there is no
// unrecovered regression.
func leadingFindings(r *attribute.Result, n int) (full, brief []attribute.Finding) {
	if standing := slices.IndexFunc(r.Findings, func(f attribute.Finding) bool { return !f.Stands() }); standing > 0 {
		n = min(n, standing)
	}
	n = min(n, len(r.Findings))
	return r.Findings[:n], r.Findings[n:]
}

func findingTitle(f attribute.Finding) string {
	kind := "Improvement"
	switch lead := f.Changes[0]; {
	case lead.BothLevels != nil:
		kind = "Change of machine"
	case lead.Stands():
		kind = "Regression"
	case lead.Worse:
		kind = "Recovered regression"
	}
	if f.Changes[0].Unconfirmed {
		kind = "Unconfirmed " + strings.ToLower(kind)
	}
	switch from, to := report.Day(f.LastGood.MergedAt), report.Day(f.FirstBad.MergedAt); {
	case f.FirstBad.MergedAt.IsZero():
		kind += " in the pull request"
	case !f.Committed.IsZero() && report.Day(f.Committed) < to:
		kind += " on a branch by " + report.Day(f.Committed) + ", merged " + to
	case from < to && len(f.Suspects)+f.Older > 1:
		kind += " between " + from + " and " + to
	default:
		kind += " on " + to
	}
	if len(f.Changes) > 1 {
		kind += fmt.Sprintf(": %d metrics moved", len(f.Changes))
	}
	return kind
}

func shiftState(s attribute.Shift) string {
	if s.Worse {
		return "worse"
	}
	return "better"
}

// changeState says whether a change is for the worse, and whether it lasted.
func changeState(c attribute.Change) string {
	state := shiftState(c.Shift)
	switch {
	case c.Recovered && c.Worse:
		state += ", recovered"
	case c.Recovered:
		state += ", since lost"
	}
	return state
}

// partsMoved returns a sentence on which components of a profiler's total moved, or "" if there are
// none.
func partsMoved(c attribute.Change) string {
	if len(c.Parts) == 0 {
		return ""
	}
	parts := report.Map(c.Parts, func(part attribute.Shift) string {
		share := (part.After - part.Before) / (c.After - c.Before) * 100
		return fmt.Sprintf("%s, %s (%.0f%% of the change)", part.Metric[strings.LastIndex(part.Metric, " ")+1:], levels(part), share)
	})
	return "What moved: " + strings.Join(parts, "; ")
}

// A caution is a reason why none of the suspects may be the cause. It is shown before they are named.
type caution struct {
	Text    string
	Details []string
}

// cautions returns the reasons to distrust a finding's suspects, in the order in which they are shown.
func cautions(f attribute.Finding) (all []caution) {
	if f.BothLevels != nil {
		all = append(all, caution{Text: fmt.Sprintf("Separate runs of %s gave both levels, so the machine changed and not the code. "+
			"This does not trip the gate.", f.BothLevels.Hash.Short())})
	}
	if len(f.Workload) > 0 {
		all = append(all, caution{"The workload changed at the same place, so these results may not be comparable:", formatDifferences(f.Workload, describeChange)})
	}
	if len(f.Environment) > 0 {
		all = append(all, caution{"The environment changed at the same place. Rule that out first:", formatDifferences(f.Environment, describeChange)})
	}
	if len(f.Faults) > 0 {
		all = append(all, caution{"The machine was busy or faulty on both sides. Rule that out first:", formatDifferences(f.Faults, func(d snapshot.Difference) string {
			return d.Fact + ": " + d.After
		})})
	}
	if f.AllOffPath() {
		all = append(all, caution{Text: "No suspect changes anything under --path. Look at the benchmark, its dependencies and the machine first."})
	}
	if len(f.Suspects) == 0 && f.Older == 0 {
		all = append(all, caution{Text: "The commits at this place cancel out, so none can be the cause. Look at the machine and the dependencies."})
	}
	if f.Older > 0 {
		all = append(all, caution{Text: fmt.Sprintf("The cause may be older: the range also has %s from before the window.", words.Count(f.Older, "commit"))})
	}
	lead := f.Changes[0]
	if lead.Shared && f.BothLevels == nil && len(f.Environment) == 0 && !f.SameMachine {
		all = append(all, caution{Text: "Metrics that usually move with the machine share this step. It is attributed to the code, " +
			"because they do not switch back and forth; a lasting change of runner would look the same."})
	}
	switch {
	case slices.ContainsFunc(f.Changes, func(c attribute.Change) bool { return !c.Unconfirmed }):
	case lead.At == len(lead.Points)-1 && !lead.Weak:
		all = append(all, caution{Text: "Only the newest result shows this, so it needs one more run."})
	default:
		all = append(all, caution{Text: "Among this many metrics such a change may be chance, so it does not trip the gate until more runs show it."})
	}
	return all
}

func describeChange(d snapshot.Difference) string {
	return fmt.Sprintf("%s: %s → %s", d.Fact, cmp.Or(d.Before, "none"), cmp.Or(d.After, "none"))
}

// formatDifferences returns a line for each of the first eight differences, and one that counts the
// rest.
func formatDifferences(facts []snapshot.Difference, describe func(snapshot.Difference) string) []string {
	const most = 8
	if len(facts) <= most {
		return report.Map(facts, describe)
	}
	return append(report.Map(facts[:most], describe), fmt.Sprintf("and %d more", len(facts)-most))
}

// suspectsTitle returns the heading of a finding's suspects, or "" if there are none.
func suspectsTitle(f attribute.Finding) string {
	switch len(f.Suspects) {
	case 0:
		return ""
	case 1:
		if f.Older > 0 {
			return "The only recent suspect"
		}
		return "The only suspect"
	}
	title := words.Count(len(f.Suspects), "suspect")
	if rows, _ := groupedSuspects(f); len(rows) < len(f.Suspects) {
		title += " in " + words.Count(len(rows), "group") + " by pull request"
	}
	if slices.ContainsFunc(f.Suspects, func(s attribute.Suspect) bool { return s.Outside || s.OffPath != f.AllOffPath() }) {
		title += ", likeliest first"
	}
	return title
}

func suspectNote(s attribute.Suspect) string {
	var notes []string
	if s.Outside {
		notes = append(notes, "less likely")
	}
	if s.OffPath {
		notes = append(notes, "off the path")
	}
	if s.Untestable != "" {
		notes = append(notes, s.Untestable)
	}
	return strings.Join(notes, ", ")
}

// remarks returns the notes below a finding: why it is still uncertain when no commit is left to
// measure, and whether its other metrics have further suspects.
func remarks(f attribute.Finding) (all []string) {
	switch {
	case len(f.Next) > 0 || len(f.Suspects) == 0:
	case len(f.Suspects) == 1:
		if !f.SameMachine && len(f.Environment)+len(f.Workload) == 0 && f.BothLevels == nil && f.Older == 0 {
			all = append(all, "The machine may have changed between these runs. `perfprune run` can confirm the commit.")
		}
	case slices.ContainsFunc(f.Suspects, func(s attribute.Suspect) bool { return s.Untestable != "" }):
		all = append(all, "These cannot be narrowed down, because some are skipped or failed to run.")
	case slices.ContainsFunc(f.Suspects, func(s attribute.Suspect) bool { return s.Outside }):
		all = append(all, "Noise hides which of these it is. Running them again would help.")
	}
	if f.Further > 0 {
		all = append(all, "The smaller changes here have "+words.Count(f.Further, "more suspect")+". The JSON report lists the suspects of each metric.")
	}
	return all
}

// bounds returns "last good X, first bad Y", with the hashes formatted by name.
func bounds(f attribute.Finding, name func(history.Hash) string) string {
	return "last good " + name(f.LastGood.Hash) + ", first bad " + name(f.FirstBad.Hash)
}

func driftSpan(d attribute.Drift) string {
	return "from " + report.Day(d.First.MergedAt) + " to " + report.Day(d.Last.MergedAt)
}

// briefCause sums up a finding's cause in a few words. It returns "" if there is one suspect and no
// caution, so that the caller can name the commit.
func briefCause(f attribute.Finding) string {
	switch {
	case f.BothLevels != nil:
		return "the machine changed"
	case len(f.Workload) > 0:
		return "the workload changed"
	case len(f.Environment) > 0:
		return "the environment changed"
	case len(f.Faults) > 0:
		return "the machine was busy or faulty"
	case f.AllOffPath():
		return "no suspect on the path"
	case f.Older > 0:
		return "the cause may be older"
	case len(f.Suspects) != 1:
		return words.Count(len(f.Suspects), "suspect")
	}
	return ""
}

// unrecoveredStale returns the regressions from before the window that have not recovered.
func unrecoveredStale(r *attribute.Result) []attribute.Change {
	return slices.DeleteFunc(slices.Clone(r.Stale), func(c attribute.Change) bool { return !c.Stands() })
}

func staleTitle(n int) string {
	return "Before the window: " + words.Count(n, "regression") + " not recovered"
}

const (
	staleMeaning = "No suspects are listed for these. Give an older --baseline to see them."
	driftTitle   = "Gradual drift, which no one commit caused"
)

// facts returns the lines of the report's footer: the window, the amount of results, dismissed
// jumps and missing measurements. The text is not escaped.
func facts(r *attribute.Result) []report.Fact {
	facts := append(report.FrameFacts(r.Frame), report.Fact{Label: "Results", Text: fmt.Sprintf("%s on %s, %d in the window; changes from %s%%",
		words.Count(r.Metrics, "metric"), words.Count(r.Measured, "commit"), r.Recent, report.Figure(r.Threshold*100, 6))})
	facts = append(facts, dismissedFacts(r.Dismissed)...)
	if d := r.Unclear; d != nil {
		text := fmt.Sprintf("%s is %s worse (%s), which may be noise; ", d.Metric, delta(d.Shift), levels(d.Shift))
		remedy := "measure the same commits again"
		if len(d.Next) > 0 {
			remedy = "measure " + words.Some(report.Map(d.Next, func(c window.Summary) string { return c.Hash.Short() }))
		}
		facts = append(facts, report.Fact{Label: "Unclear", Text: text + remedy})
	}
	if r.Unmeasured != nil {
		facts = append(facts, report.Fact{Label: "Missing", Text: fmt.Sprintf("nothing from before the window has results, so a change may be older than the first of them; measure %s",
			r.Unmeasured.Hash.Short())})
	}
	return facts
}
