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

	table    columns
	inTable  bool
	fenced   bool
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
		l.Span, l.number, l.raw = next.Span, next.Number, next.Text
		s.scan(&l)
		if err := s.checkCount(); err != nil {
			return err
		}
	}
	s.flushHTML(&l)
	return lines.Err()
}

func (s *scanner) scan(l *line) {
	unquoted := cutQuotes(l.raw)
	l.full = textio.Unwrapped(unquoted)
	l.indent = count(l.full, isSpace)
	l.text = bytes.TrimSpace(l.full)
	if len(l.text) == 0 {
		s.open.blank()
		return
	}
	s.sawText = true
	l.logged = s.steps.seen || isStamped(unquoted, l.full)
	if s.followSteps(l) {
		s.interrupt()
		return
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

// isStamped tells a runner's prefix from the colour that a terminal's git prints.
func isStamped(raw, full []byte) bool {
	return len(raw)-len(full) >= len("00:00:00 ") && (raw[0] != 0x1b || raw[1] != '[')
}

// cutQuotes takes off Markdown's quote marks, with the indentation of a pasted log before them.
func cutQuotes(raw []byte) []byte {
	for {
		rest := raw[count(raw, isSpace):]
		switch {
		case len(rest) > 0 && rest[0] == '>' && len(raw)-len(rest) < 4:
			raw = bytes.TrimPrefix(rest[1:], []byte(" "))
		case len(rest) < len(raw) && len(rest) > 20 && (rest[10] == 'T' || rest[11] == 'T'):
			if _, printed := textio.Unwrap(rest); !printed.IsZero() {
				return rest
			}
			return raw
		default:
			return raw
		}
	}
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
	case mayNameCommit(l.text) && s.scanEntries(l):
	case isFiller(l.text):
		s.open.close()
	default:
		s.interrupt()
		if !l.logged && len(l.text) < maxLine && bulletLength(string(l.text[:min(len(l.text), 8)])) > 0 {
			s.open.startWrapped(l)
		}
	}
}

func isFence(text []byte) bool {
	return bytes.HasPrefix(text, []byte("```")) && !bytes.Contains(bytes.TrimLeft(text, "`"), []byte("`")) ||
		bytes.HasPrefix(text, []byte("~~~")) && !bytes.HasPrefix(text, []byte("~~~ ")) && len(bytes.Trim(text, "~")) > len(text)-6
}

// isFiller reports whether text is a heading, a comment, a rule or part of a drawing.
func isFiller(text []byte) bool {
	if text[0] == '#' {
		return len(text) == 1 || text[1] != '#' || !bytes.HasPrefix(text, []byte("##["))
	}
	return !isLetter(text[0]) && len(bytes.Trim(text, `-=_*~+|/\.:─━ `)) == 0
}

// mayNameCommit reports whether text has seven hex digits in a row, a "#N" or a PR's address.
func mayNameCommit(text []byte) bool {
	for end := shortHash - 1; end < len(text); {
		start := end
		for start > end-shortHash && isHex(text[start]) {
			start--
		}
		if start == end-shortHash {
			return true
		}
		end = start + shortHash
	}
	return bytes.IndexByte(text, '#') >= 0 || bytes.Contains(text, []byte("/pull")) ||
		isDigit(text[0]) && bytes.IndexByte(text, '\t') >= 0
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

// scanRow reads a row of a table drawn with bars, once a header has named its columns.
func (s *scanner) scanRow(l *line) bool {
	if len(l.text) > maxLine || isFiller(l.text) && l.text[0] != '#' {
		return false
	}
	if !s.inTable && !mayBeHeader(l.text) {
		return false
	}
	cells := splitBars(string(l.text))
	if e, ok := s.table.entry(cells); ok && s.inTable {
		if e.Subject == "" && s.table.title < 0 {
			row, _ := parseFields(cells)
			e.Subject = row.Subject
		}
		if strings.Contains(e.Subject, "](") {
			it := readItem(e.Subject)
			if e.Subject = it.title; len(it.refs) > 0 {
				e.fill(it.refs[0])
			}
		}
		s.open.close()
		s.addAt(l, candidate{Entry: e, form: record})
		return true
	}
	table, isHeader := findColumns(cells)
	if !isHeader || mayNameCommit(bytes.ReplaceAll(l.text, []byte("#"), nil)) {
		return s.inTable && !mayNameCommit(l.text)
	}
	s.interrupt()
	s.table, s.inTable = table, true
	return true
}

// mayBeHeader spares findColumns the tables of numbers that benchmarks print.
func mayBeHeader(text []byte) bool {
	for _, part := range []string{"ommit", "OMMIT", "sha", "SHA", "Sha", "ash", "PR", " pr ", "ull ", "evision"} {
		if bytes.Contains(text, []byte(part)) {
			return true
		}
	}
	return false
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
		return false
	}
	s.open.start(l, len(s.candidates), found[0].bulleted)
	for _, c := range found {
		s.addAt(l, c)
	}
	return true
}

// addInline adds each of the references that make up a line.
func (s *scanner) addInline(l *line, words []string) {
	s.open.close()
	places, from := make([]place, len(words)), max(0, bytes.LastIndex(l.raw, l.text))
	for i, word := range words {
		at := bytes.Index(l.raw[from:], []byte(word))
		if at < 0 || l.raw == nil {
			places[i] = placeOf(l.Span)
			continue
		}
		from += at + len(word)
		places[i] = placeOf(textio.Span{Start: l.Start + int64(from-len(word)), End: l.Start + int64(from)})
		if i > 0 {
			places[i].before, places[i-1].after = places[i-1].End, places[i].Start
		}
	}
	for i, word := range words {
		ref, _ := parseRef(word)
		s.addAt(l, candidate{Entry: ref, place: places[i], form: bare})
	}
}

func (s *scanner) addAt(l *line, c candidate) {
	if s.steps.incidental == l.number {
		s.open.incidental = true
		s.sawOtherText = true
		s.run++
		return
	}
	if c.place == (place{}) {
		c.place = placeOf(l.Span)
	}
	c.Line, c.printed, c.fenced, c.logged = l.number, s.stamp(l.printed()), s.fenced, l.logged
	s.add(c)
}
