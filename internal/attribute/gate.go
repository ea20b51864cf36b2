package attribute

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// FailedRun describes the newest commit that was run, when it has no complete result.
type FailedRun struct {
	window.Summary
	// File is the file or folder that shows the failure. It is empty if the run succeeded, but has
	// none of the metrics that --metric selects.
	File string
}

// failedNewestRun returns the newest commit that was run if its run failed or has none of the
// selected metrics, and otherwise nil. With --pr, that is the pull request's newest commit that was
// run.
func (t *timeline) failedNewestRun(all []*series) *FailedRun {
	if len(t.tried) == 0 {
		return nil
	}
	newest := t.tried[len(t.tried)-1]
	if failure := ingest.Failure(t.runsAt[newest]); failure != nil {
		return &FailedRun{t.summarize(newest), failure.File}
	}
	if !slices.ContainsFunc(all, func(s *series) bool { return s.selected && s.at[len(s.at)-1] == newest }) {
		return &FailedRun{Summary: t.summarize(newest)}
	}
	return nil
}

// Regressions counts the regressions that fail --fail-on-regression, one for each metric and step.
// Those that have recovered, are Weak, or are due to the machine (BothLevels) never count.
//
// An unconfirmed one may be an outlier, so it counts only if no further run will follow: for a pull
// request, or when just two commits are measured. For a pull request, a regression counts only if
// one of its commits is a suspect.
func (r *Result) Regressions() (n int) {
	for _, c := range r.Changes() {
		counts := !c.Unconfirmed || r.Measured == 2
		if r.PR != 0 {
			counts = slices.ContainsFunc(c.Suspects, func(s Suspect) bool { return s.UnderTest })
		}
		if counts && c.Stands() && !c.Weak && c.BothLevels == nil {
			n++
		}
	}
	return n
}

// GateFailure returns the reason why --fail-on-regression fails, or "" if it passes. Besides a
// regression, it fails if the newest run or the pull request has no usable result, since that is no
// evidence that all is well.
func (r *Result) GateFailure() string {
	var reasons []string
	if n := r.Regressions(); n > 0 {
		reasons = append(reasons, words.Count(n, "regression"))
	}
	switch failed := r.FailedRun; {
	case failed != nil && failed.File == "":
		reasons = append(reasons, "the newest run, of "+failed.Hash.Short()+", has none of the selected metrics")
	case failed != nil:
		reasons = append(reasons, "the newest run, of "+failed.Hash.Short()+", failed or cannot be read; see "+failed.File)
	case r.PullRequestUnmeasured:
		reasons = append(reasons, fmt.Sprintf("no commit of pull request #%d has results", r.PR))
	}
	return strings.Join(reasons, ", and ")
}
