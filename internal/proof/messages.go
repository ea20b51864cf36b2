package proof

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

var (
	// The verb may follow tags such as "[Core]", or a prefix such as "fix(parser):".
	revertSubject = regexp.MustCompile(`(?i)^(?:\[[^\]]*\]\s*|[\w/().!-]+:\s*)*\[?(?:partial(?:ly)? |temporarily )?` +
		`(?:revert(?:s|ed|ing)?|re-?apply|re-?land|back ?out|roll ?back|undo)\b`)
	revertWord     = regexp.MustCompile(`(?i)revert|re-?apply|re-?land|back(?:ed)? ?out|roll ?back|\bundo`)
	reapplySubject = regexp.MustCompile(`(?i)re-?(?:apply|land)$`)
	revertedHash   = regexp.MustCompile(`This reverts commit ([0-9a-f]{7})`)
	// A hash, a pull request, or a Phabricator revision.
	reference   = regexp.MustCompile(`\b([0-9a-f]{7})[0-9a-f]{0,33}\b|(?:#|/pull/|\bPR ?)(\d+)\b|\b(D\d{5,})\b`)
	revision    = regexp.MustCompile(`(?m)^Differential Revision: \S*?(D\d{5,})\b`)
	leadingTags = regexp.MustCompile(`^(?:\[[^\]]*\]\s*)+`)
)

// ClaimsRevert reports whether c's message says that it reverts something.
func ClaimsRevert(c *history.Commit) bool {
	return strings.Contains(c.Message, "This reverts commit") || titledRevert(c)
}

// titledRevert reports whether c's subject starts with a verb such as "Revert", "Reapply" or "Roll
// back".
func titledRevert(c *history.Commit) bool { return revertSubject.MatchString(c.Subject()) }

// revertsOlder reports whether c, whose subject says that it is a revert, reverts a commit from before
// those in the index. That is assumed if its message names no indexed commit for which precedes is
// true. If the message has "This reverts commit HASH", only that hash counts. A reapply never counts.
func (d nameIndex) revertsOlder(c *history.Commit, precedes func(*history.Commit) bool) bool {
	if reapplySubject.MatchString(revertSubject.FindString(c.Subject())) {
		return false
	}
	if m := revertedHash.FindStringSubmatch(c.Message); m != nil {
		return !slices.ContainsFunc(d[m[1]], precedes)
	}
	return !slices.ContainsFunc(d.namedBy(c), precedes)
}

// names returns the keys by which another message may refer to c: its short hash, its title, its pull
// request and its Phabricator revision.
func names(c *history.Commit) []string {
	found := []string{c.Hash.String()[:7], titleKey(c.Subject())}
	if pr := history.SubjectPR(c.Subject()); pr != 0 {
		found = append(found, "#"+strconv.Itoa(pr))
	}
	if m := revision.FindStringSubmatch(c.Message); m != nil {
		found = append(found, m[1])
	}
	return found
}

// titleKey normalises a subject by removing what a backport adds: "[tags]" before it and "(#N)" after it.
func titleKey(subject string) string {
	title := history.Title(subject)
	for shorter := history.Title(title); shorter != title; shorter = history.Title(title) {
		title = shorter
	}
	return "title " + strings.ToLower(leadingTags.ReplaceAllString(title, ""))
}

// mentions returns the hashes, pull requests and titles that c's message refers to, in the form that
// names gives. It includes c's own title, since a backport repeats the title of its original.
func mentions(c *history.Commit) []string {
	subject := c.Subject()
	found := []string{titleKey(subject)}
	if open, end := strings.Index(subject, `"`), strings.LastIndex(subject, `"`); open < end {
		found = append(found, titleKey(subject[open+1:end]))
	} else if verb := revertSubject.FindString(subject); verb != "" {
		found = append(found, titleKey(strings.TrimLeft(subject[len(verb):], `]:" `)))
	}
	for _, m := range reference.FindAllStringSubmatch(c.Message, -1) {
		if m[2] != "" {
			m[2] = "#" + m[2]
		}
		found = append(found, m[1]+m[2]+m[3])
	}
	return found
}

// nameIndex finds commits by the hash, pull request or title with which a message refers to them.
type nameIndex map[string][]*history.Commit

func newNameIndex(commits []*history.Commit) nameIndex {
	d := nameIndex{}
	seen := map[*history.Commit]bool{}
	for _, c := range commits {
		if seen[c] {
			continue
		}
		seen[c] = true
		for _, name := range names(c) {
			d[name] = append(d[name], c)
		}
	}
	return d
}

// namedBy returns the other commits that c's message refers to.
func (d nameIndex) namedBy(c *history.Commit) (named []*history.Commit) {
	const commonTitle = 8 // "Fix typo" names no commit in particular
	for _, name := range mentions(c) {
		if len(d[name]) > commonTitle {
			continue
		}
		for _, other := range d[name] {
			if other != c && !slices.Contains(named, other) {
				named = append(named, other)
			}
		}
	}
	return named
}

func mentionsRevert(c *history.Commit) bool {
	return ClaimsRevert(c) || revertWord.MatchString(c.Subject())
}

func anyCommit(*history.Commit) bool { return true }

// worthComparing narrows two lists of commits before their contents are compared. For a clone it
// returns both as they are. Through the API, contents cost requests, so it returns only the accepted
// commits whose message refers to a target, and the targets that they refer to.
func (p *Prover) worthComparing(commits, targets []*history.Commit, accept func(*history.Commit) bool) (naming, named []*history.Commit) {
	if p.remote == nil {
		return commits, targets
	}
	d := newNameIndex(targets)
	involved := map[*history.Commit]bool{}
	for _, c := range commits {
		if c.IsMerge() || !accept(c) {
			continue
		}
		for _, other := range d.namedBy(c) {
			if !other.IsMerge() {
				involved[c], involved[other] = true, true
			}
		}
	}
	isUninvolved := func(c *history.Commit) bool { return !involved[c] }
	return slices.DeleteFunc(slices.Clone(commits), isUninvolved), slices.DeleteFunc(slices.Clone(targets), isUninvolved)
}
