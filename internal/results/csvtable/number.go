package csvtable

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// A notation is the decimal mark that a number uses, as far as the number alone shows it.
type notation uint8

const (
	whole        notation = iota // 1234
	decimalPoint                 // 1.5, 1,234.5 or 1,234,567
	decimalComma                 // 1,5, 1.234,5 or 1.234.567
	eitherPoint                  // 1.234
	eitherComma                  // 1,234
	noNotation
)

// A cellNumber is a number as a spreadsheet wrote it.
type cellNumber struct {
	value    float64 // with an ambiguous mark read as the decimal mark
	notation notation
	unit     string // written in the same cell
}

var (
	numberCell = regexp.MustCompile(`^([+-]?)([\d.,' ]*\d\.?)((?:[eE][+-]?\d+)?) ?(\D*)$`)
	// Digits are grouped in threes or, in India, in twos before the last three.
	groupedDigits = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:_\d{3})+|(?:_\d\d)+_\d{3})$`)
	typography    = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'", "−", "-")
)

// parseNumber reads a number as any locale writes it, with an optional unit.
func parseNumber(cell string) (n cellNumber, ok bool) {
	if value, err := strconv.ParseFloat(cell, 64); err == nil && !strings.ContainsAny(cell, "xX_nN") {
		return cellNumber{value: value, notation: notationOf(strings.TrimLeft(cell, "+-"), ".")}, true
	}
	m := numberCell.FindStringSubmatch(typography.Replace(width.Fold.String(cell)))
	if m == nil || (m[4] != "" && !measure.IsUnit(m[4])) {
		return n, false
	}
	sign, digits, exponent := m[1], m[2], m[3]
	mark := decimalMark(digits)
	integer, fraction, _ := strings.Cut(digits, mark)
	if groups := strings.Map(markGroups, integer); strings.Contains(groups, "_") {
		if !groupedDigits.MatchString(groups) {
			return n, false
		}
		integer = strings.ReplaceAll(groups, "_", "")
	}
	n = cellNumber{format.Float(sign + integer + "." + fraction + exponent), notationOf(digits+exponent, mark), m[4]}
	return n, arith.Finite(n.value)
}

func markGroups(r rune) rune {
	if r < '0' || r > '9' {
		return '_'
	}
	return r
}

// decimalMark returns the decimal mark of a number, "." or ",". That is the last point or comma,
// unless it occurs more than once: then it separates thousands, and the decimal mark is the other
// one.
func decimalMark(digits string) string {
	i := strings.LastIndexAny(digits, ".,")
	if i < 0 {
		return "."
	}
	if comma, repeated := digits[i] == ',', strings.IndexByte(digits, digits[i]) < i; comma != repeated {
		return ","
	}
	return "."
}

// notationOf says which decimal mark a number shows. With three digits after it, as in "1,234", the
// mark may also group thousands.
func notationOf(digits, mark string) notation {
	if !strings.ContainsAny(digits, ".,") {
		return whole
	}
	integer, fraction, _ := strings.Cut(digits, mark)
	ambiguousMark := len(fraction) == 3 && len(integer) >= 1 && len(integer) <= 3 && integer[0] != '0' && !strings.ContainsAny(fraction, "eE")
	switch {
	case ambiguousMark && mark == ".":
		return eitherPoint
	case ambiguousMark:
		return eitherComma
	case mark == ".":
		return decimalPoint
	}
	return decimalComma
}
