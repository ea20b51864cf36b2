// Package report has what every report is built from: terminal lines, Markdown pages, HTML pages,
// JSON, figures and the queue. Text from a log, a commit or a comment stays text in each of them.
// Each command's own report is a package below this one. This package may import window and the
// packages below that, but no command's rules.
package report

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Plain makes text safe to print on one line, on a terminal or in an Actions log: it cannot
// move the cursor, reorder the line or act as a workflow command.
func Plain(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
	text = strings.ReplaceAll(text, "##[", "## [") // the runner obeys this anywhere in a line
	if strings.HasPrefix(strings.TrimLeft(text, " "), "::") {
		text = strings.Replace(text, "::", ": :", 1)
	}
	return text
}

// PlainLines is Plain for each line of a message.
func PlainLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Plain(line)
	}
	return strings.Join(lines, "\n")
}

// Clip shortens text to at most that many terminal columns, ending in "…" if it was cut.
func Clip(text string, columns int) string {
	const longestCluster = 32 // bytes; any number of combining marks takes no column
	if len(text) <= columns {
		return text
	}
	if len(text) <= columns*longestCluster && uniseg.StringWidth(text) <= columns {
		return text
	}
	end, used, state := 0, 0, -1
	for rest := text; rest != ""; {
		var cluster string
		var width int
		cluster, rest, width, state = uniseg.FirstGraphemeClusterInString(rest, state)
		used += max(1, width)
		if used >= columns || len(cluster) > longestCluster {
			break
		}
		end += len(cluster)
	}
	return text[:end] + "…"
}

// Pad fills text with spaces up to a number of terminal columns.
func Pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(0, columns-uniseg.StringWidth(text)))
}

// Wrap passes each word of text through Plain, and fills lines of at most that many columns. A
// longer word is clipped. It always returns at least one line.
func Wrap(text string, columns int) (lines []string) {
	var line string
	for word := range strings.FieldsSeq(text) {
		word = Clip(Plain(word), columns)
		switch {
		case line == "":
			line = word
		case uniseg.StringWidth(line)+1+uniseg.StringWidth(word) <= columns:
			line += " " + word
		default:
			lines, line = append(lines, line), word
		}
	}
	return append(lines, line)
}

// ClipStart is like Clip, but cuts off the start, since benchmark names differ most at their ends.
func ClipStart(name string, columns int) string {
	if Clip(name, columns) == name {
		return name
	}
	runes := []rune(name)
	runes = runes[max(0, len(runes)-columns):]
	for tail := "…" + string(runes); ; tail = "…" + string(runes) {
		if Clip(tail, columns) == tail || len(runes) == 0 {
			return tail
		}
		runes = runes[1:]
	}
}
