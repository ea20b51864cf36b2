package changepoint

import (
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/arith"
)

// withoutNamedMachines takes out the difference between the kinds of machine that the results name.
//
// A kind's offset is the median jump where the series switches between it and a kind whose offset is
// known, starting from the kind that is used most. That takes several switches: one lasting change
// of machine cannot be told from a commit that landed on the same day, and stays a step.
func (t trace) withoutNamedMachines() trace {
	uses := map[string]int{}
	for _, machine := range t.Machines {
		uses[machine]++
	}
	delete(uses, "")
	if len(uses) < 2 {
		return t
	}
	commonest := slices.MaxFunc(slices.Sorted(maps.Keys(uses)), func(a, b string) int { return uses[a] - uses[b] })
	offsets := map[string]float64{commonest: 0}
	for known := 0; known < len(offsets); {
		known = len(offsets)
		for machine, estimates := range t.offsetEstimates(offsets) {
			if len(estimates) >= machineSwitches-1 {
				offsets[machine] = arith.Median(estimates)
			}
		}
	}
	if len(offsets) == 1 {
		return t
	}
	effect := make([]float64, len(t.x))
	for i, machine := range t.Machines {
		effect[i] = offsets[machine]
	}
	return t.without(effect)
}

// offsetEstimates returns, for each machine without an offset, what each of its switches from or to
// a machine with one implies.
func (t trace) offsetEstimates(offsets map[string]float64) map[string][]float64 {
	estimates := map[string][]float64{}
	for i := 1; i < len(t.x); i++ {
		for _, pair := range [][2]int{{i - 1, i}, {i, i - 1}} {
			base, hasBase := offsets[t.Machines[pair[0]]]
			machine := t.Machines[pair[1]]
			if _, has := offsets[machine]; hasBase && !has && machine != "" {
				estimates[machine] = append(estimates[machine], base+t.x[pair[1]]-t.x[pair[0]])
			}
		}
	}
	return estimates
}

// namedMachineJumps returns the jumps that withoutNamedMachines took out.
func (t trace) namedMachineJumps() (jumps []Dismissal) {
	for i := 1; i < len(t.effect); i++ {
		before, after := t.Points[i-1].Value, t.Points[i].Value
		if t.effect[i] != t.effect[i-1] && reachesThreshold(before, after, t.threshold) &&
			!reachesThreshold(t.invert(t.x[i-1]), t.invert(t.x[i]), t.threshold) {
			jumps = append(jumps, Dismissal{i, before, after, NamedMachine})
		}
	}
	return jumps
}
