package attribute

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/window"
)

// blameWithoutSuspects returns a step's Blame with all but its commit lists filled in: the last
// good and first bad commits, and what changed there in the machine or the workload.
func (t *timeline) blameWithoutSuspects(step *foundStep) Blame {
	good, bad := step.gaps[0].good, step.gaps[0].bad
	b := Blame{
		LastGood: t.summarize(good), FirstBad: t.summarize(bad),
		Environment: t.changeInSnapshots(step),
		Workload:    t.changeInFacts(step, func(run *ingest.Run) measure.Facts { return run.Workload }, snapshot.DiffFacts),
		BothLevels:  t.commitAtBothLevels(step),
	}
	if t.inHead(bad) && !t.MainLine[bad] {
		b.Committed = t.Commits[bad].Time
	}
	for _, d := range t.changeInFacts(step, func(run *ingest.Run) measure.Facts { return run.Machine }, snapshot.CompareFacts) {
		if !slices.Contains(b.Environment, d) {
			b.Environment = append(b.Environment, d)
		}
	}
	if len(b.Environment) == 0 && t.snapshots[bad] != nil {
		b.Faults, b.SameMachine = snapshot.Compare(nil, t.snapshots[bad]), t.snapshots[good] != nil
	}
	return b
}

// changeInSnapshots returns the differences between the machine snapshots on either side of a step,
// or nil. It tries the step's gaps in order, and returns the first that shows any. A commit without
// a snapshot uses the nearest one on its side of the step.
func (t *timeline) changeInSnapshots(step *foundStep) []snapshot.Difference {
	if len(t.snapshots) == 0 {
		return nil
	}
	var earlier, later *snapshot.Snapshot
	for _, at := range step.chain.at[step.From:step.At] {
		earlier = cmp.Or(t.snapshots[at], earlier)
	}
	for _, at := range step.chain.at[step.At:step.To] {
		later = cmp.Or(later, t.snapshots[at])
	}
	for _, g := range step.gaps {
		if differences := snapshot.Compare(cmp.Or(t.snapshots[g.good], earlier), cmp.Or(t.snapshots[g.bad], later)); len(differences) > 0 {
			return differences
		}
	}
	return nil
}

// changeInFacts is changeInSnapshots for the machine or workload facts in result files. It leaves
// out a fact that also varies among the nearby commits on both sides of the step, since the metric
// does not follow it there.
func (t *timeline) changeInFacts(step *foundStep, factsOf func(*ingest.Run) measure.Facts, compare func(before, after map[string]string) []snapshot.Difference) []snapshot.Difference {
	const nearby = 5 // commits on each side
	between := func(before, after int) []snapshot.Difference {
		return compare(t.factsAt(before, step.chain.series, factsOf), t.factsAt(after, step.chain.series, factsOf))
	}
	variesWithin := func(commits []int, fact string) bool {
		for i := 1; i < len(commits); i++ {
			if slices.ContainsFunc(between(commits[i-1], commits[i]), func(d snapshot.Difference) bool { return d.Fact == fact }) {
				return true
			}
		}
		return false
	}
	before, after := step.chain.at[max(step.From, step.At-nearby):step.At], step.chain.at[step.At:min(step.To, step.At+nearby)]
	for _, g := range step.gaps {
		differences := slices.DeleteFunc(between(g.good, g.bad), func(d snapshot.Difference) bool {
			return variesWithin(before, d.Fact) && variesWithin(after, d.Fact)
		})
		if len(differences) > 0 {
			return differences
		}
	}
	return nil
}

// factsAt returns the facts of the runs that gave a series its value at a commit. Where the runs
// disagree, a fact lists their values.
func (t *timeline) factsAt(at int, s *series, factsOf func(*ingest.Run) measure.Facts) map[string]string {
	runs := t.runsAt[at]
	if len(runs) == 1 {
		return factsOf(runs[0])
	}
	values := map[string][]string{}
	for _, run := range runs {
		if facts := factsOf(run); len(facts) > 0 && s.isIn(run) {
			for name, value := range facts {
				values[name] = append(values[name], value)
			}
		}
	}
	facts := map[string]string{}
	for name, list := range values {
		slices.Sort(list)
		facts[name] = strings.Join(slices.Compact(list), "; ")
	}
	return facts
}

// commitAtBothLevels returns a commit whose separate runs gave both the old and the new level of a
// step, or nil. The same code then gave both, so the machine changed.
//
// One outlier must not hide a regression. So the levels must be far apart compared with the noise,
// and the commit must be either the first bad one, or the nearest rerun commit before the step with
// at least half of its runs at the new level.
func (t *timeline) commitAtBothLevels(step *foundStep) *window.Summary {
	const nearby = 10 // commits on each side
	c := step.chain
	if len(c.reruns) == 0 {
		return nil
	}
	runsBefore, runsAfter := c.runValues(max(step.From, step.At-nearby), step.At), c.runValues(step.At, min(step.To, step.At+nearby))
	levels := twoLevels{levelOf(runsBefore, step.Before, step.After), levelOf(runsAfter, step.After, step.Before)}
	if !levels.areDistinctIn(slices.Concat(runsBefore, runsAfter)) {
		return nil
	}
	for _, at := range slices.Backward(c.at[step.From:step.At]) {
		if runs := c.reruns[at]; runs != nil {
			old, changed := levels.count(runs)
			if old > 0 && 2*changed >= len(runs) {
				return new(t.summarize(at))
			}
			if old == len(runs) && at == c.at[step.At-1] {
				return nil // the last good commit was run again, and is still good
			}
			break
		}
	}
	if old, changed := levels.count(c.reruns[c.at[step.At]]); old > 0 && changed > 0 {
		return new(t.summarize(c.at[step.At]))
	}
	return nil
}

// runValues returns the value of each separate run of the chain's points from index from up to to.
func (c *chain) runValues(from, to int) (values []float64) {
	for i := from; i < to; i++ {
		if reruns := c.reruns[c.at[i]]; reruns != nil {
			values = append(values, reruns...)
		} else {
			values = append(values, c.points[i].Value)
		}
	}
	return values
}

// levelOf estimates the level on one side of a step: the median of the runs that are nearer to that
// side's fitted level than to the other's, or the fitted level if there are none. The fitted level
// alone can mislead: if the side has few commits, one that gave both levels pulls it between them.
func levelOf(runs []float64, fitted, other float64) float64 {
	near := slices.DeleteFunc(slices.Clone(runs), func(v float64) bool { return math.Abs(v-fitted) > math.Abs(v-other) })
	if len(near) == 0 {
		return fitted
	}
	return arith.Median(near)
}

// twoLevels are the levels on either side of a step.
type twoLevels struct{ before, after float64 }

// count returns how many of the values lie within a quarter of the step from each level. At the old
// level they must also be within a tenth of it, or a huge outlier would make a slow run look good.
func (l twoLevels) count(values []float64) (atBefore, atAfter int) {
	tolerance := math.Abs(l.after-l.before) / 4
	for _, v := range values {
		if math.Abs(v-l.before) <= min(tolerance, math.Abs(l.before)/10) {
			atBefore++
		} else if math.Abs(v-l.after) <= tolerance {
			atAfter++
		}
	}
	return atBefore, atAfter
}

// areDistinctIn reports whether the runs cluster at the two levels: their median distance from the
// nearer level is at most an eighth of the step. For normal noise that puts the levels over five
// standard deviations apart.
func (l twoLevels) areDistinctIn(runs []float64) bool {
	var distances []float64
	for _, v := range runs {
		distances = append(distances, min(math.Abs(v-l.before), math.Abs(v-l.after)))
	}
	return arith.Median(distances) <= math.Abs(l.after-l.before)/8
}
