package csvtable

import (
	"strings"

	"golang.org/x/text/width"

	"github.com/perfprune/perfprune/internal/usage"
)

// A cellAt is a cell and its line, for messages.
type cellAt struct {
	line int
	cell string
}

func (p cellAt) found() bool { return p.line > 0 }

// notations holds the first cell written in each notation.
type notations [noNotation]cellAt

func (n *notations) note(kind notation, at cellAt) {
	if at.found() && !n[kind].found() {
		n[kind] = at
	}
}

// groupingMark decides whether it is 1,234 or 1.234 that means over a thousand in this file, if
// either does. It goes by the numbers that read only one way, and then by the separator.
func (r *csvReader) groupingMark() (notation, error) {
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

func ambiguous(at cellAt, mark string) error {
	before, after, _ := strings.Cut(width.Fold.String(at.cell), mark)
	return usage.Errorf("line %d: %q reads two ways, and the other numbers do not settle it; write %s%s or %s.%s0%s",
		at.line, at.cell, before, after, before, after[:3], after[3:])
}
