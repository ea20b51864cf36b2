package history

import (
	"regexp"
	"strings"
)

var (
	mergeSubject = regexp.MustCompile(`^(?:Merge pull request|Auto merge of|Rollup merge of) #([1-9]\d{0,8})\b`)
	// A label is some text without quotes, such as "perf:" or "[1.x]".
	labelledMerge = regexp.MustCompile(`^([^"“'\x60]{1,60}?)\bMerge pull request #([1-9]\d{0,8})\b`)
	seriesEnd     = regexp.MustCompile(`^ \d+/\d+\)`)
)

// SubjectPR returns the pull request that a subject names as its own, or 0.
func SubjectPR(subject string) int {
	if strings.Contains(subject, "erge ") { // a quick test, as the regexp is slow
		if m := mergeSubject.FindStringSubmatch(subject); m != nil {
			return ParsePR(m[1])
		}
	}
	pr, _, _ := ownSuffix(subject)
	return pr
}

// subjectPR is SubjectPR, except that on a merge a label may come before "Merge pull request #N".
// On any other commit those words only refer to a merge.
func (c *Commit) subjectPR() int {
	subject := c.Subject()
	if c.IsMerge() && strings.Contains(subject, "Merge pull") && !strings.HasPrefix(subject, "Merge pull") {
		if m := labelledMerge.FindStringSubmatch(subject); m != nil && !strings.Contains(strings.ToLower(m[1]), "revert") {
			return ParsePR(m[2])
		}
	}
	return SubjectPR(subject)
}

// Title returns a subject without its own "(#N)", and with single spaces.
func Title(subject string) string {
	_, start, end := ownSuffix(subject)
	return strings.Join(strings.Fields(subject[:start]+subject[end:]), " ")
}

// ownSuffix returns the number and the byte range of the last "(#N)" in a subject that is not part of
// a quoted title, or zeros if there is none.
func ownSuffix(subject string) (pr, start, end int) {
	for rest := subject; ; rest = subject[:start] {
		start = strings.LastIndex(rest, "(#")
		if start < 0 {
			return 0, 0, 0
		}
		pr, after := cutPRNumber(subject[start+len("(#"):])
		if pr != 0 && !isQuoted(subject[:start], after) {
			return pr, start, len(subject) - len(after)
		}
	}
}

// cutPRNumber takes "N)" or "N 2/3)" off the start of s, or returns 0.
func cutPRNumber(s string) (pr int, after string) {
	const maxDigits = 9
	after = strings.TrimLeft(s, "0123456789")
	digits, end := s[:len(s)-len(after)], ")"
	if !strings.HasPrefix(after, end) {
		end = seriesEnd.FindString(after)
	}
	if end == "" || len(digits) > maxDigits || strings.HasPrefix(digits, "0") {
		return 0, ""
	}
	return ParsePR(digits), after[len(end):]
}

// isQuoted reports whether the text between before and after is inside quotes. A revert of a revert
// nests quotes without escaping them, so counting them does not work. It looks in after for a closing
// quote that has no opening one.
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
			open--
			if open < 0 {
				return strings.ContainsAny(before, `"“`)
			}
		}
		previous = r
	}
	return open > 0 && strings.Count(before, `"`)%2 == 1 // a space before the closing quote
}

// IsTestMerge reports whether c has the form of the synthetic merge that GitHub makes of an open
// pull request: its subject names its two parents, as in "Merge HEAD into BASE".
func IsTestMerge(c *Commit) bool {
	return len(c.Parents) == 2 && c.Subject() == "Merge "+c.Parents[1].String()+" into "+c.Parents[0].String()
}
