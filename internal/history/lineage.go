package history

import "slices"

// Lineage is the history of one tip, as far as a Graph had read it: which commits the tip
// contains, in what order they arrived, and what brought each in. It is exact for the commits
// that were settled when it was made.
type Lineage struct {
	// Commits has parents before children, and a merged branch just before its merge.
	Commits []*Commit

	graph      *Graph
	repository string
	positions  []int32 // by node: its index in Commits, or absent
	arrivals   []arrival
	index      *Index // made by the first call of IsAncestor
}

const (
	absent    = -1
	unknownPR = -1
)

type arrival struct {
	merge   int32 // the innermost merge that brought the commit in, or absent on the first-parent line
	landing int32 // the commit on the first-parent line that did
	pr      int
}

// Lineage returns what has been read of tip's history. The repository, "owner/name" or
// empty, decides which pull request trailers count.
func (g *Graph) Lineage(tip Hash, repository string) *Lineage {
	l := &Lineage{graph: g, repository: repository, positions: slices.Repeat([]int32{absent}, len(g.nodes))}
	if id, ok := g.index[tip]; ok && g.nodes[id].commit != nil {
		g.parentsFirst([]nodeID{id}, func(id nodeID) {
			if c := g.nodes[id].commit; c != nil {
				l.positions[id] = int32(len(l.Commits))
				l.Commits = append(l.Commits, c)
			}
		})
	}
	l.traceArrivals()
	return l
}

// traceArrivals fills l.arrivals with the merges that brought each commit in. It searches depth first
// and first parents first, so each commit is reached through the oldest merge that contains it. A
// first parent shares its child's merge; any other parent has the child as its merge. Commits of which
// the graph has only an outline are passed through.
func (l *Lineage) traceArrivals() {
	l.arrivals = make([]arrival, len(l.Commits))
	if len(l.Commits) == 0 {
		return
	}
	type step struct {
		id             nodeID
		merge, landing int32
	}
	seen := make([]bool, len(l.positions))
	for stack := []step{{l.graph.index[l.Tip()], absent, absent}}; len(stack) > 0; {
		s := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[s.id] {
			continue
		}
		seen[s.id] = true
		at := l.positions[s.id]
		switch {
		case at == absent && s.merge == absent:
			at = s.landing
		case at == absent:
			at = s.merge
		case s.merge == absent:
			s.landing = at
			fallthrough
		default:
			l.arrivals[at] = arrival{s.merge, s.landing, unknownPR}
		}
		for i, parent := range slices.Backward(l.graph.parentsOf(s.id)) {
			if i == 0 {
				stack = append(stack, step{parent, s.merge, s.landing})
			} else {
				stack = append(stack, step{parent, at, s.landing})
			}
		}
	}
}

// Tip returns the commit whose history this is.
func (l *Lineage) Tip() Hash { return l.Commits[len(l.Commits)-1].Hash }

// Position returns a commit's index in Commits, or -1.
func (l *Lineage) Position(hash Hash) int {
	if id, ok := l.graph.index[hash]; ok && int(id) < len(l.positions) {
		return int(l.positions[id])
	}
	return absent
}

// Has reports whether the tip contains the commit.
func (l *Lineage) Has(hash Hash) bool { return l.Position(hash) != absent }

// Landing returns the commit on the first-parent line that brought a commit in, which may be
// the commit itself. Its date is the commit's merge date. It is nil if the tip lacks the commit.
func (l *Lineage) Landing(hash Hash) *Commit {
	if at := l.Position(hash); at != absent {
		return l.Commits[l.arrivals[at].landing]
	}
	return nil
}

// OnFirstParentLine reports whether a commit is the tip or is reached from it through first parents
// alone.
func (l *Lineage) OnFirstParentLine(hash Hash) bool {
	at := l.Position(hash)
	return at != absent && l.arrivals[at].merge == absent
}

// PR returns the number of the pull request that brought a commit in, going by commit messages, or 0
// if none is named. Where pull requests are nested, it is the innermost.
func (l *Lineage) PR(hash Hash) int {
	if at := l.Position(hash); at != absent {
		return l.prAt(int32(at))
	}
	return 0
}

func (l *Lineage) prAt(at int32) int {
	a := &l.arrivals[at]
	switch {
	case a.pr != unknownPR:
	case a.merge == absent:
		a.pr = OwnPR(l.Commits[at], l.repository)
	default:
		a.pr = innerPR(l.Commits[at], l.repository, l.prAt(a.merge))
	}
	return a.pr
}

// IsAncestor reports whether commit contains ancestor. Both must be in the lineage.
func (l *Lineage) IsAncestor(ancestor, commit Hash) bool {
	if l.index == nil {
		l.index = NewIndex(l)
	}
	return l.Has(ancestor) && l.index.Contains(l.Position(commit), l.Position(ancestor))
}
