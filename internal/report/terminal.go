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

// LineWidth is the number of columns that text fits in.
const LineWidth = 80

// Color is the parameter of a terminal's SGR escape sequence.
type Color string

// The colors that reports use.
const (
	NoColor Color = ""
	Bold    Color = "1"
	Faint   Color = "2"
	Red     Color = "31"
	Green   Color = "32"
	Yellow  Color = "33"
)

// Terminal writes the lines of a text report. After a write fails it writes nothing more, and Err
// returns the error.
type Terminal struct {
	Style
	w   io.Writer
	err error
}

// NewTerminal returns a Terminal that writes to w.
func NewTerminal(w io.Writer, style Style) *Terminal { return &Terminal{Style: style, w: w} }

// Err returns the first error in writing.
func (t *Terminal) Err() error { return t.err }

// Printf writes a line without escaping it. Pass untrusted text through Plain first.
func (t *Terminal) Printf(format string, args ...any) {
	if t.err == nil {
		_, t.err = fmt.Fprintf(t.w, format+"\n", args...)
	}
}

// Paint colors text, if the style has color.
func (t *Terminal) Paint(c Color, text string) string {
	if !t.Color || c == NoColor || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// Paragraph writes text wrapped to LineWidth, with each line indented by that many columns. It
// escapes the text with Plain.
func (t *Terminal) Paragraph(c Color, indent int, text string) {
	for _, line := range Wrap(text, LineWidth-indent) {
		t.Printf("%*s%s", indent, "", t.Paint(c, line))
	}
}

// Heading writes a blank line and a bold one.
func (t *Terminal) Heading(text string) {
	t.Printf("")
	t.Paragraph(Bold, 0, text)
}

// Frame writes the baseline, cutoff and head, each beside its label.
func (t *Terminal) Frame(f window.Frame) { t.Facts(FrameFacts(f)) }

// Facts writes a blank line, and each fact beside its label.
func (t *Terminal) Facts(facts []Fact) {
	const labelWidth = 10
	t.Printf("")
	for _, fact := range facts {
		for _, line := range Wrap(fact.Text, LineWidth-labelWidth) {
			t.Printf("%s%s", Pad(fact.Label, labelWidth), line)
			fact.Label = ""
		}
	}
}

// Commit writes one line with a commit's hash, pull request, merge date and subject.
func (t *Terminal) Commit(sha string, c window.Summary) {
	start := fmt.Sprintf("%-7s %-10s", PRLabel(c.PR), Day(c.MergedAt))
	subject := Clip(Plain(Title(c)), LineWidth-len(start)-16)
	t.Printf("  %s  %s  %s", t.Paint(Yellow, fmt.Sprintf("%-10.10s", cmp.Or(sha, "-"))), start, subject)
}

// Subheading writes a blank line and an indented one.
func (t *Terminal) Subheading(text string) {
	t.Printf("")
	t.Paragraph(NoColor, 2, text)
}
