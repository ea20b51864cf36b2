package changepoint

import (
	"fmt"
	"math"
	"slices"
)

// result reports on series i. It has two models: measured fits the values before the peers' machine
// effect is taken out, and adjusted after. For a series without peers they are the same.
func (table *peerTable) result(i int, measuredModels, adjustedModels []*model, g gate) Result {
	measured, adjusted := measuredModels[i], adjustedModels[i]
	segments, flips := adjusted.withoutRounding(measured)
	steps, switches := adjusted.steps(segments, g), []Dismissal(nil)
	if measured != adjusted {
		steps, switches = table.reconcile(i, steps, measuredModels, adjustedModels, g)
	}
	result := Result{
		Steps: steps, Drifts: adjusted.drifts(segments), Dismissed: slices.Concat(measured.namedMachineJumps(), flips, switches),
		Noise: measured.relative(measured.noise[len(measured.x)-1].scale, measured.segments[len(measured.segments)-1].last()),
	}
	slices.SortStableFunc(result.Dismissed, func(a, b Dismissal) int { return a.At - b.At })
	if n := len(measured.x); n < minPoints && len(result.Steps)+len(result.Drifts)+len(result.Dismissed) == 0 &&
		reachesThreshold(measured.Points[0].Value, measured.Points[n-1].Value, measured.threshold) {
		result.Undecided = fmt.Sprintf("%d commits are too few to tell a change of this size from noise; "+
			"measure more commits, or take more samples at each", n)
	}
	return result
}

// levelsAt returns the levels on either side of the boundary before segments[i].
func (t trace) levelsAt(segments []segment, i int) (before, after float64) {
	_, before = t.ends(segments[i-1])
	after, _ = t.ends(segments[i])
	return before, after
}

// withoutRounding joins the model's segments where the measured values only flip in their last digit.
// It returns the joined segments and the flips.
func (m *model) withoutRounding(measured *model) (segments []segment, flips []Dismissal) {
	segments = m.joinWhere(m.segments, func(i int) bool {
		if !measured.isRounding(m.segments, i) {
			return false
		}
		if before, after := measured.levelsAt(m.segments, i); reachesThreshold(before, after, m.threshold) {
			flips = append(flips, Dismissal{m.segments[i].from, before, after, Rounding})
		}
		return true
	})
	return segments, flips
}

// steps describes the boundaries between the segments that reach the threshold.
func (m *model) steps(segments []segment, g gate) (steps []Step) {
	earliest := 0
	for i := 1; i < len(segments); i++ {
		left, right := segments[i-1], segments[i]
		before, after := m.levelsAt(segments, i)
		if !reachesThreshold(before, after, m.threshold) || !m.isSudden(left, right) {
			continue
		}
		positions := m.positions(left, right, earliest)
		step := Step{
			At: positions[0].At, Before: before, After: after, Positions: positions,
			Recovered: m.recovers(left, segments[i:]), Unconfirmed: m.restsOnOneRun(right) || m.mayBeRounding(left, right),
		}
		if !g.lastsLongEnough(m, left, right) {
			step.Weak = !g.isLargeEnough(m, left, right, falseAlarmRate)
			step.Unconfirmed = step.Unconfirmed || !g.isLargeEnough(m, left, right, nightlyAlarmRate)
		}
		steps, earliest = append(steps, step), step.At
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

// isUndone reports whether a series is back at its old level, or beyond it. What remains of the jump
// must be within the tolerance, and small beside the jump.
func isUndone(jump, remaining, tolerance float64) bool {
	return remaining*math.Copysign(1, jump) <= min(levelTolerance*math.Abs(jump), tolerance)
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
		if i > 0 && reachesThreshold(previous, first, m.threshold) && m.isSudden(segments[i-1], g) {
			sinceStep = len(moves)
		} else if i > 0 {
			add(Drift{g.from - 1, g.from, previous, first})
		}
		if g.slope != 0 {
			add(Drift{g.from, g.to - 1, first, last})
		}
		previous = last
	}
	return slices.DeleteFunc(moves, func(d Drift) bool { return !reachesThreshold(d.Before, d.After, m.threshold) || d.To-d.From < 2 })
}
