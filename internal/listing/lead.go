package listing

import (
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

// cutBullet takes off a list marker, a number, a checkbox, or the drawing of git log --graph.
func cutBullet(s string) (rest string, found bool) {
	n := bulletLength(s)
	if n == 0 || n == len(s) || !isSpace(s[n]) {
		return s, false
	}
	rest = strings.TrimSpace(s[n:])
	for _, box := range []string{"[ ] ", "[x] ", "[X] "} {
		rest = strings.TrimPrefix(rest, box)
	}
	return rest, true
}

func bulletLength(s string) int {
	if n := nodeLength(s); n > 0 {
		return n
	}
	if n := count(s, isDigit); n > 0 && n < shortHash && n < len(s) && (s[n] == '.' || s[n] == ')') {
		return n + 1
	}
	for _, bullet := range []string{"-", "+", "•", "◦", "·", "–", "—", "<", "="} {
		if strings.HasPrefix(s, bullet) {
			return len(bullet)
		}
	}
	return 0
}

// nodeLength measures the drawing before a commit in git log --graph, or returns 0. A node
// stands in an even column, close to the lines beside it; a star in a message does not.
func nodeLength[T string | []byte](s T) int {
	node, gap := 0, 0
	for ; node < len(s) && isEdge(s[node]) && gap < 4; node++ {
		if gap++; s[node] != ' ' {
			gap = 0
		}
	}
	if node == len(s) || node%2 == 1 || gap == 4 || s[node] != '*' && (s[node] != 'o' || node == 0) {
		return 0
	}
	end := node + 1
	for i := end; i < len(s) && (isEdge(s[i]) || i == end && (s[i] == '-' || s[i] == '.')); i++ {
		if s[i] != ' ' && (i+1 == len(s) || s[i+1] == ' ') {
			end = i + 1
		}
	}
	return end
}

func isEdge(c byte) bool { return c == '|' || c == ' ' || c == '/' || c == '\\' || c == '_' }

var rebaseVerbs = strings.Fields("pick reword edit squash fixup drop p r e s f d o")

// cutLead takes off what may stand between a bullet and a hash: a verb of git rebase, a line
// number, a counter, or a date.
func cutLead(s string) string {
	word, rest := cutWord(s)
	counter := strings.Trim(word, "[]():")
	switch {
	case slices.Contains(rebaseVerbs, word):
		return strings.TrimPrefix(rest, "-C ")
	case len(word) < shortHash && prNumber(word) > 0 && strings.HasPrefix(s[len(word):], "\t"):
		return rest
	case strings.Count(counter, "/") == 1 && strings.Trim(counter, "0123456789") == "/":
		return rest
	case isUnixTime(word):
		if next, _ := cutWord(rest); history.LooksLikeHash(next) {
			return rest
		}
	}
	return cutSeparator(cutDate(s), s)
}

func isUnixTime(word string) bool {
	return len(word) == 10 && word[0] == '1' && count(word, isDigit) == len(word)
}

func cutWord(s string) (word, rest string) {
	n := count(s, func(c byte) bool { return !isSpace(c) })
	return s[:n], strings.TrimSpace(s[n:])
}

// cutSeparator takes a dash, bar or colon off the start of s, if s is less than whole.
func cutSeparator(s, whole string) string {
	if word, rest := cutWord(s); len(s) < len(whole) && slices.Contains(separators, word) {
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
		word, rest = cutWord(rest)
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

// isDateDigits accepts the numeric parts of a date, a time and a zone, but no hash.
func isDateDigits(word string) bool {
	digits := count(word, isDigit)
	return word != "" && (digits <= len("2006") && strings.Trim(word, "0123456789-+:./TZ") == "") &&
		(digits > 0 || len(word) >= len("+0100"))
}

// isVersion tells 1.22.3 from 19.09.2025.
func isVersion(word string) bool {
	return strings.Trim(word, "0123456789.") == "" && len(word) != len("02.01.2006")
}
