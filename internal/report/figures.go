package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
)

// Delta formats the relative change from before to after, as in "+17.5%". A rise to 3 times or more
// is shown as a factor, "×12", and a fall to a tenth or less as "÷12". If only before is 0, it
// returns "from 0".
func Delta(before, after float64) string {
	percent := (after - before) / math.Abs(before) * 100
	switch ratio := after / before; {
	case before == after:
		return "0%"
	case before == 0:
		return "from 0"
	case ratio >= 3:
		return "×" + Figure(ratio, 3)
	case ratio > 0 && ratio <= 0.1:
		return "÷" + Figure(1/ratio, 3)
	case after > before:
		return "+" + Figure(percent, 3) + "%"
	}
	return Figure(percent, 3) + "%"
}

// Levels formats the values before and after a change as "101 ms → 119 ms", with as many digits as
// it takes to tell them apart.
func Levels(before, after float64, unit string) string {
	for digits := 3; ; digits++ {
		from, to := Amount(before, unit, digits), Amount(after, unit, digits)
		if from != to || before == after || digits == 12 {
			return from + " → " + to
		}
	}
}

// Amount formats a value and its unit, to a number of significant digits. A time is converted to s,
// ms, µs or ns, whichever is the largest that gives at least 1.
func Amount(value float64, unit string, digits int) string {
	for _, suited := range []string{"s", "ms", "µs", "ns"} {
		if v, ok := measure.Convert(value, unit, suited); ok && value != 0 && (math.Abs(Significant(v, digits)) >= 1 || suited == "ns") {
			value, unit = v, suited
			break
		}
	}
	return strings.TrimSpace(Figure(value, digits) + " " + Clip(Plain(unit), 16))
}

// Figure formats a number to that many significant digits, but keeps all digits before the decimal
// point. Very large and very small numbers get an exponent.
func Figure(value float64, digits int) string {
	switch size := math.Abs(value); {
	case size >= 1e12 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(value, 'g', digits, 64)
	case size >= math.Pow10(digits):
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(Significant(value, digits), 'f', -1, 64)
}

// Significant rounds to a number of significant digits.
func Significant(value float64, digits int) float64 {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	if err != nil {
		return value
	}
	return rounded
}
