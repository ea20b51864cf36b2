package history

import "iter"

// FirstParents yields a commit and then its first parents, as far as the lineage has them.
func (l *Lineage) FirstParents(from Hash) iter.Seq[*Commit] {
	return func(yield func(*Commit) bool) {
		for at := l.Position(from); at != absent; {
			c := l.Commits[at]
			if !yield(c) || len(c.Parents) == 0 {
				return
			}
			at = l.Position(c.Parents[0])
		}
	}
}

// Merges yields the merges that brought a commit in, from the innermost to the one on the
// first-parent line. There are none for a commit of that line, or for one that the tip lacks.
func (l *Lineage) Merges(hash Hash) iter.Seq[*Commit] {
	return func(yield func(*Commit) bool) {
		at := l.Position(hash)
		for at != absent && l.arrivals[at].merge != absent {
			at = int(l.arrivals[at].merge)
			if !yield(l.Commits[at]) {
				return
			}
		}
	}
}
