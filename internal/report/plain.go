// Package report shows results as text, Markdown and JSON. Whatever came from a log, a commit
// or a comment stays text in each of them.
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

// clip shortens text to a number of terminal columns.
func clip(text string, columns int) string {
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
		if used += max(1, width); used >= columns || len(cluster) > longestCluster {
			break
		}
		end += len(cluster)
	}
	return text[:end] + "…"
}

// pad fills text with spaces up to a number of terminal columns.
func pad(text string, columns int) string {
	return text + strings.Repeat(" ", max(0, columns-uniseg.StringWidth(text)))
}

// wrap breaks text at spaces into safe lines of at most that many columns.
func wrap(text string, columns int) (lines []string) {
	var line string
	for word := range strings.FieldsSeq(text) {
		word = clip(Plain(word), columns)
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
