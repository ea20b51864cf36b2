package csvtable

import (
	"strings"

	"golang.org/x/text/width"

	"github.com/perfprune/perfprune/internal/usage"
)

// A locatedCell is a cell and its line, for messages.
type locatedCell struct {
	line int
	cell string
}

func (p locatedCell) found() bool { return p.line > 0 }

// notations holds the first cell written in each notation.
type notations [noNotation]locatedCell

func (n *notations) note(kind notation, at locatedCell) {
	if at.found() && !n[kind].found() {
		n[kind] = at
	}
}

// thousandsNotation decides how the file's ambiguous numbers are read. It returns eitherComma if
// 1,234 has a thousands separator, eitherPoint if 1.234 has, and noNotation if both are decimals.
//
// It goes by the unambiguous numbers, and then by the column separator. If those do not settle it,
// it returns a usage error or, for 1.234 in a semicolon-separated file, assumes a decimal point and
// warns.
func (r *csvReader) thousandsNotation() (notation, error) {
	var file notations
	var besideWhole notations // in a metric that also has plain whole numbers, as in 987 and 1.012
	for _, series := range r.series {
		for kind, at := range series.notations {
			if r.isMetric(series.column) {
				file.note(notation(kind), at)
			}
			if r.isMetric(series.column) && series.notations[whole].found() {
				besideWhole.note(notation(kind), at)
			}
		}
	}
	point, comma := file[decimalPoint].found(), file[decimalComma].found()
	switch {
	case point && !comma:
		return eitherComma, nil
	case comma && !point:
		return eitherPoint, nil
	case file[eitherComma].found() && (point || r.separator != ';' || file[eitherPoint].found() || besideWhole[eitherComma].found()):
		return 0, ambiguous(file[eitherComma], ",")
	case file[eitherPoint].found() && (point || (r.separator == ';' && besideWhole[eitherPoint].found())):
		return 0, ambiguous(file[eitherPoint], ".")
	case file[eitherPoint].found() && r.separator == ';':
		at := file[eitherPoint]
		r.out.Warnf("line %d: the point in %q is read as a decimal point; if it separates thousands, remove it", at.line, at.cell)
	}
	return noNotation, nil
}

// ambiguous returns the usage error for a number whose mark could be a decimal or a thousands
// separator.
func ambiguous(at locatedCell, mark string) error {
	before, after, _ := strings.Cut(width.Fold.String(at.cell), mark)
	return usage.Errorf("line %d: %q is ambiguous, and the other numbers do not settle it; write %s%s or %s.%s0%s",
		at.line, at.cell, before, after, before, after[:3], after[3:])
}
