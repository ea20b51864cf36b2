package document

import (
	"bytes"

	"github.com/perfprune/perfprune/internal/listing/ascii"
)

// These functions see every line of a log, so they allocate nothing.

// trimMargin removes leading spaces, tabs and the ">" of block quotes.
func trimMargin(text []byte) []byte {
	return text[ascii.Count(text, func(c byte) bool { return c == ' ' || c == '\t' || c == '>' }):]
}

func isBlank(text []byte) bool { return len(trimMargin(text)) == 0 }

// otherBullets are list markers that Markdown does not know: those of text copied from a page, and
// reStructuredText's automatic number.
var otherBullets = []string{"•", "◦", "#."}

// markerLength returns the length of the bullet or number that starts a list item, or 0.
func markerLength(text []byte) int {
	if len(text) < len("- a") || ascii.IsLetter(text[0]) {
		return 0
	}
	length := 0
	switch digits := ascii.Count(text, ascii.IsDigit); {
	case text[0] == '-' || text[0] == '*' || text[0] == '+':
		length = 1
	case digits > 0 && digits < len(text) && (text[digits] == '.' || text[digits] == ')'):
		length = digits + 1
	default:
		length = otherBulletLength(text)
	}
	if length >= len(text) || !ascii.IsSpace(text[length]) {
		return 0
	}
	return length
}

func otherBulletLength(text []byte) int {
	for _, bullet := range otherBullets {
		if len(text) > len(bullet) && string(text[:len(bullet)]) == bullet {
			return len(bullet)
		}
	}
	return 0
}

// isATXHeading reports whether text is a heading of the form "## Title".
func isATXHeading(text []byte) bool {
	level := ascii.Count(text, func(c byte) bool { return c == '#' })
	return level >= 1 && level <= 6 && level < len(text) && text[level] == ' '
}

// isUnderline reports whether text could underline a title: one punctuation mark, three or more
// times.
func isUnderline(text []byte) bool {
	if len(text) < 3 || text[0] != text[2] || bytes.IndexByte([]byte(`=-~^*+#"'`), text[0]) < 0 {
		return false
	}
	length := ascii.Count(text, func(c byte) bool { return c == text[0] })
	return length >= 3 && len(bytes.TrimSpace(text[length:])) == 0
}

// startsDefinition is a quick test for a link definition.
func startsDefinition(text []byte) bool {
	return len(text) > 0 && (text[0] == '[' && bytes.Contains(text, []byte("]:")) || bytes.HasPrefix(text, []byte(".. _")))
}

// isTooDeep reports whether a line opens more nested blocks than any real document has. Parsing
// such lines takes quadratic time.
func isTooDeep(text []byte) bool {
	const maxPrefix = 200
	return len(text) > maxPrefix && !isUnderline(text) && len(bytes.TrimLeft(text[:maxPrefix], " \t>-*+.)0123456789")) == 0
}
