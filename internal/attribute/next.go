package attribute

import (
	"cmp"
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/search"
	"github.com/perfprune/perfprune/internal/window"
)

// planner picks the commits to measure next. It weighs the suspects, and search.Spread makes
// the choice.
type planner struct {
	*timeline
	offPath    map[int]bool
	budget     int // 0 means one commit for each finding
	onlyMerged bool
}

// findings divides the budget among the groups, sets Next on each step to the commits that would
// narrow it down, and returns one finding for each group. Each step may get one commit even if its
// group's share is 0.
func (p planner) findings(groups [][]*foundStep) (findings []Finding) {
	needs, urgent := make([]int, len(groups)), make([]bool, len(groups))
	for i, group := range groups {
		urgent[i] = group[0].Stands()
		for _, step := range group {
			needs[i] = max(needs[i], len(p.pick(step.ranges, p.budget)))
		}
	}
	for i, share := range shareBudget(p.budget, needs, urgent) {
		for _, step := range groups[i] {
			step.Next = p.summarizeAll(p.pick(step.ranges, max(1, share)))
		}
		findings = append(findings, newFinding(groups[i]))
	}
	return findings
}

// queue returns the commits to measure for all findings together, without duplicates and cut to the
// budget. Each finding's own commits come first, then those of its other changes, then the
// unmeasured commit. The commits for an unclear metric are used only if there are no others.
func (p planner) queue(findings []Finding, unmeasured *window.Summary, unclear *Unclear) (next []window.Summary) {
	for _, f := range findings {
		next = append(next, f.Next...)
	}
	for _, f := range findings {
		for _, c := range f.Changes {
			next = append(next, c.Next...)
		}
	}
	if unmeasured != nil && p.isMeasurable(p.Positions[unmeasured.Hash]) {
		next = append(next, *unmeasured)
	}
	if len(next) == 0 && unclear != nil {
		next = slices.Clone(unclear.Next)
	}
	next = withoutDuplicates(next)
	if p.budget > 0 {
		next = next[:min(len(next), p.budget)]
	}
	return next
}

func withoutDuplicates(commits []window.Summary) []window.Summary {
	seen := map[history.Hash]bool{}
	return slices.DeleteFunc(commits, func(c window.Summary) bool {
		repeated := seen[c.Hash]
		seen[c.Hash] = true
		return repeated
	})
}

// pick returns up to n commits to measure that best split the suspects in ranges. If the ranges
// reach back before the window, the newest commit from before it comes first, because it tells
// whether the cause is older than the window.
func (p planner) pick(ranges []weightedRange, n int) (picks []int) {
	if n == 0 {
		return nil
	}
	edge := -1
	for _, r := range ranges {
		if i := slices.IndexFunc(r.older, func(at int) bool { return !p.isSkipped(at) }); i >= 0 {
			edge = max(edge, r.older[i])
		}
	}
	if edge >= 0 && !p.wasTried(edge) {
		picks = append(picks, edge)
	}
	return append(picks, search.Spread(p.splits(ranges), n-len(picks))...)
}

// splits returns the suspects that can be measured, each with the share of all suspects' weight
// that it and its ancestors have, in ascending order of share. A commit that has all the weight
// would rule out nothing, and is left out. So are commits between a change and its revert, unless
// there are no others.
func (p planner) splits(ranges []weightedRange) (splits []search.Split) {
	// A commit that changes nothing under --path is unlikely to be the cause, so it gets little weight.
	const offPathWeight = 0.001
	weightOf := weightsOf(ranges)
	if len(weightOf) == 0 {
		return nil
	}
	suspects := slices.Sorted(maps.Keys(weightOf))
	first := suspects[0]
	weights, total := make([]float64, suspects[len(suspects)-1]-first+1), 0.0
	for _, at := range suspects {
		weights[at-first] = weightOf[at]
		if p.offPath[at] {
			weights[at-first] *= offPathWeight
		}
		total += weights[at-first]
	}
	sums := p.SumOverAncestors(first, weights)
	for _, at := range suspects {
		if share := sums[at-first] / total; share < 1-search.ShareTolerance && p.isMeasurable(at) {
			splits = append(splits, search.Split{Commit: at, Share: share})
		}
	}
	slices.SortStableFunc(splits, func(x, y search.Split) int { return cmp.Compare(x.Share, y.Share) })
	if safe := slices.DeleteFunc(slices.Clone(splits), func(s search.Split) bool { return p.isBetweenChangeAndRevert(ranges, s.Commit) }); len(safe) > 0 {
		return safe
	}
	return splits
}

// isBetweenChangeAndRevert reports whether a commit contains a change but not its later revert. That change
// may be slow too, and would then lead the search away from the one that lasted.
func (p planner) isBetweenChangeAndRevert(ranges []weightedRange, at int) bool {
	return slices.ContainsFunc(ranges, func(r weightedRange) bool {
		return slices.ContainsFunc(r.reverts, func(pair revert) bool { return p.Contains(at, pair.applied) && !p.Contains(at, pair.undone) })
	})
}

// isMeasurable reports whether a commit may be offered for measuring: it has not been run, is not
// skipped and, with onlyMerged, is in head.
func (p planner) isMeasurable(at int) bool {
	return !p.wasTried(at) && !p.isSkipped(at) && (p.inHead(at) || !p.onlyMerged)
}

// unmeasuredEdge returns the commit to measure so that the recent results have something to be
// compared with, or nil if none is needed. That is the newest commit before the window, if no
// commit before the window has results. For a pull request it is the base, if no commit of the base
// branch has results.
func (p planner) unmeasuredEdge() *window.Summary {
	at := len(p.window.Lineage.Commits) - 1
	if p.window.PR != 0 && !slices.ContainsFunc(p.measured, p.inHead) {
		return new(p.summarize(at))
	}
	if p.window.PR != 0 || len(p.measured) > p.countRecentMeasured() || len(p.window.Commits) == 0 {
		return nil
	}
	for at >= 0 && p.isRecent(at) {
		at--
	}
	if at < 0 {
		return nil
	}
	return new(p.summarize(at))
}

// shareBudget divides a budget among findings, and returns each one's share, which is at most what
// it needs. It hands out one commit at a time, round robin: first to the urgent findings until they
// need no more, and then to the others.
func shareBudget(budget int, needs []int, urgent []bool) []int {
	shares := make([]int, len(needs))
	for _, turn := range []bool{true, false} {
		for before := -1; budget != before; {
			before = budget
			for i := range needs {
				if budget > 0 && shares[i] < needs[i] && urgent[i] == turn {
					shares[i]++
					budget--
				}
			}
		}
	}
	return shares
}
