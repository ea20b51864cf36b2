package document

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/perfprune/perfprune/internal/listing/ascii"
)

// opaqueLine is an HTML comment. It ends any paragraph or list, and opens nothing.
var opaqueLine = []byte("<!-->")

// asMarkdown returns the document as plain Markdown for goldmark, line for line. It blanks link
// definitions, replaces YAML front matter and opaque lines with opaqueLine, and normalizes lists.
// If the text is not evidently Markdown, it converts reStructuredText titles, and returns their
// lines as convertSections does.
func (d *Document) asMarkdown() (source [][]byte, titles map[int]lineRange) {
	source = make([][]byte, len(d.lines))
	var lists listRepairer
	for i := range source {
		text := d.lineText(i)
		if d.lines[i].opaque || isTooDeep(text) {
			text = opaqueLine
		}
		source[i] = lists.repair(text)
	}
	for _, def := range d.definitions {
		for i := def.first; i < def.end; i++ {
			source[i] = source[i][:len(source[i])-len(trimMargin(source[i]))]
		}
	}
	for i := range frontMatterLength(source) {
		source[i] = opaqueLine
	}
	isMarkdown := slices.ContainsFunc(source, func(text []byte) bool { return isATXHeading(text) || bytes.HasPrefix(text, []byte("```")) })
	if isMarkdown {
		return source, nil
	}
	return source, convertSections(source)
}

var yamlKey = regexp.MustCompile(`^[\w-]+:`)

// frontMatterLength returns the number of lines in the YAML block that a page may start with.
func frontMatterLength(source [][]byte) int {
	isFence := func(text []byte) bool { return string(text) == "---" }
	if len(source) < 3 || !isFence(source[0]) || !yamlKey.Match(source[1]) {
		return 0
	}
	if end := slices.IndexFunc(source[1:], isFence); end >= 0 {
		return end + 2
	}
	return 0
}

// convertSections rewrites the section titles of reStructuredText in source as Markdown headings,
// and blanks their underlines and overlines. It returns all the lines of each title, by the line of
// its text. A title's level is the order in which its style first appears. Lists need no
// conversion, as Markdown's rules fit them.
func convertSections(source [][]byte) (titles map[int]lineRange) {
	type style struct {
		mark     byte
		overline bool
	}
	var styles []style
	titles = map[int]lineRange{}
	for i := 0; i+1 < len(source); i++ {
		title, below := source[i], source[i+1]
		if !isUnderline(below) || isBlank(title) || isUnderline(title) || markerLength(title) > 0 {
			continue
		}
		s := style{below[0], i > 0 && bytes.Equal(source[i-1], below)}
		if !s.overline && (title[0] == ' ' || title[0] == '<' || i > 0 && !isBlank(source[i-1])) {
			continue
		}
		if !slices.Contains(styles, s) {
			styles = append(styles, s)
		}
		level := min(slices.Index(styles, s)+1, 6)
		source[i] = slices.Concat(bytes.Repeat([]byte("#"), level), []byte(" "), title)
		source[i+1], titles[i] = nil, lineRange{i, i + 2}
		if s.overline {
			source[i-1], titles[i] = nil, lineRange{i - 1, i + 2}
		}
	}
	return titles
}

// listRepairer makes lists parse as their authors meant them. Markdown wants the content of an item
// indented as far as its first word, but in real changelogs any indentation will do.
type listRepairer struct {
	inItem      bool // the last unindented item has not ended
	inNumbered  bool // and it has a number
	inParagraph bool // the last line had text
}

// repair returns the next line in a form that goldmark parses as intended. A list marker that is
// wider than "- " becomes "- ", and a continuation line that is indented by one space gets two. It
// must be called for every line, in order.
func (r *listRepairer) repair(text []byte) []byte {
	content := trimMargin(text)
	margin, marker := text[:len(text)-len(content)], markerLength(content)
	isNumbered := marker > 0 && ascii.IsDigit(content[0])
	if isNumbered && r.inParagraph && !r.inNumbered && content[0] != '1' {
		marker = 0 // a wrapped sentence, as in "… since\n2024. It …"
	}
	if len(margin) == 0 && len(content) > 0 && (marker > 0 || !r.inParagraph) {
		r.inItem, r.inNumbered = marker > 0, isNumbered
	}
	r.inParagraph = len(content) > 0
	rest := bytes.TrimLeft(content[marker:], " \t")
	switch {
	case marker > 0 && len(content)-len(rest) > len("- "):
		return slices.Concat(margin, []byte("- "), rest)
	case marker == 0 && r.inItem && string(margin) == " ":
		return slices.Concat(margin, text)
	}
	return text
}
