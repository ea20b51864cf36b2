package history

import "slices"

// Index numbers a lineage's commits, and any that are added later, in topological order, and answers
// questions of ancestry by those numbers. A query visits only the commits between the ones asked
// about, so it suits thousands of queries. A Graph visits all that it has read, but can read more.
type Index struct {
	Commits   []*Commit
	Positions map[Hash]int
	Parents   [][]int
	// MainLine marks the tip's first-parent commits. Each contains all that come before it.
	MainLine []bool
}

// NewIndex returns an index in which each commit has the position that it has in the lineage.
func NewIndex(head *Lineage) *Index {
	x := &Index{Positions: make(map[Hash]int, len(head.Commits))}
	for _, c := range head.Commits {
		x.Add(c, head.OnFirstParentLine(c.Hash))
	}
	return x
}

// Add gives a commit the next position, unless it has one. Parents that have not been added are
// ignored.
func (x *Index) Add(c *Commit, mainLine bool) {
	if _, known := x.Positions[c.Hash]; known {
		return
	}
	var parents []int
	for _, parent := range c.Parents {
		if at, ok := x.Positions[parent]; ok {
			parents = append(parents, at)
		}
	}
	x.Positions[c.Hash] = len(x.Commits)
	x.Commits, x.Parents, x.MainLine = append(x.Commits, c), append(x.Parents, parents), append(x.MainLine, mainLine)
}

// Graft adds onto to the parents of commit, as a git graft does. Both are positions, and onto must be
// the lower.
func (x *Index) Graft(commit, onto int) { x.Parents[commit] = append(x.Parents[commit], onto) }

// AncestorSet is the commits that some tips contain: every position up to floor, and those in side.
type AncestorSet struct {
	floor int
	side  map[int]bool
}

// Has reports whether the set has the commit at a position.
func (c AncestorSet) Has(at int) bool { return at <= c.floor || c.side[at] }

// Ancestors returns the tips and their ancestors. It is exact only for positions from lowest on.
func (x *Index) Ancestors(lowest int, tips ...int) AncestorSet {
	c := AncestorSet{floor: -1, side: map[int]bool{}}
	for stack := slices.Clone(tips); len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case at < lowest || c.Has(at):
		case x.MainLine[at]:
			c.floor = at
		default:
			c.side[at], stack = true, append(stack, x.Parents[at]...)
		}
	}
	return c
}

// Contains reports whether ancestor is commit, or one of its ancestors.
func (x *Index) Contains(commit, ancestor int) bool {
	return ancestor <= commit && (x.MainLine[commit] || x.Ancestors(ancestor, commit).Has(ancestor))
}

// Only returns, parents first, the commits that tip contains and none of the others does.
func (x *Index) Only(tip int, others ...int) (commits []int) {
	excluded := x.Ancestors(0, others...)
	included := x.Ancestors(excluded.floor+1, tip)
	for at := excluded.floor + 1; at <= tip; at++ {
		if included.Has(at) && !excluded.Has(at) {
			commits = append(commits, at)
		}
	}
	return commits
}

// SumOverAncestors returns, for each commit from position first on, the sum of its own weight and
// those of its ancestors. Both slices start at position first, and earlier commits weigh nothing.
func (x *Index) SumOverAncestors(first int, weights []float64) []float64 {
	sums := make([]float64, len(weights))
	all := 0.0
	for i, weight := range weights {
		all += weight
		switch parents := x.Parents[first+i]; {
		case x.MainLine[first+i]:
			sums[i] = all
		case len(parents) == 1 && parents[0] >= first:
			sums[i] = sums[parents[0]-first] + weight
		default:
			c := x.Ancestors(first, first+i)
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

// CommitsAt returns the commits at the positions.
func (x *Index) CommitsAt(positions []int) []*Commit {
	commits := make([]*Commit, len(positions))
	for i, at := range positions {
		commits[i] = x.Commits[at]
	}
	return commits
}
