// Package patch compares edits to the contents of a file. Every byte counts, and so does the
// place of an edit; what else differs between the two files does not.
package patch

import (
	"bytes"
	"hash/maphash"
	"slices"
)

// Edit turns one version of a file into another.
type Edit struct{ Before, After []byte }

// Same reports whether two edits make the same change in the same place: carrying one over to
// the file that the other started from gives exactly what the other left. When it cannot tell,
// the answer is no.
func Same(x, y Edit) bool {
	if x.isBinary() || y.isBinary() {
		return bytes.Equal(x.Before, y.Before) && bytes.Equal(x.After, y.After)
	}
	return x.carriesOver(y) || y.carriesOver(x)
}

// Fate is the set of things that have become of the parts of an edit.
type Fate uint

// The fates of one part.
const (
	Stands    Fate = 1 << iota // the new lines are in their place
	Undone                     // the old lines are back
	Rewritten                  // neither
)

// Has reports whether any part has met any of the fates in other.
func (f Fate) Has(other Fate) bool { return f&other != 0 }

// FateIn returns what has become of the edit in a later version of the file.
func (e Edit) FateIn(later []byte) (fate Fate) {
	switch {
	case bytes.Equal(later, e.After):
		return Stands
	case bytes.Equal(later, e.Before):
		return Undone
	case e.isBinary() || isBinary(later):
		return Rewritten
	}
	before, after, now := splitLines(e.Before), splitLines(e.After), splitLines(later)
	sinceBefore, sinceAfter := align(before, now), align(after, now)
	for _, h := range align(before, after).hunks() {
		switch {
		case sinceAfter.holds(h.added):
			fate |= Stands
		case sinceBefore.holds(h.removed):
			fate |= Undone
		default:
			fate |= Rewritten
		}
	}
	return fate
}

// holds reports whether a span is still in its place. An empty one is if nothing came between its neighbours.
func (a alignment) holds(s span) bool {
	byAbove, byBelow := a.follow(s)
	if s.start == s.end {
		return byAbove != unmatched && byAbove == byBelow
	}
	return byAbove != unmatched || byBelow != unmatched
}

func (e Edit) carriesOver(onto Edit) bool {
	change := align(splitLines(e.Before), splitLines(e.After))
	drift := align(change.from, splitLines(onto.Before))
	want := splitLines(onto.After)
	return slices.Equal(carry(change, drift, true), want) || slices.Equal(carry(change, drift, false), want)
}

// carry applies a change to the file that drift leads to. Where other lines have come between
// the neighbours of an insertion, it goes first among them or last. If the change does not
// fit, the result is a line that no file has.
func carry(change, drift alignment, first bool) []string {
	var result []string
	next := 0
	for _, h := range change.hunks() {
		at, other := drift.follow(h.removed)
		if at == unmatched || !first && other != unmatched {
			at = other
		}
		removed, added := change.from[h.removed.start:h.removed.end], change.to[h.added.start:h.added.end]
		if at < next || !drift.sameScope(h.removed.start, at, min(indentOf(removed), indentOf(added))) {
			return []string{""}
		}
		result = append(append(result, drift.to[next:at]...), added...)
		next = at + len(removed)
	}
	return append(result, drift.to[next:]...)
}

func (e Edit) isBinary() bool { return isBinary(e.Before) || isBinary(e.After) }

func isBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }

var seed = maphash.MakeSeed()

// Weight sums the hashes of a file's lines. Two edits that are the Same change it by the same
// amount, which finds the few pairs worth comparing. It holds only within one process.
func Weight(content []byte) (sum uint64) {
	for line := range bytes.Lines(content) {
		sum += maphash.Bytes(seed, line)
	}
	return sum
}
