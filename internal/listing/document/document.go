// Package document reads the structure of a changelog in Markdown or reStructuredText: its list
// items, headings and link definitions. Given the items to remove, it works out which lines go
// with them. It does not know what an item's text means.
//
// Of the packages under listing, it may import only ascii.
package document

import (
	"sort"

	"github.com/perfprune/perfprune/internal/textio"
)

// Document is a parsed changelog.
type Document struct {
	// Items are all list items, each before those nested in it.
	Items []Item

	text        []byte
	lines       []line
	headings    []heading
	rules       []int // the lines that are thematic breaks
	definitions []definition
	urls        map[string]string // by normalized label
}

// lineRange is the lines from first up to, but not including, end, as indexes into Document.lines.
type lineRange struct{ first, end int }

// Item is a list item, with its paragraphs, quotations, code and nested items.
type Item struct {
	textio.Span // in the input
	// FirstLine and LastLine are line numbers of the input.
	FirstLine, LastLine int
	// Opening and Closing are the item's first and last paragraph, each joined into one line.
	// Closing is empty if there is only one.
	Opening, Closing string
	// Logged and Printed are from its first Line.
	Logged  bool
	Printed int64

	lineRange
	next int // the index of the first item that is not nested in this one
}

type heading struct {
	lineRange
	bodyEnd int // where the text ends that is directly under it, before any other heading
	parent  int // the index of the heading whose section it is in, or -1
}

// Document parses the lines that were added. It returns nil if they have no list.
func (b *Builder) Document() *Document {
	if !b.sawItem {
		return nil
	}
	d := &Document{text: b.text, lines: b.lines}
	d.definitions, d.urls = d.findDefinitions()
	source, titles := d.asMarkdown()
	p := &blockParser{document: d, titles: titles}
	p.parse(source, 0, true)
	d.Items, d.headings, d.rules = p.items, p.headings, p.rules
	if len(d.Items) == 0 {
		return nil
	}
	return d
}

// lineText returns a line without its line feed.
func (d *Document) lineText(i int) []byte { return d.text[lineStart(d.lines, i) : d.lines[i].end-1] }

// Text returns all the text of an item.
func (d *Document) Text(item int) string {
	it := d.Items[item]
	return string(d.text[lineStart(d.lines, it.first):d.lines[it.end-1].end])
}

// IsDefinition reports whether a line of the input is part of a link definition.
func (d *Document) IsDefinition(lineNumber int) bool {
	i := sort.Search(len(d.definitions), func(i int) bool { return d.lines[d.definitions[i].end-1].number >= lineNumber })
	return i < len(d.definitions) && d.lines[d.definitions[i].first].number <= lineNumber
}

// children returns the indexes of the items directly nested in an item or, for -1, of those that
// are nested in none.
func (d *Document) children(item int) (indexes []int) {
	end := len(d.Items)
	if item >= 0 {
		end = d.Items[item].next
	}
	for i := item + 1; i < end; i = d.Items[i].next {
		indexes = append(indexes, i)
	}
	return indexes
}
