package prune

import (
	"fmt"
	"slices"
	"sort"

	"github.com/perfprune/perfprune/internal/history"
)

// applyBudget enforces --budget: it changes the recent commits that do not fit to OverBudget, and
// takes them out of the queue. The others are spread evenly over the unmeasured history. Forced
// commits use up the budget, and commits under test do not. The newest candidate stays queued even
// if nothing is left of the budget.
func (r *rules) applyBudget(commits []Commit) {
	budget := r.options.Budget
	if budget == 0 {
		return
	}
	candidates := map[history.Hash]*Commit{}
	queued := map[history.Hash]bool{}
	for i := range commits {
		switch c := &commits[i]; {
		case c.Reason == Recent || c.Reason == Tip: // a tip is the newest candidate, so it is always taken
			candidates[c.Hash] = c
		case c.Queued:
			queued[c.Hash] = true
			if c.Reason != UnderTest {
				budget--
			}
		}
	}
	// The candidates, newest first, are split into segments wherever a commit has or will have results.
	segments := [][]*Commit{nil}
	for _, c := range slices.Backward(r.window.Commits) {
		if last := len(segments) - 1; candidates[c.Hash] != nil {
			segments[last] = append(segments[last], candidates[c.Hash])
		} else if len(segments[last]) > 0 && (r.measured[c.Hash] || queued[c.Hash]) {
			segments = append(segments, nil)
		}
	}
	for _, c := range unpicked(segments, max(1, budget)) {
		c.Reason, c.Queued = OverBudget, false
		c.Detail = fmt.Sprintf("left for a later run by --budget %d", r.options.Budget)
	}
}

// unpicked picks budget elements and returns all the others. It picks the first element of the
// first segment, and spreads the rest so that the longest series of unpicked elements within a
// segment is as short as it can be.
func unpicked[T any](segments [][]T, budget int) (left []T) {
	if len(segments[0]) == 0 {
		return nil
	}
	segments = slices.Clone(segments)
	segments[0] = segments[0][1:]
	for i, taken := range allocatePicks(segments, budget-1) {
		// The picks divide the segment into taken+1 gaps of nearly equal length.
		segment, rest := segments[i], len(segments[i])-taken
		for gaps := taken + 1; gaps > 0; gaps-- {
			length := rest / gaps
			left = append(left, segment[:length]...)
			segment, rest = segment[min(length+1, len(segment)):], rest-length
		}
	}
	return left
}

// allocatePicks returns how many of the picks each segment gets. Picking k of n elements leaves
// gaps of at most n/(k+1), so a binary search finds the smallest maximum gap that the picks can
// achieve. Spare picks go to the first segments, which are the newest.
func allocatePicks[T any](segments [][]T, picks int) []int {
	needed := func(longest int) (shares []int, total int) {
		for _, segment := range segments {
			shares, total = append(shares, len(segment)/(longest+1)), total+len(segment)/(longest+1)
		}
		return shares, total
	}
	_, all := needed(0)
	best := sort.Search(all, func(longest int) bool { _, total := needed(longest); return total <= picks })
	shares, total := needed(best)
	tighter, _ := needed(max(0, best-1))
	for i := range shares {
		extra := min(picks-total, tighter[i]-shares[i])
		shares[i], total = shares[i]+extra, total+extra
	}
	return shares
}
