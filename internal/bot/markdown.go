package bot

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// document is a comment, parsed into prose and fenced blocks.
type document struct {
	raw []byte
	// prose is raw with every byte of a quote, code or an HTML comment masked, so offsets in the two agree.
	prose  []byte
	blocks []block
}

// block is a fenced code block.
type block struct {
	text   string
	quoted bool
}

const maskByte = 0

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// inertHTML matches the HTML that hides or quotes text, which the Markdown parser passes through.
	inertHTML = regexp.MustCompile(`(?is)<!--.*?(?:-->|\z)|</?(?:blockquote|pre|code)(?:\s[^<>]*)?>`)
)

// newParser returns a parser without links and with limited nesting. Both take quadratic time,
// so a crafted comment could otherwise cost seconds.
func newParser() parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i, b := range blocks {
		if b.Value == parser.NewBlockquoteParser() || b.Value == parser.NewListParser() {
			blocks[i].Value = shallow{b.Value.(parser.BlockParser)}
		}
	}
	return parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 0)))
}

// shallow limits how deeply a kind of block can nest.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, r text.Reader, c parser.Context) (ast.Node, parser.State) {
	const deepest = 32
	if len(c.OpenedBlocks()) >= deepest {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, r, c)
}

func parseDocument(body string) *document {
	d := &document{raw: []byte(lineEnds.Replace(strings.TrimPrefix(body, "\uFEFF")))}
	d.prose = bytes.Clone(d.raw)
	d.visit(newParser().Parse(text.NewReader(d.raw)), false)
	d.maskHTML()
	return d
}

// maskHTML masks HTML comments, and all that is inside blockquote, pre and code elements.
func (d *document) maskHTML() {
	depth, last := 0, 0
	for _, at := range inertHTML.FindAllIndex(d.prose, -1) {
		if depth == 0 {
			last = at[0]
		}
		switch d.prose[at[0]+1] {
		case '!':
		case '/':
			depth = max(depth-1, 0)
		default:
			depth++
		}
		d.mask(text.NewSegment(last, at[1]))
		last = at[1]
	}
	if depth > 0 {
		d.mask(text.NewSegment(last, len(d.prose)))
	}
}

// visit walks the syntax tree. It collects the fenced blocks, and masks quotes and code in d.prose.
func (d *document) visit(node ast.Node, quoted bool) {
	isCode := false
	switch n := node.(type) {
	case *ast.Blockquote:
		quoted = true
	case *ast.FencedCodeBlock:
		d.blocks, isCode = append(d.blocks, block{string(n.Lines().Value(d.raw)), quoted}), true
	case *ast.CodeBlock:
		isCode = true
	case *ast.Text:
		if n.Parent().Kind() == ast.KindCodeSpan {
			d.mask(n.Segment)
		}
	}
	if node.Type() == ast.TypeBlock && (quoted || isCode) {
		for i := range node.Lines().Len() {
			d.mask(node.Lines().At(i))
		}
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		d.visit(child, quoted)
	}
}

func (d *document) mask(s text.Segment) {
	for i := s.Start; i < s.Stop; i++ {
		if d.prose[i] != '\n' {
			d.prose[i] = maskByte
		}
	}
}

const trigger = "/perfprune"

var commandLine = regexp.MustCompile(`(?im)^ {0,3}` + trigger + `((?:[\t\p{Zs}].*)?)$`)

// commandLines returns what follows the trigger on each line that starts with it.
func (d *document) commandLines() (lines []string) {
	for _, at := range commandLine.FindAllSubmatchIndex(d.prose, -1) {
		lines = append(lines, string(d.raw[at[2]:at[3]]))
	}
	return lines
}

// remarks returns the comment's text without its commands, quotes and code.
func (d *document) remarks() string {
	return string(bytes.ReplaceAll(commandLine.ReplaceAll(d.prose, nil), []byte{maskByte}, nil))
}
