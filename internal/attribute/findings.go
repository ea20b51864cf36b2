package attribute

import (
	"cmp"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// groupByPlace groups the steps that lie at one place in history. The groups, and the steps in each,
// come with the most serious first.
func groupByPlace(steps []*inquiry) (groups [][]*inquiry) {
	steps = slices.Clone(steps)
	slices.SortStableFunc(steps, func(x, y *inquiry) int {
		return cmp.Or(
			compareKinds(x.Change, y.Change), falseFirst(x.BothLevels != nil, y.BothLevels != nil),
			falseFirst(x.Retired, y.Retired), falseFirst(x.Unconfirmed, y.Unconfirmed),
			falseFirst(x.chain.partOf != "", y.chain.partOf != ""), cmp.Compare(y.size(), x.size()),
		)
	})
	votes, index := map[place]float64{}, map[place]int{}
	for _, q := range steps {
		for _, g := range q.gaps {
			votes[g.place] += g.probability
		}
	}
	for _, q := range steps {
		p := q.commonPlace(votes)
		if _, seen := index[p]; !seen {
			index[p], groups = len(groups), append(groups, nil)
		}
		groups[index[p]] = append(groups[index[p]], q)
	}
	return groups
}

// compareKinds puts standing regressions first, then lasting improvements, then what came back.
func compareKinds(x, y Change) int {
	return cmp.Or(falseFirst(x.Recovered, y.Recovered), falseFirst(!x.Worse, !y.Worse))
}

// commonPlace returns, of the places that are nearly as likely as a change's likeliest, the one
// where most metrics moved. Noise would otherwise scatter one event over its neighbours.
func (q *inquiry) commonPlace(votes map[place]float64) place {
	const nearly = 0.25
	best := q.gaps[0].place
	likeliest := slices.MaxFunc(q.gaps, func(x, y gap) int { return cmp.Compare(x.probability, y.probability) })
	for _, g := range q.gaps {
		if g.probability >= nearly*likeliest.probability && votes[g.place] > votes[best] {
			best = g.place
		}
	}
	return best
}

// newFinding makes one finding of a group. Among the changes of the most serious kind, the one with
// the fewest suspects gives the finding its blame.
func newFinding(group []*inquiry) Finding {
	f := Finding{Blame: group[0].Blame}
	named := map[history.Hash]bool{}
	for _, q := range group {
		f.Changes = append(f.Changes, q.Change)
		if compareKinds(q.Change, group[0].Change) != 0 || (q.BothLevels == nil) != (group[0].BothLevels == nil) {
			continue
		}
		if len(q.Suspects)+q.Older < len(f.Suspects)+f.Older {
			f.Blame = q.Blame
		}
		for _, s := range q.Suspects {
			named[s.Hash] = true
		}
	}
	f.Further = len(named) - len(f.Suspects)
	return f
}

func falseFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case y:
		return -1
	}
	return 1
}
