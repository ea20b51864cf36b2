package patch

import (
	"slices"
	"sort"
	"strings"
)

const unmatched = -1

// alignment pairs the lines of two versions of a file, in order.
type alignment struct {
	from, to []string
	match    []int // for each line of from, its line in to, or unmatched
}

func splitLines(content []byte) []string {
	return slices.Collect(strings.Lines(string(content)))
}

// align is a patience diff: it pairs only lines that are unique in a region, and their equal
// neighbours. A shortest diff would also pair any stray brace or blank line, which says
// nothing about where a change is.
func align(from, to []string) alignment {
	a := alignment{from, to, slices.Repeat([]int{unmatched}, len(from))}
	a.pair(0, len(from), 0, len(to), 0)
	return a
}

func (a alignment) pair(fromStart, fromEnd, toStart, toEnd, depth int) {
	const maxDepth = 32 // keeps contrived input from taking quadratic time
	for fromStart < fromEnd && toStart < toEnd && a.from[fromStart] == a.to[toStart] {
		a.match[fromStart] = toStart
		fromStart, toStart = fromStart+1, toStart+1
	}
	for fromStart < fromEnd && toStart < toEnd && a.from[fromEnd-1] == a.to[toEnd-1] {
		fromEnd, toEnd = fromEnd-1, toEnd-1
		a.match[fromEnd] = toEnd
	}
	if fromStart == fromEnd || toStart == toEnd || depth == maxDepth {
		return
	}
	anchors := longestInOrder(a.uniquePairs(fromStart, fromEnd, toStart, toEnd))
	for _, anchor := range anchors {
		a.pair(fromStart, anchor.from, toStart, anchor.to, depth+1)
		a.match[anchor.from] = anchor.to
		fromStart, toStart = anchor.from+1, anchor.to+1
	}
	if len(anchors) > 0 {
		a.pair(fromStart, fromEnd, toStart, toEnd, depth+1)
	}
}

type linePair struct{ from, to int }

// uniquePairs returns the lines that occur once on each side, in the order of from.
func (a alignment) uniquePairs(fromStart, fromEnd, toStart, toEnd int) (pairs []linePair) {
	type tally struct{ inFrom, inTo, at int }
	tallies := make(map[string]tally, fromEnd-fromStart)
	for _, line := range a.from[fromStart:fromEnd] {
		tallies[line] = tally{inFrom: tallies[line].inFrom + 1}
	}
	for at := toStart; at < toEnd; at++ {
		if t, ok := tallies[a.to[at]]; ok {
			tallies[a.to[at]] = tally{t.inFrom, t.inTo + 1, at}
		}
	}
	for at := fromStart; at < fromEnd; at++ {
		if t := tallies[a.from[at]]; t.inFrom == 1 && t.inTo == 1 {
			pairs = append(pairs, linePair{at, t.at})
		}
	}
	return pairs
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

// span is a range of lines, which is empty at a place between two.
type span struct{ start, end int }

// hunk replaces a span of from by a span of to.
type hunk struct{ removed, added span }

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

// lineOf is match, with the two ends of the file paired as well.
func (a alignment) lineOf(from int) int {
	if from == len(a.from) {
		return len(a.to)
	}
	return a.match[from]
}

// follow returns where a span of from begins in to, judged by the line above it and by the
// line below it. Each is unmatched unless that line and the span are there, side by side.
func (a alignment) follow(s span) (byAbove, byBelow int) {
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
