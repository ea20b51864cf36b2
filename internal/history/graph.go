package history

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Graph is the part of a history that has been read so far. Its frontier is the commits that
// were named as parents, but whose own parents are not yet known.
//
// A path through the graph proves that one commit contains another. The opposite is harder to
// prove, because the missing path may lie beyond the frontier. It cannot lie there if every
// frontier commit is an ancestor of the commit in question, as history has no cycles. Such a
// commit is called settled. Dates only choose what to read next, so a wrong date costs time but
// never changes an answer.
//
// Settling can take a long walk through old commits, such as the whole history when a project with
// its own root commit has been merged in. If the source is an Outliner, the graph keeps only the
// parents of those commits. Every descendant of a settled commit is read in full.
type Graph struct {
	source Source
	nodes  []node
	index  map[Hash]nodeID
	// The edges are kept apart from the nodes, so that a walk touches little memory.
	parentRanges []parentRange // by node
	parentIDs    []nodeID
	frontier     frontier
	stack        []nodeID // reused by parentsFirst
	read         int      // commits read in full
	expanded     int      // commits whose parents are known
	outlined     []nodeID // commits that were expanded from an outline, roughly newest first
	hasGaps      bool     // a commit could not be read; until then, settling always succeeds
	// oldReadsLeft counts down the old commits that are read in full before outlines are used. Most
	// walks end sooner, and would only read some commits twice.
	oldReadsLeft int
}

type nodeID int32

// parentRange is where a node's parents are in Graph.parentIDs.
type parentRange struct{ start, end int32 }

type node struct {
	commit   *Commit // nil until it is read in full
	date     int64
	hash     Hash
	expanded bool // parents and date are known
	hidden   bool // cut off by a shallow clone, so it stays on the frontier
}

// NewGraph returns a graph with nothing read.
func NewGraph(source Source) *Graph {
	return &Graph{source: source, index: map[Hash]nodeID{}, oldReadsLeft: 1024}
}

// Len returns the number of commits read in full.
func (g *Graph) Len() int { return g.read }

// Commit returns a commit, reading it into the graph if need be. The error wraps ErrShallow if a
// shallow clone lacks it.
func (g *Graph) Commit(ctx context.Context, hash Hash) (*Commit, error) {
	id, _ := g.intern(hash)
	switch n := g.nodes[id]; {
	case n.commit != nil:
		return n.commit, nil
	case n.hidden:
		return nil, fmt.Errorf("commit %s is %w", hash.Short(), ErrShallow)
	}
	c, err := g.source.Commit(ctx, hash)
	if err != nil {
		g.noteFailure(id, err)
		return nil, err
	}
	if !g.nodes[id].expanded {
		g.expand(id, c.Parents, c.Time)
	} else if !slices.EqualFunc(g.parentsOf(id), c.Parents, func(id nodeID, hash Hash) bool { return g.nodes[id].hash == hash }) {
		return nil, fmt.Errorf("commit %s has other parents than were first read for it; check the clone with `git fsck`", hash)
	}
	g.nodes[id].commit = c
	g.read++
	return c, nil
}

// outline expands a frontier commit without reading it in full.
func (g *Graph) outline(ctx context.Context, source Outliner, id nodeID) error {
	outline, err := source.Outline(ctx, g.nodes[id].hash)
	if err != nil {
		g.noteFailure(id, err)
		return err
	}
	g.expand(id, outline.Parents, outline.Time)
	g.outlined = append(g.outlined, id)
	return nil
}

// noteFailure records that a commit could not be read. If a shallow clone lacks it, it is marked as
// hidden and not asked for again.
func (g *Graph) noteFailure(id nodeID, err error) {
	g.nodes[id].hidden = errors.Is(err, ErrShallow)
	g.hasGaps = true
}

// expand records a commit's parents, and puts the new ones on the frontier.
func (g *Graph) expand(id nodeID, parents []Hash, date time.Time) {
	start := len(g.parentIDs)
	for _, hash := range parents {
		parent, isNew := g.intern(hash)
		g.parentIDs = append(g.parentIDs, parent)
		if isNew {
			heap.Push(&g.frontier, frontierEntry{parent, date.Unix()})
		}
	}
	g.parentRanges[id] = parentRange{int32(start), int32(len(g.parentIDs))}
	g.nodes[id].date, g.nodes[id].expanded = date.Unix(), true
	g.expanded++
}

func (g *Graph) parentsOf(id nodeID) []nodeID {
	r := g.parentRanges[id]
	return g.parentIDs[r.start:r.end]
}

// Grow reads up to n more commits in full, newest first, and reports whether there were any.
func (g *Graph) Grow(ctx context.Context, n int) (bool, error) {
	before := g.read
	for ; len(g.outlined) > 0 && g.read-before < n; g.outlined = g.outlined[1:] {
		if _, err := g.Commit(ctx, g.nodes[g.outlined[0]].hash); err != nil {
			return false, err
		}
	}
	err := g.expandWhile(ctx, noOldCommits, func(frontierEntry) bool { return g.read-before < n })
	return g.read > before, err
}

// noOldCommits is a date before that of any commit.
const noOldCommits = -1 << 63

// expandWhile reads frontier commits, newest first, while more returns true and any are left. For
// those dated before oldBefore it may read only an outline. A commit that a shallow clone lacks is
// skipped, and is no error.
func (g *Graph) expandWhile(ctx context.Context, oldBefore int64, more func(next frontierEntry) bool) error {
	outliner, canOutline := g.source.(Outliner)
	for g.canGrow() && more(g.frontier[0]) {
		if err := ctx.Err(); err != nil {
			return err
		}
		next := g.frontier[0]
		isOld := next.childDate < oldBefore
		if isOld {
			g.oldReadsLeft--
		}
		var err error
		if canOutline && isOld && g.oldReadsLeft < 0 {
			err = g.outline(ctx, outliner, next.id)
		} else {
			_, err = g.Commit(ctx, g.nodes[next.id].hash)
		}
		if err != nil && !errors.Is(err, ErrShallow) {
			return err
		}
	}
	return nil
}

// canGrow reports whether the frontier has a commit that can still be read. It first pops those that
// cannot, so that on true the top of the heap is one.
func (g *Graph) canGrow() bool {
	for len(g.frontier) > 0 {
		if top := &g.nodes[g.frontier[0].id]; !top.expanded && !top.hidden {
			return true
		}
		heap.Pop(&g.frontier)
	}
	return false
}

// intern returns a commit's node, which it adds if there is none.
func (g *Graph) intern(hash Hash) (id nodeID, isNew bool) {
	if id, ok := g.index[hash]; ok {
		return id, false
	}
	id = nodeID(len(g.nodes))
	g.index[hash] = id
	if len(g.nodes) == cap(g.nodes) {
		g.nodes = slices.Grow(g.nodes, len(g.nodes)) // append would grow a long slice by only a quarter
	}
	g.nodes = append(g.nodes, node{hash: hash})
	g.parentRanges = append(g.parentRanges, parentRange{})
	return id, true
}

// parentsFirst calls visit once for each node that the tips reach, after its parents and
// with first parents first. Visit must not start another walk.
func (g *Graph) parentsFirst(tips []nodeID, visit func(nodeID)) {
	seen := make([]bool, len(g.nodes))
	stack := g.stack[:0] // a node to enter, or the complement of one whose parents are done
	for _, tip := range tips {
		stack = append(stack, tip)
		for len(stack) > 0 {
			top := len(stack) - 1
			switch id := stack[top]; {
			case id < 0:
				stack = stack[:top]
				visit(^id)
			case seen[id]:
				stack = stack[:top]
			default:
				seen[id] = true
				stack[top] = ^id
				for _, parent := range slices.Backward(g.parentsOf(id)) {
					stack = append(stack, parent)
				}
			}
		}
	}
	g.stack = stack
}

// frontierEntry is a frontier commit. Its own date is not known yet, so that of the child that
// named it stands in.
type frontierEntry struct {
	id        nodeID
	childDate int64
}

// frontier is a heap with the newest entry on top.
type frontier []frontierEntry

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].childDate > f[j].childDate }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(x any)        { *f = append(*f, x.(frontierEntry)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
