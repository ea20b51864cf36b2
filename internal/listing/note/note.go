// Package note reads the text of one changelog note, in Markdown or reStructuredText, and tells
// the commits that the note is about from those that it only mentions.
//
// A note's own references stand at its start or its end, beside credits and closed issues.
// Failing that, they stand in brackets or between sentences. Any other reference is a mention.
//
// Of the packages under listing, it may import only entry and ascii.
package note

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/entry"
)

// Note is the result of parsing the text of one changelog note.
type Note struct {
	// Title is the text without its own references and credits. A plain "(#12)" stays in it, as
	// in a commit's subject.
	Title string
	// Entries has one element for each commit that the note is about or, with none, for each PR.
	Entries []entry.Entry

	Leading   bool // the text starts with one of Entries
	Linked    bool // one of Entries is written as a link
	PlainHash bool // the first of Entries is a hash in plain text, so it may be a word or a number
	Weak      bool // the text may be a sentence that only mentions Entries
}

// maxText is the most text that is split into tokens at once, as they take much more memory.
const maxText = 64 << 10

// Parse finds the title of a note, and the commits or PRs that the note is about, in one paragraph
// without its bullet. Entries is empty if there are none. Text over 64 KiB gives the zero Note.
func Parse(text string, links Links) Note {
	if len(text) > maxText {
		return Note{}
	}
	tokens := tokenize(text, links)
	assignRoles(tokens)
	leading, start := leadingReferences(tokens)
	trailing, end := trailingReferences(tokens, start)
	own := slices.Concat(leading, trailing)
	if !slices.ContainsFunc(own, isStrong) {
		if inner, innerEnd := innerReferences(tokens, start); len(inner) > 0 {
			own, end = inner, innerEnd
		}
	}
	// Any unqualified reference, even to an issue, overrides the weak ones:
	// "Fix a crash in #9 (issue 12)" is not about #9.
	if slices.ContainsFunc(own, func(t *token) bool { return t.role == unqualified }) {
		own = slices.DeleteFunc(own, func(t *token) bool { return t.role == weak })
	}
	n := Note{Title: title(tokens[start:end])}
	n.Entries = entries(own, n.Title)
	if len(n.Entries) == 0 {
		return parseAsSubject(title(tokens))
	}
	n.Leading = len(leading) > 0
	n.Weak = !slices.ContainsFunc(own, isStrong)
	n.Linked = slices.ContainsFunc(own, func(t *token) bool { return t.isLink && !t.isIssue })
	n.PlainHash = slices.ContainsFunc(own, func(t *token) bool { return t.isPlainHash() && t.target.Hash == n.Entries[0].Hash })
	return n
}

// parseAsSubject is the fallback for a note in which no reference of its own was found. It
// recognizes the PR in the commit subjects "Merge pull request #12 …" and "… (#12 2/3)". For any
// other title the result has no entries.
func parseAsSubject(title string) Note {
	isSubject := strings.Contains(title, "erge ") && history.Title(title) == title || seriesEnd.MatchString(title)
	if pr := history.SubjectPR(title); isSubject && pr != 0 {
		return Note{Title: title, Entries: []entry.Entry{{PR: pr, Subject: title}}}
	}
	return Note{Title: title}
}

var seriesEnd = regexp.MustCompile(`/\d+\)$`)

// isStrong reports whether a reference can be the note's own without reservation: no word before it
// makes it a mention, and it is not a link to an issue.
func isStrong(t *token) bool { return t.role == unqualified && !t.isIssue }

// entries turns a note's own references into entries: one for each commit or, if there is no
// commit, one for each PR. A single commit also gets the last PR number. Failing that it gets the
// number of a linked issue, because changelog tools link a subject's "(#12)" as an issue.
func entries(own []*token, title string) []entry.Entry {
	var commits, prs []entry.Entry
	var lastNumber entry.Entry
	for _, t := range own {
		e := t.target
		e.Subject = title
		switch {
		case e.Hash != "":
			commits = append(commits, e)
		case !t.isIssue:
			prs, lastNumber = append(prs, e), e
		case len(prs) == 0:
			lastNumber = e
		}
	}
	if len(commits) == 0 {
		return slices.Compact(prs)
	}
	if len(commits) == 1 {
		commits[0].Fill(lastNumber)
	}
	return commits
}

var scope = regexp.MustCompile(`^(?:\*\*([^*]+)\*\*|\*(\([^*]+\))\*)`)

// title joins tokens into plain text, without a bold scope's stars or trailing punctuation.
func title(tokens []token) string {
	var joined strings.Builder
	for _, t := range tokens {
		if t.spaced && t.text != "" {
			joined.WriteByte(' ')
		}
		joined.WriteString(t.text)
	}
	text := strings.TrimRight(strings.TrimSpace(joined.String()), " -–—,:")
	if strings.HasPrefix(text, "*") {
		text = scope.ReplaceAllString(text, "$1$2")
	}
	if strings.Contains(text, ";") {
		text = html.UnescapeString(text)
	}
	return text
}
