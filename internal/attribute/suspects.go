package attribute

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/proof"
)

// revert is a commit and its exact inverse.
type revert struct{ applied, undone int }

// nameSuspects sets the stale changes aside, and finds who can have caused the others.
func (a *attributor) nameSuspects(ctx context.Context) error {
	var recent []*inquiry
	var involved []int
	slices.SortStableFunc(a.cases, func(x, y *inquiry) int { return y.gaps[0].bad - x.gaps[0].bad })
	for _, q := range a.cases {
		a.checkMachine(q)
		q.LastGood, q.FirstBad = a.summarize(q.gaps[0].good), a.summarize(q.gaps[0].bad)
		if !slices.ContainsFunc(q.gaps, func(g gap) bool { return slices.ContainsFunc(g.commits, a.isRecent) }) {
			for _, g := range q.gaps {
				q.Older += len(g.commits)
			}
			a.result.Stale = append(a.result.Stale, q.Change)
			continue
		}
		recent = append(recent, q)
		for _, g := range q.gaps {
			involved = append(involved, g.commits...)
		}
	}
	a.cases = recent
	involved = slices.DeleteFunc(involved, func(at int) bool { return !a.isRecent(at) })
	if err := a.window.AskForPRs(ctx, a.ancestry.commitsAt(involved)); err != nil {
		return err
	}
	for _, q := range a.cases {
		if err := a.blame(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

func (a *attributor) blame(ctx context.Context, q *inquiry) error {
	q.weights = map[int]float64{}
	for _, g := range q.gaps {
		if err := a.sift(ctx, q, g); err != nil {
			return err
		}
	}
	q.Older = len(q.older)
	suspects := slices.Sorted(maps.Keys(q.weights))
	a.prover.Expect(a.ancestry.commitsAt(suspects))
	for _, at := range suspects {
		if err := a.checkPaths(ctx, at); err != nil {
			return err
		}
	}
	slices.SortFunc(suspects, func(x, y int) int {
		return cmp.Or(falseFirst(a.offPath[x], a.offPath[y]), cmp.Compare(q.weights[y], q.weights[x]), y-x)
	})
	for _, at := range suspects {
		_, likeliest := slices.BinarySearch(q.gaps[0].commits, at)
		q.Suspects = append(q.Suspects, Suspect{
			Summary: a.summarize(at), OffPath: a.offPath[at], UnderTest: a.window.UnderTest(a.ancestry.commits[at]),
			Outside: !likeliest, Untestable: a.whyUntestable(q.series, at),
		})
	}
	return nil
}

// sift sorts a gap's commits into cleared ones, older ones and suspects.
func (a *attributor) sift(ctx context.Context, q *inquiry, g gap) error {
	reverts, err := a.revertsIn(ctx, g.commits)
	q.reverts = append(q.reverts, reverts...)
	inverse := map[int]int{}
	for _, r := range reverts {
		inverse[r.applied], inverse[r.undone] = r.undone, r.applied
	}
	for _, at := range slices.Backward(g.commits) {
		switch other, cancels := inverse[at]; {
		case cancels && a.isRecent(at):
			q.Cleared = append(q.Cleared, Cleared{a.summarize(at), a.ancestry.commits[other].Hash})
		case a.isRecent(at):
			q.weights[at] = g.probability
		case !cancels:
			q.older = append(q.older, at)
		}
	}
	return err
}

// revertsIn pairs commits of one gap only: a measurement between the halves saw just one of them.
func (a *attributor) revertsIn(ctx context.Context, gap []int) ([]revert, error) {
	if len(gap) < 2 || a.window.Truncated || !slices.ContainsFunc(gap, a.isRecent) {
		return nil, nil
	}
	key := fmt.Sprint(gap)
	reverts, known := a.reverts[key]
	if known {
		return reverts, nil
	}
	commits, lineage := a.ancestry.commitsAt(gap), a.window.Lineage
	if tip := gap[len(gap)-1]; !a.inHead(tip) {
		lineage = a.window.Graph.Lineage(a.ancestry.commits[tip].Hash, a.window.Repository)
		commits = slices.DeleteFunc(commits, func(c *history.Commit) bool { return !lineage.Has(c.Hash) })
	}
	pairs, err := a.prover.Reverts(ctx, commits, lineage)
	for _, pair := range pairs {
		reverts = append(reverts, revert{a.ancestry.positions[pair.Applied.Hash], a.ancestry.positions[pair.Revert.Hash]})
	}
	for _, c := range proof.Unpaired(commits, pairs) {
		if a.prover.Lacks(c.Hash) && proof.ClaimsRevert(c) {
			a.unproved[c.Hash.Short()] = true
		}
	}
	a.reverts[key] = reverts
	return reverts, err
}

func (a *attributor) checkPaths(ctx context.Context, at int) error {
	if _, checked := a.offPath[at]; checked {
		return nil
	}
	off, known, err := a.prover.OffPath(ctx, a.ancestry.commits[at], a.options.Paths)
	if a.offPath[at] = off; !known {
		a.unread++
	}
	return err
}

func (a *attributor) whyUntestable(s *series, at int) string {
	switch _, measured := slices.BinarySearch(s.at, at); {
	case measured:
	case a.tried[at]:
		return "failed"
	case a.isSkipped(at):
		return "skipped"
	}
	return ""
}

func (a *attributor) isSkipped(at int) bool { return a.skip.Naming(a.ancestry.commits[at]) != nil }

func falseFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case y:
		return -1
	}
	return 1
}
