package changepoint

import (
	"slices"
)

// reconcile combines the steps of series i before and after the machine effect is subtracted. It also
// returns the measured steps that were switches of machine.
//
// Subtracting the effect makes a step of this metric alone clearer. It cannot help with a step that the
// peers share, as the effect is computed from their fits. So shared steps come from the measured model,
// and the others from the adjusted one. A measured step is dropped only if the effect explains it.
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
		case slices.ContainsFunc(own, func(o Step) bool { return s.sameDirection(o) && left.from < o.At && o.At < right.to }):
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
		stepping += oneIf(m.hasStepIn(step.searchRangeIn(m.Commits, models[i].Commits)))
	}
	return stepping > 0 && 2*stepping >= len(peers)
}

// keepsJump reports whether the jump between two segments of the measured model is still there in this
// trace, from which the machine effect was subtracted.
func (t trace) keepsJump(left, right segment) bool {
	jump := sampledMedian(right.head(nearbyPoints).of(t.x)) - sampledMedian(left.tail(nearbyPoints).of(t.x))
	return jump/(right.first()-left.last()) > 1-levelTolerance
}

func (s Step) sameDirection(other Step) bool {
	return (s.After > s.Before) == (other.After > other.Before)
}

// overlaps reports whether another step goes the same way and lies about where this one may.
func (s Step) overlaps(other Step) bool {
	return s.sameDirection(other) &&
		slices.ContainsFunc(s.Positions, func(p Position) bool { return abs(p.At-other.At) <= positionTolerance })
}

// searchRange returns the points at which another estimate of this step may start.
func (s Step) searchRange() span {
	first, last := s.At, s.At
	for _, p := range s.Positions {
		first, last = min(first, p.At), max(last, p.At)
	}
	return span{first - positionTolerance, last + positionTolerance + 1}
}

// searchRangeIn returns them as points of another series, given its commits and those of the step's own.
func (s Step) searchRangeIn(other, own []int) span {
	p := s.searchRange()
	first, _ := slices.BinarySearch(other, own[p.from+positionTolerance])
	last, _ := slices.BinarySearch(other, own[p.to-positionTolerance-1])
	return span{first - positionTolerance, last + positionTolerance + 1}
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
