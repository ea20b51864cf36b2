package history

import (
	"context"
	"math"
	"slices"
)

// Settle reads more history until it is certain which commits in the graph contain the given ones, or
// until a shallow clone has no more to give. A Lineage made afterwards is exact for them. See Graph
// for what settled means.
func (g *Graph) Settle(ctx context.Context, commits ...Hash) error {
	ids, err := g.require(ctx, commits...)
	if err != nil {
		return err
	}
	oldest := int64(math.MaxInt64)
	for _, id := range ids {
		oldest = min(oldest, g.nodes[id].date)
	}
	_, err = g.settle(ctx, oldest, func() []nodeID { return ids })
	return err
}

// Only is `git rev-list other..tip`: it returns, parents first, the commits that tip contains and
// other does not. It reads history until those are settled. If other is the zero Hash, the result is
// all of tip's history. Whole is false if a shallow clone lacks history that could change the answer:
// commits may then be missing, and other may contain some of those returned.
func (g *Graph) Only(ctx context.Context, tip, other Hash) (commits []*Commit, whole bool, err error) {
	tips, err := g.require(ctx, tip)
	if err != nil {
		return nil, false, err
	}
	var others []nodeID
	oldBefore := int64(noOldCommits)
	if !other.IsZero() {
		others, err = g.require(ctx, other)
		if err != nil {
			return nil, false, err
		}
		oldBefore = g.nodes[others[0]].date
	}
	only, err := g.settle(ctx, oldBefore, func() []nodeID { return g.difference(tips, others) })
	if err != nil {
		return nil, false, err
	}
	for _, id := range only {
		if c := g.nodes[id].commit; c != nil {
			commits = append(commits, c)
		}
	}
	whole = len(commits) == len(only) && (!g.hasGaps || g.descendFrom(g.frontierOf(others), only))
	return commits, whole, nil
}

// NewestContained takes a line of commits, newest first, and returns for each tip the index of the
// newest one that it contains, or len(line) if it contains none. It reads nothing, so the commits must
// be in the graph, and only paths that have been read count.
func (g *Graph) NewestContained(line, tips []Hash) []int {
	newest := slices.Repeat([]int{len(line)}, len(g.nodes))
	for i, hash := range line {
		newest[g.index[hash]] = i
	}
	ids := g.idsOf(tips)
	g.parentsFirst(ids, func(id nodeID) {
		for _, parent := range g.parentsOf(id) {
			newest[id] = min(newest[id], newest[parent])
		}
	})
	result := make([]int, len(tips))
	for i, id := range ids {
		result[i] = newest[id]
	}
	return result
}

// Contain reports, for each tip, whether it contains ancestor. Like NewestContained it reads nothing,
// so false is certain only if ancestor is settled.
func (g *Graph) Contain(tips []Hash, ancestor Hash) []bool {
	contains := make([]bool, len(tips))
	for i, at := range g.NewestContained([]Hash{ancestor}, tips) {
		contains[i] = at == 0
	}
	return contains
}

// MayHide returns a function that reports whether one of the tips might contain a commit through
// history that a shallow clone lacks. The tips must be in the graph, and the commit must be settled.
func (g *Graph) MayHide(tips ...Hash) func(Hash) bool {
	cuts := slices.DeleteFunc(g.frontierOf(g.idsOf(tips)), func(id nodeID) bool { return !g.nodes[id].hidden })
	return func(hash Hash) bool { return !g.descendFrom(cuts, []nodeID{g.index[hash]}) }
}

// settle reads frontier commits until those that targets returns are settled, and then reads their
// descendants in full. It calls targets again as the graph grows, and returns the last result. Commits
// dated before oldBefore may be read as outlines. Each check visits the whole graph, so the number of
// commits read between checks doubles. A batch is also extended while the dates show that the targets
// cannot be settled yet, but not far, because dates can be wrong.
func (g *Graph) settle(ctx context.Context, oldBefore int64, targets func() []nodeID) ([]nodeID, error) {
	const uncheckedReads = 1024
	oldestTarget := oldBefore
	ids := targets()
	for batch := 1 + g.expanded/8; g.canGrow(); batch *= 2 {
		allExpanded := true
		for _, id := range ids {
			if n := &g.nodes[id]; n.expanded {
				oldestTarget = min(oldestTarget, n.date)
			} else if !n.hidden {
				allExpanded = false
			}
		}
		if allExpanded && g.descendFrom(g.wholeFrontier(), ids) {
			break
		}
		start := g.expanded
		err := g.expandWhile(ctx, oldBefore, func(next frontierEntry) bool {
			return g.expanded < start+batch || next.childDate > oldestTarget && g.expanded < 2*start+uncheckedReads
		})
		if err != nil {
			return nil, err
		}
		ids = targets()
	}
	return ids, g.readOutlinedAround(ctx, ids)
}

// readOutlinedAround reads in full those of the targets, their descendants and their parents of
// which the graph has only an outline.
func (g *Graph) readOutlinedAround(ctx context.Context, targets []nodeID) error {
	if len(g.outlined) == 0 {
		return nil
	}
	wanted := make([]bool, len(g.nodes))
	for _, id := range targets {
		wanted[id] = true
	}
	g.parentsFirst(g.outlined, func(id nodeID) {
		for _, parent := range g.parentsOf(id) {
			wanted[id] = wanted[id] || wanted[parent]
		}
	})
	for _, id := range targets {
		for _, parent := range g.parentsOf(id) {
			wanted[parent] = true
		}
	}
	for _, id := range g.outlined {
		if !wanted[id] {
			continue
		}
		if _, err := g.Commit(ctx, g.nodes[id].hash); err != nil {
			return err
		}
	}
	return nil
}

// descendFrom reports whether each of the commits descends from all of the ancestors. It tracks 64
// ancestors at a time, as the bits of a word.
func (g *Graph) descendFrom(ancestors, commits []nodeID) bool {
	for group := range slices.Chunk(ancestors, 64) {
		reached := make([]uint64, len(g.nodes))
		for bit, id := range group {
			reached[id] = 1 << bit
		}
		g.parentsFirst(commits, func(id nodeID) {
			for _, parent := range g.parentsOf(id) {
				reached[id] |= reached[parent]
			}
		})
		all := uint64(math.MaxUint64) >> (64 - len(group))
		if slices.ContainsFunc(commits, func(id nodeID) bool { return reached[id] != all }) {
			return false
		}
	}
	return true
}

// difference returns, parents first, the nodes that the tips reach and the others do not.
func (g *Graph) difference(tips, others []nodeID) (only []nodeID) {
	excluded := make([]bool, len(g.nodes))
	g.parentsFirst(others, func(id nodeID) { excluded[id] = true })
	g.parentsFirst(tips, func(id nodeID) {
		if !excluded[id] {
			only = append(only, id)
		}
	})
	return only
}

// frontierOf returns the ancestors of the tips whose own parents are not known yet.
func (g *Graph) frontierOf(tips []nodeID) (unread []nodeID) {
	g.parentsFirst(tips, func(id nodeID) {
		if !g.nodes[id].expanded {
			unread = append(unread, id)
		}
	})
	return unread
}

func (g *Graph) wholeFrontier() (unread []nodeID) {
	for id := range g.nodes {
		if !g.nodes[id].expanded {
			unread = append(unread, nodeID(id))
		}
	}
	return unread
}

// idsOf returns the nodes of commits that have been read.
func (g *Graph) idsOf(commits []Hash) []nodeID {
	ids := make([]nodeID, len(commits))
	for i, hash := range commits {
		ids[i] = g.index[hash]
	}
	return ids
}

// require reads the commits into the graph, and returns their nodes.
func (g *Graph) require(ctx context.Context, commits ...Hash) ([]nodeID, error) {
	for _, hash := range commits {
		if _, err := g.Commit(ctx, hash); err != nil {
			return nil, err
		}
	}
	return g.idsOf(commits), nil
}
