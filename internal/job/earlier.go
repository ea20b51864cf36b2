package job

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/measure"
)

// findingsOfHead returns copies of the stored findings whose commits are in head's history, or nil
// for a pull request's job. It leaves out withdrawn findings and improvements from before the
// window, unless their comments have yet to be retracted. A fixed finding is reopened if head lacks
// the fix, as after a rebase or on another branch.
func (s *scope) findingsOfHead(ctx context.Context, stored []*finding.Finding) ([]*finding.Finding, error) {
	if s.pull != nil {
		return nil, nil
	}
	var kept []*finding.Finding
	for _, f := range stored {
		isOver := f.Withdrawn || f.Kind == finding.Improvement && s.position(f.To) <= 0
		if isOver && (f.Notified == "" || f.Notified == finding.Retracted) { // otherwise its comment must be retracted
			continue
		}
		inHead, err := s.headContains(ctx, f.To)
		if err != nil {
			return nil, err
		}
		if !inHead {
			continue
		}
		f = f.Clone()
		if f.IsFixed() {
			fix := f.FixedAt
			if f.FixedBy != nil {
				fix = f.FixedBy.Hash
			}
			hasFix, err := s.headContains(ctx, fix)
			if err != nil {
				return nil, err
			}
			if !hasFix {
				f.Reopen()
			}
		}
		kept = append(kept, f)
	}
	return kept, nil
}

// storedFix returns a copy of f's stored record if that is fixed and f is not, which means that
// findingsOfHead reopened f for this head. Otherwise it returns nil.
func (r *Result) storedFix(f *finding.Finding) *finding.Finding {
	i := slices.IndexFunc(r.stored, func(stored *finding.Finding) bool { return stored.ID == f.ID })
	if i < 0 || !r.stored[i].IsFixed() || f.IsFixed() || r.stored[i].Kind != f.Kind {
		return nil
	}
	return r.stored[i].Clone()
}

// recordsToStore returns what to store for changed findings. One that was reopened only because
// this head lacks its fix is stored as still fixed. Jobs on heads that have the fix do not compare
// that range again, so they would never rediscover it.
func (r *Result) recordsToStore(changed []*finding.Finding) []*finding.Finding {
	records := slices.Clone(changed)
	for i, f := range changed {
		if fixed := r.storedFix(f); fixed != nil {
			fixed.Accepted, fixed.Notified = f.Accepted, f.Notified
			records[i] = fixed
		}
	}
	return records
}

// restoreLaterFixes marks findings in r.Known as fixed again if their fix was seen at a descendant
// of head, as happens when an old job is run again. The report shows such a finding as open, but
// the comment on its pull request must go on saying that it is fixed.
func (r *Result) restoreLaterFixes(ctx context.Context, s *scope) {
	for i, f := range r.Known {
		if fixed := r.storedFix(f); fixed != nil {
			diverged, _, err := s.window.Graph.Only(ctx, s.subject(), fixed.FixedAt)
			if err == nil && len(diverged) == 0 { // an error means that the fix was force-pushed away
				r.Known[i] = fixed
			}
		}
	}
}

// headContains reports whether a commit is head or an ancestor of it. It reports false for a commit
// that the clone lacks, as after a force push. If the clone is too shallow to tell, it reports
// true, so that a finding does not vanish for lack of history.
func (s *scope) headContains(ctx context.Context, hash history.Hash) (bool, error) {
	if s.position(hash) >= 0 {
		return true, nil
	}
	matches, err := s.source.Find(ctx, []string{hash.String()})
	if err != nil || matches[0].Hash.IsZero() {
		return s.source.Shallow(), err
	}
	outside, whole, err := s.window.Graph.Only(ctx, hash, s.subject())
	return len(outside) == 0 || !whole, err
}

// prepareFindings returns copies of stored findings as this job must see them. They follow its
// --higher-is-better and --lower-is-better, and those that an interrupted job could not report
// count as confirmed or fixed at this head.
func prepareFindings(findings []*finding.Finding, selection ingest.Selection, head history.Hash) []*finding.Finding {
	directions := ingest.Selection{HigherIsBetter: selection.HigherIsBetter, LowerIsBetter: selection.LowerIsBetter}
	better := func(m finding.Metric) measure.Direction {
		choices, _, _ := directions.Resolve(map[measure.Key]string{m.Key: m.Metric}) // a conflict between the flags is reported at the first run
		return choices[m.Key].Better
	}
	current := slices.Clone(findings)
	for i, f := range findings {
		current[i] = f.Clone()
		current[i].ReportAt(head)
		current[i].ApplyDirections(better, head)
	}
	return current
}
