package document

import (
	"bytes"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/textio"
)

// A document is held in memory, so its size is limited.
const (
	maxBytes = 32 << 20
	maxLines = 1_000_000

	// maxProse is how much text is kept after the last list item. Text with no list for this
	// long is a log, and is treated as one until the next item.
	maxProse = 256 << 10
)

// Origin says where a line comes from, which decides whether it can be part of a document.
type Origin uint8

// The origins.
const (
	OrdinaryText Origin = iota // it may be any part of a document
	InCILog                    // it is in a CI log, where only lists, headings and link definitions count
	ToolOutput                 // it is never Markdown, as with the output of git log
)

// Line is a line of the input.
type Line struct {
	textio.Span // with the line end
	Number      int
	Text        []byte // without the line end, and without the prefix of a CI runner
	Origin      Origin
	Printed     int64 // the runner's timestamp, which is passed on to the Item that starts here
}

// line is a Line as a document stores it. Its text is in Document.text.
type line struct {
	textio.Span // in the input, with the line end
	number      int
	end         int // where it ends in the document's text, after a line feed
	printed     int64
	inCILog     bool
	opaque      bool // it is ordinary content, whatever it looks like, and ends any list
}

// Builder collects a document from a stream of lines. Of a log it keeps only the stretches of
// consecutive lines that look like a changelog and may have a reference, so that its memory does
// not grow with the log.
type Builder struct {
	text  []byte
	lines []line

	sinceItem  int  // bytes of written text since the last list item
	stretch    int  // the index in lines at which the current stretch starts
	hasLink    bool // the stretch may have a reference
	inItem     bool // the last unindented line started a list item
	sawHeading bool
	items      int // the lines so far that start like a list item
	tooLarge   bool
}

// SawHeading reports whether a heading was among the lines so far.
func (b *Builder) SawHeading() bool { return b.sawHeading }

// InItem reports whether an indented line would continue a list item.
func (b *Builder) InItem() bool { return b.inItem }

// TooLarge reports whether the document was given up because it is over 32 MiB or 1,000,000 lines.
func (b *Builder) TooLarge() bool { return b.tooLarge }

// Ignores reports whether Add would certainly discard a line, given its text without indentation.
// It is a fast path that spares the caller from making a Line for most lines of a large log.
func (b *Builder) Ignores(content []byte, inCILog bool) bool {
	if b.stretch < len(b.lines) || !inCILog && b.sinceItem <= maxProse || len(content) < len("- a") {
		return false
	}
	first, second := content[0], content[1]
	return ascii.IsLetter(first) || first == '(' || first == '#' && ascii.IsDigit(second)
}

// Add appends a copy of the line to the document, unless it is part of a log and not of a list,
// heading or link definition. If the document passes its size limit, Add discards all of it, and
// TooLarge reports true from then on.
func (b *Builder) Add(l Line) {
	if b.tooLarge {
		return
	}
	text, origin := l.Text, l.Origin
	next := line{Span: l.Span, number: l.Number, printed: l.Printed, inCILog: origin == InCILog, opaque: origin == ToolOutput}
	content := trimMargin(text)
	isItem := !next.opaque && markerLength(content) > 0 && (origin == OrdinaryText || content[0] != '+') // "+" is set -x
	isHeading := !next.opaque && isATXHeading(content)
	isIndented := len(content) == 0 || ascii.IsSpace(text[0])
	if origin != InCILog {
		b.sinceItem += len(text) + 1
	}
	if isItem {
		b.sinceItem = 0
		b.items++
	}
	inLog := origin == InCILog || b.sinceItem > maxProse
	continues := isIndented && b.stretch < len(b.lines)
	if inLog && (next.opaque || !isItem && !isHeading && !continues && !startsDefinition(content)) {
		b.endStretch(next)
		return
	}
	if !isIndented && !isItem && b.inItem && !isHeading && b.endsList(content) {
		next.opaque = true
	}
	b.sawHeading = b.sawHeading || isHeading || isUnderline(text)
	b.inItem = isItem || b.inItem && isIndented
	b.hasLink = b.hasLink || !inLog || mayHaveReference(content)
	b.append(next, text)
}

// endsList reports whether an unindented line below a list item should end the list, although
// Markdown would take it as a lazy continuation of the item. That is so for the caption of the next
// list and, in text without headings, for a new sentence.
func (b *Builder) endsList(text []byte) bool {
	if !b.sawHeading && startsSentence(text) {
		return true
	}
	followsBlank := len(b.lines) > 0 && isBlank(b.text[lineStart(b.lines, len(b.lines)-1):len(b.text)-1])
	return !followsBlank && (boldLine.Match(text) || plainCaption.Match(text))
}

// endStretch closes the current stretch of a log. If the stretch may have a reference, it is kept,
// and one opaque line is added to stand for all log lines up to the next stretch. Otherwise the
// stretch is discarded.
func (b *Builder) endStretch(next line) {
	if b.stretch == len(b.lines) {
		return
	}
	if b.hasLink {
		next.opaque = true
		b.append(next, []byte("."))
	} else {
		b.text, b.lines = b.text[:lineStart(b.lines, b.stretch)], b.lines[:b.stretch]
	}
	b.stretch, b.hasLink, b.inItem = len(b.lines), false, false
}

// append stores a line. If that would pass the size limit, it empties b and sets tooLarge.
func (b *Builder) append(next line, text []byte) {
	if len(b.text)+len(text) > maxBytes || len(b.lines) == maxLines {
		*b = Builder{tooLarge: true}
		return
	}
	b.text = append(append(b.text, text...), '\n')
	next.end = len(b.text)
	b.lines = append(b.lines, next)
}

func lineStart(lines []line, i int) int {
	if i == 0 {
		return 0
	}
	return lines[i-1].end
}

// mayHaveReference is a quick test for whether text could name a commit or PR: it has seven hex
// digits in a row, a "#", a "[", a backquote or "/pull".
func mayHaveReference(text []byte) bool {
	const shortHash = 7
	digits := 0
	for _, c := range text {
		digits++
		if !ascii.IsHex(c) {
			digits = 0
		}
		if digits == shortHash {
			return true
		}
	}
	return bytes.ContainsAny(bytes.TrimLeft(text, "#"), "#[`") || bytes.Contains(text, []byte("/pull"))
}

func startsSentence(text []byte) bool { return text[0]-'A' < 26 || ascii.IsDigit(text[0]) }
