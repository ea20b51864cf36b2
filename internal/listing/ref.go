package listing

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

const shortHash, fullHash = 7, 40

// name is how a message refers to e.
func (e Entry) name() string {
	if e.Hash != "" {
		return e.Hash
	}
	return "#" + strconv.Itoa(e.PR)
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' }

// count returns how many of the first bytes of s satisfy is.
func count[T string | []byte](s T, is func(byte) bool) int {
	n := 0
	for n < len(s) && is(s[n]) {
		n++
	}
	return n
}

// isMixed reports whether a hash has both digits and letters.
func isMixed(hash string) bool {
	return count(hash, isDigit) < len(hash) && count(hash, isLetter) < len(hash)
}

func hasMixedHash(text string) bool {
	return slices.ContainsFunc(strings.Fields(text), func(word string) bool {
		word = strings.Trim(word, quotes)
		return history.LooksLikeHash(word) && isMixed(word)
	})
}

// prNumber reads plain digits, and returns 0 for anything else.
func prNumber(s string) int {
	const maxDigits = 8
	if len(s) > maxDigits || count(s, isDigit) != len(s) {
		return 0
	}
	n, _ := strconv.Atoi(s) // 0 for ""
	return n
}

// quotes are what Markdown and people put around a reference.
const quotes = "`*'\"[]() \t"

// parseRef reads a word that is a hash, #N, owner/name#N, owner/name@hash, or the URL of a
// commit or PR.
func parseRef(word string) (Entry, bool) {
	word = strings.Trim(word, quotes)
	if history.LooksLikeHash(word) {
		return Entry{Hash: word}, true
	}
	if ref, ok := parseURL(word); ok {
		return ref, true
	}
	at := strings.IndexAny(word, "#@")
	if at < 0 {
		return Entry{}, false
	}
	repo, id := word[:at], word[at+1:]
	switch {
	case repo == "" || strings.EqualFold(strings.TrimSpace(repo), "PR"):
		repo = ""
	case !repoName.MatchString(repo):
		return Entry{}, false
	}
	if word[at] == '@' {
		return Entry{Hash: id, Repo: repo}, repo != "" && history.LooksLikeHash(id)
	}
	pr := prNumber(id)
	return Entry{PR: pr, Repo: repo}, pr > 0 && id[0] != '0'
}

var (
	repoName = regexp.MustCompile(`^[\w-]+/[\w.-]+$`)
	refURL   = regexp.MustCompile(`(?i)^(?:(?:\S*/)?([\w-]+/[\w.-]+?)(?:/-)?/|[./]+)` +
		`(?:commits?/([0-9a-f]{7,40})|pulls?/(\d+)(?:/(?:commits|files|changes)(?:/([0-9a-f]{7,40}))?)?)` +
		`(?:/|\.patch|\.diff)?(?:\?[^\s#]*)?(?:#diff\S*)?$`)
)

// parseURL reads the address of a commit or PR, on any host, in a browser's or the API's form.
func parseURL(url string) (Entry, bool) {
	if !mayLink(url) {
		return Entry{}, false
	}
	match := refURL.FindStringSubmatch(url)
	if match == nil {
		return Entry{}, false
	}
	ref := Entry{Repo: match[1], Hash: match[2] + match[4], PR: prNumber(match[3])}
	return ref, ref.Hash != "" || ref.PR > 0
}

func mayLink(s string) bool {
	return strings.Contains(s, "/commit") || strings.Contains(s, "/pull")
}

// fill gives e what it lacks and other has.
func (e *Entry) fill(other Entry) {
	if e.Hash == "" && other.Hash != "" {
		e.Hash = other.Hash
		if other.Repo != "" {
			e.Repo = other.Repo
		}
	}
	sameRepo := e.Repo == "" || other.Repo == "" || strings.EqualFold(e.Repo, other.Repo)
	if e.PR == 0 && sameRepo {
		e.PR = other.PR
	}
	if e.Repo == "" && (e.Hash == "" || strings.HasPrefix(other.Hash, e.Hash)) {
		e.Repo = other.Repo
	}
}
