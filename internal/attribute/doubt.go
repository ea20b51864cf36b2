package attribute

import (
	"context"
	"slices"
)

// noteDoubt keeps, of the metrics that have too few results to tell, the one that looks worst.
func (a *attributor) noteDoubt(c *chain) {
	// With this many samples on each of two commits, the noise is known and another commit adds nothing.
	const enoughSamples = 4
	first, last := c.points[0], c.points[len(c.points)-1]
	if len(c.points) == 1 || len(c.points) == 2 && min(first.Count, last.Count) >= enoughSamples {
		return
	}
	if s, worst := c.shift(first.Value, last.Value), a.result.Doubt; s.Worse && (worst == nil || s.size() > worst.size()) {
		a.doubtful, a.result.Doubt = c, &Doubt{Shift: s}
	}
}

// settleDoubt offers commits where the doubtful metric moved most, so that a bisection can start
// from a change that is not yet proved. It waits while there is a regression to pursue.
func (a *attributor) settleDoubt(ctx context.Context) error {
	r, c := a.result, a.doubtful
	if c == nil || slices.ContainsFunc(a.cases, func(q *inquiry) bool { return q.Stands() }) {
		r.Doubt = nil
		return nil
	}
	q := &inquiry{weights: map[int]float64{}}
	for i := 1; i < len(c.at); i++ {
		s, commits := c.shift(c.points[i-1].Value, c.points[i].Value), a.ancestry.only(c.at[i], c.at[i-1])
		if !s.Worse || s.Before == s.After || !a.isRecent(c.at[i]) {
			continue
		}
		move := s.After - s.Before
		if err := a.sift(ctx, q, gap{commits: commits, probability: move * move / float64(len(commits))}); err != nil {
			return err
		}
	}
	r.Doubt.Next = a.summarizeAll(a.pick(q, max(1, a.options.Budget)))
	return nil
}
