// Package logs reads free text: CI logs, the output of git, issues and changelogs. It streams the
// text and collects candidates line by line. Meanwhile it passes the lines on to package document;
// if they have lists, the candidates in each list item are replaced at the end with those of the
// whole item.
//
// It may import any other package under listing but archive.
package logs

import (
	"bytes"
	"fmt"
	"io"
	"time"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/document"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/jsonlist"
	"github.com/perfprune/perfprune/internal/listing/oneline"
	"github.com/perfprune/perfprune/internal/listing/table"
	"github.com/perfprune/perfprune/internal/textio"
)

// line is a line of free text.
type line struct {
	textio.Span
	number  int
	raw     []byte
	written []byte // without the runner's prefix and colour codes, but with any block quote's ">"
	full    []byte // also without that ">"
	text    []byte // also without the white space around it
	indent  int
	inCILog bool
	quoted  bool
}

// printed returns the CI runner's timestamp on the line, or the zero time.
func (l *line) printed() time.Time {
	_, printed := textio.Unwrap(cutQuotes(l.raw))
	return printed
}

// scanner collects candidates from free text. Most lines of a large log name no commit, so
// the path that they take allocates nothing.
type scanner struct {
	*candidate.Set
	steps    steps
	last     continuation
	snippet  snippet
	markup   markup
	document document.Builder
	shortlog shortlog
	warnings []string    // held back until it is known whether the text is a changelog
	masked   *maskedHash // the hash that was replaced in the current line, if any

	table           table.Columns
	inTable         bool
	separator       byte // between the table's cells
	fenced          bool
	fenceLine       int   // the last line that opened or closed a code fence
	lastRoll        int   // the last line that was part of a dependency roll's log
	skippedLine     int   // the last line that followed an entry and had a hash, yet was no entry
	numberedCluster int32 // the cluster in which "#N" is not a PR, plus one
}

// Read adds the candidates in free text, and any warnings, to found. If the text has list items, it
// also returns the parsed document, whose items Candidate.Item refers to; otherwise the document is
// nil. It fails if reading does, or if there are too many entries.
func Read(text io.Reader, found *candidate.Set) (*document.Document, error) {
	s, first := &scanner{Set: found}, len(found.All)
	lines := textio.NewLines(text)
	var l line
	for s.Cluster++; lines.Next(); {
		next := lines.Current()
		if next.TooLong {
			s.LongLines++
			s.SawText = true
		}
		l.Start, l.End, l.number, l.raw = next.Start, next.End, next.Number, next.Text
		s.masked = nil
		origin := s.scan(&l)
		if next.TooLong {
			origin = document.ToolOutput
		}
		s.addToDocument(&l, origin)
		if err := s.CheckCount(); err != nil {
			return nil, err
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	s.flushHTML(&l)
	s.shortlog.flush(&s.document)
	doc := s.readDocument(first)
	for _, warning := range s.warnings {
		s.Warnf("%s", warning)
	}
	s.SawShortlog = s.SawShortlog || s.shortlog.seen
	return doc, nil
}

// warnUnlessChangelog holds a warning back until the end of the file. It is discarded if the text
// turns out to be a changelog.
func (s *scanner) warnUnlessChangelog(format string, args ...any) {
	const enough = 10_000
	if len(s.warnings) < enough {
		s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
	}
}

// scan processes one line. It fills in l's remaining fields from l.raw, adds the line's candidates
// or extends the last entry, and returns how the document builder should treat the line.
func (s *scanner) scan(l *line) document.Origin {
	unquoted := l.raw
	if len(l.raw) > 0 && (l.raw[0] == '>' || ascii.IsSpace(l.raw[0]) && !s.last.inUnquotedText()) {
		unquoted = cutQuotes(l.raw)
	}
	l.quoted = len(unquoted) < len(l.raw)
	l.full = textio.Unwrapped(unquoted)
	l.indent = ascii.Count(l.full, ascii.IsSpace)
	l.text = bytes.TrimSpace(l.full)
	l.written = l.full
	if l.quoted && !hadRunnerPrefix(unquoted, l.full) {
		l.written = l.raw
	}
	if len(l.text) == 0 {
		s.last.sawBlankLine()
		if s.markup.element == "p" { // its end tag is optional
			s.flushHTML(l)
		}
		return document.OrdinaryText
	}
	s.SawText = true
	l.inCILog = s.steps.seen || hadRunnerPrefix(unquoted, l.full)
	if s.consumeRunnerLine(l) {
		s.endCluster()
		return document.ToolOutput
	}
	if bytes.IndexByte(l.text, '*') >= 0 && len(s.snippet.pieces) == 0 && !jsonlist.Opens(l.text) {
		l.full, s.masked = unmask(l.full)
		l.text = bytes.TrimSpace(l.full)
	}
	switch {
	case s.consumeContinuation(l):
	case s.markup.isHTML(l):
		s.scanHTML(l)
	default:
		s.gatherJSON(l)
		s.scanContent(l)
	}
	return s.originOf(l)
}

// endCluster records that a line of unrelated text was read. That ends the current cluster, entry
// and table.
func (s *scanner) endCluster() {
	s.SawOtherText, s.inTable = true, false
	s.last.close()
	s.Cluster++
}

// scanContent adds the candidates of a non-blank line that does not continue an entry. If the line
// has none, and is no heading or horizontal rule, it ends the current cluster. It warns of a line
// in a dependency roll's log that names nothing.
func (s *scanner) scanContent(l *line) {
	first := l.text[0]
	switch {
	case oneline.IsFence(l.text):
		s.fenced, s.fenceLine = !s.fenced, l.number
		s.endCluster()
	case first == '#' && s.skipNumberedOutput(l.text):
	case (first == '|' || s.inTable || !l.inCILog) && s.scanRow(l):
	case mayNameCommit(l.text, !l.inCILog || s.inCluster() || !startsWithOrdinaryWord(l.text)) && s.scanEntries(l):
	case isHeadingOrRule(l.text):
		s.last.close()
	default:
		s.endCluster()
		if _, isRoll := oneline.RollTitle(l.text); isRoll && (!l.inCILog || s.lastRoll == l.number-1) {
			s.lastRoll, s.SawRoll = l.number, true
			s.Warnf("line %d: this line of a dependency roll's log names no commit or PR; run `git log --oneline OLD..NEW` in the dependency's repository", l.number)
		}
	}
}

// inCluster reports whether a candidate on this line would be in the same cluster as the last one.
func (s *scanner) inCluster() bool {
	return len(s.All) > 0 && s.All[len(s.All)-1].Cluster == s.Cluster
}

// skipNumberedOutput reports whether a line that starts with "#N" is a buildkit step or a stack
// frame, and not a PR. If so, it also removes the candidates just before it that were mistaken for
// PRs, and treats the "#N" lines that follow in the same way.
func (s *scanner) skipNumberedOutput(text []byte) bool {
	digits := ascii.Count(text[1:], ascii.IsDigit)
	if digits == 0 {
		return false
	}
	if s.numberedCluster == s.Cluster+1 {
		return true
	}
	if text[1] != '0' && !oneline.IsNumberedOutput(string(bytes.TrimSpace(text[1+digits:min(len(text), 32+digits)]))) {
		return false
	}
	for n := len(s.All); n > 0 && s.All[n-1].Cluster == s.Cluster && s.All[n-1].Hash == "" && s.All[n-1].Form >= candidate.Bare; n-- {
		s.All = s.All[:n-1]
	}
	s.endCluster()
	s.numberedCluster = s.Cluster + 1
	return true
}

// scanEntries tries each form of entry on a line, adds the candidates that it finds, and reports
// whether it recognized the line. It warns if the line above named a commit but could not be
// parsed, although it lies between two entries.
func (s *scanner) scanEntries(l *line) bool {
	text := string(l.text)
	if s.scanBlockStart(l, text) || s.scanBisect(l, text) || s.scanRangeDiff(l, text) {
		return true
	}
	if words := oneline.SplitRefs(text); words != nil {
		s.addReferenceList(l, words)
		return true
	}
	found := oneline.Parse(withoutTags(text))
	if len(found) == 0 || l.inCILog && text[0] == '+' && found[0].Form == candidate.Linked { // set -x
		if !l.inCILog && s.inCluster() && s.All[len(s.All)-1].End == l.Start && (hasMixedHash(text) || entry.MayLink(text)) {
			s.skippedLine = l.number
		}
		return false
	}
	if s.skippedLine > 0 && s.skippedLine == l.number-1 {
		s.warnUnlessChangelog("line %d: it names a commit or PR, but is ignored because its format differs from that of the entries around it", s.skippedLine)
	}
	if _, isRoll := oneline.RollTitle(text); isRoll {
		s.lastRoll = l.number
	}
	s.last.start(l, len(s.All), found[0].Bulleted, found[0].Form == candidate.Titled)
	s.addAt(l, found...)
	return true
}

// addReferenceList adds a candidate for each word of a line such as "#1, #2, #3". Each gets its own
// byte range, so that it can be removed alone.
func (s *scanner) addReferenceList(l *line, words []string) {
	s.last.close()
	locations, from := make([]candidate.Location, len(words)), max(0, bytes.LastIndex(l.raw, l.text))
	for i, word := range words {
		at := bytes.Index(l.raw[from:], []byte(word))
		if at < 0 {
			locations[i] = candidate.LocationOf(l.Span)
			continue
		}
		from += at + len(word)
		locations[i] = candidate.LocationOf(textio.Span{Start: l.Start + int64(from-len(word)), End: l.Start + int64(from)})
		if i > 0 {
			locations[i].Before, locations[i-1].After = locations[i-1].End, locations[i].Start
		}
	}
	found := make([]candidate.Candidate, len(words))
	for i, word := range words {
		ref, _ := entry.ParseRef(word)
		found[i] = candidate.Candidate{Entry: ref, Location: locations[i], Form: candidate.Bare}
	}
	s.addAt(l, found...)
}

// addAt adds candidates with l's line number and timestamp. One without a location covers the whole
// line. If l is where the CI runner printed the commit that it checked out, addAt adds nothing and
// ends the cluster.
func (s *scanner) addAt(l *line, found ...candidate.Candidate) {
	if s.steps.checkoutLine == l.number {
		s.last.isCheckout = true
		s.SawOtherText = true
		s.Cluster++
		return
	}
	printed := s.Timestamp(l.printed())
	for _, c := range found {
		if c.Location == (candidate.Location{}) {
			c.Location = candidate.LocationOf(l.Span)
		}
		c.Line, c.Printed, c.Fenced, c.InCILog = l.number, printed, s.fenced, l.inCILog
		if s.masked != nil {
			s.masked.restore(&c)
		}
		s.Add(c)
	}
}
