// Package entry defines an entry of a listing, and parses the ways to refer to a commit or PR: a
// hash, "#12", "owner/name#12" or a URL. Of the packages under listing, it may import only ascii.
package entry

import (
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/ascii"
)

// Entry is one occurrence of a commit or PR in a listing. A commit that is listed twice has two.
type Entry struct {
	Line    int    // 1-based, where the entry starts
	Hash    string // 7 to 40 lower-case hex digits, or "" when only a PR is named
	PR      int    // the PR that the line itself names as its own; 0 if none
	Subject string // the title as written, without decoration, links or "by @x in URL"; may be ""
	Repo    string // "owner/name" when the entry is a link into a repository, else ""
}

// ShortHash and FullHash are the least and the greatest number of digits in a hash.
const (
	ShortHash = 7
	FullHash  = 40
)

// Name returns the hash or "#N", for messages.
func (e Entry) Name() string {
	if e.Hash != "" {
		return e.Hash
	}
	return "#" + strconv.Itoa(e.PR)
}

// Fill copies the hash, PR and repository that e lacks from other. It does not combine a commit of
// one repository with a PR of another.
func (e *Entry) Fill(other Entry) {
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

// IsMixed reports whether a hash has both digits and letters, and so is unlikely to be a number or
// a word.
func IsMixed(hash string) bool {
	return ascii.Count(hash, ascii.IsDigit) < len(hash) && ascii.Count(hash, ascii.IsLetter) < len(hash)
}

// MaxText is the longest text that is searched for references. A longer line can be an entry
// only if it starts with a hash.
const MaxText = 8192
