package finding

import (
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/words"
)

// GateFacts are what decides whether a job passes --fail-on-regression.
type GateFacts struct {
	Findings []*Finding
	// Head is the pull request's commit if PR is not 0.
	Head     history.Hash
	PR       int
	HeadRuns bool
	// WorseRows counts the metrics that are proved worse in the comparison, and Accepted says that
	// this is intended. They matter only for a pull request.
	WorseRows int
	Accepted  bool
	// NoTimeToCompare says that the time limit allowed nothing but a run of head, or has kept head
	// from being compared in two jobs in a row.
	NoTimeToCompare bool
}

// Gate returns why --fail-on-regression fails a job, or "" if the job passes. It fails if head or
// the pull request has no result, a regression is new, a pull request is worse and not accepted, or
// there was no time to compare head.
func Gate(job GateFacts) string {
	regressions := 0
	for _, f := range job.Findings {
		if f.Kind == Regression && f.State(job.Head) == New {
			regressions++
		}
	}
	switch {
	case !job.HeadRuns && job.PR != 0:
		return fmt.Sprintf("pull request #%d has no result", job.PR)
	case !job.HeadRuns:
		return "head has no result"
	case regressions > 0:
		return words.Count(regressions, "new regression")
	case job.PR != 0 && job.WorseRows > 0 && !job.Accepted:
		return words.Count(job.WorseRows, "metric") + " got worse"
	case job.NoTimeToCompare:
		return "--time-limit left no time to compare head"
	}
	return ""
}

// Reported returns the findings that a job at head shows, the most urgent first. Changed has those
// that the job made or changed. Position is as in Observations.
//
// A regression or failure is shown until it is fixed, and once more at the head that saw the fix.
// An accepted one is shown until the window has moved past it. An improvement is shown at the head
// that confirmed it, unless it is already shown as the fix of a regression.
func Reported(all, changed []*Finding, head history.Hash, position func(history.Hash) int) []*Finding {
	var shown []*Finding
	for _, f := range all {
		switch state := f.State(head); {
		case f.Withdrawn,
			state == Fixed && f.FixedAt != head,
			state == Accepted && position(f.To) <= 0 && !slices.Contains(changed, f),
			f.Kind == Improvement && (state != New || isOnlyAFix(f, all, head)):
		default:
			shown = append(shown, f)
		}
	}
	urgency := func(f *Finding) int {
		if f.Kind == Improvement {
			return 5
		}
		return slices.Index([]State{New, Unconfirmed, Open, Fixed, Accepted}, f.State(head))
	}
	slices.SortStableFunc(shown, func(a, b *Finding) int { return urgency(a) - urgency(b) })
	return shown
}

// isOnlyAFix reports whether every metric of an improvement belongs to a regression that the same
// commit fixed at this head. Reporting the improvement too would say the same thing twice.
func isOnlyAFix(improvement *Finding, all []*Finding, head history.Hash) bool {
	return improvement.Culprit != nil && !slices.ContainsFunc(improvement.Metrics, func(m Metric) bool {
		return !slices.ContainsFunc(all, func(f *Finding) bool {
			return f.FixedAt == head && f.FixedBy != nil && f.FixedBy.Hash == improvement.Culprit.Hash && f.findMetric(m) != nil
		})
	})
}
