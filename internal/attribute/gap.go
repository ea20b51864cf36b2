package attribute

import (
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/changepoint"
)

// bracket is the pair of measured commits on either side of a step: the last good and the first
// bad.
type bracket struct{ good, bad int }

// gap is a bracket in which a step may lie, with the probability that it does.
type gap struct {
	bracket
	commits     []int // those that may have caused a step here, parents first
	probability float64
}

// gapAt returns the gap for one candidate position of a step: the commits between two neighbouring
// points of a chain. Measured commits on side branches narrow it, as in git bisect: a good one
// clears all its ancestors, and a bad one has the cause among its ancestors.
func (y *ancestry) gapAt(c *chain, step changepoint.Step, p changepoint.Position) gap {
	g := gap{bracket: bracket{c.at[p.At-1], c.at[p.At]}, probability: p.Probability}
	g.commits = y.Only(g.bad, g.good)
	goods, bads := y.classifyOffChain(c, step, p.At, g.commits)
	if len(goods)+len(bads) == 0 {
		return g
	}
	goods = slices.Insert(goods, 0, g.good)
	cleared := y.Ancestors(g.commits[0], goods...)
	if i := slices.IndexFunc(bads, func(at int) bool { return !cleared.Has(at) }); i >= 0 {
		g.bad = bads[i]
	}
	g.commits = y.Only(g.bad, goods...)
	for _, at := range goods {
		if y.Contains(g.bad, at) {
			g.good = at
		}
	}
	return g
}

// classifyOffChain looks at the measured commits that are off the chain but in the range of a gap's
// positions. It returns those that clearly lack the step (goods), and those in the gap that clearly
// have it (bads). The gap ends at the chain's point with index after.
func (y *ancestry) classifyOffChain(c *chain, step changepoint.Step, after int, gap []int) (goods, bads []int) {
	from, to := c.span(gap[0], c.at[after]-1)
	for i := from; i < to; i++ {
		at := c.series.at[i]
		if _, onChain := slices.BinarySearch(c.at, at); onChain {
			continue
		}
		_, inGap := slices.BinarySearch(gap, at)
		switch has, known := y.hasStep(c, step, after, i); {
		case known && !has:
			goods = append(goods, at)
		case known && inGap:
			bads = append(bads, at)
		}
	}
	return goods, bads
}

// hasStep reports whether a point off the chain, with index i in its series, has the step. It
// compares the point with the chain's level where its branch forked, since the branch lacks later
// changes. Known is false if the step is too small for one value to show, or the value does not
// clearly match one level.
func (y *ancestry) hasStep(c *chain, step changepoint.Step, after, i int) (has, known bool) {
	// One value can be trusted to take a side only if the step is this many times the noise.
	const clearStep = 4
	if step.Before*step.After > 0 && math.Abs(math.Log(step.After/step.Before)) < clearStep*c.Noise {
		return false, false
	}
	within := y.Ancestors(c.at[0], c.series.at[i])
	fork := after - 1
	for fork > 0 && !within.Has(c.at[fork]) {
		fork--
	}
	// The branch may also have what changed between that point and the next.
	var without, with bool
	for k := fork; k <= min(fork+1, after-1); k++ {
		share := fractionOfStep(step, c.levelAt(k), c.series.points[i].Value)
		without = without || -2.0/3 < share && share < 1.0/3
		with = with || 2.0/3 < share && share < 5.0/3
	}
	return with, with != without
}

// fractionOfStep returns how far value has moved from base, as a fraction of the step: 0 for not at
// all, and 1 for as far as the step. It uses ratios if all values are positive, and otherwise
// differences.
func fractionOfStep(step changepoint.Step, base, value float64) float64 {
	if min(step.Before, step.After, base, value) > 0 {
		return math.Log(value/base) / math.Log(step.After/step.Before)
	}
	return (value - base) / (step.After - step.Before)
}
