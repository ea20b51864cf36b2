package oneline

import (
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/note"
)

// parseNote returns the candidates of a line in the style of a changelog, a title with references
// before or after it, or nil if it has none.
func parseNote(text string, bulleted bool, links note.Links) []candidate.Candidate {
	if !mayBeNote(text, bulleted) {
		return nil
	}
	n := note.Parse(text, links)
	c := candidate.Candidate{Form: candidate.Loose}
	switch {
	case bulleted, n.Linked && n.Title == "":
		c.Form = candidate.Linked
	case n.Title == "":
		c.Form = candidate.Bare
	}
	switch firstWord, _ := CutWord(n.Title); {
	case n.Leading && slices.Contains(sentenceWords, firstWord):
		c.Confidence = candidate.Unlikely
	case n.PlainHash && !n.Leading && !bulleted && isArgument(n.Title):
		c.Confidence = candidate.Unlikely
	case n.PlainHash && !entry.EndsInPR(n.Title):
		c.Confidence = hashConfidence(n.Entries[0].Hash, "")
	case n.Weak:
		c.Confidence = candidate.Possible
	}
	var found []candidate.Candidate
	for _, c.Entry = range n.Entries {
		found = append(found, c)
	}
	return found
}

// isArgument reports whether text ends in a flag or a URL, so that a hash after it is probably the
// argument of a command.
func isArgument(text string) bool {
	last := text[strings.LastIndexByte(text, ' ')+1:]
	return strings.HasPrefix(last, "-") || strings.Contains(last, "://")
}

// mayBeNote is a quick test for whether parseNote could find a reference in text. It rules out most
// lines of a log.
func mayBeNote(text string, bulleted bool) bool {
	if bulleted || entry.MayLink(text) || strings.Contains(text, " by @") {
		return true
	}
	if word, _ := CutWord(strings.TrimPrefix(text, "PR ")); strings.Contains(word, "#") {
		return true
	}
	last := text[strings.LastIndexByte(text, ' ')+1:]
	return len(last) < len(text) && history.LooksLikeHash(strings.Trim(last, entry.Quotes)) && !strings.HasSuffix(text, ": "+last)
}
