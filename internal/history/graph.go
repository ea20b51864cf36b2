package history

import (
	"container/heap"
	"context"
	"errors"
	"fmt"
)

// Graph is the part of a history that has been read so far. Commits that were named as
// parents but not read are its frontier.
//
// A path through the graph proves that one commit contains another. The opposite is harder:
// the missing path may lie past the frontier. It cannot if every frontier commit is an
// ancestor of the commit in question, because history has no cycles. Such a commit is
// settled. Dates only choose what to read next, so a wrong date costs time and never truth.
type Graph struct {
	source   Source
	nodes    []node
	index    map[Hash]nodeID
	frontier frontier
	read     int
}

type nodeID int32

type node struct {
	commit  *Commit // nil on the frontier
	parents []nodeID
	hidden  bool // cut off by a shallow clone, so it stays on the frontier
}

// NewGraph returns a graph with nothing read.
func NewGraph(source Source) *Graph {
	return &Graph{source: source, index: map[Hash]nodeID{}}
}

// Len returns the number of commits read.
func (g *Graph) Len() int { return g.read }

// Commit returns a commit, and makes it part of the graph. It fails with ErrBeyondEdge.
func (g *Graph) Commit(ctx context.Context, hash Hash) (*Commit, error) {
	id, _ := g.intern(hash)
	switch n := g.nodes[id]; {
	case n.commit != nil:
		return n.commit, nil
	case n.hidden:
		return nil, fmt.Errorf("commit %s is %w", hash.Short(), ErrBeyondEdge)
	}
	c, err := g.source.Commit(ctx, hash)
	if err != nil {
		g.nodes[id].hidden = errors.Is(err, ErrBeyondEdge)
		return nil, err
	}
	parents := make([]nodeID, len(c.Parents))
	for i, parent := range c.Parents {
		var isNew bool
		if parents[i], isNew = g.intern(parent); isNew {
			heap.Push(&g.frontier, lead{parent, parents[i], c.Time.Unix()})
		}
	}
	g.nodes[id] = node{commit: c, parents: parents}
	g.read++
	return c, nil
}

// Grow reads up to n more commits, newest first, and reports whether there were any.
func (g *Graph) Grow(ctx context.Context, n int) (bool, error) {
	before := g.read
	err := g.readWhile(ctx, func(lead) bool { return g.read-before < n })
	return g.read > before, err
}

// readWhile reads frontier commits, newest first, while more says so and any are left.
func (g *Graph) readWhile(ctx context.Context, more func(next lead) bool) error {
	for g.canGrow() && more(g.frontier[0]) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if _, err := g.Commit(ctx, g.frontier[0].hash); err != nil && !errors.Is(err, ErrBeyondEdge) {
			return err
		}
	}
	return nil
}

// canGrow reports whether a commit is left to read, and leaves one on top of the frontier.
func (g *Graph) canGrow() bool {
	for len(g.frontier) > 0 {
		if top := g.nodes[g.frontier[0].id]; top.commit == nil && !top.hidden {
			return true
		}
		heap.Pop(&g.frontier)
	}
	return false
}

func (g *Graph) intern(hash Hash) (id nodeID, isNew bool) {
	if id, ok := g.index[hash]; ok {
		return id, false
	}
	id = nodeID(len(g.nodes))
	g.index[hash] = id
	g.nodes = append(g.nodes, node{})
	return id, true
}

// parentsFirst calls visit once for each node that the tips reach, after its parents and
// with first parents first.
func (g *Graph) parentsFirst(tips []nodeID, visit func(nodeID)) {
	type frame struct {
		id   nodeID
		next int32
	}
	seen := make([]bool, len(g.nodes))
	var stack []frame
	enter := func(id nodeID) {
		if !seen[id] {
			seen[id] = true
			stack = append(stack, frame{id: id})
		}
	}
	for _, tip := range tips {
		for enter(tip); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if parents := g.nodes[top.id].parents; int(top.next) < len(parents) {
				top.next++
				enter(parents[top.next-1])
				continue
			}
			stack = stack[:len(stack)-1]
			visit(top.id)
		}
	}
}

// lead is a frontier commit, with the date of the child that named it.
type lead struct {
	hash Hash
	id   nodeID
	date int64
}

// frontier is a heap with the newest lead on top.
type frontier []lead

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].date > f[j].date }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(x any)        { *f = append(*f, x.(lead)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
