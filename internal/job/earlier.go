package job

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/measure"
)

// findingsOfHead returns copies of the stored findings that lie in head's history and can still
// matter to it. One whose fix head lacks, as after a rebase or on another branch, is open again.
func (s *scope) findingsOfHead(ctx context.Context, stored []*finding.Finding) ([]*finding.Finding, error) {
	if s.pull != nil {
		return nil, nil
	}
	var kept []*finding.Finding
	for _, f := range stored {
		isOver := f.Withdrawn || f.Kind == finding.Improvement && s.position(f.To) <= 0
		if isOver && (f.Notified == "" || f.Notified == finding.Retracted) { // else its comment still blames it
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

// storedFix returns a copy of f's stored record if findingsOfHead has reopened f, and otherwise nil.
func (r *Result) storedFix(f *finding.Finding) *finding.Finding {
	i := slices.IndexFunc(r.stored, func(stored *finding.Finding) bool { return stored.ID == f.ID })
	if i < 0 || !r.stored[i].IsFixed() || f.IsFixed() || r.stored[i].Kind != f.Kind {
		return nil
	}
	return r.stored[i].Clone()
}

// recordsToStore returns the records to store for changed findings. A reopened one keeps its fix,
// because heads that have the fix have settled that range, and would never find it again.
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

// restoreLaterFixes puts back into Known the fixes that came after head, as they have when an old
// job is run again. The report shows such a finding as open, but its comment must not.
func (r *Result) restoreLaterFixes(ctx context.Context, s *scope) {
	for i, f := range r.Known {
		if fixed := r.storedFix(f); fixed != nil {
			diverged, _, err := s.window.Graph.Only(ctx, s.subject(), fixed.FixedAt)
			if err == nil && len(diverged) == 0 { // the error is that of a fix which was force-pushed away
				r.Known[i] = fixed
			}
		}
	}
}

// headContains reports false for a commit that was force-pushed away. For one beyond a shallow
// clone's boundary it reports true, as a finding must not vanish for lack of history.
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

// prepareFindings returns copies of findings, with this job's direction flags applied, and with what
// an interrupted job could not report made news at this head.
func prepareFindings(findings []*finding.Finding, selection ingest.Selection, head history.Hash) []*finding.Finding {
	directions := ingest.Selection{HigherIsBetter: selection.HigherIsBetter, LowerIsBetter: selection.LowerIsBetter}
	better := func(m finding.Metric) measure.Direction {
		choices, _, _ := directions.Resolve(map[measure.Key]string{m.Key: m.Metric}) // the first run reports a conflict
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
