// Package oneline parses a single line, or table cell, that may name a commit or PR: the formats
// of git log, delimited fields, and notes of a changelog. It looks at no other line. Of the
// packages under listing, it may import note, candidate and what those import.
package oneline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/note"
)

// Parse returns the candidates in a line, or nil if it names no commit or PR. The caller must have
// removed indentation and any CI runner's prefix, and fills in the candidates' positions.
func Parse(text string) []candidate.Candidate {
	text, bulleted := CutBullet(text)
	return parseAfterBullet(text, bulleted, nil)
}

// ParseItem is Parse for a paragraph of a list item, given without its bullet. links resolves
// reference-style links.
func ParseItem(text string, links note.Links) []candidate.Candidate {
	return parseAfterBullet(cutCheckbox(text), true, links)
}

func parseAfterBullet(text string, bulleted bool, links note.Links) []candidate.Candidate {
	found := parseAnyForm(text, bulleted, links)
	for i := range found {
		found[i].Bulleted = bulleted
	}
	return found
}

// parseAnyForm tries each form of line in turn: a hash and a title, a dependency roll, a changelog
// note, delimited fields, and "DATE AUTHOR HASH TITLE". It returns nil if none fits, or if the line
// is known output of another tool.
func parseAnyForm(text string, bulleted bool, links note.Links) []candidate.Candidate {
	lead := CutPrefix(text)
	if hash, rest, ok := CutHash(lead); ok && !isDefinedLink(lead, hash, links) {
		if isToolOutput(hash, rest) {
			return nil
		}
		return []candidate.Candidate{parseTitled(hash, rest)}
	}
	if len(text) > entry.MaxText && links == nil {
		return nil
	}
	if title, isRoll := RollTitle(text); isRoll && !startsWithHash(title) {
		return parseRoll(title)
	}
	if found := parseNote(lead, bulleted, links); found != nil {
		return found
	}
	if found := parseDelimited(text); found != nil || lead == text {
		return found
	}
	return parseAfterAuthor(lead)
}

// parseAfterAuthor parses the "AUTHOR HASH TITLE" that follows a date, where the author may have up
// to five words. It returns one candidate, or nil.
func parseAfterAuthor(text string) []candidate.Candidate {
	const longestName = 5
	for range longestName {
		var word string
		word, text = CutWord(text)
		if word == "" || slices.Contains(logLevels, strings.Trim(word, "[]:")) || note.IsMentionWord(word) {
			break
		}
		if hash, rest, ok := CutHash(text); ok && rest != "" {
			c := parseTitled(hash, rest)
			c.Form = candidate.Loose
			return []candidate.Candidate{c}
		}
	}
	return nil
}

// CutHash splits s after a leading hash, which may be in quotes or brackets. ok is false unless s
// starts with a hash that is a whole word.
func CutHash(s string) (hash, rest string, ok bool) {
	open := ascii.Count(s, func(c byte) bool { return strings.IndexByte("`*[('\"", c) >= 0 })
	end := open + ascii.Count(s[open:], ascii.IsHex)
	hash, rest = s[open:end], s[end:]
	closed := ascii.Count(rest, func(c byte) bool { return strings.IndexByte("`*])'\":", c) >= 0 })
	if !history.LooksLikeHash(hash) || closed < open {
		return "", "", false
	}
	if open > 0 {
		rest = rest[closed:]
	}
	after := strings.TrimPrefix(rest, ":")
	return hash, rest, after == "" || ascii.IsSpace(after[0])
}

// parseTitled returns the candidate for a line that starts with hash and goes on with rest. It
// extracts the subject from rest, without parent hashes, ref names, dates and authors.
func parseTitled(hash, rest string) candidate.Candidate {
	c := candidate.Candidate{Entry: entry.Entry{Hash: hash}, Form: candidate.Titled}
	title := strings.TrimSpace(strings.TrimPrefix(rest[:min(len(rest), entry.MaxText)], ":"))
	for parent, after := CutWord(title); len(parent) == len(hash) && history.LooksLikeHash(parent) && after != ""; {
		title = after // git log --parents
		parent, after = CutWord(title)
	}
	if title == "" {
		c.Form = candidate.Bare
	}
	if separator := fieldSeparator(rest); separator != "" {
		title = likeliestTitle(strings.Split(title, separator))
	}
	c.Subject = undecorate(title)
	if strings.Contains(c.Subject, "](") || strings.Contains(c.Subject, " by @") {
		item := note.Parse(c.Subject, nil)
		for _, ref := range item.Entries {
			c.Fill(ref)
		}
		c.Subject = item.Title
	}
	c.Confidence = hashConfidence(hash, c.Subject)
	return c
}

// fieldSeparator returns the tab or " | " that rest starts with, as in the output of --format='%h |
// %an | %s', or "" if it starts with neither.
func fieldSeparator(rest string) string {
	for _, separator := range []string{"\t", " | "} {
		if strings.HasPrefix(rest, separator) {
			return separator
		}
	}
	return ""
}

var (
	referenceFormat = regexp.MustCompile(`^\((?:"(.*)"|(.*), \d{4}-\d\d-\d\d)\)$`)
	authorOrDate    = regexp.MustCompile(` (?:\((?:\d[^()]* ago|\d{4}-\d\d-\d\d[^()]*)\)(?: <[^<>]*>)?|` +
		`\((?:by )?@[\w\[\]-]+\)|\([^()]* <[^<>]*@[^<>]*>\))$`)
	reflog = regexp.MustCompile(`^\S+@\{\d+\}: (?:commit[^:]*: )?`)
)

// undecorate removes the refs, dates and authors that formats of git log put around a subject.
func undecorate(title string) string {
	if title == "" {
		return ""
	}
	if title[0] == '(' {
		if match := referenceFormat.FindStringSubmatch(title); match != nil {
			return match[1] + match[2]
		}
	}
	for before := ""; before != title; {
		before = title
		title = cutSeparator(cutDecoration(cutDate(title)))
	}
	if strings.Contains(title, "@{") {
		title = reflog.ReplaceAllString(title, "")
	}
	if open := strings.LastIndex(title, " ("); open >= 0 && !strings.HasPrefix(title[open:], " (#") {
		if strings.Contains(title[open:], "HEAD") || strings.Contains(title[open:], "tag: ") || strings.Contains(title[open:], "origin/") {
			if cutDecoration(title[open+1:]) == "" {
				title = title[:open]
			}
		}
		title = authorOrDate.ReplaceAllString(title, "")
	}
	return title
}

var asRefNames = strings.NewReplacer("HEAD -> ", "HEAD, ", "tag: ", "tags/")

// cutDecoration removes the leading "(HEAD -> main, tag: v1)" of git log --decorate. It leaves
// other brackets, such as "(parser)", alone.
func cutDecoration(s string) string {
	inside, rest, closed := strings.Cut(s, ")")
	inside, opened := strings.CutPrefix(inside, "(")
	if !opened || !closed || rest != "" && !ascii.IsSpace(rest[0]) {
		return s
	}
	names := strings.Split(asRefNames.Replace(inside), ", ")
	isRef := func(name string) bool {
		return strings.Contains(name, "/") && !ascii.IsDigit(name[0]) || strings.Contains(name, ".") && strings.Contains(name, "-") ||
			slices.Contains([]string{"HEAD", "main", "master", "develop", "trunk", "grafted"}, name)
	}
	if strings.Contains(strings.Join(names, ""), " ") || !slices.ContainsFunc(names, isRef) {
		return s
	}
	return strings.TrimSpace(rest)
}

func startsWithHash(text string) bool {
	_, _, ok := CutHash(text)
	return ok
}

// isDefinedLink reports whether the hash that text starts with is a reference-style link, whose
// URL says more than the hash does.
func isDefinedLink(text, hash string, links note.Links) bool {
	if links == nil || text[0] != '[' {
		return false
	}
	_, isDefined := links(hash)
	return isDefined
}
