package logs

import (
	"bytes"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/textio"
)

// The functions in this file see every line of a log, and allocate nothing.

// mayNameCommit is a quick test for whether text has a word that could be a hash, a "#", the URL of
// a PR, or the shape of a row of gh pr list. A hash of only digits counts only if numbers is true.
// text must not be empty.
func mayNameCommit(text []byte, numbers bool) bool {
	for probe := entry.ShortHash - 1; probe < len(text); {
		start, end := probe, probe
		for start >= 0 && hexDigits[text[start]] {
			start--
		}
		start++
		if probe-start+1 < entry.ShortHash {
			probe = start + entry.ShortHash - 1
			continue
		}
		end += ascii.Count(text[end:], ascii.IsHex)
		if end-start <= entry.FullHash && standsAlone(text, start, end) && (numbers || ascii.Count(text[start:end], ascii.IsDigit) < end-start) {
			return true
		}
		probe = end + entry.ShortHash
	}
	return bytes.IndexByte(text, '#') >= 0 || hasPullPath(text) ||
		ascii.IsDigit(text[0]) && bytes.IndexByte(text, '\t') >= 0
}

var hexDigits = func() (table [256]bool) {
	for c := range table {
		table[c] = ascii.IsHex(byte(c))
	}
	return table
}()

// standsAlone reports whether text[start:end] is a word of its own, and not part of a name, a
// version or a key=value pair.
func standsAlone(text []byte, start, end int) bool {
	joins := func(c byte) bool { return ascii.IsLetter(c) || c == '-' || c == '_' || c == '=' }
	return (start == 0 || !joins(text[start-1]) && text[start-1] != '.') && (end == len(text) || !joins(text[end]))
}

// startsWithOrdinaryWord is a quick test for whether text starts with a word that never precedes a
// listed hash, which is any but a weekday, a month or a command of git rebase. It guesses from the
// word's length and case alone.
func startsWithOrdinaryWord(text []byte) bool {
	letters := ascii.Count(text[:min(len(text), len("September")+1)], ascii.IsLetter)
	switch {
	case letters < 2 || ascii.Count(text[:min(len(text), entry.ShortHash)], ascii.IsHex) == entry.ShortHash:
		return false
	case text[0] >= 'a':
		return letters > len("squash") || letters == len("gcc")
	}
	return letters != len("Mon") || text[1] < 'a'
}

// hadRunnerPrefix reports whether full is raw without a CI runner's prefix, such as a timestamp.
// Colour codes do not count, because git itself prints those.
func hadRunnerPrefix(raw, full []byte) bool {
	return len(raw)-len(full) >= len("00:00:00 ") && raw[0] != '*' && raw[0] != '|' && (raw[0] != 0x1b || raw[1] != '[')
}

// cutQuotes removes the leading ">" of Markdown block quotes, and any indentation before a runner's
// timestamp.
func cutQuotes(raw []byte) []byte {
	for {
		rest := raw[ascii.Count(raw, ascii.IsSpace):]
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

// isHeadingOrRule reports whether text is a heading, a "#" comment, a horizontal rule or a line of
// ASCII art. Such a line does not end a cluster.
func isHeadingOrRule(text []byte) bool {
	if text[0] == '#' {
		return !bytes.HasPrefix(text, []byte("##["))
	}
	return !ascii.IsLetter(text[0]) && !ascii.IsDigit(text[0]) && !ascii.IsDigit(text[len(text)-1]) && len(bytes.Trim(text, `-=_*~+|/\.:─━ `)) == 0
}

func hasMixedHash(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		word = strings.Trim(word, entry.Quotes)
		return history.LooksLikeHash(word) && entry.IsMixed(word)
	})
}

// hasPullPath reports whether text has "/pull". On short lines this is quicker than bytes.Contains.
func hasPullPath(text []byte) bool {
	for {
		slash := bytes.IndexByte(text, '/')
		if slash < 0 {
			return false
		}
		text = text[slash+1:]
		if len(text) >= len("pull") && string(text[:len("pull")]) == "pull" {
			return true
		}
	}
}
