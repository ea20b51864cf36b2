package attribute

import (
	"slices"

	"github.com/perfprune/perfprune/internal/changepoint"
)

// chain is points of a series whose commits each contain the one before. Only there does a
// difference between neighbours mean a change: a branch lacks what landed after it forked.
type chain struct {
	*series
	at     []int
	points []changepoint.Point
	// covered holds the commits that a longer chain of the series contains.
	covered contents

	changepoint.Result
	shown []Point
}

// chainsOf returns a chain to each measured commit that no other contains, the longest first.
// Mostly there is one.
func (y *ancestry) chainsOf(s *series) (chains []*chain) {
	var tips []int
	covered := y.contentsOf(0)
	for _, at := range slices.Backward(s.at) {
		if !covered.has(at) {
			tips = append(tips, at)
			covered, chains = y.contentsOf(s.at[0], tips...), append(chains, y.chainTo(at, s))
		}
	}
	slices.SortStableFunc(chains, func(a, b *chain) int { return len(b.at) - len(a.at) })
	for i, c := range chains {
		c.covered = y.contentsOf(s.at[0], tips[:i]...)
		tips[i] = c.at[len(c.at)-1]
	}
	return chains
}

// chainTo takes all of tip's points on the main line, and those of branches that fit between them.
func (y *ancestry) chainTo(tip int, s *series) *chain {
	within := y.contentsOf(s.at[0], tip)
	taken := make([]int, 0, len(s.at)) // indexes in the series
	for i, at := range s.at {
		if within.has(at) && (len(taken) == 0 || y.contains(at, s.at[taken[len(taken)-1]])) {
			taken = append(taken, i)
		}
	}
	if len(taken) == len(s.at) {
		return &chain{series: s, at: s.at, points: s.points} // the usual case needs no copy
	}
	c := &chain{series: s, at: make([]int, len(taken)), points: make([]changepoint.Point, len(taken))}
	for k, i := range taken {
		c.at[k], c.points[k] = s.at[i], s.points[i]
	}
	return c
}

// bounds returns the indexes between which no step parts the points from the one at index i.
func (c *chain) bounds(i int) (from, to int) {
	k, _ := slices.BinarySearchFunc(c.Steps, i+1, func(s changepoint.Step, at int) int { return s.At - at })
	from, to = 0, len(c.at)
	if k > 0 {
		from = c.Steps[k-1].At
	}
	if k < len(c.Steps) {
		to = c.Steps[k].At
	}
	return from, to
}

// levelAt returns the level around the point at index i.
func (c *chain) levelAt(i int) float64 {
	const reach = 3
	from, to := c.bounds(i)
	return level(c.points[max(from, i-reach):min(to, i+reach+1)])
}

// knownNoise returns the chain's noise if it has enough points to estimate it, and otherwise 0.
func (c *chain) knownNoise() float64 {
	const enoughPoints = 10
	if len(c.at) < enoughPoints {
		return 0
	}
	return c.Noise
}
