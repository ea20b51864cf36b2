package listing

import (
	"bytes"

	"github.com/perfprune/perfprune/internal/textio"
)

// The tests in this file see every line of a log, and allocate nothing.

// mayNameCommit reports whether text has a word that could be a hash, a "#N", the address of a
// PR, or the shape of a row of gh pr list. A hash of only digits counts if numbers is set.
func mayNameCommit(text []byte, numbers bool) bool {
	for probe := shortHash - 1; probe < len(text); {
		start, end := probe, probe
		for start >= 0 && hexDigits[text[start]] {
			start--
		}
		if start++; probe-start+1 < shortHash {
			probe = start + shortHash - 1
			continue
		}
		end += count(text[end:], isHex)
		if end-start <= fullHash && standsAlone(text, start, end) && (numbers || count(text[start:end], isDigit) < end-start) {
			return true
		}
		probe = end + shortHash
	}
	return bytes.IndexByte(text, '#') >= 0 || bytes.Contains(text, []byte("/pull")) ||
		isDigit(text[0]) && bytes.IndexByte(text, '\t') >= 0
}

var hexDigits = func() (table [256]bool) {
	for c := range table {
		table[c] = isHex(byte(c))
	}
	return table
}()

// standsAlone reports whether text[start:end] is no part of a name, a version or a setting.
func standsAlone(text []byte, start, end int) bool {
	joins := func(c byte) bool { return isLetter(c) || c == '-' || c == '_' || c == '=' }
	return (start == 0 || !joins(text[start-1]) && text[start-1] != '.') && (end == len(text) || !joins(text[end]))
}

// startsWithName reports whether text starts with a word that can lead to no hash: one that is
// neither a weekday, a month nor a verb of git rebase.
func startsWithName(text []byte) bool {
	letters := count(text[:min(len(text), len("September")+1)], isLetter)
	switch {
	case letters < 2 || count(text[:min(len(text), shortHash)], isHex) == shortHash:
		return false
	case text[0] >= 'a':
		return letters > len("squash") || letters == len("gcc")
	}
	return letters != len("Mon") || text[1] < 'a'
}

// isStamped tells a runner's prefix from the colour that a terminal's git prints.
func isStamped(raw, full []byte) bool {
	return len(raw)-len(full) >= len("00:00:00 ") && raw[0] != '*' && raw[0] != '|' && (raw[0] != 0x1b || raw[1] != '[')
}

// cutQuotes takes off Markdown's quote marks, with the indentation of a pasted log before them.
func cutQuotes(raw []byte) []byte {
	for {
		rest := raw[count(raw, isSpace):]
		switch {
		case len(rest) > 0 && rest[0] == '>' && len(raw)-len(rest) < 4:
			raw = bytes.TrimPrefix(rest[1:], []byte(" "))
		case len(rest) < len(raw) && len(rest) > 20 && (rest[10] == 'T' || rest[11] == 'T'):
			if _, printed := textio.Unwrap(rest); !printed.IsZero() {
				return rest
			}
			return raw
		default:
			return raw
		}
	}
}

// isFence reports whether text opens or closes a block of code in Markdown.
func isFence(text []byte) bool {
	if len(text) < 3 || text[0] != '`' && text[0] != '~' {
		return false
	}
	marks := count(text, func(c byte) bool { return c == text[0] })
	info := text[marks:]
	isRule := marks > 6
	return marks >= 3 && !isRule && bytes.IndexByte(info, '`') < 0 && (text[0] == '`' || bytes.IndexByte(info, ' ') < 0)
}

// isFiller reports whether text is a heading, a comment, a rule or part of a drawing.
func isFiller(text []byte) bool {
	if text[0] == '#' {
		return len(text) == 1 || text[1] != '#' || !bytes.HasPrefix(text, []byte("##["))
	}
	return !isLetter(text[0]) && !isDigit(text[0]) && !isDigit(text[len(text)-1]) && len(bytes.Trim(text, `-=_*~+|/\.:─━ `)) == 0
}
