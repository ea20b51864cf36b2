package prune

import (
	"fmt"
	"slices"
	"sort"

	"github.com/perfprune/perfprune/internal/history"
)

// applyBudget defers the recent commits that do not fit. Forced commits use the budget up too,
// but never the newest candidate's share of it; those under test are outside it.
func (p *pruner) applyBudget() {
	budget := p.options.Budget
	if budget == 0 {
		return
	}
	candidates := map[history.Hash]*Commit{}
	queued := map[history.Hash]bool{}
	for i := range p.result.Commits {
		switch c := &p.result.Commits[i]; {
		case c.Reason == Recent || c.Reason == Tip: // a tip is the newest candidate, so it is always taken
			candidates[c.Hash] = c
		case c.Queued:
			queued[c.Hash] = true
			if c.Reason != UnderTest {
				budget--
			}
		}
	}
	runs := [][]*Commit{nil} // candidates, newest first, split where a commit has or will have results
	for _, c := range slices.Backward(p.window.Commits) {
		if last := len(runs) - 1; candidates[c.Hash] != nil {
			runs[last] = append(runs[last], candidates[c.Hash])
		} else if len(runs[last]) > 0 && (p.measured[c.Hash] || queued[c.Hash]) {
			runs = append(runs, nil)
		}
	}
	for _, c := range leftOver(runs, max(1, budget)) {
		c.Reason, c.Queued = OverBudget, false
		c.Detail = fmt.Sprintf("left for a later run by --budget %d", p.options.Budget)
	}
}

// leftOver takes the first element of the first run, and budget-1 others so that the longest
// stretch that is left of any run is as short as it can be. It returns what it did not take.
func leftOver[T any](runs [][]T, budget int) (left []T) {
	if len(runs[0]) == 0 {
		return nil
	}
	runs = slices.Clone(runs)
	runs[0] = runs[0][1:]
	for i, taken := range share(runs, budget-1) {
		// Each of the taken elements follows one of taken+1 stretches of nearly equal length.
		run, rest := runs[i], len(runs[i])-taken
		for stretches := taken + 1; stretches > 0; stretches-- {
			length := rest / stretches
			left = append(left, run[:length]...)
			run, rest = run[min(length+1, len(run)):], rest-length
		}
	}
	return left
}

// share says how many picks each run gets. Taking k of n elements leaves stretches of
// n/(k+1), rounded down. Picks beyond what the best bound needs go to the newest runs.
func share[T any](runs [][]T, picks int) []int {
	needed := func(longest int) (shares []int, total int) {
		for _, run := range runs {
			shares, total = append(shares, len(run)/(longest+1)), total+len(run)/(longest+1)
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
