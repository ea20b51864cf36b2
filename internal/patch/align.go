package patch

import (
	"bytes"
	"context"
	"slices"
	"sort"
	"strings"
)

const unmatched = -1

// alignment pairs the lines of two versions of a file, in order.
type alignment struct {
	from, to []string
	match    []int // for each line of from, its line in to, or unmatched
	// done is closed if nobody waits for the result any more. Most lines are then left unmatched.
	done <-chan struct{}
}

func splitLines(content []byte) []string {
	lines := make([]string, 0, bytes.Count(content, []byte("\n"))+1)
	return slices.AppendSeq(lines, strings.Lines(string(content)))
}

// align is a patience diff: it pairs only lines that are unique in a region, and their equal
// neighbours. A minimal diff would also pair unrelated braces and blank lines, and so
// misplace a change.
func align(ctx context.Context, from, to []string) alignment {
	a := alignment{from, to, slices.Repeat([]int{unmatched}, len(from)), ctx.Done()}
	// Pair unique lines before trimming the common prefix and suffix. Trimming first could pair
	// the body of the last function with the equal body of a function that was added after it.
	whole := region{span{0, len(from)}, span{0, len(to)}}
	a.pairAround(a.anchors(whole), whole, 0)
	return a
}

// region is a part of from, and the part of to that it may be paired with.
type region struct{ from, to span }

// pairAround pairs the anchors, and aligns the regions between them.
func (a alignment) pairAround(anchors []linePair, r region, depth int) {
	for _, anchor := range anchors {
		a.pairWithin(region{span{r.from.start, anchor.from}, span{r.to.start, anchor.to}}, depth)
		a.match[anchor.from] = anchor.to
		r.from.start, r.to.start = anchor.from+1, anchor.to+1
	}
	a.pairWithin(r, depth)
}

// pairWithin pairs a region's common prefix and suffix, then the unique lines in the rest.
func (a alignment) pairWithin(r region, depth int) {
	const maxDepth = 32 // keeps contrived input from taking quadratic time
	open := func() bool { return r.from.start < r.from.end && r.to.start < r.to.end }
	for open() && a.from[r.from.start] == a.to[r.to.start] {
		a.match[r.from.start] = r.to.start
		r.from.start, r.to.start = r.from.start+1, r.to.start+1
	}
	for open() && a.from[r.from.end-1] == a.to[r.to.end-1] {
		r.from.end, r.to.end = r.from.end-1, r.to.end-1
		a.match[r.from.end] = r.to.end
	}
	if !open() || depth == maxDepth {
		return
	}
	if anchors := a.anchors(r); len(anchors) > 0 {
		a.pairAround(anchors, r, depth+1)
	}
}

type linePair struct{ from, to int }

// anchors returns the longest common subsequence of the lines that occur exactly once on each side.
func (a alignment) anchors(r region) []linePair {
	if !a.notCancelled(0) {
		return nil
	}
	type tally struct{ inFrom, inTo, at int32 }
	tallies := make(map[string]tally, r.from.end-r.from.start)
	for at := r.from.start; at < r.from.end && a.notCancelled(at); at++ {
		tallies[a.from[at]] = tally{inFrom: tallies[a.from[at]].inFrom + 1}
	}
	for at := r.to.start; at < r.to.end && a.notCancelled(at); at++ {
		if t, ok := tallies[a.to[at]]; ok {
			tallies[a.to[at]] = tally{t.inFrom, t.inTo + 1, int32(at)}
		}
	}
	var pairs []linePair
	for at := r.from.start; at < r.from.end && a.notCancelled(at); at++ {
		if t := tallies[a.from[at]]; t.inFrom == 1 && t.inTo == 1 {
			pairs = append(pairs, linePair{at, int(t.at)})
		}
	}
	return longestInOrder(pairs)
}

// notCancelled reports whether the alignment should continue. To save time it checks only at every
// 1,024th line.
func (a alignment) notCancelled(line int) bool {
	if line%1024 != 0 {
		return true
	}
	select {
	case <-a.done:
		return false
	default:
		return true
	}
}

// longestInOrder returns the longest subsequence of pairs in which to increases.
func longestInOrder(pairs []linePair) []linePair {
	var tails []int // tails[n] ends the best subsequence of n+1 pairs
	previous := make([]int, len(pairs))
	for i, p := range pairs {
		n := sort.Search(len(tails), func(n int) bool { return pairs[tails[n]].to > p.to })
		if n > 0 {
			previous[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	for n := len(tails) - 1; n > 0; n-- {
		tails[n-1] = previous[tails[n]]
	}
	longest := make([]linePair, len(tails))
	for n, i := range tails {
		longest[n] = pairs[i]
	}
	return longest
}

// span is a half-open range of lines. An empty span is a position between two lines.
type span struct{ start, end int }

// hunk replaces a span of from by a span of to.
type hunk struct{ removed, added span }

// hunks returns the runs of unpaired lines, in order.
func (a alignment) hunks() (hunks []hunk) {
	var fromNext, toNext int
	for from := 0; from <= len(a.from); from++ {
		to := a.lineOf(from)
		if to == unmatched {
			continue
		}
		if from > fromNext || to > toNext {
			hunks = append(hunks, hunk{span{fromNext, from}, span{toNext, to}})
		}
		fromNext, toNext = from+1, to+1
	}
	return hunks
}

// lineOf returns a.match[from], and also maps the end of one file to the end of the other.
func (a alignment) lineOf(from int) int {
	if from == len(a.from) {
		return len(a.to)
	}
	return a.match[from]
}

// locate returns where a span of from starts in to. It gives two answers: one from the line above
// the span, and one from the line below. An answer is unmatched unless to has both that line and
// the whole span, still adjacent.
func (a alignment) locate(s span) (byAbove, byBelow int) {
	byAbove, byBelow = unmatched, unmatched
	if s.start == 0 {
		byAbove = 0
	} else if above := a.match[s.start-1]; above != unmatched {
		byAbove = above + 1
	}
	if below := a.lineOf(s.end); below >= s.end-s.start {
		byBelow = below - (s.end - s.start)
	}
	for offset, to := range a.match[s.start:s.end] {
		if to == unmatched || to != byAbove+offset {
			byAbove = unmatched
		}
		if to == unmatched || to != byBelow+offset {
			byBelow = unmatched
		}
	}
	return byAbove, byBelow
}
