package attribute

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
)

// plan picks the commits to measure for each change, and makes the findings and the queue.
func (a *attributor) plan(groups [][]*inquiry) {
	r := a.result
	for i, share := range a.shareBudget(groups) {
		for _, q := range groups[i] {
			q.Next = a.summarizeAll(a.pick(q, max(1, share)))
		}
		r.Findings = append(r.Findings, newFinding(groups[i]))
		r.Next = append(r.Next, r.Findings[i].Next...)
	}
	for _, c := range r.Changes() {
		r.Next = append(r.Next, c.Next...)
	}
	if edge, ok := a.unmeasuredEdge(); ok {
		summary := a.summarize(edge)
		if r.Unmeasured = &summary; a.isMeasurable(edge) {
			r.Next = append(r.Next, summary)
		}
	}
	if len(r.Next) == 0 && r.Doubt != nil {
		r.Next = slices.Clone(r.Doubt.Next)
	}
	if r.Next = distinct(r.Next); a.options.Budget > 0 {
		r.Next = r.Next[:min(len(r.Next), a.options.Budget)]
	}
}

func distinct(commits []window.Summary) []window.Summary {
	seen := map[history.Hash]bool{}
	return slices.DeleteFunc(commits, func(c window.Summary) bool {
		repeated := seen[c.Hash]
		seen[c.Hash] = true
		return repeated
	})
}

// shareBudget says how many commits each finding gets. Standing regressions take turns at the
// budget until they have no use for more, and then the other findings do.
func (a *attributor) shareBudget(groups [][]*inquiry) []int {
	shares, needs := make([]int, len(groups)), make([]int, len(groups))
	for i, group := range groups {
		for _, q := range group {
			needs[i] = max(needs[i], len(a.pick(q, a.options.Budget)))
		}
	}
	left := a.options.Budget
	for _, standing := range []bool{true, false} {
		for before := -1; left != before; {
			before = left
			for i, group := range groups {
				if left > 0 && shares[i] < needs[i] && group[0].Stands() == standing {
					shares[i], left = shares[i]+1, left-1
				}
			}
		}
	}
	return shares
}

// pick returns up to n commits. The window's edge leads, as it tells whether the cause is older.
func (a *attributor) pick(q *inquiry, n int) (picks []int) {
	if n == 0 {
		return nil
	}
	older := slices.DeleteFunc(slices.Clone(q.older), a.isSkipped)
	if len(older) > 0 && !a.tried[slices.Max(older)] {
		picks = append(picks, slices.Max(older))
	}
	return append(picks, spread(a.splits(q), n-len(picks))...)
}

// split is a commit whose result would part the suspects.
type split struct {
	at    int
	share float64 // of the suspects' weight, that it contains
}

// rounding is the error up to which two shares are equal.
const rounding = 1e-12

// splits returns the commits that can be measured and would tell something, by ascending share.
func (a *attributor) splits(q *inquiry) (splits []split) {
	// Off the path a commit is unlikely to be the cause, so it is the last to be told from the others.
	const offPathWeight = 0.001
	if len(q.weights) == 0 {
		return nil
	}
	suspects := slices.Sorted(maps.Keys(q.weights))
	first := suspects[0]
	weights, total := make([]float64, suspects[len(suspects)-1]-first+1), 0.0
	for _, at := range suspects {
		if weights[at-first] = q.weights[at]; a.offPath[at] {
			weights[at-first] *= offPathWeight
		}
		total += weights[at-first]
	}
	sums := a.ancestry.weigh(first, weights)
	for _, at := range suspects {
		if share := sums[at-first] / total; share < 1-rounding && a.isMeasurable(at) {
			splits = append(splits, split{at, share})
		}
	}
	slices.SortStableFunc(splits, func(x, y split) int { return cmp.Compare(x.share, y.share) })
	if safe := slices.DeleteFunc(slices.Clone(splits), func(s split) bool { return a.hasHalfARevert(q, s.at) }); len(safe) > 0 {
		return safe
	}
	return splits
}

// hasHalfARevert reports whether a commit has a change that was undone later. That change may be
// slow too, and would then lead the search away from the one that lasted.
func (a *attributor) hasHalfARevert(q *inquiry, at int) bool {
	return slices.ContainsFunc(q.reverts, func(r revert) bool {
		return a.ancestry.contains(at, r.applied) && !a.ancestry.contains(at, r.undone)
	})
}

// spread takes up to n splits that part the suspects as evenly as they can.
func spread(splits []split, n int) (picks []int) {
	n = min(n, len(splits))
	done := 0.0
	for ; n > 0; n-- {
		goal, best := done+(1-done)/float64(n+1), 0
		for i, s := range splits[:len(splits)-n+1] { // the picks to come need one each
			if math.Abs(s.share-goal) < math.Abs(splits[best].share-goal)-rounding {
				best = i
			}
		}
		picks, done, splits = append(picks, splits[best].at), splits[best].share, splits[best+1:]
	}
	return picks
}

func (a *attributor) isMeasurable(at int) bool {
	return !a.tried[at] && !a.isSkipped(at) && (a.inHead(at) || !a.options.OnlyMerged)
}

// unmeasuredEdge returns the newest commit before the window, if nothing up to it has results.
// For a pull request whose base has none at all, it returns the base.
func (a *attributor) unmeasuredEdge() (at int, ok bool) {
	at = len(a.window.Lineage.Commits) - 1
	if a.window.PR != 0 && !slices.ContainsFunc(a.measured, a.inHead) {
		return at, true
	}
	if a.window.PR != 0 || a.result.Measured > a.result.Recent || len(a.window.Commits) == 0 {
		return 0, false
	}
	for at >= 0 && a.isRecent(at) {
		at--
	}
	return at, at >= 0
}
