package document

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/perfprune/perfprune/internal/textio"
)

// markdown parses blocks only. Inline text is left to package note, which also knows
// reStructuredText and plain references.
var markdown = parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...))

// blockParser collects the items and headings of goldmark's tree.
type blockParser struct {
	document *Document
	titles   map[int]lineRange // see convertSections

	items    []Item
	headings []heading
	rules    []int
	footers  []lineRange
}

// tree is the source text of one goldmark parse: the whole document, or a code block in it. It maps
// goldmark's byte offsets back to lines of the document.
type tree struct {
	lines  [][]byte
	first  int // the index of the first of them in the document
	source []byte
	starts []int // of the lines in source
	isMain bool
}

// parse parses lines as Markdown, and adds their list items and headings to p. first is the index
// of lines[0] in the document, and isMain is false for the content of a code block.
func (p *blockParser) parse(lines [][]byte, first int, isMain bool) {
	t := &tree{lines: lines, first: first, starts: make([]int, len(lines)), isMain: isMain}
	for i, line := range lines {
		t.starts[i] = len(t.source)
		t.source = append(append(t.source, line...), '\n')
	}
	p.readBlocks(t, markdown.Parse(text.NewReader(t.source)), first+len(lines))
}

// lineAt converts a byte offset in t.source to the index of its line in the document.
func (t *tree) lineAt(offset int) int { return t.first + sort.SearchInts(t.starts, offset+1) - 1 }

// firstLine returns the line on which a block starts.
func (t *tree) firstLine(block ast.Node) int {
	if block.Kind() == ast.KindTextBlock { // it replaces a paragraph, and has no position
		return t.lineAt(block.Lines().At(0).Start)
	}
	// Where the margin has tabs, goldmark's position is in columns, and can pass the line's end.
	line := t.lineAt(block.Pos())
	if child := block.FirstChild(); child != nil && child.Type() == ast.TypeBlock {
		return min(line, t.firstLine(child))
	}
	if block.Lines().Len() > 0 {
		return min(line, t.lineAt(block.Lines().At(0).Start))
	}
	return line
}

// extent returns the lines that a block covers, without trailing blank ones. limit is the line at
// which the block's parent ends.
func (t *tree) extent(block ast.Node, limit int) lineRange {
	r := lineRange{min(t.firstLine(block), limit-1), limit}
	if next := block.NextSibling(); next != nil {
		r.end = max(r.first+1, min(limit, t.firstLine(next)))
	}
	for r.end > r.first+1 && isBlank(t.lines[r.end-1-t.first]) {
		r.end--
	}
	return r
}

// joinedText returns the text of a paragraph or heading, with its lines joined by spaces.
func (t *tree) joinedText(block ast.Node) string {
	var joined strings.Builder
	for i := range block.Lines().Len() {
		segment := block.Lines().At(i)
		if i > 0 {
			joined.WriteByte(' ')
		}
		joined.Write(bytes.TrimSpace(t.source[segment.Start:segment.Stop]))
	}
	return joined.String()
}

// readBlocks walks the children of a document or block quote that ends at line limit, and adds
// their list items, headings, horizontal rules and footers to p.
func (p *blockParser) readBlocks(t *tree, parent ast.Node, limit int) {
	outline := outline{parser: p}
	lastItem := 0 // of the last list
	for block := parent.FirstChild(); block != nil; block = block.NextSibling() {
		lines, itemsBefore := t.extent(block, limit), len(p.items)
		switch block := block.(type) {
		case *ast.Heading:
			outline.addHeading(t, block, lines)
		case *ast.List:
			lastItem = p.readList(t, block, lines.end, outline.release())
		case *ast.Blockquote:
			p.readBlocks(t, block, lines.end)
		case *ast.FencedCodeBlock:
			if slices.Contains(proseLanguages, string(block.Language(t.source))) {
				p.readCodeBlock(t, block)
			}
		case *ast.CodeBlock:
			p.readCodeBlock(t, block)
		case *ast.HTMLBlock:
			above := block.PreviousSibling()
			isWrittenText := bytes.Equal(t.lines[lines.first-t.first], opaqueLine) && !p.document.lines[lines.first].inCILog
			if block.HTMLBlockType == ast.HTMLBlockType2 && !isWrittenText && above != nil && above.Kind() == ast.KindList {
				p.footers = append(p.footers, lines)
			}
		case *ast.ThematicBreak:
			p.rules = append(p.rules, lines.first)
		case *ast.Paragraph:
			text, next := t.joinedText(block), block.NextSibling()
			isCaption := boldLine.MatchString(text) || plainCaption.MatchString(text) && outline.release() != Release{}
			if isCaption && next != nil && next.Kind() == ast.KindList {
				outline.addCaption(lines, t.extent(next, limit).end)
			} else if sectionLabel.MatchString(text) {
				p.footers = append(p.footers, lines)
			}
		}
		if isExampleBelowList(block) && len(p.items) == itemsBefore && p.items[lastItem].ownsBlock(lines) {
			p.items[lastItem].end = lines.end
		}
	}
	outline.endBody(limit)
}

// isExampleBelowList reports whether a block is fenced code or a block quote that directly follows
// a list.
func isExampleBelowList(block ast.Node) bool {
	above, kind := block.PreviousSibling(), block.Kind()
	return above != nil && above.Kind() == ast.KindList && (kind == ast.KindFencedCodeBlock || kind == ast.KindBlockquote)
}

// ownsBlock reports whether an unindented block below the item belongs to it all the same. That is
// so if no blank line separates them, or if the item ends in a colon.
func (it Item) ownsBlock(below lineRange) bool {
	return it.end == below.first || strings.HasSuffix(cmp.Or(it.Closing, it.Opening), ":")
}

var (
	proseLanguages = []string{"", "text", "txt", "md", "markdown", "rst", "console", "log"}
	boldLine       = regexp.MustCompile(`^(?:\*\*[^*#]+\*\*|__[^_#]+__):?$`)
	plainCaption   = regexp.MustCompile(`^\p{Lu}\pL*(?: \pL+){0,2}:$`) // as in "Bug fixes:"
	sectionLabel   = regexp.MustCompile(`^(?:\.\. _[^:]+:|\(\S+\)=)$`) // of reStructuredText or MyST
)

// readCodeBlock parses the content of a code block as Markdown too, because a changelog is often
// pasted into an issue that way. It ignores a code block inside another.
func (p *blockParser) readCodeBlock(t *tree, block ast.Node) {
	if !t.isMain || block.Lines().Len() == 0 {
		return
	}
	lines := make([][]byte, block.Lines().Len())
	for i := range lines {
		segment := block.Lines().At(i)
		lines[i] = bytes.TrimSuffix(t.source[segment.Start:segment.Stop], []byte("\n"))
	}
	p.parse(lines, t.lineAt(block.Lines().At(0).Start), false)
}

// readList appends the items of a list that ends at line limit to p.items, each before the items
// nested in it. It returns the index of the list's last direct item. To save memory, it removes
// each item from goldmark's tree once it is read.
func (p *blockParser) readList(t *tree, list ast.Node, limit int, release Release) (lastItem int) {
	for node := list.FirstChild(); node != nil; node = list.FirstChild() {
		index, lines := len(p.items), t.extent(node, limit)
		p.items = append(p.items, Item{}) // it comes before the items nested in it
		var opening, closing string
		for block := node.FirstChild(); block != nil; block = block.NextSibling() {
			switch kind := block.Kind(); {
			case kind == ast.KindList:
				p.readList(t, block, t.extent(block, lines.end).end, release)
			case kind != ast.KindParagraph && kind != ast.KindTextBlock && kind != ast.KindHeading:
			case block == node.FirstChild():
				opening = t.joinedText(block)
			default:
				closing = t.joinedText(block)
			}
		}
		first, last := p.document.lines[lines.first], p.document.lines[lines.end-1]
		p.items[index] = Item{
			Span: textio.Span{Start: first.Start, End: last.End}, FirstLine: first.number, LastLine: last.number,
			InCILog: first.inCILog, Printed: first.printed, Release: release,
			Opening: opening, Closing: closing, lineRange: lines, next: len(p.items),
		}
		list.RemoveChild(list, node)
		lastItem = index
	}
	return lastItem
}
