package window

import (
	"strconv"

	"github.com/perfprune/perfprune/internal/history"
)

// Entry names a commit by its hash, by its pull request, or by both.
type Entry struct {
	Hash    string // 7 to 40 lower-case hex digits, or empty
	PR      int    // 0 for none
	Subject string // with PR, it finds the commit if the hash was rebased away; may be empty
	Repo    string // "owner/name" if the entry is a link into a repository, else empty
}

// EntryName returns an entry's short hash or "#N", for messages.
func EntryName(entry Entry) string {
	if entry.Hash == "" {
		return "#" + strconv.Itoa(entry.PR)
	}
	return entry.Hash[:min(10, len(entry.Hash))]
}

// isForeign reports whether an entry links into another repository. The entry must have been through
// withoutOwnLinks, which clears Repo for links into this one.
func (e Entry) isForeign() bool { return e.Repo != "" }

// Target is the commit that an entry stands for.
type Target struct {
	Commit *history.Commit // nil if none was found
	// Problem says why the entry cannot be judged. It can be Hidden even when Commit is set.
	Problem Problem
	// StandIn says that the entry's hash is not in head, and that Commit is the landed commit
	// with the same pull request and title.
	StandIn bool
	// Replaced is the commit that the entry named, if a stand-in was found and it still exists.
	Replaced *history.Commit
}

// Problem is a reason why an entry's commit, or its position in history, is unknown.
type Problem int

// The zero Problem means that the entry was found.
const (
	NotFound  Problem = iota + 1
	Ambiguous         // its short hash fits several commits
	Hidden            // it may lie beyond a shallow clone's boundary
	Foreign           // it links into another repository
)

// useFullClone must also be good advice without a clone, because a walk through the API that runs
// out of budget leaves entries Hidden too.
const useFullClone = "use a full clone (`git fetch --unshallow --tags`, or `fetch-depth: 0` on actions/checkout), " +
	"or --source github unless its budget has run out"

var problemWords = map[Problem]struct{ cause, remedy string }{
	NotFound:  {"not found in the repository", "run `git fetch`, or check --repo and --github"},
	Ambiguous: {"the short hash fits several commits", "list longer hashes"},
	Hidden:    {"beyond the shallow clone's edge", useFullClone},
	Foreign:   {"a link into another repository", "check --github"},
}

// Cause says what is wrong with the entry, as a phrase for messages.
func (p Problem) Cause() string { return problemWords[p].cause }

// Explain gives the cause, and what the user can do about it.
func (p Problem) Explain() string { return p.Cause() + "; " + problemWords[p].remedy }
