package note

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// looseNumber matches a number that may be a PR's, in forms too loose to make an entry: "GH-12",
// "PR 12", "fix#12", "!12", the URL of a comment, or any Sphinx role.
var looseNumber = regexp.MustCompile("(?i)(?:[#!<]|[:}]`|\\b(?:gh|prs?|pull requests?)[- ]?|/pulls?/)(\\d+)\\b")

// Mentions returns every commit, PR and issue that text may refer to, whether or not the note is
// about it. It may return too many, since that only keeps a note. An issue is returned as a PR,
// because GitHub redirects the one URL to the other.
func Mentions(text string, links Links) (all []entry.Entry) {
	for t := range referenceTokens(text, links) {
		all = append(all, t.target)
	}
	for _, match := range looseNumber.FindAllStringSubmatch(text, -1) {
		all = append(all, entry.Entry{PR: entry.ParsePR(match[1])})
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

// FirstContribution returns the PR in a note of GitHub's form "@ann made their first contribution
// in #12", and false for any other note. Parse does not return that PR, because another note
// usually lists it.
func FirstContribution(text string, links Links) (pr entry.Entry, ok bool) {
	if !strings.Contains(text, " made their first contribution in ") {
		return entry.Entry{}, false
	}
	named := slices.Collect(referenceTokens(text, links))
	if len(named) != 1 || named[0].target.PR == 0 {
		return entry.Entry{}, false
	}
	return named[0].target, true
}
