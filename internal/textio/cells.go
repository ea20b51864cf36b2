package textio

import (
	"strings"
	"unicode"
)

// SplitRow returns the cells of a one-line record, trimmed and unquoted as in a Row. Complete is
// false if a quoted cell continues on the next line.
func SplitRow(line string, separator byte) (cells []string, complete bool) {
	record := splitter{separator: separator}
	record.add(line)
	return record.cells, !record.open
}

// splitter splits a record into cells. encoding/csv does not fit: by default it rejects the
// unescaped quotes in titles that git and shell scripts write, and with LazyQuotes one such quote
// takes in all the rows below it.
type splitter struct {
	separator byte
	cells     []string
	open      bool            // a quoted cell goes on to the next line
	quoted    strings.Builder // its earlier lines
	broken    bool            // a multi-line cell ran into the quote of a later cell, so its own is missing
}

// add appends the cells on a line to s.cells. If s.open is then set, the record continues on the
// next line.
func (s *splitter) add(line string) {
	for more := true; more; {
		line, more = s.cell(line)
	}
}

// cell parses the first cell of line into s.cells, and returns the rest of the line and whether
// another cell follows. A quoted cell that does not close on this line is buffered instead, and
// sets s.open.
func (s *splitter) cell(line string) (rest string, more bool) {
	inside, isQuoted := line, s.open
	if !s.open {
		inside, isQuoted = strings.CutPrefix(strings.TrimLeft(line, " "+byteOrderMark), `"`)
	}
	if isQuoted {
		end := closingQuote(inside)
		if end < 0 {
			s.open = true
			s.quoted.WriteString(inside + "\n")
			return "", false
		}
		after, rest, more := strings.Cut(inside[end+1:], string(s.separator))
		if trimPadding(after) == "" {
			s.addCell(strings.ReplaceAll(s.quoted.String()+inside[:end], `""`, `"`))
			return rest, more
		}
		s.broken = s.broken || s.open
	}
	cell, rest, more := strings.Cut(line, string(s.separator))
	s.addCell(cell)
	return rest, more
}

// addCell appends a cell without its padding, and without the ="…" or leading apostrophe that makes
// a spreadsheet treat it as text.
func (s *splitter) addCell(cell string) {
	cell = trimPadding(cell)
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		cell = cell[2 : len(cell)-1]
	} else if strings.HasPrefix(cell, "'") && strings.Count(cell, "'") == 1 {
		cell = cell[1:]
	}
	s.cells, s.open = append(s.cells, trimPadding(cell)), false
	s.quoted.Reset()
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(s string) int {
	for i := 0; i < len(s); i++ {
		if s[i] == '"' {
			if !strings.HasPrefix(s[i:], `""`) {
				return i
			}
			i++
		}
	}
	return -1
}

func trimPadding(s string) string {
	return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' })
}
