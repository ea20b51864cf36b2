package changepoint

import (
	"slices"
)

// reconcile returns the final steps of series i, given those of its adjusted model, and the steps of
// its measured model that were switches of machine.
//
// The adjustment sharpens a step that only this metric has. It adds nothing to a step that the peers
// share, because it learnt of that step from the peers. So shared steps are taken from the measured
// model, and the others from the adjusted one. A measured step is dropped only if the adjustment explains it.
func (table *peerTable) reconcile(i int, adjustedSteps []Step, measured, adjusted []*model, g gate) (steps []Step, switches []Dismissal) {
	raw := measured[i]
	var own, sharedOnceAdjusted []Step
	for _, s := range adjustedSteps {
		if table.isShared(i, s, adjusted) {
			sharedOnceAdjusted = append(sharedOnceAdjusted, s)
			continue
		}
		own = append(own, s)
	}
	segments, _ := raw.withoutRounding(raw)
	for _, s := range raw.steps(segments, g) {
		k := raw.boundaryNearest(s.At)
		left, right := raw.segments[k-1], raw.segments[k]
		switch {
		case slices.ContainsFunc(sharedOnceAdjusted, s.overlaps) || !raw.isSwitch[k] && table.isShared(i, s, measured):
			s.Shared = true
			steps, own = append(steps, s), slices.DeleteFunc(own, s.overlaps)
		case slices.ContainsFunc(own, func(o Step) bool { return s.goesLike(o) && left.from < o.At && o.At < right.to }):
			// The adjusted model has this step, and places it better.
		case adjusted[i].keepsJump(left, right):
			steps = append(steps, s)
		case raw.isSwitch[k]:
			switches = append(switches, Dismissal{s.At, s.Before, s.After, SharedSwitch})
		}
	}
	steps = append(steps, own...)
	slices.SortStableFunc(steps, func(a, b Step) int { return a.At - b.At })
	return slices.CompactFunc(steps, func(a, b Step) bool { return a.At == b.At }), switches
}

// isShared reports whether at least half the peers of series i have a step where its own may lie.
func (table *peerTable) isShared(i int, step Step, models []*model) bool {
	peers, stepping := table.peersAt(i, models[i].Commits[step.At]), 0
	for _, p := range peers {
		m := models[p.series]
		stepping += oneIf(m.hasStepIn(step.surroundingsIn(m.Commits, models[i].Commits)))
	}
	return stepping > 0 && 2*stepping >= len(peers)
}

// keepsJump reports whether most of the jump between two segments of another model is left in this trace.
func (t trace) keepsJump(left, right segment) bool {
	jump := roughMedian(right.head(memory).of(t.x)) - roughMedian(left.tail(memory).of(t.x))
	return jump/(right.first()-left.last()) > 1-levelTolerance
}

func (s Step) goesLike(other Step) bool { return (s.After > s.Before) == (other.After > other.Before) }

// overlaps reports whether another step goes the same way and lies about where this one may.
func (s Step) overlaps(other Step) bool {
	return s.goesLike(other) && slices.ContainsFunc(s.Positions, func(p Position) bool { return abs(p.At-other.At) <= sameStep })
}

// surroundings returns the points at which another estimate of this step may start.
func (s Step) surroundings() span {
	first, last := s.At, s.At
	for _, p := range s.Positions {
		first, last = min(first, p.At), max(last, p.At)
	}
	return span{first - sameStep, last + sameStep + 1}
}

// surroundingsIn returns them as points of another series, given its commits and those of the step's own.
func (s Step) surroundingsIn(other, own []int) span {
	p := s.surroundings()
	first, _ := slices.BinarySearch(other, own[p.from+sameStep])
	last, _ := slices.BinarySearch(other, own[p.to-sameStep-1])
	return span{first - sameStep, last + sameStep + 1}
}

// hasStepIn reports whether a segment starts within p, other than by a switch of machine.
func (m *model) hasStepIn(p span) bool {
	return slices.Contains(m.isSwitch[m.segmentFrom(max(1, p.from)):m.segmentFrom(max(1, p.to))], false)
}

// segmentFrom returns the first segment that starts at or after a point, or their number.
func (m *model) segmentFrom(at int) int {
	k, _ := slices.BinarySearchFunc(m.segments, at, func(g segment, at int) int { return g.from - at })
	return k
}

// boundaryNearest returns the segment, other than the first, that starts nearest to a point. There must be one.
func (m *model) boundaryNearest(at int) int {
	k := min(m.segmentFrom(at), len(m.segments)-1)
	if k > 1 && abs(m.segments[k-1].from-at) < abs(m.segments[k].from-at) {
		return k - 1
	}
	return k
}
