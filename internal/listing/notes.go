package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/document"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/note"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/words"
)

// notes links the notes of a changelog to the entries that were found in them.
type notes struct {
	document *document.Document
	all      []document.Note
	entries  [][]int // of each of all, as indexes into Listing.Entries
}

func newNotes(doc *document.Document, chosen []candidate.Candidate) *notes {
	byItem := make([][]int, len(doc.Items))
	for i, c := range chosen {
		if c.Item > 0 {
			byItem[c.Item-1] = append(byItem[c.Item-1], i)
		}
	}
	all := doc.Notes(func(item int) bool { return len(byItem[item]) > 0 })
	entries := make([][]int, len(all))
	for i, n := range all {
		entries[i] = slices.Concat(byItem[n.First:n.End]...)
	}
	return &notes{doc, all, entries}
}

// cuts returns the byte ranges to delete from a changelog. A note is deleted if all its entries are
// dropped, it does not even mention a commit that stays, and mayOnlyMention is false for it.
func (n *notes) cuts(entries []Entry, verdicts Verdicts) []textio.Span {
	staying, droppedPRs := newCommitSet(verdicts.Staying), map[int]bool{}
	kept := map[Entry]bool{}
	for i, e := range entries {
		if verdicts.Dropped[i] {
			droppedPRs[e.PR] = true
		} else {
			kept[identity(e)] = true
			staying.add(Entry{Hash: e.Hash}) // it may be unknown, and so not among Staying
		}
	}
	for _, i := range verdicts.Repeated {
		kept[identity(entries[i])] = true
	}
	isKept := func(i int) bool { return kept[identity(entries[i])] }
	namesStaying := func(text string) bool { return slices.ContainsFunc(note.Mentions(text, n.document.URL), staying.has) }
	isRecent := n.recentReleases(verdicts.Recent)
	var removed []document.Note
	for i, each := range n.all {
		isDropped := len(n.entries[i]) > 0 && !slices.ContainsFunc(n.entries[i], isKept)
		if pr := n.firstContributionPR(i); pr != 0 {
			isDropped = droppedPRs[pr]
		}
		if isDropped && !namesStaying(n.document.Text(each.First)) && !n.mayOnlyMention(i, entries, isRecent) {
			removed = append(removed, each)
		}
	}
	return n.document.Cuts(removed, namesStaying)
}

// recentReleases returns the release sections that have a note with one of the given entries, which
// are indexes into Listing.Entries.
func (n *notes) recentReleases(recent []int) map[document.Release]bool {
	isRecent := make(map[int]bool, len(recent))
	for _, i := range recent {
		isRecent[i] = true
	}
	releases := map[document.Release]bool{}
	for i, each := range n.all {
		if slices.ContainsFunc(n.entries[i], func(e int) bool { return isRecent[e] }) {
			releases[n.document.Items[each.First].Release] = true
		}
	}
	return releases
}

// mayOnlyMention reports whether note i may be a recent one that only refers to an old commit, as
// "Speed up #12" does, and so must not be deleted with that commit. That is so if it is under
// "Unreleased" or in a release with recent notes, and has no reference that is clearly its own: one
// in its first paragraph, or a last paragraph of nothing but references.
func (n *notes) mayOnlyMention(i int, entries []Entry, isRecent map[document.Release]bool) bool {
	item := n.document.Items[n.all[i].First]
	hasOwnHash := slices.ContainsFunc(n.entries[i], func(e int) bool { return entries[e].Hash != "" && entries[e].Line == item.FirstLine })
	_, isContribution := note.FirstContribution(item.Opening, n.document.URL)
	if hasOwnHash || isContribution || !item.Release.IsUnreleased && !isRecent[item.Release] {
		return false
	}
	if opening := note.Parse(item.Opening, n.document.URL); len(opening.Entries) > 0 {
		return opening.Weak
	}
	closing := note.Parse(item.Closing, n.document.URL)
	return len(closing.Entries) == 0 || closing.Title != ""
}

// identity returns a map key that is equal for two entries with the same hash or, if they have no
// hash, the same PR and repository.
func identity(e Entry) Entry {
	if e.Hash != "" {
		return Entry{Hash: e.Hash}
	}
	return Entry{PR: e.PR, Repo: e.Repo}
}

// NoteCount counts the notes of a changelog, and those that get no verdict.
type NoteCount struct {
	Total        int
	Unresolved   int // those that name no commit that was found, and so always stay
	CitingIssues int // those of Unresolved that link to an issue
	FirstLine    int // of the first of Unresolved
}

// CountNotes counts the notes of a changelog, given which entries were found in the repository.
// It returns the zero value for a listing of another kind.
func (l *Listing) CountNotes(isFound func(entry int) bool) NoteCount {
	if !l.isChangelog {
		return NoteCount{}
	}
	n := l.notes
	count := NoteCount{Total: len(n.all)}
	for i, each := range n.all {
		if slices.ContainsFunc(n.entries[i], isFound) || n.firstContributionPR(i) != 0 {
			continue
		}
		count.Unresolved++
		count.FirstLine = cmp.Or(count.FirstLine, n.document.Items[each.First].FirstLine)
		if note.CitesIssue(n.document.Text(each.First), n.document.URL) {
			count.CitingIssues++
		}
	}
	return count
}

// IsMostlyUnresolved reports whether over half of the notes name no commit that was found.
func (c NoteCount) IsMostlyUnresolved() bool { return 2*c.Unresolved > c.Total }

// warning describes the unresolved notes in a sentence.
func (c NoteCount) warning() string {
	text := fmt.Sprintf("%d of %s name no known commit or PR, so they stay (the first is on line %d)",
		c.Unresolved, words.Count(c.Total, "note"), c.FirstLine)
	if c.Unresolved == 1 {
		text = fmt.Sprintf("the note on line %d names no known commit or PR, so it stays", c.FirstLine)
	}
	if 2*c.CitingIssues > c.Unresolved {
		text += "; a link to an issue does not say which commit closed it"
	}
	if c.IsMostlyUnresolved() {
		text = "most of this changelog cannot be cleaned: " + text
	}
	return text
}

// commitSet is a set of commits that can be searched by abbreviated hash or by PR number.
type commitSet struct {
	hashes map[string][]string // by their first digits
	prs    map[int]bool
}

func newCommitSet(commits []Entry) commitSet {
	s := commitSet{map[string][]string{}, map[int]bool{}}
	for _, c := range commits {
		s.add(c)
	}
	return s
}

func (s commitSet) add(c Entry) {
	if len(c.Hash) >= entry.ShortHash {
		s.hashes[c.Hash[:entry.ShortHash]] = append(s.hashes[c.Hash[:entry.ShortHash]], c.Hash)
	}
	if c.PR != 0 {
		s.prs[c.PR] = true
	}
}

// has reports whether e may name one of the commits. It ignores e's repository, which may be this
// one under a former name.
func (s commitSet) has(e Entry) bool {
	hash := strings.ToLower(e.Hash)
	return s.prs[e.PR] || hash != "" && slices.ContainsFunc(s.hashes[hash[:entry.ShortHash]], func(other string) bool {
		return strings.HasPrefix(other, hash) || strings.HasPrefix(hash, other)
	})
}

// firstContributionPR returns the PR in note i if that is one of GitHub's "@ann made their first
// contribution in #12" and has no entry, because another note already lists the PR. Otherwise it
// returns 0. Such a note is deleted if its PR is dropped.
func (n *notes) firstContributionPR(i int) int {
	if len(n.entries[i]) > 0 {
		return 0
	}
	first, _ := note.FirstContribution(n.document.Items[n.all[i].First].Opening, n.document.URL)
	return first.PR
}

// WarningsWith returns l.Warnings, preceded by a warning about the unresolved notes if count has
// any. It does not change l.
func (l *Listing) WarningsWith(count NoteCount) []string {
	if count.Unresolved == 0 {
		return l.Warnings
	}
	return append([]string{count.warning()}, l.Warnings...)
}
