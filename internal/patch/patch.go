// Package patch compares edits to the contents of a file. Whitespace counts, and so does the
// position of an edit. Unrelated differences between the two files do not. It imports only the
// standard library.
package patch

import (
	"bytes"
	"context"
	"hash/maphash"
	"slices"
)

// Edit turns one version of a file into another.
type Edit struct{ Before, After []byte }

// Same reports whether two edits make the same change in the same place: applying one to the
// file that the other started from gives exactly the other's result. When it cannot tell, the
// answer is no. It fails only if ctx ends.
func Same(ctx context.Context, x, y Edit) (bool, error) {
	if x.isBinary() || y.isBinary() {
		return bytes.Equal(x.Before, y.Before) && bytes.Equal(x.After, y.After), nil
	}
	same := x.reproduces(ctx, y) || ctx.Err() == nil && y.reproduces(ctx, x)
	return same && ctx.Err() == nil, ctx.Err()
}

// Fate says what later changes did to an edit. It is a bit set, because each hunk has its own fate.
type Fate uint

// The fates of one hunk.
const (
	Stands    Fate = 1 << iota // the new lines are still there
	Undone                     // the old lines are back
	Rewritten                  // neither
)

// Has reports whether any hunk has any of the fates in other.
func (f Fate) Has(other Fate) bool { return f&other != 0 }

// FateIn reports whether the edit is still present in a later version of the file, has been undone, or
// has been rewritten. It fails only if ctx ends.
func (e Edit) FateIn(ctx context.Context, later []byte) (fate Fate, err error) {
	switch {
	case bytes.Equal(later, e.After):
		return Stands, nil
	case bytes.Equal(later, e.Before):
		return Undone, nil
	case e.isBinary() || IsBinary(later):
		return Rewritten, nil
	}
	before, after, now := splitLines(e.Before), splitLines(e.After), splitLines(later)
	sinceBefore, sinceAfter := align(ctx, before, now), align(ctx, after, now)
	for _, h := range align(ctx, before, after).hunks() {
		switch {
		case sinceAfter.preserves(h.added):
			fate |= Stands
		case sinceBefore.preserves(h.removed):
			fate |= Undone
		default:
			fate |= Rewritten
		}
	}
	return fate, ctx.Err()
}

// preserves reports whether a span of a.from is unchanged in a.to. An empty span, which marks
// a deletion or an insertion point, is unchanged if the lines around it are still adjacent.
func (a alignment) preserves(s span) bool {
	byAbove, byBelow := a.locate(s)
	if s.start == s.end {
		return byAbove != unmatched && byAbove == byBelow
	}
	return byAbove != unmatched || byBelow != unmatched
}

// reproduces reports whether applying e to other.Before gives other.After.
func (e Edit) reproduces(ctx context.Context, other Edit) bool {
	change := align(ctx, splitLines(e.Before), splitLines(e.After))
	toTarget := align(ctx, change.from, splitLines(other.Before))
	if ctx.Err() != nil {
		return false
	}
	scopes := newScopeComparer(toTarget)
	want := splitLines(other.After)
	for _, insertFirst := range []bool{true, false} {
		got, applies := apply(change, toTarget, scopes, insertFirst)
		if applies && slices.Equal(got, want) {
			return true
		}
	}
	return false
}

// apply makes a change in another version of the file, toTarget.to. It fails if a hunk's old
// lines are missing there, or are in another scope. If the target has extra lines at the point of
// an insertion, insertFirst says whether the insertion goes before them or after them.
func apply(change, toTarget alignment, scopes scopeComparer, insertFirst bool) (result []string, applies bool) {
	next := 0
	for _, h := range change.hunks() {
		at, byBelow := toTarget.locate(h.removed)
		if at == unmatched || !insertFirst && byBelow != unmatched {
			at = byBelow
		}
		removed, added := change.from[h.removed.start:h.removed.end], change.to[h.added.start:h.added.end]
		if at < next || !scopes.same(h.removed.start, at, min(indentOf(removed), indentOf(added))) {
			return nil, false
		}
		result = append(append(result, toTarget.to[next:at]...), added...)
		next = at + len(removed)
	}
	return append(result, toTarget.to[next:]...), true
}

func (e Edit) isBinary() bool { return IsBinary(e.Before) || IsBinary(e.After) }

// IsBinary reports whether a file has a zero byte. Binary files are only compared whole.
func IsBinary(content []byte) bool { return bytes.IndexByte(content, 0) >= 0 }

var seed = maphash.MakeSeed()

// Weight is a pair of checksums of a file. How an edit changes them is a cheap filter for the edits
// that are worth comparing. The hash seed differs between processes, so a weight must not be stored.
type Weight struct {
	// Lines sums the hashes of the lines. Two edits that are the Same change it by the same amount.
	Lines uint64
	// Context sums the hashes of all runs of four lines. Two such edits change it by the same amount
	// if the three lines on each side of each hunk are equal too, which git's patch ID also requires.
	Context uint64
}

// Weigh returns a file's weight.
func Weigh(content []byte) (w Weight) {
	var run uint64 // each line moves the earlier ones up by a quarter of the word
	for line := range bytes.Lines(content) {
		hash := maphash.Bytes(seed, line)
		run = run<<16 + hash
		w.Lines += hash
		w.Context += run * (run >> 32) // without mixing, the sum would not depend on the order
	}
	return w
}

// Plus returns w + factor*other.
func (w Weight) Plus(factor uint64, other Weight) Weight {
	return Weight{w.Lines + factor*other.Lines, w.Context + factor*other.Context}
}

// Minus returns w - other.
func (w Weight) Minus(other Weight) Weight {
	return Weight{w.Lines - other.Lines, w.Context - other.Context}
}
