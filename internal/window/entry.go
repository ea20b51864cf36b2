package window

import (
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
)

// Entry names a commit by its hash, by its pull request, or by both.
type Entry = listing.Entry

// EntryName returns an entry's short hash or "#N", for messages.
func EntryName(entry Entry) string {
	if entry.Hash == "" {
		return "#" + strconv.Itoa(entry.PR)
	}
	return entry.Hash[:min(10, len(entry.Hash))]
}

// isForeign is for the entries that withoutOwnLinks returns.
func isForeign(entry Entry, repository string) bool {
	return entry.Repo != "" && !strings.EqualFold(entry.Repo, repository)
}

// Target is the commit that an entry stands for.
type Target struct {
	Commit *history.Commit // nil if none was found
	// Doubt says why the entry cannot be judged. It can be Hidden even when Commit is set.
	Doubt Doubt
	// StandIn says that the entry's hash is not in head, and that Commit is the landed commit
	// with the same pull request and title.
	StandIn bool
	// Replaced is the commit that the entry named, if a stand-in was found and it still exists.
	Replaced *history.Commit
}

// Doubt is a reason why an entry's commit, or its position in history, is unknown.
type Doubt int

// The zero Doubt means that the entry was found.
const (
	NotFound  Doubt = iota + 1
	Ambiguous       // its short hash fits several commits
	Hidden          // it may lie beyond a shallow clone's edge
	Foreign         // it links into another repository
)

var doubtWords = map[Doubt]struct{ cause, remedy string }{
	NotFound:  {"not found in the repository", "run `git fetch`, or check --repo and --github"},
	Ambiguous: {"the short hash fits several commits", "list longer hashes"},
	Hidden:    {"beyond the shallow clone's edge", history.Unshallow},
	Foreign:   {"a link into another repository", "check --github"},
}

// Cause says what is wrong with the entry, as a phrase.
func (d Doubt) Cause() string { return doubtWords[d].cause }

// Explain gives the cause, and what the user can do about it.
func (d Doubt) Explain() string { return d.Cause() + "; " + doubtWords[d].remedy }
