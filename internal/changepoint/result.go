package changepoint

import (
	"fmt"
	"math"
	"slices"
)

// result reports on series i. It has two models: measured fits the values before the peers' machine
// effect is taken out, and adjusted after. For a series without peers they are the same.
//
// The adjustment sharpens a step that only this metric has. It adds nothing to a step that the peers
// share, because it learnt of that step from the peers. So shared steps are taken from the measured
// model, and the others from the adjusted one.
func (table *peerTable) result(i int, measured, adjusted []*model, g gate) Result {
	raw, clean := measured[i], adjusted[i]
	segments, rounded := clean.withoutRounding(raw)
	steps := clean.steps(segments, raw, g)
	result := Result{
		Drifts:    clean.drifts(segments),
		Dismissed: slices.Concat(raw.namedMachineJumps(), rounded),
		Noise:     raw.relative(raw.noise[len(raw.x)-1].scale, raw.segments[len(raw.segments)-1].last()),
	}
	if raw != clean {
		var own, sharedOnceAdjusted []Step
		for _, s := range steps {
			if table.isShared(i, raw.Commits[s.boundary], adjusted) {
				sharedOnceAdjusted = append(sharedOnceAdjusted, s.Step)
			} else {
				own = append(own, s.Step)
			}
		}
		segments, _ := raw.withoutRounding(raw)
		for _, s := range raw.steps(segments, raw, g) {
			switch {
			case raw.hasStepNear(s.boundary, 0) && (table.isShared(i, raw.Commits[s.boundary], measured) || slices.ContainsFunc(sharedOnceAdjusted, s.overlaps)):
				s.Shared = true
				own = slices.DeleteFunc(own, s.overlaps)
				result.Steps = append(result.Steps, s.Step)
			case !raw.hasStepNear(s.boundary, 0) && !slices.ContainsFunc(own, s.overlaps):
				result.Dismissed = append(result.Dismissed, Dismissal{s.At, s.Before, s.After, SharedSwitch})
			}
		}
		result.Steps = append(result.Steps, own...)
	} else {
		for _, s := range steps {
			result.Steps = append(result.Steps, s.Step)
		}
	}
	slices.SortStableFunc(result.Steps, func(a, b Step) int { return a.At - b.At })
	result.Steps = slices.CompactFunc(result.Steps, func(a, b Step) bool { return a.At == b.At })
	slices.SortStableFunc(result.Dismissed, func(a, b Dismissal) int { return a.At - b.At })
	if n := len(raw.x); n < fewPoints && len(result.Steps)+len(result.Drifts)+len(result.Dismissed) == 0 &&
		reaches(raw.Points[0].Value, raw.Points[n-1].Value, raw.threshold) {
		result.Undecided = fmt.Sprintf("%d commits are too few to tell a change of this size from noise; "+
			"measure more commits, or take more samples at each", n)
	}
	return result
}

// modelStep is a step, and the start of the segment that it leads to.
type modelStep struct {
	Step
	boundary int
}

// overlaps reports whether two steps go the same way and may lie in about the same place.
func (s Step) overlaps(other Step) bool {
	if (s.After > s.Before) != (other.After > other.Before) {
		return false
	}
	return slices.ContainsFunc(s.Positions, func(p Position) bool { return abs(p.At-other.At) <= sameStep })
}

// levelsAt returns the levels on either side of the boundary before segments[i].
func (t trace) levelsAt(segments []segment, i int) (before, after float64) {
	_, before = t.ends(segments[i-1])
	after, _ = t.ends(segments[i])
	return before, after
}

// withoutRounding returns the model's segments joined where the measured values only flip in their
// last digit, and those flips.
func (m *model) withoutRounding(measured *model) (segments []segment, flips []Dismissal) {
	segments = m.joinWhere(m.segments, func(i int) bool {
		if !measured.isRounding(m.segments, i) {
			return false
		}
		if before, after := measured.levelsAt(m.segments, i); reaches(before, after, m.threshold) {
			flips = append(flips, Dismissal{m.segments[i].from, before, after, Rounding})
		}
		return true
	})
	return segments, flips
}

// steps describes the boundaries between the segments that reach the threshold.
func (m *model) steps(segments []segment, measured *model, g gate) (steps []modelStep) {
	earliest := 0
	for i := 1; i < len(segments); i++ {
		left, right := segments[i-1], segments[i]
		before, after := m.levelsAt(segments, i)
		if !reaches(before, after, m.threshold) || !m.isSudden(left, right) {
			continue
		}
		positions := m.positions(left, right, earliest)
		step := Step{
			At: positions[0].At, Before: before, After: after, Positions: positions,
			Recovered: m.recovers(left, segments[i:]), Unconfirmed: m.restsOnOneRun(right),
		}
		if !g.admitsByDuration(m, measured, left, right) {
			step.Weak = !g.admitsBySize(m, left, right, falseAlarmRate)
			mayBeOutliers := len(m.x) >= fewPoints && right.to == len(m.x) && right.len() < confirmingPoints
			step.Unconfirmed = step.Unconfirmed || !g.admitsBySize(m, left, right, nightlyAlarmRate) ||
				mayBeOutliers && !repeatsDiffer(m.Points[left.to-1], m.Points[right.from])
		}
		steps, earliest = append(steps, modelStep{step, right.from}), step.At
	}
	return steps
}

// restsOnOneRun reports whether a segment is the newest point alone, with nothing to confirm it.
// Repeats that differ significantly from those of the point before confirm it. So does another run,
// if all its samples are nearer to the new level.
func (m *model) restsOnOneRun(g segment) bool {
	if g.len() > 1 || g.to < len(m.x) {
		return false
	}
	previous, newest := m.Points[g.from-1], m.Points[g.from]
	if repeatsDiffer(previous, newest) {
		return false
	}
	rerun := newest.Rerun || len(newest.Samples) >= 2*previous.count()
	return !rerun || slices.ContainsFunc(newest.Samples, func(v float64) bool {
		return math.Abs(v-previous.Value) < math.Abs(v-newest.Value)
	})
}

// recovers reports whether the series, having stepped from left to later[0], comes back.
func (m *model) recovers(left segment, later []segment) bool {
	was := left.last()
	jump, tolerance := later[0].first()-was, max(math.Log1p(m.threshold), m.noise[left.to-1].scale)
	for i, g := range later {
		if i > 0 && m.restsOnOneRun(g) {
			break
		}
		if isUndone(jump, g.first()-was, tolerance) || isUndone(jump, g.last()-was, tolerance) {
			return true
		}
	}
	return false
}

// isUndone reports whether what remains of a jump is within the tolerance and at most a third of it,
// or lies on the other side.
func isUndone(jump, remaining, tolerance float64) bool {
	return remaining*math.Copysign(1, jump) <= min(math.Abs(jump)/3, tolerance)
}

// drifts adds up slopes and small steps for as long as they go one way with no reported step between
// them, and returns the sums that reach the threshold.
func (m *model) drifts(segments []segment) []Drift {
	var moves []Drift
	sinceStep := 0 // the first of the moves that may still grow
	add := func(move Drift) {
		last := len(moves) - 1
		switch {
		case move.Before == move.After:
		case last >= sinceStep && (move.After > move.Before) == (moves[last].After > moves[last].Before):
			moves[last].To, moves[last].After = move.To, move.After
		default:
			moves = append(moves, move)
		}
	}
	previous := 0.0
	for i, g := range segments {
		first, last := m.ends(g)
		if i > 0 && reaches(previous, first, m.threshold) && m.isSudden(segments[i-1], g) {
			sinceStep = len(moves)
		} else if i > 0 {
			add(Drift{g.from - 1, g.from, previous, first})
		}
		if g.slope != 0 {
			add(Drift{g.from, g.to - 1, first, last})
		}
		previous = last
	}
	return slices.DeleteFunc(moves, func(d Drift) bool { return !reaches(d.Before, d.After, m.threshold) || d.To-d.From < 2 })
}
