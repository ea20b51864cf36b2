package logs

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/perfprune/perfprune/internal/listing/document"
	"github.com/perfprune/perfprune/internal/listing/oneline"
)

// shortlog presents the output of git shortlog to the document reader as a changelog: each author
// is a heading, and each subject a list item.
type shortlog struct {
	author document.Line // held back until the next line shows whether a subject follows
	indent int
	isHeld bool
	active bool // the last line was a subject
	seen   bool
}

const shortlogIndent = 6

var shortlogAuthor = regexp.MustCompile(`^\S.* \(\d+\):$`)

// mayInclude is a quick test for whether l, which is not blank, may be an author or a subject.
func (s *shortlog) mayInclude(l *line) bool {
	return s.isHeld || s.active || l.text[len(l.text)-1] == ':'
}

// add passes next, which was made from l, on to doc, rewriting a shortlog's author as a heading and
// its subjects as list items. A possible author is held back until the next call or flush.
func (s *shortlog) add(doc *document.Builder, next document.Line, l *line) {
	s.active = (s.isHeld || s.active) && l.indent == s.indent+shortlogIndent && len(l.text) > 0
	if s.active {
		s.seen = true
		margin := next.Text[:max(0, bytes.LastIndex(next.Text, l.text)-shortlogIndent)]
		if s.isHeld {
			s.author.Text = slices.Concat(margin, []byte("###### "), bytes.TrimSpace(s.author.Text))
		}
		next.Text, next.Origin = slices.Concat(margin, []byte("- "), l.text), s.author.Origin
	}
	s.flush(doc)
	if bytes.HasSuffix(l.text, []byte("):")) && !s.active && next.Origin != document.ToolOutput && (l.indent == 0 || !doc.InItem()) &&
		oneline.BulletLength(string(l.text)) == 0 && shortlogAuthor.Match(l.text) {
		s.author, s.indent, s.isHeld = next, l.indent, true
		s.author.Text = bytes.Clone(next.Text)
		return
	}
	doc.Add(next)
}

func (s *shortlog) flush(doc *document.Builder) {
	if s.isHeld {
		doc.Add(s.author)
		s.isHeld = false
	}
}
