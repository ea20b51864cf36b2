package document

import (
	"bytes"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/textio"
)

// Note is a list item that is removed whole or not at all, together with the items nested in it. It
// covers Document.Items[First:End].
type Note struct{ First, End int }

// Notes groups the list items into notes. An outermost item is a note, unless it is only a label
// for the items nested in it, such as "**parser:**"; then those are grouped in the same way. An
// item for which namesCommit returns true is never a label.
func (d *Document) Notes(namesCommit func(item int) bool) (notes []Note) {
	for i := 0; i < len(d.Items); {
		item := d.Items[i]
		if item.next > i+1 && !namesCommit(i) && isLabel(item) {
			i++
			continue
		}
		notes, i = append(notes, Note{i, item.next}), item.next
	}
	return notes
}

// isLabel reports whether an item reads like a title for its nested items: it is one paragraph that
// ends in a colon or has at most five words.
func isLabel(item Item) bool {
	const maxWords = 5
	text := strings.TrimRight(item.Opening, "*_")
	return item.Closing == "" && (strings.HasSuffix(text, ":") || strings.Count(text, " ") < maxWords)
}

// Cuts returns the sorted byte ranges of the input to delete in order to remove the given notes.
// They also cover the labels and headings left empty, the link definitions that only removed text
// used, and surplus blank lines. An emptied label or heading stays if keep returns true for its
// text.
func (d *Document) Cuts(notes []Note, keep func(text string) bool) []textio.Span {
	c := cleaner{Document: d, keep: keep, removed: make([]bool, len(d.lines)), isDefinition: make([]bool, len(d.lines))}
	for _, def := range d.definitions {
		fill(c.isDefinition, def.lineRange, true)
	}
	for _, note := range notes {
		fill(c.removed, d.Items[note.First].lineRange, true)
	}
	c.removeEmptiedLabels()
	c.removeEmptiedHeadings()
	c.removeUnusedDefinitions()
	c.removeSpareBlankLines()
	return c.spans()
}

// cleaner marks the lines that Cuts is to remove.
type cleaner struct {
	*Document
	keep                  func(text string) bool
	removed, isDefinition []bool // by line
}

func fill(marks []bool, lines lineRange, value bool) {
	for i := lines.first; i < lines.end; i++ {
		marks[i] = value
	}
}

// removeEmptiedLabels marks as removed each list item whose nested items are all removed, unless
// c.keep accepts its text.
func (c *cleaner) removeEmptiedLabels() {
	stays := func(item int) bool { return !c.removed[c.Items[item].first] }
	for i, item := range slices.Backward(c.Items) {
		if children := c.children(i); len(children) > 0 && stays(i) && !slices.ContainsFunc(children, stays) && !c.keep(c.Text(i)) {
			fill(c.removed, item.lineRange, true)
		}
	}
}

// removeEmptiedHeadings marks as removed each heading whose section lost text and has nothing left
// but link definitions, footers and horizontal rules, unless c.keep accepts its text. The section's
// horizontal rules are removed too. It works backwards, so that subsections are decided before
// their parents.
func (c *cleaner) removeEmptiedHeadings() {
	isRule, isIgnored := make([]bool, len(c.lines)), slices.Clone(c.isDefinition)
	for _, i := range c.rules {
		isRule[i], isIgnored[i] = true, true
	}
	for _, footer := range c.footers {
		fill(isIgnored, footer, true)
	}
	lostText, hasText := make([]bool, len(c.headings)), make([]bool, len(c.headings))
	for h, heading := range slices.Backward(c.headings) {
		for i := heading.end; i < heading.bodyEnd; i++ {
			lostText[h] = lostText[h] || c.removed[i]
			hasText[h] = hasText[h] || !c.removed[i] && !isIgnored[i] && !isBlank(c.lineText(i))
		}
		isEmptied := lostText[h] && !hasText[h] && !c.keep(c.textOf(heading.lineRange))
		if isEmptied {
			fill(c.removed, heading.lineRange, true)
			for i := heading.end; i < heading.bodyEnd; i++ {
				c.removed[i] = c.removed[i] || isRule[i]
			}
		}
		if p := heading.parent; p >= 0 {
			lostText[p], hasText[p] = lostText[p] || isEmptied, hasText[p] || !isEmptied
		}
	}
}

// removeUnusedDefinitions marks as removed the link definitions that only removed text used. It
// restores a definition inside a removed note if remaining text uses it. One that nothing ever used
// is left as it is.
func (c *cleaner) removeUnusedDefinitions() {
	if len(c.definitions) == 0 {
		return
	}
	stillUsed := map[string]bool{} // has the labels that were used
	for label, line := range c.labelsUsed() {
		if _, isDefined := c.urls[label]; isDefined && !c.isDefinition[line] {
			stillUsed[label] = stillUsed[label] || !c.removed[line]
		}
	}
	for _, def := range c.definitions {
		if isUsed, wasUsed := stillUsed[def.label]; wasUsed {
			fill(c.removed, def.lineRange, !isUsed)
		}
	}
}

// removeSpareBlankLines marks as removed the blank lines that would pile up where text is removed.
// In each series of blank and removed lines it keeps only one group of blank lines, so that the
// spacing stays as it was.
func (c *cleaner) removeSpareBlankLines() {
	isHeading := make(map[int]bool, len(c.headings))
	for _, heading := range c.headings {
		isHeading[heading.first] = true
	}
	for start := 0; start < len(c.lines); start++ {
		end, first, last := start, -1, -1
		for ; end < len(c.lines) && (c.removed[end] || isBlank(c.lineText(end))); end++ {
			if c.removed[end] && first < 0 {
				first = end
			}
			if c.removed[end] {
				last = end
			}
		}
		if first >= 0 {
			kept := c.blankLinesToKeep(lineRange{start, first}, lineRange{last + 1, end}, isHeading[end])
			fill(c.removed, lineRange{start, end}, true)
			fill(c.removed, kept, false)
		}
		start = end
	}
}

// blankLinesToKeep chooses which blank lines survive around some removed lines: usually either the
// group before them or the group after them. The result may be an empty range.
func (c *cleaner) blankLinesToKeep(before, after lineRange, headingFollows bool) lineRange {
	hasBefore, hasAfter, next := before.first < before.end, after.first < after.end, after.end
	switch {
	case before.first == 0:
		return before
	case next == len(c.lines) || bytes.HasPrefix(c.lineText(next), []byte("```")):
		return after
	case hasAfter && (!hasBefore || headingFollows || !bytes.Equal(c.lineText(before.first), c.lineText(after.first))):
		return after // the lines differ where a quotation ends
	case hasBefore || !c.isDefinition[next] || c.isDefinition[before.first-1]:
		return before
	}
	for i := after.first - 1; i > before.end; i-- { // a definition cannot directly follow a list item
		if isBlank(c.lineText(i)) {
			return lineRange{i, i + 1}
		}
	}
	return before
}

// spans returns the byte ranges of the removed lines in the input, with adjacent ones merged.
func (c *cleaner) spans() (spans []textio.Span) {
	for i, line := range c.lines {
		switch last := len(spans) - 1; {
		case !c.removed[i]:
		case last >= 0 && spans[last].End == line.Start:
			spans[last].End = line.End
		default:
			spans = append(spans, line.Span)
		}
	}
	return spans
}
