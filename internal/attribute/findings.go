package attribute

import (
	"cmp"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
)

// group returns the inquiries by the place of their change, the gravest first.
func (a *attributor) group() (groups [][]*inquiry) {
	slices.SortStableFunc(a.cases, func(x, y *inquiry) int {
		return cmp.Or(
			falseFirst(!x.Stands(), !y.Stands()), falseFirst(x.Recovered, y.Recovered), falseFirst(!x.Worse, !y.Worse),
			falseFirst(x.series.partOf != "", y.series.partOf != ""), cmp.Compare(y.size(), x.size()),
		)
	})
	index := map[[2]int]int{}
	for _, q := range a.cases {
		place := [2]int{q.gaps[0].good, q.gaps[0].bad}
		if _, seen := index[place]; !seen {
			index[place], groups = len(groups), append(groups, nil)
		}
		groups[index[place]] = append(groups[index[place]], q)
	}
	return groups
}

// newFinding names everyone whom any of the changes does: two metrics can move at one place
// for two reasons.
func newFinding(group []*inquiry) Finding {
	f := Finding{Blame: Blame{LastGood: group[0].LastGood, FirstBad: group[0].FirstBad}}
	for _, q := range group {
		f.Changes = append(f.Changes, q.Change)
		f.Suspects, f.Cleared, f.Next = append(f.Suspects, q.Suspects...), append(f.Cleared, q.Cleared...), append(f.Next, q.Next...)
		f.Older = max(f.Older, q.Older)
		if len(f.Environment) == 0 {
			f.Environment = q.Environment
		}
	}
	slices.SortStableFunc(f.Suspects, func(x, y Suspect) int {
		return cmp.Or(falseFirst(x.OffPath, y.OffPath), falseFirst(x.Outside, y.Outside))
	})
	f.Suspects = distinct(f.Suspects, func(s Suspect) history.Hash { return s.Hash })
	f.Cleared = distinct(f.Cleared, func(c Cleared) history.Hash { return c.Hash })
	f.Next = distinct(f.Next, hashOf)
	return f
}

func hashOf(c window.Summary) history.Hash { return c.Hash }

// distinct keeps the first element for each commit.
func distinct[T any](list []T, commit func(T) history.Hash) []T {
	seen := map[history.Hash]bool{}
	return slices.DeleteFunc(list, func(element T) bool {
		hash := commit(element)
		repeated := seen[hash]
		seen[hash] = true
		return repeated
	})
}
