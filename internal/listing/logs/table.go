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
)

// scanRow reads the header or a row of a Markdown table, and reports whether l is one.
func (s *scanner) scanRow(l *line) bool {
	if len(l.text) > entry.MaxText || isHeadingOrRule(l.text) && l.text[0] != '#' {
		return false
	}
	if !s.inTable && !mayBeHeader(l.text) {
		return false
	}
	cells := oneline.SplitBars(string(l.text))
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
		return true
	}
	header, isHeader := table.FindColumns(cells)
	if !isHeader || mayNameCommit(bytes.ReplaceAll(l.text, []byte("#"), nil), true) {
		return s.inTable && !mayNameCommit(l.text, true)
	}
	s.endRun()
	s.table, s.inTable = header, true
	return true
}

// mayBeHeader is a quick test that rules out the tables of numbers that benchmarks print.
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
