package attribute

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/changepoint"
)

// inquiry is a change, and what is known of its cause.
type inquiry struct {
	Change
	series *series
	gaps   []gap // where the step is placed, then the others, likeliest first

	weights map[int]float64 // of the suspects
	older   []int
	reverts []revert
}

// detect finds the steps and drifts of the selected series.
func (a *attributor) detect(ctx context.Context) error {
	var doubts complaints
	a.result.Threshold = a.options.Threshold
	for _, s := range a.series {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !s.selected {
			continue
		}
		a.result.Metrics++
		undecided := a.isMissing(s)
		if undecided {
			newest := a.ancestry.commits[a.measured[len(a.measured)-1]]
			doubts.add("", s.name, "missing from the newest results (of "+newest.Hash.Short()+"), so a change up to there cannot show")
		}
		for i, c := range a.ancestry.chainsOf(s) {
			c.Result = changepoint.Detect(c.points, a.options.Threshold)
			a.noteChanges(c)
			if tip := c.at[len(c.at)-1]; c.Doubt != "" && (i == 0 && a.isRecent(tip) || !a.inHead(tip)) {
				doubts.add("", s.name, c.Doubt)
				a.noteDoubt(c)
				undecided = true
			}
		}
		if undecided {
			a.result.Undecided++
		}
	}
	a.complain(doubts)
	return nil
}

func (a *attributor) noteChanges(c *chain) {
	for _, step := range c.Steps {
		if !c.told.has(c.at[step.At]) {
			a.cases = append(a.cases, a.openInquiry(c, step))
		}
	}
	for _, d := range c.Drifts {
		if last := c.at[d.To]; a.driftsInWindow(c, d) && !c.told.has(c.at[d.From]) {
			a.result.Drifts = append(a.result.Drifts, Drift{
				Shift: c.shift(d.Before, d.After), First: a.summarize(c.at[d.From]), Last: a.summarize(last),
				Points: a.show(c), From: d.From, To: d.To + 1,
			})
		}
	}
}

// driftsInWindow reports whether the recent part of a drift reaches the threshold by itself.
func (a *attributor) driftsInWindow(c *chain, d changepoint.Drift) bool {
	first := slices.IndexFunc(c.at[d.From:d.To+1], a.isRecent)
	atEdge := d.Before + (d.After-d.Before)*float64(first-1)/float64(d.To-d.From)
	return first == 0 || first > 0 && math.Abs(d.After-atEdge) >= a.options.Threshold*math.Abs(atEdge)
}

func (a *attributor) openInquiry(c *chain, step changepoint.Step) *inquiry {
	q := &inquiry{series: c.series, Change: Change{
		Shift: c.shift(step.Before, step.After), Recovered: step.Recovered, Unconfirmed: step.Unconfirmed,
		Points: a.show(c), At: step.At, Latest: c.levelAt(len(c.at) - 1), Retired: a.isRetired(c.series),
	}}
	q.From, _ = c.bounds(step.At - 1)
	_, q.To = c.bounds(step.At)
	q.Parts = a.movedParts(c, q.Change)
	for _, p := range step.Positions {
		q.gaps = append(q.gaps, a.ancestry.gapAt(c, step, p))
	}
	return q
}

// isMissing reports whether the newest run lacks a metric, as it does if a benchmark crashed or
// has another name.
func (a *attributor) isMissing(s *series) bool {
	newest := a.measured[len(a.measured)-1]
	return s.at[len(s.at)-1] != newest && a.isRecent(newest) && !a.isRetired(s)
}

func (a *attributor) isRetired(s *series) bool {
	const missedRuns = 20
	last, _ := slices.BinarySearch(a.measured, s.at[len(s.at)-1])
	return len(a.measured)-last > missedRuns
}

// movedParts returns the parts of a profiler's total that make up a fair share of its change,
// whether or not they reach the threshold themselves.
func (a *attributor) movedParts(c *chain, total Change) (moved []Shift) {
	const fairShare, nearby = 0.2, 10
	first, last := c.at[max(total.From, total.At-nearby)], c.at[min(total.To, total.At+nearby)-1]
	for _, part := range a.series {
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
