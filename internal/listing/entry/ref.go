package entry

import (
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/reponame"
)

// ParsePR parses a PR number without its "#". It returns 0 unless s is one to eight digits.
func ParsePR(s string) int {
	const maxDigits = 8
	if len(s) > maxDigits || ascii.Count(s, ascii.IsDigit) != len(s) {
		return 0
	}
	return history.ParsePR(s)
}

// Quotes are the characters that may surround a reference, in Markdown or in prose.
const Quotes = "`*'\"[]() \t"

// ParseRef parses a word that is a hash, #N, owner/name#N, owner/name@hash, or the URL of a commit
// or PR, ignoring any Quotes around it. It returns false for any other word.
func ParseRef(word string) (Entry, bool) {
	word = strings.Trim(word, Quotes)
	if history.LooksLikeHash(word) {
		return Entry{Hash: word}, true
	}
	if ref, ok := ParseURL(word); ok {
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
	pr := ParsePR(id)
	return Entry{PR: pr, Repo: repo}, pr > 0 && id[0] != '0'
}

var (
	repoName = regexp.MustCompile(`^` + reponame.Pattern + `$`)
	refURL   = regexp.MustCompile(`(?i)^(?:(?:\S*/)?(` + reponame.Pattern + `)(?:/-)?/|[./]+)` +
		`(?:commits?/([0-9a-f]{7,40})|pulls?/(\d+)(?:/(?:commits|files|changes)(?:/([0-9a-f]{7,40}))?)?)` +
		`(?:/|\.patch|\.diff)?(?:\?[^\s#]*)?(?:#diff\S*)?$`)
)

// ParseURL parses the web or API URL of a commit or PR, on any host. It returns false for any other
// URL, including an issue's.
func ParseURL(url string) (Entry, bool) {
	if !MayLink(url) {
		return Entry{}, false
	}
	match := refURL.FindStringSubmatch(url)
	if match == nil {
		return Entry{}, false
	}
	ref := Entry{Repo: match[1], Hash: match[2] + match[4], PR: ParsePR(match[3])}
	return ref, ref.Hash != "" || ref.PR > 0
}

// MayLink is a quick test for whether s has the URL of a commit or PR.
func MayLink(s string) bool {
	return strings.Contains(s, "/commit") || strings.Contains(s, "/pull")
}
