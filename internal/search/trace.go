package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

const (
	// maxConfirmations is how many positions are tested for one lead before the search gives up on it.
	maxConfirmations = 3
	// maxUntraced is how many leads of one range may be bisected in vain. The other leads are then
	// reported for the whole range, since a gradual slowdown of many metrics would cost a bisection
	// for each.
	maxUntraced = 2
	// remainderDeviations is how large, in standard errors, the part of a difference that known steps
	// do not explain must be for the search to look for more steps.
	remainderDeviations = 3
)

// tracer finds the steps that make up the differences between the ends of a range. Its methods run
// commits as they need to, and add what they find to steps.
type tracer struct {
	*bench
	branch   func(history.Hash) Line
	leadGoal evidence // what a difference needs before it is bisected

	remembered []Step // of earlier jobs; resume takes the unfinished ones out
	steps      []Step // those found by this job
}

func newTracer(b *bench, plan Plan) *tracer {
	t := &tracer{bench: b, branch: plan.Branch, leadGoal: suggested, remembered: plan.Steps}
	if plan.ProveFirst {
		t.leadGoal = proved
	}
	return t
}

// traceAll compares the ends of a line in every metric, and finds the steps of each difference. It
// returns the comparison, and whether later jobs can skip this line. They cannot if the search
// stopped, or if a slowdown over the threshold was too noisy to be cleared or to become a lead.
func (t *tracer) traceAll(line Line) (changes []Change, settled bool) {
	changes = t.trace(line, comparison{goal: t.leadGoal, continues: true})
	for i, change := range changes {
		// The proof of a step in the range also shows that the range's own difference was real.
		if sum, _, _ := t.sumOfSteps(line, change.Key); change.evidence == suggested && sum*change.Difference.Mean > 0 {
			changes[i].evidence = proved
			changes[i].Verdict = changes[i].verdict()
		}
	}
	anyUndecided := slices.ContainsFunc(changes, func(c Change) bool { return c.evidence == undecided && c.Difference.Mean >= t.thresholdOf(c.Key) })
	return changes, t.stopped == nil && !anyUndecided
}

// trace compares the ends of a line in c's metrics, bisects the leads, and adds the steps that it
// finds to t.steps. It returns the comparison of the ends. If the search stops during that
// comparison, a slowdown that merely looks likely is kept as an unconfirmed step.
func (t *tracer) trace(line Line, c comparison) []Change {
	c.purpose = Comparing
	if len(line) == 2 {
		c.goal = proved // there is nothing to bisect, so this comparison is the confirmation
	}
	changes := t.compareEnds(line, c)
	leads := withEvidence(changes, suggested)
	if t.stopped != nil {
		leads = slices.DeleteFunc(slices.Clone(changes), func(change Change) bool {
			return change.evidence < suggested && (change.Difference.Mean < 0 || !t.promising(change))
		})
	}
	t.traceLeads(line, leads)
	// If the ends are equal although a known step lies between them, another step must cancel it.
	for _, change := range changes {
		if change.evidence < suggested {
			t.traceRemainder(line, change.Key)
		}
	}
	return changes
}

// traceLeads bisects each lead that has no known step on the line, and adds the results to t.steps.
// It then looks for further steps wherever those do not add up to the whole difference.
func (t *tracer) traceLeads(line Line, leads []Change) {
	open := t.untracedLeads(line, leads)
	for untraced := 0; len(open) > 0; open = t.untracedLeads(line, open) {
		if len(line) == 2 || untraced == maxUntraced {
			t.addSteps(line, open, len(line) == 2)
			break
		}
		// The clearest lead is the cheapest to bisect, and its culprit often explains the others.
		lead := slices.MaxFunc(open, func(a, b Change) int { return cmp.Compare(signalToNoise(a), signalToNoise(b)) })
		var traced bool
		open, traced = t.traceLead(line, lead, open)
		if !traced {
			untraced++
		}
	}
	for _, lead := range leads {
		t.traceRemainder(line, lead.Key)
	}
}

func signalToNoise(c Change) float64 {
	return math.Abs(c.Difference.Mean) / (c.Difference.StdErr + 1e-6)
}

// traceLead bisects one lead, tests all the open leads at the position that it finds, and adds
// those that are proved there to t.steps. If the lead is not confirmed there, it tries again, up to
// maxConfirmations times, and then records the lead for the whole line.
//
// It returns the other leads that are still worth tracing. Traced is true if the lead's step was
// proved, or was recorded as unfinished for the next job.
func (t *tracer) traceLead(line Line, lead Change, open []Change) (others []Change, traced bool) {
	search := newBisection(t.bench, line, lead)
	without := func(changes []Change) []Change {
		return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.Key == lead.Key })
	}
	for failed := 0; failed < maxConfirmations; {
		gap := search.narrow()
		changes := t.compareEnds(gap, comparison{keys: keysOf(open), goal: proved, purpose: Confirming})
		// The test is one-sided: a change the other way is not what was sought, and so is likelier to be chance.
		changes = slices.DeleteFunc(changes, func(c Change) bool {
			sought, _ := findChange(open, c.Key)
			return c.Difference.Mean*sought.Difference.Mean < 0
		})
		if moved := withEvidence(changes, proved); len(moved) > 0 {
			t.addSteps(gap, moved, len(gap) == 2)
		}
		result, _ := findChange(changes, lead.Key)
		switch {
		case result.evidence == proved:
			return without(open), true
		case t.stopped != nil, result.evidence == suggested: // more runs might prove it, and the next job makes them
			t.addUnfinished(line, search.remainingRange(), lead)
			return without(open), true
		case !search.endsAreUsable(gap):
			continue // one of the two does not run, so the gap widens
		}
		search.refute(gap)
		failed++
		if lead.evidence < proved { // the lead itself may have been noise
			again := t.compareEnds(line, comparison{keys: keysOf(open), goal: proved, purpose: Comparing})
			if t.stopped != nil {
				continue
			}
			open = withEvidence(again, suggested)
			lead, _ = findChange(again, lead.Key)
			if lead.evidence < suggested {
				return open, false
			}
		}
	}
	t.addSteps(line, []Change{lead}, false)
	return without(open), false
}

// addSteps records the changes as steps that span the whole line. A proved change is confirmed, and
// any other is unfinished. If blame is set, the line's last commit is the culprit of the proved
// ones.
func (t *tracer) addSteps(line Line, changes []Change, blame bool) {
	for _, change := range changes {
		step := Step{From: line.first(), To: line.last(), Before: line.first(), After: line.last(), Changes: []Change{change}}
		step.Confirmed = change.evidence == proved
		step.Unfinished = !step.Confirmed
		if blame && step.Confirmed {
			step.Culprit = line.last()
		}
		t.add(step)
	}
}

// addUnfinished records a lead on a line as an unfinished step, whose suspects are the commits of
// open. If it overlaps an unfinished step from the same comparison, the two are merged, as they
// probably have one cause.
func (t *tracer) addUnfinished(line, open Line, lead Change) {
	step := Step{
		From: open.first(), To: open.last(), Before: line.first(), After: line.last(),
		Changes: []Change{lead}, Confirmed: lead.evidence == proved, Unfinished: true,
	}
	for i, other := range t.steps {
		from, to := line.Index(other.From), line.Index(other.To)
		first, last := line.Index(step.From), line.Index(step.To)
		if other.Unfinished && other.Confirmed == step.Confirmed && other.Before == step.Before && other.After == step.After && from < last && first < to {
			step.From, step.To = line[min(from, first)].Hash, line[max(to, last)].Hash
			t.steps[i].From, t.steps[i].To = step.From, step.To
			break
		}
	}
	t.add(step)
}

// add appends a step to t.steps. If one with the same range, culprit and state is there, that one
// gets the step's new metrics instead.
func (t *tracer) add(step Step) {
	i := slices.IndexFunc(t.steps, func(s Step) bool {
		return s.From == step.From && s.To == step.To && s.Culprit == step.Culprit && s.Confirmed == step.Confirmed && s.Unfinished == step.Unfinished
	})
	if i < 0 {
		t.steps = append(t.steps, step)
		return
	}
	for _, change := range step.Changes {
		if _, known := findChange(t.steps[i].Changes, change.Key); !known {
			t.steps[i].Changes = append(t.steps[i].Changes, change)
		}
	}
}

// stepsIn returns the steps of a metric that lie on a line: this job's, and earlier jobs'.
func (t *tracer) stepsIn(line Line, key measure.Key) []Step {
	return slices.DeleteFunc(slices.Concat(t.steps, t.remembered), func(s Step) bool {
		_, moved := findChange(s.Changes, key)
		return !moved || line.between(s.From, s.To) == nil
	})
}

// untracedLeads returns the leads whose metrics have no known step on the line.
func (t *tracer) untracedLeads(line Line, leads []Change) []Change {
	return slices.DeleteFunc(slices.Clone(leads), func(lead Change) bool { return len(t.stepsIn(line, lead.Key)) > 0 })
}

// sumOfSteps returns the total size of a metric's confirmed steps on a line, the variance of that
// total, and the steps themselves.
func (t *tracer) sumOfSteps(line Line, key measure.Key) (sum, variance float64, steps []Step) {
	for _, step := range t.stepsIn(line, key) {
		if change, _ := findChange(step.Changes, key); step.Confirmed {
			sum += change.Difference.Mean
			variance += change.Difference.StdErr * change.Difference.StdErr
			steps = append(steps, step)
		}
	}
	return sum, variance, steps
}

// traceRemainder looks for further steps of a metric in the parts of a line between its confirmed
// steps. It does so only if those steps do not add up to the difference between the ends, or if one
// of them is reverted within the line and so cannot be the change that lasted.
func (t *tracer) traceRemainder(line Line, key measure.Key) {
	sum, variance, steps := t.sumOfSteps(line, key)
	if len(steps) == 0 || t.stopped != nil {
		return
	}
	cuts, reverted := []int{0, len(line) - 1}, false
	for _, step := range steps {
		to := line.Index(step.To)
		cuts = append(cuts, line.Index(step.From), to)
		if revert := line.Index(line[to].RevertedBy); revert > 0 {
			cuts, reverted = append(cuts, revert-1, revert), true
		}
	}
	// Estimate the whole difference again, as the search has added runs and improved the noise estimate.
	s := t.series[key]
	whole, _ := s.difference(line.first(), line.last(), 0, s.noise(t.threshold))
	remainder, stdErr := math.Abs(whole.Mean-sum), math.Sqrt(variance+whole.StdErr*whole.StdErr)
	if !reverted && (remainder < t.thresholdOf(key) || remainder < remainderDeviations*stdErr) {
		return
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i := 1; i < len(cuts); i++ {
		if part := line[cuts[i-1] : cuts[i]+1]; !t.overlapsKnownStep(part, line, key) {
			t.trace(part, comparison{keys: t.addUnexplainedMetrics(part, line, key), goal: t.leadGoal})
		}
	}
}

func (t *tracer) overlapsKnownStep(part, line Line, key measure.Key) bool {
	first, last := line.Index(part.first()), line.Index(part.last())
	return slices.ContainsFunc(t.stepsIn(line, key), func(s Step) bool { return line.Index(s.From) < last && first < line.Index(s.To) })
}
