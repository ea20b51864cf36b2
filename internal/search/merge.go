package search

import (
	"slices"
)

// searchMerges replaces each step of t.steps whose culprit is a merge with the steps that
// searchMerge finds for it.
func (t *tracer) searchMerges() {
	var steps []Step
	for _, step := range t.steps {
		steps = append(steps, t.searchMerge(step)...)
	}
	t.steps = steps
}

// searchMerge bisects the branch that a step's culprit merged, and returns the steps that replace
// it. Commits of the branch take the blame for a metric if each is proved against its own parent,
// and together they account for more than half of its change. Other metrics stay with the merge. A
// step whose culprit is no merge is returned unchanged.
func (t *tracer) searchMerge(merge Step) []Step {
	if merge.Culprit.IsZero() || t.branch == nil || t.stopped != nil {
		return []Step{merge}
	}
	branch := t.branch(merge.Culprit)
	if len(branch) < 2 {
		return []Step{merge}
	}
	inside := &tracer{bench: t.bench, branch: t.branch, leadGoal: suggested}
	inside.trace(branch, comparison{keys: keysOf(merge.Changes), goal: suggested})
	inside.steps = slices.DeleteFunc(inside.steps, func(s Step) bool {
		return s.Culprit.IsZero() || branch[branch.Index(s.To)].BackMerge
	})
	var accounted []Change
	merge.Changes = slices.DeleteFunc(slices.Clone(merge.Changes), func(change Change) bool {
		sum, _, _ := inside.sumOfSteps(branch, change.Key)
		if sum/change.Difference.Mean <= 0.5 {
			return false
		}
		accounted = append(accounted, change)
		return true
	})
	var steps []Step
	for _, step := range inside.steps {
		step.Changes = slices.DeleteFunc(step.Changes, func(change Change) bool {
			whole, ok := findChange(accounted, change.Key)
			return !ok || whole.Difference.Mean*change.Difference.Mean < 0
		})
		if len(step.Changes) > 0 {
			step.From, step.To = merge.From, merge.To
			steps = append(steps, t.searchMerge(step)...)
		}
	}
	if len(merge.Changes) > 0 {
		steps = append(steps, merge)
	}
	return steps
}
