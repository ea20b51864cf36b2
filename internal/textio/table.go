package textio

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

// errNoHeader is NewTable's error for text that is not the table that was looked for.
var errNoHeader = errors.New("no header row")

// maxTitleRows is how many rows with text may stand above the header.
const maxTitleRows = 30

// Table reads CSV or TSV, however a spreadsheet saved it.
type Table struct {
	Header     []string // in lower case, without padding
	HeaderLine int
	Separator  byte // comma, semicolon, tab or bar; beside a semicolon, expect decimal commas
	lines      *Lines
}

// Row is a record below the header. Cells has at least one element for each column, without
// padding, quotes, Excel's ="…" or a leading apostrophe.
type Row struct {
	Span
	Line  int // where the record starts
	Cells []string
}

// Cell returns the value in a column, or "" for the -1 of a column that is not there.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// FindColumn returns the index in header of the first wanted name that is there, or -1.
func FindColumn(header []string, wanted ...string) int {
	for _, name := range wanted {
		if i := slices.Index(header, name); i >= 0 {
			return i
		}
	}
	return -1
}

// NewTable reads decoded text up to and including the header, which is the first row that isHeader
// accepts. It fails if there is none in the first 31 rows with text. It tries each row in lower
// case, split at each possible separator, and takes the accepted split with the most cells. A
// "sep=;" line fixes the separator.
func NewTable(text io.Reader, isHeader func(cells []string) bool) (*Table, error) {
	t := &Table{lines: NewLines(text)}
	separators := ",;\t|"
	for rows := 0; rows <= maxTitleRows && t.lines.Next(); {
		line := strings.ToLower(string(trimByteOrderMarks(t.lines.Line().Text)))
		if named, ok := strings.CutPrefix(strings.TrimPrefix(line, `"`), "sep="); ok && named != "" {
			separators = named[:1]
			continue
		}
		for _, separator := range []byte(separators) {
			if cells, _ := SplitRow(line, separator); len(cells) > len(t.Header) && isHeader(cells) {
				t.Header, t.Separator, t.HeaderLine = cells, separator, t.lines.Line().Number
			}
		}
		if t.Header != nil {
			return t, nil
		}
		if strings.Trim(line, separators+` "`) != "" {
			rows++
		}
	}
	if err := t.lines.Err(); err != nil {
		return nil, err
	}
	return nil, errNoHeader
}

// Rows yields the records, except empty ones and repeats of the header. It stops after an error. A
// malformed record is a usage error that names its line.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for t.lines.Next() {
			row, err := t.row()
			if err == nil && t.isEmptyOrHeader(row.Cells) {
				continue
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
		if err := t.lines.Err(); err != nil {
			yield(Row{}, err)
		}
	}
}

func (t *Table) isEmptyOrHeader(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return cell != "" }) ||
		slices.EqualFunc(cells, t.Header, strings.EqualFold)
}

// row reads the record that starts on the current line, and any further lines that its quoted cells
// span. An unclosed quote or a record over 1 MiB is a usage error.
func (t *Table) row() (Row, error) {
	line := t.lines.Line()
	row := Row{Span: line.Span, Line: line.Number}
	record := splitter{separator: t.Separator}
	for {
		row.End = line.End
		if line.TooLong || row.End-row.Start > maxLine {
			return Row{}, usage.Errorf("line %d: the row is longer than 1 MiB; look for a missing quote or line end", row.Line)
		}
		record.add(string(line.Text))
		if !record.open {
			break
		}
		if !t.lines.Next() {
			if err := t.lines.Err(); err != nil {
				return Row{}, err
			}
			return Row{}, unclosedQuote(row.Line)
		}
		line = t.lines.Line()
	}
	if record.broken {
		return Row{}, unclosedQuote(row.Line)
	}
	row.Cells = make([]string, max(len(t.Header), len(record.cells)))
	copy(row.Cells, record.cells)
	return row, nil
}

func unclosedQuote(line int) error {
	return usage.Errorf(`line %d: a cell opens a quote and does not close it; add the missing "`, line)
}
