package document

import (
	"bytes"
	"iter"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/ascii"
)

// definition is a link definition of Markdown, or a hyperlink target of reStructuredText.
type definition struct {
	lineRange
	label string // normalized
}

var (
	markdownDefinition = regexp.MustCompile(`^\[([^\[\]^][^\[\]]*)\]:[ \t]*(?:<?([^\s<>]+)>?(?:[ \t]+["'(].*["')])?)?[ \t]*$`)
	rstDefinition      = regexp.MustCompile("^\\.\\. _`?([^`]+?)`?:(?:[ \t]+(\\S+))?[ \t]*$")
	wrappedURL         = regexp.MustCompile(`^<?(https?://[^\s<>]+)>?(?:[ \t]+["'(].*["')])?[ \t]*$`)
	wrappedTitle       = regexp.MustCompile(`^[ \t]+"[^"]*"[ \t]*$`)
)

// findDefinitions returns the link definitions, and the URL of each normalized label. It reads line
// by line, because goldmark would miss those of reStructuredText, and those directly below a list,
// which it takes for more text of the last item.
func (d *Document) findDefinitions() (all []definition, urls map[string]string) {
	urls = map[string]string{}
	for i := 0; i < len(d.lines); i++ {
		text := trimMargin(d.lineText(i))
		if !startsDefinition(text) {
			continue
		}
		match := markdownDefinition.FindSubmatch(text)
		if match == nil {
			match = rstDefinition.FindSubmatch(text)
		}
		if match == nil {
			continue
		}
		found, url := definition{lineRange{i, i + 1}, normalizeLabel(string(match[1]))}, match[2]
		if len(url) == 0 && found.end < len(d.lines) {
			if below := wrappedURL.FindSubmatch(trimMargin(d.lineText(found.end))); below != nil {
				url = below[1]
				found.end++
			}
		}
		if len(url) == 0 {
			continue // a label for the next section, which other pages may link to
		}
		if found.end < len(d.lines) && wrappedTitle.Match(d.lineText(found.end)) {
			found.end++
		}
		if _, isDefined := urls[found.label]; !isDefined {
			urls[found.label] = string(url)
		}
		all, i = append(all, found), found.end-1
	}
	return all, urls
}

func normalizeLabel(label string) string {
	return strings.ToLower(strings.Join(strings.Fields(label), " "))
}

// URL returns the URL that the document defines for a link label.
func (d *Document) URL(label string) (url string, ok bool) {
	if len(d.urls) == 0 {
		return "", false
	}
	url, ok = d.urls[normalizeLabel(label)]
	return url, ok
}

// labelsUsed yields each possible use of a link label, in the form [label], `label`_ or label_. It
// gives the normalized label and the index of the line on which the use ends. It may yield too
// many, such as those in code, since that only keeps a definition.
func (d *Document) labelsUsed() iter.Seq2[string, int] {
	const maxLabel = 1000
	return func(yield func(string, int) bool) {
		bracket, line := -1, 0
		for i, c := range d.text {
			start, end := -1, i
			switch c {
			case '\n':
				line++
			case '[':
				bracket = i + 1
			case ']':
				if d.text[i+1] != '(' {
					start = bracket
				}
				bracket = -1
			case '_':
				start, end = rstLabelBefore(d.text, i)
			}
			if start >= 0 && end-start <= maxLabel && !yield(normalizeLabel(string(d.text[start:end])), line) {
				return
			}
		}
	}
}

// rstLabelBefore returns the byte range of the label in a reStructuredText link, `label`_ or
// label_, whose underscore is text[i]. start is -1 if that underscore does not end a link.
func rstLabelBefore(text []byte, i int) (start, end int) {
	const maxLabel = 200
	isName := func(c byte) bool { return ascii.IsLetter(c) || ascii.IsDigit(c) || c == '-' || c == '_' || c == '.' }
	from := max(0, i-maxLabel)
	switch {
	case i == 0 || ascii.IsLetter(text[i+1]) || ascii.IsDigit(text[i+1]) || text[i+1] == '_':
		return -1, 0
	case text[i-1] == '`':
		return from + bytes.LastIndexByte(text[from:i-1], '`') + 1, i - 1
	}
	start = i
	for start > from && isName(text[start-1]) {
		start--
	}
	return start, i
}
