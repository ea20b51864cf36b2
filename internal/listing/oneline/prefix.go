package oneline

import (
	"bytes"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/entry"
)

// CutBullet removes a leading bullet, list number or checkbox, or the drawing of git log --graph.
func CutBullet(s string) (rest string, found bool) {
	n := BulletLength(s)
	if n == 0 || n == len(s) || !ascii.IsSpace(s[n]) {
		return s, false
	}
	return cutCheckbox(strings.TrimSpace(s[n:])), true
}

func cutCheckbox(s string) string {
	for _, box := range []string{"[ ] ", "[x] ", "[X] "} {
		s = strings.TrimPrefix(s, box)
	}
	return s
}

// BulletLength returns the length of what may be a bullet at the start of s, or 0.
func BulletLength(s string) int {
	if n := GraphPrefixLength(s); n > 0 {
		return n
	}
	if n := ascii.Count(s, ascii.IsDigit); n > 0 && n < entry.ShortHash && n < len(s) && (s[n] == '.' || s[n] == ')') {
		return n + 1
	}
	for _, bullet := range []string{"-", "+", "•", "◦", "·", "–", "—", "<", "="} {
		if strings.HasPrefix(s, bullet) {
			return len(bullet)
		}
	}
	return 0
}

// GraphPrefixLength returns the length in bytes of what git log --graph draws before a commit, without
// trailing spaces, or 0 if s has no such prefix. The commit's marker ("*", or "o" after the first column)
// must be in an even column and follow fewer than four spaces, which rules out bullets in messages.
func GraphPrefixLength[T string | []byte](s T) int {
	node, gap := 0, 0
	for ; node < len(s) && IsGraphEdge(s[node]) && gap < 4; node++ {
		gap++
		if s[node] != ' ' {
			gap = 0
		}
	}
	if node == len(s) || node%2 == 1 || gap == 4 || s[node] != '*' && (s[node] != 'o' || node == 0) {
		return 0
	}
	end := node + 1
	for i := end; i < len(s) && (IsGraphEdge(s[i]) || i == end && (s[i] == '-' || s[i] == '.')); i++ {
		if s[i] != ' ' && (i+1 == len(s) || s[i+1] == ' ') {
			end = i + 1
		}
	}
	return end
}

// IsGraphEdge reports whether git log --graph uses c to draw the lines between commits.
func IsGraphEdge(c byte) bool { return c == '|' || c == ' ' || c == '/' || c == '\\' || c == '_' }

var rebaseVerbs = strings.Fields("pick reword edit squash fixup drop p r e s f d o")

// CutPrefix removes what may precede the hash on a line: a command of git rebase, a row number, a
// counter such as "3/10", or a date. It returns s unchanged if there is none.
func CutPrefix(s string) string {
	word, rest := CutWord(s)
	counter := strings.Trim(word, "[]():")
	switch {
	case slices.Contains(rebaseVerbs, word) && startsWithHash(strings.TrimPrefix(rest, "-C ")):
		return strings.TrimPrefix(rest, "-C ")
	case len(word) < entry.ShortHash && entry.ParsePR(word) > 0 && strings.HasPrefix(s[len(word):], "\t"):
		return rest
	case len(word) < entry.ShortHash && entry.ParsePR(strings.TrimLeft(counter, "#0")) > 0 && startsWithSureHash(rest):
		return rest // a row number
	case strings.Count(counter, "/") == 1 && strings.Trim(counter, "0123456789") == "/":
		return rest
	case isUnixTime(word):
		if next, _ := CutWord(rest); history.LooksLikeHash(next) {
			return rest
		}
	}
	if afterDate := cutDate(s); afterDate != s {
		return cutSeparator(afterDate)
	}
	return s
}

func isUnixTime(word string) bool {
	return len(word) == 10 && word[0] == '1' && ascii.Count(word, ascii.IsDigit) == len(word)
}

// CutWord splits s at the first white space.
func CutWord(s string) (word, rest string) {
	n := ascii.Count(s, func(c byte) bool { return !ascii.IsSpace(c) })
	return s[:n], strings.TrimSpace(s[n:])
}

// cutSeparator removes a leading dash, bar or colon from s.
func cutSeparator(s string) string {
	if word, rest := CutWord(s); slices.Contains(separators, word) {
		return rest
	}
	return s
}

var (
	separators = strings.Fields("- -- | : – — · #")
	dateWords  = strings.Fields(`Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec
		January February March April June July August September October November December UTC GMT AM PM`)
	ageWords = strings.Fields("second minute hour day week month year")
)

// cutDate takes off a leading date in any of git's formats, bare or in brackets.
func cutDate(s string) string {
	afterDate, named := s, false
	for rest := s; rest != ""; {
		var word string
		word, rest = CutWord(rest)
		inner := strings.Trim(word, "[](),:")
		isPart := isDateDigits(inner)
		switch {
		case inner == "ago" && named, isPart && len(inner) >= len("1/2/06") && !isVersion(inner),
			isPart && len(inner) >= len("2006") && named:
			afterDate, named = rest, true
		case slices.Contains(dateWords, inner), slices.Contains(ageWords, strings.TrimSuffix(inner, "s")):
			if len(afterDate) < len(s) && (inner == "UTC" || inner == "GMT" || inner == "AM" || inner == "PM") {
				afterDate = rest
			}
			named = true
		case !isPart:
			return afterDate
		}
	}
	return afterDate
}

// isDateDigits reports whether word could be a numeric part of a date, a time or a time zone. It
// rejects a word that starts with more than four digits, which could be a hash.
func isDateDigits(word string) bool {
	digits := ascii.Count(word, ascii.IsDigit)
	return word != "" && (digits <= len("2006") && strings.Trim(word, "0123456789-+:./TZ") == "") &&
		(digits > 0 || len(word) >= len("+0100"))
}

// isVersion reports whether word is a version such as 1.22.3, and not a date such as 19.09.2025.
func isVersion(word string) bool {
	return strings.Trim(word, "0123456789.") == "" && len(word) != len("02.01.2006")
}

// IsFence reports whether text opens or closes a block of code in Markdown.
func IsFence(text []byte) bool {
	if len(text) < 3 || text[0] != '`' && text[0] != '~' {
		return false
	}
	marks := ascii.Count(text, func(c byte) bool { return c == text[0] })
	info := text[marks:]
	isRule := marks > 6
	return marks >= 3 && !isRule && bytes.IndexByte(info, '`') < 0 && (text[0] == '`' || bytes.IndexByte(info, ' ') < 0)
}

func startsWithSureHash(s string) bool {
	hash, rest, ok := CutHash(s)
	return ok && (entry.IsMixed(hash) || entry.LooksLikeTitle(strings.TrimSpace(rest)))
}
