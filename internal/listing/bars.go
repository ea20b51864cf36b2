package listing

import (
	"bytes"
	"strings"
)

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
	if !isHeader || mayNameCommit(bytes.ReplaceAll(l.text, []byte("#"), nil), true) {
		return s.inTable && !mayNameCommit(l.text, true)
	}
	s.interrupt()
	s.table, s.inTable = table, true
	return true
}

// mayBeHeader spares findColumns the tables of numbers that benchmarks print.
func mayBeHeader(text []byte) bool {
	for i := 1; i < len(text); i++ {
		if !isLetter(text[i]) {
			continue
		}
		switch string([]byte{text[i-1] | 0x20, text[i] | 0x20}) {
		case "mm", "sh", "pr", "ul", "ev": // commit, sha or hash, PR, pull request, revision
			return true
		}
	}
	return false
}

// splitBars returns the cells of a row of a Markdown table.
func splitBars(row string) []string {
	cells := strings.Split(strings.TrimPrefix(strings.ReplaceAll(row, `\|`, "\x00"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "|"))
	}
	return cells
}
