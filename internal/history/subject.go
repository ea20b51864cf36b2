package history

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	mergeSubject = regexp.MustCompile(`^(?:Merge pull request|Auto merge of|Rollup merge of) #([1-9]\d{0,8})\b`)
	prSuffix     = regexp.MustCompile(`^\(#([1-9]\d{0,8})(?: \d+/\d+)?\)`)
)

// SubjectPR returns the pull request that a subject names as its own, or 0.
func SubjectPR(subject string) int {
	if m := mergeSubject.FindStringSubmatch(subject); m != nil {
		return number(m[1])
	}
	pr, _, _ := ownSuffix(subject)
	return pr
}

// Title returns a subject without its own "(#N)", and with single spaces.
func Title(subject string) string {
	_, start, end := ownSuffix(subject)
	return strings.Join(strings.Fields(subject[:start]+subject[end:]), " ")
}

// ownSuffix finds the last "(#N)" that is not part of a quoted title.
func ownSuffix(subject string) (pr, start, end int) {
	for rest := subject; ; rest = subject[:start] {
		if start = strings.LastIndex(rest, "(#"); start < 0 {
			return 0, 0, 0
		}
		m := prSuffix.FindStringSubmatch(subject[start:])
		if m != nil && !isQuoted(subject[:start], subject[start+len(m[0]):]) {
			return number(m[1]), start, start + len(m[0])
		}
	}
}

// isQuoted reports whether the text between before and after stands in quotes. Quotes nest
// without escapes in a revert of a revert, so it looks for one that closes and was not opened.
func isQuoted(before, after string) bool {
	if strings.HasPrefix(after, "'") || strings.HasPrefix(after, "`") {
		return true
	}
	open, previous := 0, ')'
	for _, r := range after {
		switch {
		case r == '“' || r == '"' && strings.ContainsRune(" ([", previous):
			open++
		case r == '”' || r == '"':
			if open--; open < 0 {
				return strings.ContainsAny(before, `"“`)
			}
		}
		previous = r
	}
	return open > 0 && strings.Count(before, `"`)%2 == 1 // a space before the closing quote
}

// number converts digits that a pattern has already bounded.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
