package attribute

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/changepoint"
)

// detection is the outcome of detectChanges for the selected series.
type detection struct {
	steps     []*foundStep
	drifts    []Drift
	dismissed []Dismissal
	// unclear is the chain that looks worst among those with too few results to tell, or nil.
	unclear *chain
	// noise has each series' deviation from run to run as a fraction of its level, where known.
	noise map[*series]float64

	metrics   int // the selected series
	undecided int // those of them with too few results to tell
	warnings  []string
}

// foundStep is a detected step of one series, with the gaps between measured commits where it may
// lie. Detection leaves the Blame of its Change empty, for the blamer and the planner to fill in.
type foundStep struct {
	Change
	chain *chain
	gaps  []gap // the gap that detection chose, then the other plausible ones, likeliest first
	// ranges has the commits of each gap, classified by the blamer. It is empty for a stale step.
	ranges []weightedRange
}

// detectChanges finds the steps, drifts and dismissed jumps of the selected series. It warns of
// metrics that have too few results to decide, or are missing from the newest results.
func detectChanges(ctx context.Context, t *timeline, all []*series, threshold float64) (*detection, error) {
	chains, err := t.analyzeChains(ctx, all, threshold)
	if err != nil {
		return nil, err
	}
	d := &detector{timeline: t, all: all, threshold: threshold, shownCommits: map[int]*PointCommit{}}
	found := &detection{noise: map[*series]float64{}}
	var warnings metricWarnings
	for k, s := range all {
		if !s.selected {
			continue
		}
		found.metrics++
		undecided := t.newestRunLacks(s)
		if undecided {
			newest := t.Commits[t.measured[len(t.measured)-1]]
			warnings.add("", s.name, "missing from the newest results (of "+newest.Hash.Short()+"), so a change since its last result cannot be detected")
		}
		for i, c := range chains[k] {
			found.steps = append(found.steps, d.stepsOf(c)...)
			found.drifts = append(found.drifts, d.driftsOf(c)...)
			found.dismissed = append(found.dismissed, t.dismissalsOf(c)...)
			found.noise[s] = cmp.Or(found.noise[s], c.knownNoise())
			if tip := c.at[len(c.at)-1]; c.Undecided != "" && (i == 0 && t.isRecent(tip) || !t.inHead(tip)) {
				warnings.add("", s.name, c.Undecided)
				found.unclear = worseUnclear(found.unclear, c)
				undecided = true
			}
		}
		if undecided {
			found.undecided++
		}
	}
	found.warnings = warnings.list()
	return found, nil
}

// analyzeChains returns the chains of each series, with their results. The longest chains of all
// series are analyzed together, then the second longest, and so on. Series that --metric leaves out
// take part, because they show what the machine did.
func (t *timeline) analyzeChains(ctx context.Context, all []*series, threshold float64) ([][]*chain, error) {
	chains, byRank := make([][]*chain, len(all)), [][]*chain(nil)
	for k, s := range all {
		chains[k] = t.chainsOf(s)
		for rank, c := range chains[k] {
			if rank == len(byRank) {
				byRank = append(byRank, nil)
			}
			byRank[rank] = append(byRank[rank], c)
		}
	}
	machines := t.machineKinds()
	for _, group := range byRank {
		inputs := make([]changepoint.Series, len(group))
		for i, c := range group {
			inputs[i] = changepoint.Series{
				Points: c.points, Commits: c.at, Machines: machines.of(c), Runs: c.jobRuns(), Background: !c.selected,
			}
		}
		results, err := changepoint.Detect(ctx, inputs, threshold)
		if err != nil {
			return nil, err
		}
		for i, c := range group {
			c.Result = results[i]
		}
	}
	return chains, nil
}

// detector turns the steps and drifts of chains into changes.
type detector struct {
	*timeline
	all          []*series
	threshold    float64
	shownCommits map[int]*PointCommit // shared by the points of all series
}

// stepsOf returns the steps of a chain, except those that a longer chain of the same series
// reports.
func (d *detector) stepsOf(c *chain) (steps []*foundStep) {
	for _, step := range c.Steps {
		if c.covered.Has(c.at[step.At]) {
			continue
		}
		from, _ := c.bounds(step.At - 1)
		_, to := c.bounds(step.At)
		change := Change{
			Shift: c.shift(step.Before, step.After), Recovered: step.Recovered, Shared: step.Shared,
			Unconfirmed: step.Unconfirmed || step.Weak, Weak: step.Weak,
			Retired: d.isRetired(c.series), Latest: c.levelAt(len(c.at) - 1),
			Points: d.pointsOf(c), From: from, At: step.At, To: to,
		}
		change.Parts = d.movedParts(c, change)
		var gaps []gap
		for _, p := range step.Positions {
			gaps = append(gaps, d.gapAt(c, step, p))
		}
		steps = append(steps, &foundStep{Change: change, chain: c, gaps: gaps})
	}
	return steps
}

// driftsOf returns the drifts of a chain that matter in the window, except those that a longer
// chain of the same series reports.
func (d *detector) driftsOf(c *chain) (drifts []Drift) {
	for _, drift := range c.Drifts {
		if d.driftsInWindow(c, drift) && !c.covered.Has(c.at[drift.From]) {
			drifts = append(drifts, Drift{
				Shift: c.shift(drift.Before, drift.After), First: d.summarize(c.at[drift.From]), Last: d.summarize(c.at[drift.To]),
				Points: d.pointsOf(c), From: drift.From, To: drift.To + 1,
			})
		}
	}
	return drifts
}

// driftsInWindow reports whether a drift lies in the window, or its part in the window reaches the
// threshold. For results from a store, any overlap with the window is enough: `run` compares each
// night with the one before, so nothing else would show small steps that add up across a release.
func (d *detector) driftsInWindow(c *chain, drift changepoint.Drift) bool {
	first := slices.IndexFunc(c.at[drift.From:drift.To+1], d.isRecent)
	if first < 0 {
		return false
	}
	atEdge := drift.Before + (drift.After-drift.Before)*float64(first-1)/float64(drift.To-drift.From)
	return first == 0 || c.inJobs != nil || math.Abs(drift.After-atEdge) >= d.threshold*math.Abs(atEdge)
}

// pointsOf returns a chain's points in the form that reports use. The slice is cached, and shared
// by all of the chain's changes.
func (d *detector) pointsOf(c *chain) []Point {
	if c.shown != nil {
		return c.shown
	}
	c.shown = make([]Point, len(c.at))
	for i, at := range c.at {
		if d.shownCommits[at] == nil {
			commit := &PointCommit{Hash: d.Commits[at].Hash, Recent: d.isRecent(at)}
			if landing := d.window.Lineage.Landing(commit.Hash); landing != nil {
				commit.MergedAt = landing.Time
			}
			d.shownCommits[at] = commit
		}
		c.shown[i] = Point{d.shownCommits[at], c.points[i].Value}
	}
	return c.shown
}

// movedParts returns the components of a profiler's total that each account for at least a fifth of
// its change, largest first, whether or not they reach the threshold themselves.
func (d *detector) movedParts(c *chain, total Change) (moved []Shift) {
	const fairShare, nearby = 0.2, 10
	first, last := c.at[max(total.From, total.At-nearby)], c.at[min(total.To, total.At+nearby)-1]
	for _, part := range d.all {
		if part.partOf != total.Metric || part.unit != total.Unit {
			continue
		}
		from, before := part.span(first, c.at[total.At-1])
		after, to := part.span(c.at[total.At], last)
		if from == before || after == to {
			continue
		}
		s := part.shift(level(part.points[from:before]), level(part.points[after:to]))
		if (s.After-s.Before)/(total.After-total.Before) >= fairShare {
			moved = append(moved, s)
		}
	}
	slices.SortStableFunc(moved, func(x, y Shift) int { return cmp.Compare(math.Abs(y.After-y.Before), math.Abs(x.After-x.Before)) })
	return moved
}

// newestRunLacks reports whether a metric is missing from the newest results, as it is if its
// benchmark crashed or was renamed. It is false if those results are from before the window, or the
// metric is retired.
func (t *timeline) newestRunLacks(s *series) bool {
	newest := t.measured[len(t.measured)-1]
	return s.at[len(s.at)-1] != newest && t.isRecent(newest) && !t.isRetired(s)
}

// isRetired reports whether a metric is missing from the last 20 or more measured commits, and so
// was probably removed.
func (t *timeline) isRetired(s *series) bool {
	const missedRuns = 20
	last, _ := slices.BinarySearch(t.measured, s.at[len(s.at)-1])
	return len(t.measured)-last > missedRuns
}
