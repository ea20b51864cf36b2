package report

import (
	"cmp"
	"fmt"
	"io"

	"github.com/perfprune/perfprune/internal/window"
)

// Style says how to write text for a person.
type Style struct {
	Color   bool
	Verbose bool
}

// lineWidth is the number of columns that text fits in.
const lineWidth = 80

// A color is the parameter of a terminal's SGR sequence.
type color string

const (
	plain  color = ""
	bold   color = "1"
	faint  color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
)

// terminal writes lines, and remembers the first error.
type terminal struct {
	Style
	w   io.Writer
	err error
}

// printf writes a line. Text from outside must have been through Plain.
func (t *terminal) printf(format string, args ...any) {
	if t.err == nil {
		_, t.err = fmt.Fprintf(t.w, format+"\n", args...)
	}
}

func (t *terminal) paint(c color, text string) string {
	if !t.Color || c == plain || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// paragraph writes any text, wrapped, with each line indented by that many columns.
func (t *terminal) paragraph(c color, indent int, text string) {
	for _, line := range wrap(text, lineWidth-indent) {
		t.printf("%*s%s", indent, "", t.paint(c, line))
	}
}

func (t *terminal) heading(text string) {
	t.printf("")
	t.paragraph(bold, 0, text)
}

// frame writes where the window lies.
func (t *terminal) frame(f window.Frame) { t.facts(frameFacts(f)) }

func (t *terminal) facts(facts []fact) {
	const labelWidth = 10
	t.printf("")
	for _, fact := range facts {
		for _, line := range wrap(fact.text, lineWidth-labelWidth) {
			t.printf("%s%s", pad(fact.label, labelWidth), line)
			fact.label = ""
		}
	}
}

// commit writes one line with a commit's hash, pull request, merge date and subject.
func (t *terminal) commit(sha string, c window.Summary) {
	start := fmt.Sprintf("%-7s %-10s", prLabel(c.PR), day(c.MergedAt))
	subject := clip(Plain(title(c)), lineWidth-len(start)-16)
	t.printf("  %s  %s  %s", t.paint(yellow, fmt.Sprintf("%-10.10s", cmp.Or(sha, "-"))), start, subject)
}
