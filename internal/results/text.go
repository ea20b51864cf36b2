package results

import (
	"bytes"
	"io"
	"math"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/textio"
)

// longestLine is well above any line of results.
const longestLine = 16 << 10

// A lineParser picks one tool's output out of a log. It sees every line, unwrapped and trimmed.
type lineParser interface {
	line(text string)
	finish()
}

func readText(c *collector, r io.Reader) error {
	parsers := []lineParser{
		&goParser{c: c}, &rustParser{c: c}, &googleParser{c: c}, &hyperfineParser{c: c},
		&jmhParser{c: c}, &pytestParser{c: c}, &servingParser{c: c}, &profileParser{c: c}, &embeddedJSON{c: c},
	}
	var quoted commitMessages
	lines := textio.NewLines(r)
	for lines.Next() {
		line := textio.Unwrapped(lines.Line().Text)
		if len(line) > longestLine || quoted.contain(line) {
			continue
		}
		text := string(bytes.TrimSpace(line))
		for _, p := range parsers {
			p.line(text)
		}
	}
	for _, p := range parsers {
		p.finish()
	}
	return lines.Err()
}

var commitHeader = regexp.MustCompile(`^commit [0-9a-f]{7,40}\b`)

// commitMessages follows the output of git log. The figures that a message quotes were not
// measured here.
type commitMessages struct{ inHeader, inBody bool }

func (m *commitMessages) contain(line []byte) bool {
	switch {
	case bytes.HasPrefix(line, []byte("commit ")) && commitHeader.Match(line):
		m.inHeader, m.inBody = true, false
	case m.inHeader && len(line) == 0:
		m.inHeader, m.inBody = false, true
	case m.inBody && len(line) > 0:
		m.inBody = bytes.HasPrefix(line, []byte("    "))
	}
	return m.inBody
}

// matchAfter spares most lines the pattern by checking its literal start first.
func matchAfter(prefix string, pattern *regexp.Regexp, text string) []string {
	if !strings.HasPrefix(text, prefix) {
		return nil
	}
	return pattern.FindStringSubmatch(text)
}

// in returns a printed number in the target unit, or NaN.
func in(target, number, unit string) float64 {
	if value, ok := Convert(parseFloat(number), unit, target); ok {
		return value
	}
	return math.NaN()
}

func decimals(number string) int {
	_, fraction, _ := strings.Cut(number, ".")
	return len(fraction)
}
