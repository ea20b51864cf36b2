package window

import (
	"context"
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// Span is the part of head's history that lies after the baseline and the cutoff.
type Span struct {
	// Lineage is head's. It is exact for Commits and for the commits that entries stand for.
	Lineage *history.Lineage
	// Ahead are the commits that head contains and the baseline does not, parents first.
	// With no baseline it holds only some of those that are older than the cutoff.
	Ahead []*history.Commit
	// Commits are the window's, parents first.
	Commits []*history.Commit
	// Truncated says that a shallow clone's boundary cuts through the window, so that Commits may
	// lack some, and hold some that the baseline contains.
	Truncated bool

	baseline *history.Lineage // nil for none
	old      []oldCommits     // none without a cutoff
}

// readSpan reads head's history back to the baseline or, if that is the zero Hash, to the cutoff. It
// also reads far enough to know for certain whether head and the baseline contain each listed commit.
func (r *reader) readSpan(ctx context.Context, head history.Ref, baseline history.Hash, listed []history.Hash) (*Span, error) {
	settled := append(slices.Clone(listed), head.Hash)
	complete := true
	var err error
	if !baseline.IsZero() || r.options.Cutoff.IsZero() {
		_, complete, err = r.graph.Only(ctx, head.Hash, baseline)
		if err != nil {
			return nil, err
		}
	}
	if !baseline.IsZero() {
		settled = append(settled, baseline)
	}
	crossings, reachedCutoff, err := r.findCutoff(ctx, head, baseline)
	if err != nil {
		return nil, err
	}
	if err := r.graph.Settle(ctx, settled...); err != nil {
		return nil, err
	}
	s := &Span{Lineage: r.lineage(head.Hash), Truncated: !complete || !reachedCutoff, old: r.oldCommits(crossings)}
	if !baseline.IsZero() {
		s.baseline = r.lineage(baseline)
	}
	for _, c := range s.Lineage.Commits {
		if !s.InBaseline(c.Hash) {
			s.Ahead = append(s.Ahead, c)
		}
		if s.Contains(c.Hash) {
			s.Commits = append(s.Commits, c)
		}
	}
	return s, nil
}

// Contains reports whether a commit is in the window.
func (s *Span) Contains(hash history.Hash) bool {
	return s.Lineage.Has(hash) && !s.InBaseline(hash) && !s.TooOld(hash)
}

// InBaseline reports whether the baseline is known to contain a commit.
func (s *Span) InBaseline(hash history.Hash) bool { return s.baseline != nil && s.baseline.Has(hash) }

// TooOld reports whether history shows that a commit of head landed before the cutoff. It may be
// false for one that the baseline contains.
func (s *Span) TooOld(hash history.Hash) bool {
	return len(s.old) > 0 && !slices.ContainsFunc(s.old, func(old oldCommits) bool { return !old.Has(hash) })
}

// LateEvidence returns the commit which shows that another may have landed after the cutoff,
// whatever its merge date: a first-parent ancestor with a later date, or a foxtrot merge. It
// returns nil if there is none, or no cutoff.
func (s *Span) LateEvidence(hash history.Hash) *history.Commit {
	for _, old := range s.old {
		if !old.Has(hash) {
			return old.evidence
		}
	}
	return nil
}

// MayBeOld reports whether a commit of the window may really have landed before the cutoff. After a
// foxtrot merge, history does not show which of the two lines was the branch.
func (s *Span) MayBeOld(c *history.Commit) bool {
	return slices.ContainsFunc(s.old, func(old oldCommits) bool { return old.Has(c.Hash) })
}

// mergeBase returns the newest commit that both head and the baseline contain, or nil.
func (s *Span) mergeBase() *history.Commit {
	for _, c := range slices.Backward(s.Lineage.Commits) {
		if s.InBaseline(c.Hash) {
			return c
		}
	}
	return nil
}

// warnings returns a warning if the baseline is newer than head, and one if history was cut short.
// BudgetSpent is the API's error if its budget was the cause, and otherwise nil.
func (s *Span) warnings(baselineName string, budgetSpent error) (warnings []string) {
	if head := s.Lineage.Tip(); s.InBaseline(head) && s.baseline.Tip() != head {
		warnings = append(warnings, fmt.Sprintf("the baseline %s is newer than head, so no commit is recent", baselineName))
	}
	switch {
	case s.Truncated && budgetSpent != nil:
		warnings = append(warnings, fmt.Sprintf("the window may lack commits, and no revert or backport is proved: %v", budgetSpent))
	case budgetSpent != nil:
		warnings = append(warnings, fmt.Sprintf("older commits are treated as beyond a shallow clone's edge, and kept: %v", budgetSpent))
	case s.Truncated:
		warnings = append(warnings, "this shallow clone ends inside the window, so commits may be missing and no revert or backport is proved; "+history.Unshallow)
	}
	return warnings
}
