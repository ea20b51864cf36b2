package format

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/aclements/go-moremath/stats"

	"github.com/perfprune/perfprune/internal/measure"
)

// Float parses a number, and returns NaN for anything else.
func Float(s string) float64 {
	v, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

// GroupedFloat is Float for a tool that puts commas between thousands.
func GroupedFloat(s string) float64 { return Float(strings.ReplaceAll(s, ",", "")) }

// Int parses a non-negative count, and returns 0 for anything else.
func Int(s string) int {
	if n := Float(s); n >= 0 && n <= math.MaxInt32 {
		return int(n)
	}
	return 0
}

// ConvertTo converts a value from unit to the target unit. It returns NaN if the units do not
// convert.
func ConvertTo(target string, value float64, unit string) float64 {
	if converted, ok := measure.Convert(value, unit, target); ok {
		return converted
	}
	return math.NaN()
}

// Decimals returns the number of digits after a printed number's decimal point.
func Decimals(number string) int {
	_, fraction, _ := strings.Cut(number, ".")
	return len(fraction)
}

// Mean returns the arithmetic mean, or NaN for no values.
func Mean(values []float64) float64 { return stats.Mean(values) }

// StdDevFromInterval returns the standard deviation of n samples, given the half-width of the
// Student's t confidence interval of their mean.
func StdDevFromInterval(halfWidth, confidence float64, n int) float64 {
	if n < 2 {
		return 0
	}
	t := stats.InvCDF(stats.TDist{V: float64(min(n-1, 1000))})((1 + confidence) / 2)
	return halfWidth / t * math.Sqrt(float64(n))
}

// MatchIfPrefix returns pattern.FindStringSubmatch(text) if text starts with prefix, and otherwise
// nil. Every reader sees every line of a log, so it pays to check a literal before running a
// regular expression.
func MatchIfPrefix(prefix string, pattern *regexp.Regexp, text string) []string {
	if !strings.HasPrefix(text, prefix) {
		return nil
	}
	return pattern.FindStringSubmatch(text)
}

// MatchIfContains is MatchIfPrefix for a literal that may be anywhere in text.
func MatchIfContains(literal string, pattern *regexp.Regexp, text string) []string {
	if !strings.Contains(text, literal) {
		return nil
	}
	return pattern.FindStringSubmatch(text)
}

// Cells returns the trimmed cells of a table row that is drawn with | or │, or nil for other text.
func Cells(text string) []string {
	for _, bar := range []string{"|", "│"} {
		if inner, ok := strings.CutPrefix(text, bar); ok {
			cells := strings.Split(strings.TrimSuffix(inner, bar), bar)
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
			}
			return cells
		}
	}
	return nil
}
