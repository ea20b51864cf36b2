package attribute

import (
	"cmp"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// groupByBracket groups the steps that lie between the same two measured commits. The groups, and
// the steps in each, come with the most serious first.
func groupByBracket(steps []*foundStep) (groups [][]*foundStep) {
	steps = slices.Clone(steps)
	slices.SortStableFunc(steps, func(x, y *foundStep) int {
		return cmp.Or(
			compareKinds(x.Change, y.Change), falseFirst(x.BothLevels != nil, y.BothLevels != nil),
			falseFirst(x.Retired, y.Retired), falseFirst(x.Unconfirmed, y.Unconfirmed),
			falseFirst(x.chain.partOf != "", y.chain.partOf != ""), cmp.Compare(y.size(), x.size()),
		)
	})
	votes, index := map[bracket]float64{}, map[bracket]int{}
	for _, step := range steps {
		for _, g := range step.gaps {
			votes[g.bracket] += g.probability
		}
	}
	for _, step := range steps {
		p := step.commonBracket(votes)
		if _, seen := index[p]; !seen {
			index[p], groups = len(groups), append(groups, nil)
		}
		groups[index[p]] = append(groups[index[p]], step)
	}
	return groups
}

// compareKinds orders changes by seriousness: regressions that have not recovered, then lasting
// improvements, then changes that were later undone.
func compareKinds(x, y Change) int {
	return cmp.Or(falseFirst(x.Recovered, y.Recovered), falseFirst(!x.Worse, !y.Worse))
}

// commonBracket returns the bracket under which a step is grouped. Of its gaps that are at least a
// quarter as likely as its likeliest, it picks the one with the most votes, which are the
// probabilities summed over all steps. Noise would otherwise split one event into findings at
// neighbouring commits.
func (step *foundStep) commonBracket(votes map[bracket]float64) bracket {
	const nearly = 0.25
	best := step.gaps[0].bracket
	likeliest := slices.MaxFunc(step.gaps, func(x, y gap) int { return cmp.Compare(x.probability, y.probability) })
	for _, g := range step.gaps {
		if g.probability >= nearly*likeliest.probability && votes[g.bracket] > votes[best] {
			best = g.bracket
		}
	}
	return best
}

// newFinding makes one finding of a group of steps. Its Blame is that of the change with the fewest
// suspects, among the changes of the most serious kind.
func newFinding(group []*foundStep) Finding {
	f := Finding{Blame: group[0].Blame}
	named := map[history.Hash]bool{}
	for _, step := range group {
		f.Changes = append(f.Changes, step.Change)
		if compareKinds(step.Change, group[0].Change) != 0 || (step.BothLevels == nil) != (group[0].BothLevels == nil) {
			continue
		}
		if len(step.Suspects)+step.Older < len(f.Suspects)+f.Older {
			f.Blame = step.Blame
		}
		for _, s := range step.Suspects {
			named[s.Hash] = true
		}
	}
	f.Further = len(named) - len(f.Suspects)
	return f
}

// falseFirst compares two booleans for sorting, with false before true.
func falseFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case y:
		return -1
	}
	return 1
}
