package patch

import (
	"math"
	"slices"
	"strings"
)

// noScope stands for the header of a line that is in no scope.
const noScope = -1

// scopeIndex finds the functions, classes and blocks that enclose a position in a file. It knows
// no language: a scope's header is a line above the position that is indented less.
type scopeIndex struct {
	indent []int // of each line that can be a header
	above  []int // for each position, the nearest line above it that can be a header
	parent []int // for each such line, the header of its own scope
}

func newScopeIndex(lines []string) scopeIndex {
	x := scopeIndex{indent: make([]int, len(lines)), above: make([]int, len(lines)+1), parent: make([]int, len(lines))}
	x.above[0] = noScope
	for at, line := range lines {
		x.above[at+1] = x.above[at]
		if canBeHeader(line) {
			x.indent[at] = indentOf(lines[at : at+1])
			x.parent[at] = x.innermost(at, x.indent[at])
			x.above[at+1] = at
		}
	}
	return x
}

// canBeHeader rejects blank lines, comments, directives and the last line of a long signature.
func canBeHeader(line string) bool {
	text := strings.TrimSpace(line)
	return text != "" && !strings.ContainsAny(text[:1], "{)]#/*")
}

// innermost returns the header of the innermost scope around text with the given position and
// indentation.
func (x scopeIndex) innermost(position, indent int) int {
	header := x.above[position]
	for header != noScope && x.indent[header] >= indent {
		header = x.parent[header]
	}
	return header
}

// pairedHeaders returns the headers of all scopes around the text, innermost first, leaving out
// those that match does not pair.
func (x scopeIndex) pairedHeaders(position, indent int, match []int) (headers []int) {
	for header := x.innermost(position, indent); header != noScope; header = x.parent[header] {
		if match[header] != unmatched {
			headers = append(headers, header)
		}
	}
	return headers
}

// scopeComparer compares scopes between the two versions of an alignment.
type scopeComparer struct {
	from, to          scopeIndex
	forward, backward []int // each line's partner in the other version, or unmatched
}

func newScopeComparer(a alignment) scopeComparer {
	backward := slices.Repeat([]int{unmatched}, len(a.to))
	for from, to := range a.match {
		if to != unmatched {
			backward[to] = from
		}
	}
	return scopeComparer{newScopeIndex(a.from), newScopeIndex(a.to), a.match, backward}
}

// same reports whether text with the given indentation is in the same scopes at a position in
// each version. A header that only one version has was edited, so it is ignored.
func (c scopeComparer) same(from, to, indent int) bool {
	return slices.EqualFunc(c.from.pairedHeaders(from, indent, c.forward), c.to.pairedHeaders(to, indent, c.backward),
		func(fromHeader, toHeader int) bool { return c.forward[fromHeader] == toHeader })
}

// indentOf returns the indentation of the first line that is not blank, or math.MaxInt.
func indentOf(lines []string) int {
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			return len(line) - len(strings.TrimLeft(line, " \t"))
		}
	}
	return math.MaxInt
}
