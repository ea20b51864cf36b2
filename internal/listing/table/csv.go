package table

import (
	"bytes"
	"io"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/oneline"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

func isHeader(cells []string) bool {
	_, ok := FindColumns(cells)
	return ok
}

// IsCSV reports whether head starts a file that is one table. A table inside a log or a Markdown
// page is left to package logs, which also reads what is around it.
func IsCSV(head []byte) bool {
	table, err := textio.NewTable(bytes.NewReader(head), isHeader)
	if err != nil || table.Separator == '|' || isWrapped(head, table.HeaderLine) {
		return false
	}
	columns, _ := FindColumns(table.Header)
	const sample = 20
	rows, entries := 0, 0
	for row, err := range table.Rows() {
		if err != nil || rows == sample {
			break
		}
		_, ok := columns.Entry(row.Cells)
		if len(table.Header) == 1 { // with more than a reference in a row, the header is only a heading above a list
			_, ok = entry.ParseRef(strings.Join(row.Cells, ","))
		}
		rows++
		if ok || textio.IsMangledHash(row.Cell(columns.hash)) {
			entries++
		}
	}
	return 4*entries >= rows && (len(table.Header) > 1 || entries == rows)
}

// isWrapped reports whether a table is embedded in other text, such as a log or an issue. That is
// so if a code fence, a runner's timestamp or an entry comes on or before the header's line.
func isWrapped(head []byte, headerLine int) bool {
	for lines := textio.NewLines(bytes.NewReader(head)); lines.Next() && lines.Line().Number <= headerLine; {
		text, printed := textio.Unwrap(lines.Line().Text)
		found := oneline.Parse(strings.TrimSpace(string(text)))
		if !printed.IsZero() || oneline.IsFence(text) || len(found) > 0 && found[0].Confidence == candidate.Sure && found[0].Form != candidate.Loose {
			return true
		}
	}
	return false
}

// ReadCSV adds the entries of a CSV or TSV file to found, with a warning for each row that names no
// commit or PR. Malformed CSV is a usage error, and so is a hash that a spreadsheet has turned into
// a number, unless the row has a PR number.
func ReadCSV(text io.Reader, found *candidate.Set) error {
	table, err := textio.NewTable(text, isHeader)
	if err != nil {
		return err
	}
	columns, _ := FindColumns(table.Header)
	found.SawText = true
	rows := 0
	var sum prSum
	for row, err := range table.Rows() {
		if err != nil {
			return err
		}
		if err := addRow(row, columns, &sum, found); err != nil {
			return err
		}
		rows++
	}
	found.SawEmptyList = found.SawEmptyList || rows == 0
	return nil
}

// addRow adds the entries of one row to found. It skips a row of totals, and warns of a row that
// names nothing. If a spreadsheet has turned the hash into a number, it uses the row's PR number
// with a warning, or returns a usage error if there is none.
func addRow(row textio.Row, columns Columns, sum *prSum, found *candidate.Set) error {
	e, ok := columns.Entry(row.Cells)
	cell := row.Cell(columns.hash)
	if columns.IsTotal(row.Cells) || sum.isTotal(e, cell) {
		return nil
	}
	if e.Hash == "" && textio.IsMangledHash(cell) {
		if e.PR == 0 {
			e.PR = history.SubjectPR(e.Subject)
		}
		ok = e.PR > 0
		if !ok {
			return usage.Errorf("line %d: a spreadsheet has turned a hash into the number %s; "+
				"format the commit column as text, and fill it again", row.Line, cell)
		}
		found.Warnf("line %d: a spreadsheet has turned a hash into the number %s, so #%d is used instead; "+
			"format the commit column as text", row.Line, cell, e.PR)
	}
	if !ok {
		found.Warnf("line %d: the row names no commit or PR: %.60q", row.Line, strings.Join(row.Cells, " "))
		return nil
	}
	e.Line = row.Line
	for _, e := range append([]entry.Entry{e}, columns.ExtraEntries(row.Cells, e)...) {
		found.Add(candidate.Candidate{Entry: e, Location: candidate.LocationOf(row.Span), Form: candidate.Record})
	}
	return found.CheckCount()
}
