package attribute

import (
	"context"
	"slices"
)

// worseUnclear takes two chains that have too few results to decide, and returns the one that
// worsens more from its first point to its last. It returns worst, which may be nil, if c did not
// get worse or if measuring another commit would not help to decide it.
func worseUnclear(worst, c *chain) *chain {
	// With this many samples on each of two commits, the noise is known and another commit adds nothing.
	const enoughSamples = 4
	if len(c.points) == 1 || len(c.points) == 2 && min(c.points[0].Count, c.points[1].Count) >= enoughSamples {
		return worst
	}
	if s := c.endToEnd(); s.Worse && (worst == nil || s.size() > worst.endToEnd().size()) {
		return c
	}
	return worst
}

func (c *chain) endToEnd() Shift { return c.shift(c.points[0].Value, c.points[len(c.points)-1].Value) }

// planUnclear picks commits to measure where an undecided chain worsened most, so that a bisection
// can start from a change that is not yet proved. It returns nil if c is nil, or if any step is a
// regression that has not recovered.
func planUnclear(ctx context.Context, c *chain, steps []*foundStep, b *blamer, p planner) (*Unclear, error) {
	if c == nil || slices.ContainsFunc(steps, func(step *foundStep) bool { return step.Stands() }) {
		return nil, nil
	}
	var ranges []weightedRange
	for i := 1; i < len(c.at); i++ {
		s := c.shift(c.points[i-1].Value, c.points[i].Value)
		if !s.Worse || s.Before == s.After || !b.isRecent(c.at[i]) {
			continue
		}
		commits := b.Only(c.at[i], c.at[i-1])
		classified, err := b.classify(ctx, commits)
		if err != nil {
			return nil, err
		}
		move := s.After - s.Before
		ranges = append(ranges, weightedRange{classified, move * move / float64(len(commits))})
	}
	return &Unclear{Shift: c.endToEnd(), Next: p.summarizeAll(p.pick(ranges, max(1, p.budget)))}, nil
}
