package attribute

import (
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// ancestry numbers head's commits, and then those under test, in topological order. A query visits
// only the commits between the ones asked about. A history.Graph would visit the whole history, which
// is too slow for the thousands of queries that a long series makes.
type ancestry struct {
	commits   []*history.Commit
	positions map[history.Hash]int
	parents   [][]int
	// mainLine marks head's first-parent commits. Each contains all that come before it.
	mainLine []bool
}

func newAncestry(head *history.Lineage) *ancestry {
	y := &ancestry{positions: make(map[history.Hash]int, len(head.Commits))}
	for _, c := range head.Commits {
		y.add(c, head.OnFirstParentLine(c.Hash))
	}
	return y
}

// add numbers a commit, unless it has a number. Its parents must have been added.
func (y *ancestry) add(c *history.Commit, mainLine bool) {
	if _, known := y.positions[c.Hash]; known {
		return
	}
	var parents []int
	for _, parent := range c.Parents {
		if at, ok := y.positions[parent]; ok {
			parents = append(parents, at)
		}
	}
	y.positions[c.Hash] = len(y.commits)
	y.commits, y.parents, y.mainLine = append(y.commits, c), append(y.parents, parents), append(y.mainLine, mainLine)
}

// graft makes a commit count as containing an earlier one.
func (y *ancestry) graft(commit, onto int) { y.parents[commit] = append(y.parents[commit], onto) }

// contents are the commits that some tips contain: all up to floor, and those of side.
type contents struct {
	floor int
	side  map[int]bool
}

func (c contents) has(at int) bool { return at <= c.floor || c.side[at] }

// contentsOf returns the tips and their ancestors. It is exact only for positions from lowest on.
func (y *ancestry) contentsOf(lowest int, tips ...int) contents {
	c := contents{floor: -1, side: map[int]bool{}}
	for stack := slices.Clone(tips); len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case at < lowest || c.has(at):
		case y.mainLine[at]:
			c.floor = at
		default:
			c.side[at], stack = true, append(stack, y.parents[at]...)
		}
	}
	return c
}

// contains reports whether ancestor is commit, or one of its ancestors.
func (y *ancestry) contains(commit, ancestor int) bool {
	return ancestor <= commit && (y.mainLine[commit] || y.contentsOf(ancestor, commit).has(ancestor))
}

// only returns, parents first, the commits that tip contains and none of the others does.
func (y *ancestry) only(tip int, others ...int) (commits []int) {
	excluded := y.contentsOf(0, others...)
	included := y.contentsOf(excluded.floor+1, tip)
	for at := excluded.floor + 1; at <= tip; at++ {
		if included.has(at) && !excluded.has(at) {
			commits = append(commits, at)
		}
	}
	return commits
}

// weigh returns, for each commit from first on, the sum of the weights of those that it
// contains. Weights[0] is that of first.
func (y *ancestry) weigh(first int, weights []float64) []float64 {
	sums := make([]float64, len(weights))
	all := 0.0
	for i, weight := range weights {
		all += weight
		switch parents := y.parents[first+i]; {
		case y.mainLine[first+i]:
			sums[i] = all
		case len(parents) == 1 && parents[0] >= first:
			sums[i] = sums[parents[0]-first] + weight
		default:
			c := y.contentsOf(first, first+i)
			if c.floor >= first {
				sums[i] = sums[c.floor-first]
			}
			for at := max(first, c.floor+1); at <= first+i; at++ {
				if c.side[at] {
					sums[i] += weights[at-first]
				}
			}
		}
	}
	return sums
}

func (y *ancestry) commitsAt(positions []int) []*history.Commit {
	commits := make([]*history.Commit, len(positions))
	for i, at := range positions {
		commits[i] = y.commits[at]
	}
	return commits
}
