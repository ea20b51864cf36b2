package listing

import (
	"bytes"
	"io"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/textio"
)

// line is a line of free text.
type line struct {
	textio.Span
	number int
	raw    []byte
	full   []byte // without the runner's wrapping and quote marks
	text   []byte // and without the white space around it
	indent int
	logged bool
	quoted bool
}

func (l *line) printed() time.Time {
	_, printed := textio.Unwrap(cutQuotes(l.raw))
	return printed
}

// scanner collects candidates from free text. Most lines of a large log name no commit, so
// the path that they take allocates nothing.
type scanner struct {
	*findings
	steps   steps
	open    tail
	snippet snippet
	markup  markup
	masked  *maskedHash // the hash that was replaced in the current line, if any

	table    columns
	inTable  bool
	fenced   bool
	unread   int   // the last line that followed an entry and had a hash, yet was no entry
	numbered int32 // the run in which "#N" is not a PR, plus one
}

func readText(text io.Reader, found *findings) error {
	s := &scanner{findings: found}
	lines := textio.NewLines(text)
	var l line
	for s.run++; lines.Next(); {
		next := lines.Line()
		if next.TooLong {
			s.longLines++
			s.sawText = true
		}
		l.Span, l.number, l.raw, s.masked = next.Span, next.Number, next.Text, nil
		s.scan(&l)
		if err := s.checkCount(); err != nil {
			return err
		}
	}
	s.flushHTML(&l)
	return lines.Err()
}

func (s *scanner) scan(l *line) {
	unquoted := l.raw
	if len(l.raw) > 0 && (l.raw[0] == '>' || isSpace(l.raw[0]) && !s.open.inUnquotedText()) {
		unquoted = cutQuotes(l.raw)
	}
	l.quoted = len(unquoted) < len(l.raw)
	l.full = textio.Unwrapped(unquoted)
	l.indent = count(l.full, isSpace)
	l.text = bytes.TrimSpace(l.full)
	if len(l.text) == 0 {
		if s.open.blank(); s.markup.element == "p" { // its end tag is optional
			s.flushHTML(l)
		}
		return
	}
	s.sawText = true
	l.logged = s.steps.seen || isStamped(unquoted, l.full)
	if s.followSteps(l) {
		s.interrupt()
		return
	}
	if bytes.IndexByte(l.text, '*') >= 0 && len(s.snippet.pieces) == 0 && !opensJSON(l.text) {
		l.full, s.masked = unmask(l.full)
		l.text = bytes.TrimSpace(l.full)
	}
	if s.extend(l) {
		return
	}
	if s.markup.claims(l) {
		s.scanHTML(l)
		return
	}
	s.gatherJSON(l)
	s.scanContent(l)
}

// interrupt ends the run of candidates, as other text comes between.
func (s *scanner) interrupt() {
	s.sawOtherText, s.inTable = true, false
	s.open.close()
	s.run++
}

func (s *scanner) scanContent(l *line) {
	first := l.text[0]
	switch {
	case isFence(l.text):
		s.fenced = !s.fenced
		s.interrupt()
	case first == '#' && s.skipNumbered(l.text):
	case (first == '|' || s.inTable || !l.logged) && bytes.IndexByte(l.text, '|') >= 0 && s.scanRow(l):
	case mayNameCommit(l.text, !l.logged || s.inRun() || !startsWithName(l.text)) && s.scanEntries(l):
	case isFiller(l.text):
		s.open.close()
	default:
		s.interrupt()
		if !l.logged && len(l.text) < maxLine && bulletLength(string(l.text[:min(len(l.text), 8)])) > 0 {
			s.open.startWrapped(l)
		}
	}
}

// inRun reports whether only filler has come since the last candidate.
func (s *scanner) inRun() bool {
	return len(s.candidates) > 0 && s.candidates[len(s.candidates)-1].run == s.run
}

// skipNumbered passes over the "#N" lines of buildkit and of backtraces, and takes back those
// just before that looked like PRs.
func (s *scanner) skipNumbered(text []byte) bool {
	digits := count(text[1:], isDigit)
	if digits == 0 {
		return false
	}
	if s.numbered == s.run+1 {
		return true
	}
	if text[1] != '0' && !isNumberedOutput(string(bytes.TrimSpace(text[1+digits:min(len(text), 32+digits)]))) {
		return false
	}
	for n := len(s.candidates); n > 0 && s.candidates[n-1].run == s.run && s.candidates[n-1].Hash == "" && s.candidates[n-1].form >= bare; n-- {
		s.candidates = s.candidates[:n-1]
	}
	s.interrupt()
	s.numbered = s.run + 1
	return true
}

// scanEntries adds the candidates on a line, and reports whether there were any.
func (s *scanner) scanEntries(l *line) bool {
	text := string(l.text)
	if s.startBlock(l, text) {
		return true
	}
	if words := splitRefs(text); words != nil {
		s.addInline(l, words)
		return true
	}
	if strings.Contains(text, "</") && len(text) < maxLine && (strings.Contains(text, "<a ") || strings.Contains(text, "<code>") && !isHex(text[0])) {
		text = inlineMarkdown(text)
	}
	found := parseLine(text)
	if len(found) == 0 || l.logged && text[0] == '+' && found[0].form == linked { // set -x
		if !l.logged && s.inRun() && s.candidates[len(s.candidates)-1].End == l.Start && (hasMixedHash(text) || mayLink(text)) {
			s.unread = l.number
		}
		return false
	}
	if s.unread > 0 && s.unread == l.number-1 {
		s.warnf("line %d: it names a commit or PR, but not as the entries around it do, and is passed over", s.unread)
	}
	s.open.start(l, len(s.candidates), found[0].bulleted)
	s.addAt(l, found...)
	return true
}

// addInline adds each of the references that make up a line.
func (s *scanner) addInline(l *line, words []string) {
	s.open.close()
	places, from := make([]place, len(words)), max(0, bytes.LastIndex(l.raw, l.text))
	for i, word := range words {
		at := bytes.Index(l.raw[from:], []byte(word))
		if at < 0 {
			places[i] = placeOf(l.Span)
			continue
		}
		from += at + len(word)
		places[i] = placeOf(textio.Span{Start: l.Start + int64(from-len(word)), End: l.Start + int64(from)})
		if i > 0 {
			places[i].before, places[i-1].after = places[i-1].End, places[i].Start
		}
	}
	found := make([]candidate, len(words))
	for i, word := range words {
		ref, _ := parseRef(word)
		found[i] = candidate{Entry: ref, place: places[i], form: bare}
	}
	s.addAt(l, found...)
}

// addAt adds the candidates of l. Those without a place of their own take the whole line.
func (s *scanner) addAt(l *line, found ...candidate) {
	if s.steps.incidental == l.number {
		s.open.incidental = true
		s.sawOtherText = true
		s.run++
		return
	}
	printed := s.stamp(l.printed())
	for _, c := range found {
		if c.place == (place{}) {
			c.place = placeOf(l.Span)
		}
		c.Line, c.printed, c.fenced, c.logged = l.number, printed, s.fenced, l.logged
		if s.masked != nil {
			s.masked.restore(&c)
		}
		s.add(c)
	}
}
