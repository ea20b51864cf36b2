package job

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/search"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// updateFindings sets r.Known to the earlier findings, updated with a search's outcome, and decides
// which are accepted. It may ask GitHub for pull requests and labels, and adds a warning if that
// fails. It stores nothing.
func (r *Result) updateFindings(ctx context.Context, s *scope, earlier []*finding.Finding, outcome search.Outcome, o Options) {
	seen := finding.Observations{
		Head: s.subject(), Complete: outcome.Stopped == nil, HeadRuns: outcome.HeadRuns,
		Threshold: o.Threshold, Position: s.position,
	}
	steps := outcome.Steps
	if outcome.Failure != nil {
		steps = append(slices.Clone(steps), *outcome.Failure)
	}
	for _, step := range steps {
		seen.Changes = append(seen.Changes, r.toFinding(s, step, benchmarkID(o)))
	}
	if !outcome.Repair.IsZero() {
		seen.Repair = new(s.summarize(outcome.Repair))
	}
	r.findPullNumbers(ctx, seen.Changes, o)
	r.Known = finding.Update(earlier, seen)
	r.markAccepted(ctx, s, o)
}

// finish sets r.Findings to those to report. It writes to the store how far the job got and, unless
// it is a pull request's job, the findings that differ from the stored ones. It adds a warning if
// the reference had to be replaced. If interrupted is set, there will be no report, so newly
// confirmed or fixed findings are stored as unreported.
func (r *Result) finish(s *scope, stored []*finding.Finding, plan search.Plan, outcome search.Outcome, interrupted bool) error {
	var changed []*finding.Finding
	for i, f := range r.Known {
		before := &finding.Finding{}
		if i < len(stored) {
			before = stored[i]
		}
		isNews := before.Unreported || f.ConfirmedAt != before.ConfirmedAt || f.FixedAt != before.FixedAt
		f.Unreported = interrupted && isNews
		if !reflect.DeepEqual(f, before) {
			changed = append(changed, f)
		}
	}
	r.Findings = finding.Reported(r.Known, changed, s.subject(), s.position)

	reached := store.Outcome{MachineBroke: errors.Is(outcome.Stopped, search.ErrMachineBroke)}
	if s.pull != nil {
		return r.writer.Finish(reached, nil)
	}
	planned := s.line[plan.Reference].Hash
	reached.HeadWaits = r.OutOfTime && len(outcome.Comparison) == 0 && planned != s.subject()
	r.headStarved = reached.HeadWaits && plan.HeadWaits
	if outcome.Settled {
		reached.Settled = []store.Range{{From: outcome.Reference, To: outcome.Top}}
	}
	if lost := s.position(outcome.Reference) - plan.Reference; lost > 0 {
		r.Uncompared = lost
		reached.Uncompared = []store.Range{{From: planned, To: outcome.Reference}}
		r.warnf("the reference %s does not run, so %s takes its place; %s after the reference could not be compared",
			planned.Short(), outcome.Reference.Short(), words.Count(lost, "commit"))
	}
	return r.writer.Finish(reached, r.recordsToStore(changed))
}

// toFinding turns a step that the search found into a finding. For a step with a culprit, it also adds
// a warning to r if the conditions of the runs changed there.
func (r *Result) toFinding(s *scope, step search.Step, benchmark string) *finding.Finding {
	f := &finding.Finding{
		Kind: finding.Failure, Benchmark: benchmark, From: step.From, To: step.To,
		Before: step.Before, After: step.After, Unfinished: step.Unfinished,
	}
	if step.Confirmed {
		f.ConfirmedAt = s.subject()
	}
	for _, change := range step.Changes {
		if change.Metric == "" {
			change.Metric = r.Names[change.Key]
		}
		f.Metrics = append(f.Metrics, finding.Metric{Key: change.Key, Comparison: change.Comparison, Size: change.Difference.Mean, StdErr: change.Difference.StdErr})
		f.Kind = finding.KindOf(f.Metrics)
	}
	if !step.Culprit.IsZero() {
		f.Culprit = new(s.summarize(step.Culprit))
		f.Suspects = []window.Summary{*f.Culprit}
		r.warnOfChangedConditions(step.Before, step.After)
		return f
	}
	for _, c := range slices.Backward(s.line[s.position(step.From)+1 : s.position(step.To)+1]) {
		f.Suspects = append(f.Suspects, s.summarize(c.Hash))
	}
	return f
}

// findPullNumbers asks GitHub for the pull requests of culprits whose messages name none, as after
// a rebase merge, and fills them in. A failure only adds a warning.
func (r *Result) findPullNumbers(ctx context.Context, changes []*finding.Finding, o Options) {
	var unnamed []history.Hash
	for _, f := range changes {
		if f.Culprit != nil && f.Culprit.PR == 0 {
			unnamed = append(unnamed, f.Culprit.Hash)
		}
	}
	if len(unnamed) == 0 || o.PullNumbers == nil {
		return
	}
	numbers, err := o.PullNumbers(ctx, unnamed)
	if err != nil {
		r.warnf("could not ask GitHub which pull requests the culprits came from: %v", err)
	}
	for _, f := range changes {
		if f.Culprit != nil && f.Culprit.PR == 0 {
			f.Culprit.PR = numbers[f.Culprit.Hash]
			f.Suspects[0] = *f.Culprit
		}
	}
}

// markAccepted sets or clears Accepted on each unfixed regression in r.Known, by --accept and by
// the label on its pull request. An accepted one stays so if GitHub does not answer. It also stays
// so once it has left the window, which lets a project remove old entries from its config file.
func (r *Result) markAccepted(ctx context.Context, s *scope, o Options) {
	undecided := slices.DeleteFunc(slices.Clone(r.Known), func(f *finding.Finding) bool {
		return !f.IsUnfixedRegression() || f.Accepted && s.position(f.To) <= 0
	})
	pulls := map[int]bool{}
	for _, f := range undecided {
		if pr := onlyPull(f.Suspects); pr != 0 {
			pulls[pr] = true
		}
	}
	labelled, known := r.labelledPulls(ctx, slices.Sorted(maps.Keys(pulls)), o)
	for _, f := range undecided {
		landing := window.Summary{Hash: f.To}
		named := slices.ContainsFunc(append(slices.Clone(f.Suspects), landing), func(c window.Summary) bool { return s.accepts(ctx, c) })
		f.Accepted = named || labelled[onlyPull(f.Suspects)] || f.Accepted && !known
	}
}

// isPullAccepted reports whether --accept or the label marks the pull request under test as an
// intended slowdown. It reports false, without asking GitHub, if the pull request passes the gate
// anyway or has no result.
func (r *Result) isPullAccepted(ctx context.Context, s *scope, o Options) bool {
	if r.GateFailure() == "" || !r.SubjectRuns {
		return false
	}
	tip, _ := s.window.PullTip(ctx) // the scope has read it already
	if s.accepts(ctx, window.Summary{Hash: tip.Hash, PR: r.PR}) {
		return true
	}
	labelled, _ := r.labelledPulls(ctx, []int{r.PR}, o)
	return labelled[r.PR]
}

// labelledPulls asks GitHub which of the pull requests have finding.AcceptLabel. If the request
// fails, it adds a warning and known is false. Without access to GitHub, none has the label.
func (r *Result) labelledPulls(ctx context.Context, pulls []int, o Options) (labelled map[int]bool, known bool) {
	if len(pulls) == 0 || o.AcceptedPulls == nil {
		return nil, true
	}
	labelled, err := o.AcceptedPulls(ctx, pulls)
	if err != nil {
		r.warnf("could not check for the label %s: %v", finding.AcceptLabel, err)
	}
	return labelled, err == nil
}

// accepts reports whether --accept names a commit or its pull request.
func (s *scope) accepts(ctx context.Context, summary window.Summary) bool {
	if len(s.accept) == 0 {
		return false
	}
	if slices.ContainsFunc(s.accept, func(a *window.Selection) bool { return a.Spec == "#"+strconv.Itoa(summary.PR) }) {
		return true
	}
	c, err := s.window.Graph.Commit(ctx, summary.Hash)
	return err == nil && s.accept.Naming(c) != nil
}

// onlyPull returns the pull request that all the commits belong to, or 0.
func onlyPull(commits []window.Summary) int {
	if len(commits) == 0 || slices.ContainsFunc(commits, func(c window.Summary) bool { return c.PR != commits[0].PR }) {
		return 0
	}
	return commits[0].PR
}
