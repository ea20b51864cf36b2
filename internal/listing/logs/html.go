package logs

import (
	"bytes"
	"html"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/textio"
)

// markup turns HTML into lines of Markdown, one for each list item, table row or paragraph. It
// works a line at a time, as HTML often sits inside Markdown.
type markup struct {
	seen    bool   // the text has HTML
	element string // "li", "tr" or "p" while one is open
	source  []byte // of the piece so far
	span    textio.Span
	line    int
	content int64 // the offset in the input just after the element's opening tag
}

var (
	blockTag = regexp.MustCompile(`(?i)<(/?)(li|tr|p|br|div|ul|ol|table|tbody|thead|pre|h[1-6]|body|details|summary|blockquote)(?:\s[^<>]*)?/?>`)
	anchor   = regexp.MustCompile(`(?is)<a\s(?:[^<>]*\s)?href=["']?([^"'\s<>]+)[^<>]*>(.*?)</a>`)
	cellTag  = regexp.MustCompile(`(?i)<t[dh](?:\s[^<>]*)?>`)
	anyTag   = regexp.MustCompile(`</?[a-zA-Z][\w-]*(?:\s[^<>]*)?/?>|<!--.*?-->`)
)

// isHTML reports whether l is to be read as HTML: it starts with a tag, or continues HTML above it.
// A CI log has none.
func (m *markup) isHTML(l *line) bool {
	switch {
	case m.element != "":
		return true
	case l.inCILog || len(l.text) < 2:
		return false
	case l.text[0] == '<':
		return (ascii.IsLetter(l.text[1]) || l.text[1] == '/' || l.text[1] == '!') && !bytes.HasPrefix(l.text, []byte("<http"))
	}
	return m.seen && (bytes.HasSuffix(l.text, []byte("</pre>")) || bytes.HasSuffix(l.text, []byte("<br>")))
}

// inlineMarkdown returns source with its anchors as Markdown links, and no other tags.
func inlineMarkdown(source string) string {
	source = anchor.ReplaceAllStringFunc(source, func(whole string) string {
		match := anchor.FindStringSubmatch(whole)
		return "[" + strings.TrimSpace(anyTag.ReplaceAllString(match[2], "")) + "](" + match[1] + ")"
	})
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(source, ""))), " ")
}

// scanHTML adds the candidates in a line of HTML. It splits the line at its block tags, and passes
// each finished list item, table row or paragraph to flushHTML. An unfinished one is buffered until
// the next line.
func (s *scanner) scanHTML(l *line) {
	m, done := &s.markup, 0
	m.seen = true
	// offset widens a position at the line's edge to take in its indentation or its end.
	offset := func(at int) int64 {
		switch {
		case len(bytes.TrimSpace(l.raw[:at])) == 0:
			return l.Start
		case len(bytes.TrimSpace(l.raw[at:])) == 0:
			return l.End
		}
		return l.Start + int64(at)
	}
	buffer := func(upTo int) {
		if len(m.source) == 0 {
			m.span.Start, m.line = offset(done), l.number
		}
		m.source, m.span.End, done = append(m.source, l.raw[done:upTo]...), offset(upTo), upTo
	}
	for _, tag := range blockTag.FindAllSubmatchIndex(l.raw, -1) {
		name, closes := strings.ToLower(string(l.raw[tag[4]:tag[5]])), tag[3] > tag[2]
		switch {
		case closes && name == m.element, name == "br" && m.element == "":
			buffer(tag[1])
			s.flushHTML(l)
		case (m.element == "li" || m.element == "tr") && (name == "p" || name == "br" || name == "div"):
		case name == "br": // the lines of a paragraph are entries of their own
			buffer(tag[1])
			m.span.Start = m.content // the <p> stays when its first line is removed
			s.flushHTML(l)
		default:
			buffer(tag[0])
			s.flushHTML(l)
			if !closes && (name == "li" || name == "tr" || name == "p") {
				m.element, m.content = name, l.Start+int64(tag[1])
				buffer(tag[1])
			}
			done = tag[1]
		}
	}
	if done < len(l.raw) {
		buffer(len(l.raw))
	}
	if m.element == "" || len(m.source) > entry.MaxText {
		s.flushHTML(l)
	} else {
		m.source = append(m.source, ' ')
	}
}

// flushHTML converts the buffered HTML to one line of Markdown, adds the candidates in it, and
// empties the buffer.
func (s *scanner) flushHTML(l *line) {
	m := &s.markup
	source, element := string(m.source), m.element
	m.source, m.element = m.source[:0], ""
	if element == "tr" {
		source = cellTag.ReplaceAllString(strings.ReplaceAll(source, "|", `\|`), "|")
	}
	text := inlineMarkdown(source)
	if text == "" {
		return
	}
	if element == "li" {
		text = "- " + text
	}
	s.scanContent(&line{Span: m.span, number: m.line, text: []byte(text), inCILog: l.inCILog})
	s.last = continuation{}
}

// withoutTags converts HTML links in a line to Markdown and removes its other tags. It does so only
// if the line has <a> or <code> elements, because a commit's subject may well have angle brackets.
func withoutTags(text string) string {
	hasMarkup := strings.Contains(text, "</") && (strings.Contains(text, "<a ") || strings.Contains(text, "<code>") && !ascii.IsHex(text[0]))
	if !hasMarkup || len(text) >= entry.MaxText {
		return text
	}
	return inlineMarkdown(text)
}
