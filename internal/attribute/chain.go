package attribute

import (
	"slices"

	"github.com/perfprune/perfprune/internal/changepoint"
	"github.com/perfprune/perfprune/internal/history"
)

// chain is a subsequence of a series in which each commit is an ancestor of the next. Changes are
// detected only within a chain: a branch lacks what was merged after it forked, so its values can
// differ from the main line's without any change between them.
type chain struct {
	*series
	at     []int // the commit of each point
	points []changepoint.Point
	// covered holds the ancestors of the series' longer chains, whose changes are reported there.
	covered history.AncestorSet

	changepoint.Result
	shown []Point // the cache of detector.pointsOf
}

// chainsOf splits a series into chains, the longest first. One chain ends at each measured commit
// that is not an ancestor of another. Usually there is just one.
func (y *ancestry) chainsOf(s *series) (chains []*chain) {
	var tips []int
	covered := y.Ancestors(0)
	for _, at := range slices.Backward(s.at) {
		if !covered.Has(at) {
			tips = append(tips, at)
			covered, chains = y.Ancestors(s.at[0], tips...), append(chains, y.chainTo(at, s))
		}
	}
	slices.SortStableFunc(chains, func(a, b *chain) int { return len(b.at) - len(a.at) })
	for i, c := range chains {
		c.covered = y.Ancestors(s.at[0], tips[:i]...)
		tips[i] = c.at[len(c.at)-1]
	}
	return chains
}

// chainTo returns the chain that ends at tip.
func (y *ancestry) chainTo(tip int, s *series) *chain {
	if tip == s.at[len(s.at)-1] && !slices.ContainsFunc(s.at, func(at int) bool { return !y.MainLine[at] }) {
		return &chain{series: s, at: s.at, points: s.points} // the usual case needs no copy
	}
	c := &chain{series: s, at: y.bestMeasuredPath(tip, s.at)}
	c.points = make([]changepoint.Point, len(c.at))
	for i, at := range c.at {
		c.points[i], _ = s.pointAt(at)
	}
	return c
}

// bestMeasuredPath returns, oldest first, the measured commits on the ancestry path to tip that has
// the most of them. A first-parent commit counts four times, so the path leaves the main line only
// for a branch that is measured far more often, such as a development branch that is merged only at
// releases.
func (y *ancestry) bestMeasuredPath(tip int, measured []int) (line []int) {
	const mainLineWeight = 4
	// A path is known by its newest measured commit, as an index in measured, or -1.
	first := measured[0]
	pathTo, before, weight := make([]int, tip+1-first), make([]int, len(measured)), make([]int, len(measured))
	heavier := func(a, b int) int {
		if a < 0 || b >= 0 && weight[b] > weight[a] {
			return b
		}
		return a
	}
	heaviest, next := -1, 0
	for at := first; at <= tip; at++ {
		path := -1
		if y.MainLine[at] {
			path = heaviest // it contains all earlier commits
		}
		for _, parent := range y.Parents[at] {
			if parent >= first {
				path = heavier(path, pathTo[parent-first])
			}
		}
		if measured[next] == at {
			before[next], weight[next] = path, 1
			if y.MainLine[at] {
				weight[next] = mainLineWeight
			}
			if path >= 0 {
				weight[next] += weight[path]
			}
			path, heaviest, next = next, heavier(heaviest, next), next+1
		}
		pathTo[at-first] = path
	}
	for i := pathTo[tip-first]; i >= 0; i = before[i] {
		line = append(line, measured[i])
	}
	slices.Reverse(line)
	return line
}

// jobRuns returns the runs behind the chain's points that name their job, grouped by point.
func (c *chain) jobRuns() (runs []changepoint.Run) {
	if c.inJobs == nil {
		return nil
	}
	for i, at := range c.at {
		for _, v := range c.inJobs[at] {
			runs = append(runs, changepoint.Run{Point: i, Job: v.job, Value: v.value})
		}
	}
	return runs
}

// bounds returns the range [from, to) of the points around index i that have no step between them.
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

// levelAt returns the median of the point at index i and up to three on each side, without crossing
// a step.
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
