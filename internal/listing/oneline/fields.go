package oneline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/textio"
)

// parseDelimited parses a line of fields that are separated by tabs, bars, semicolons or commas,
// with no header above it. It returns one candidate, or nil if no field names a commit or PR.
func parseDelimited(text string) []candidate.Candidate {
	for _, separator := range []byte("\t|;,") {
		at := strings.IndexByte(text, separator)
		isProse := (separator == ',' || separator == ';') && strings.HasPrefix(text[at+1:], " ")
		if at < 0 || isProse {
			continue
		}
		cells := SplitBars(text)
		if separator != '|' {
			cells, _ = textio.SplitRow(text, separator)
		}
		if !slices.ContainsFunc(cells, mayBeRef) {
			continue
		}
		if c, ok := ParseFields(cells); ok {
			return []candidate.Candidate{c}
		}
	}
	return nil
}

func mayBeRef(cell string) bool {
	return history.LooksLikeHash(strings.Trim(cell, entry.Quotes)) || strings.ContainsAny(cell, "#@") || entry.MayLink(cell) || slices.Contains(prStates, cell)
}

var prStates = []string{"OPEN", "MERGED", "CLOSED", "DRAFT"}

// ParseFields guesses which of some cells without a header are the hash, the PR and the title. It
// reports whether there is a hash or PR.
func ParseFields(cells []string) (c candidate.Candidate, ok bool) {
	if len(cells) > 3 && entry.ParsePR(cells[0]) > 0 && slices.Contains(prStates, cells[3]) { // gh pr list
		return candidate.Candidate{Entry: entry.Entry{PR: entry.ParsePR(cells[0]), Subject: cells[1]}, Form: candidate.Linked}, true
	}
	var others []string
	c.Form = candidate.Loose
	for i, cell := range cells {
		ref, isRef := entry.ParseRef(cell)
		if !isRef && entry.MayLink(cell) {
			ref = ParseCell(cell)
			isRef, cell = ref != entry.Entry{}, ref.Subject
			others = append(others, cell)
		}
		if !isRef {
			others = append(others, cell)
			continue
		}
		if history.LooksLikeHash(c.Hash) && !entry.IsMixed(c.Hash) && entry.IsMixed(ref.Hash) {
			c.Hash = "" // it was a count or a time
		}
		c.Fill(ref)
		if i == 0 && ref.Hash != "" {
			c.Form = candidate.Titled
		}
	}
	c.Subject = likeliestTitle(others)
	if c.Hash != "" && c.Repo == "" {
		c.Confidence = hashConfidence(c.Hash, c.Subject)
	}
	if c.Hash != "" && entry.EndsInPR(c.Subject) {
		c.Form = candidate.Titled
	}
	return c, c.Hash != "" || c.PR > 0
}

var personName = regexp.MustCompile(`^(?:\p{Lu}[\pL.'-]* ){1,3}\p{Lu}[\pL.'-]*$`)

// likeliestTitle returns the field that is most likely a commit's subject: the first that ends in a
// PR number, or else the one with the most words. It skips dates, takes a person's name only as a
// last resort, and returns "" if nothing is left.
func likeliestTitle(fields []string) (title string) {
	words := 0
	for _, field := range fields {
		field = strings.TrimSpace(field)
		if entry.EndsInPR(field) {
			return field
		}
		hasLetter := strings.ContainsFunc(field, func(r rune) bool { return r > '@' })
		n := strings.Count(field, " ") + 2
		if personName.MatchString(field) {
			n = 1
		}
		if hasLetter && n >= words && cutDate(field) != "" {
			title, words = field, n
		}
	}
	return title
}

// SplitRefs splits a line that is only a list of two or more hashes, or of two or more "#N",
// separated by spaces or commas. It returns nil for any other line, and for hashes that could all
// be numbers or a hex dump.
func SplitRefs(text string) []string {
	isGap := func(r rune) bool { return r == ' ' || r == ',' }
	var words []string
	convincing := false
	for word := range strings.FieldsFuncSeq(text, isGap) {
		isPR := word[0] == '#' && entry.ParsePR(word[1:]) > 0
		if !isPR && !history.LooksLikeHash(word) || len(words) > 0 && isPR != (words[0][0] == '#') {
			return nil
		}
		words, convincing = append(words, word), convincing || isPR || entry.IsMixed(word) && len(word)%8 != 0 || len(word) == entry.FullHash
	}
	if len(words) < 2 || !convincing {
		return nil
	}
	return words
}
