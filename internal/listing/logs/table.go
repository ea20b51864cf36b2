package logs

import (
	"bytes"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/note"
	"github.com/perfprune/perfprune/internal/listing/oneline"
	"github.com/perfprune/perfprune/internal/listing/table"
	"github.com/perfprune/perfprune/internal/textio"
)

// scanRow reports whether l is a row of a Markdown table or of a CSV in a code fence. A header
// starts a new table, a data row adds its candidates, and a row of totals is skipped.
func (s *scanner) scanRow(l *line) bool {
	separator := s.separatorOf(l)
	if separator == 0 || len(l.text) > entry.MaxText || isHeadingOrRule(l.text) && l.text[0] != '#' {
		return false
	}
	if !s.inTable && !mayBeHeader(l.text) {
		return false
	}
	cells := oneline.SplitBars(string(l.text))
	if separator != '|' {
		cells, _ = textio.SplitRow(string(bytes.Trim(l.full, " \r")), separator)
	}
	if s.inTable && s.table.IsTotal(cells) {
		return true
	}
	if e, ok := s.table.Entry(cells); ok && s.inTable {
		if e.Subject == "" && s.table.Title < 0 {
			row, _ := oneline.ParseFields(cells)
			e.Subject = row.Subject
		}
		if strings.Contains(e.Subject, "](") {
			it := note.Parse(e.Subject, nil)
			e.Subject = it.Title
			if len(it.Entries) > 0 {
				e.Fill(it.Entries[0])
			}
		}
		s.last.close()
		s.addAt(l, candidate.Candidate{Entry: e, Form: candidate.Record})
		for _, other := range s.table.ExtraEntries(cells, e) {
			s.addAt(l, candidate.Candidate{Entry: other, Form: candidate.Record})
		}
		return true
	}
	header, isHeader := table.FindColumns(cells)
	if !isHeader || mayNameCommit(bytes.ReplaceAll(l.text, []byte("#"), nil), true) {
		return s.inTable && !mayNameCommit(l.text, true)
	}
	s.endCluster()
	s.table, s.inTable, s.separator = header, true, separator
	return true
}

// separatorOf returns the character between the cells of a line that may be part of a table, or 0.
// A CSV's header must be the first line of a code fence.
func (s *scanner) separatorOf(l *line) byte {
	switch {
	case s.inTable && s.separator != '|':
		return s.separator
	case bytes.IndexByte(l.text, '|') >= 0:
		return '|'
	case s.fenced && s.fenceLine == l.number-1:
		if at := bytes.IndexAny(l.text, ",;\t"); at >= 0 {
			return l.text[at]
		}
	}
	return 0
}

// mayBeHeader is a quick test for whether text could name a commit or PR column. It rules out the
// tables of numbers that benchmarks print.
func mayBeHeader(text []byte) bool {
	for i := 1; i < len(text); i++ {
		if !ascii.IsLetter(text[i]) {
			continue
		}
		switch string([]byte{text[i-1] | 0x20, text[i] | 0x20}) {
		case "mm", "sh", "pr", "ul", "ev": // commit, sha or hash, PR, pull request, revision
			return true
		}
	}
	return false
}
