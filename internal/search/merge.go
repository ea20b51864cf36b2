package search

import (
	"slices"
)

// searchMerges looks inside each merge that was blamed. A commit of the merged branch takes the
// blame for a metric if it is proved against its own parent, and accounts for most of the change.
// Whatever it does not account for stays with the merge.
func (t *tracer) searchMerges() {
	var steps []Step
	for _, step := range t.steps {
		steps = append(steps, t.searchMerge(step)...)
	}
	t.steps = steps
}

// searchMerge looks for the culprit among the commits that a merge brought in. A metric stays with the
// merge itself unless those commits account for more than half of its change.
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
