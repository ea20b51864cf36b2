package note

import (
	"iter"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// References returns every commit, PR and issue that text names, for whatever reason. An issue is
// returned as a PR, because GitHub redirects the one URL to the other.
func References(text string, links Links) (all []entry.Entry) {
	for t := range referenceTokens(text, links) {
		all = append(all, t.target)
	}
	return all
}

// CitesIssue reports whether text links to an issue.
func CitesIssue(text string, links Links) bool {
	for t := range referenceTokens(text, links) {
		if t.isIssue {
			return true
		}
	}
	return false
}

// referenceTokens yields the references of a text of any length.
func referenceTokens(text string, links Links) iter.Seq[token] {
	return func(yield func(token) bool) {
		for text != "" {
			end := len(text)
			if at := strings.IndexByte(text[min(end, maxText):], '\n'); at >= 0 {
				end = maxText + at
			}
			for _, t := range tokenize(text[:end], links) {
				if t.kind == reference && !yield(t) {
					return
				}
			}
			text = text[end:]
		}
	}
}

// FirstContribution returns the PR in a note under GitHub's "New Contributors". Parse takes it for
// a mention, because it usually repeats the PR of another note.
func FirstContribution(text string, links Links) (pr entry.Entry, ok bool) {
	if !strings.Contains(text, " made their first contribution in ") {
		return entry.Entry{}, false
	}
	named := References(text, links)
	if len(named) != 1 || named[0].PR == 0 {
		return entry.Entry{}, false
	}
	return named[0], true
}
