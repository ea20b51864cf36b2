package listing

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

// item is a line of a changelog: a title with references before or after it. A reference in the
// middle of a sentence is a mention, and not one of refs.
type item struct {
	title     string
	refs      []Entry
	leading   bool  // the line starts with a reference
	hasRemark bool  // words after the references were left out, so it may be a sentence
	hasLink   bool  // one of refs was a link
	doubt     doubt // of a plain hash among refs

	links []link // what each placeholder in the text stands for
}

var (
	leadingRef   = regexp.MustCompile("^(?:PR ?)?[\\[(`*]*(" + anyRef + ")[\\])`*]*(?::?(?:\\s+[-–—:]?\\s*|$))")
	credit       = regexp.MustCompile(`(?i)[\s,-]+(?:\((?:by |thanks,? )?` + user + `\)|(?:by|thanks|thanks to|-) ` + user + `!?)$`)
	creditIn     = regexp.MustCompile(`\s+by ` + user + `(?:(?:,| and) ` + user + `)* in (` + anyRef + `)$`)
	closing      = regexp.MustCompile(`(?i), (?:closes|fixes|refs)(?: ` + anyRef + `,?)+$`)
	afterGroup   = regexp.MustCompile(`(\(` + placeholder + `\))(?: - [^\x{E000}-\x{E0FF}]+| \([^()#\x{E000}-\x{E0FF}]*\))$`)
	lastGroup    = regexp.MustCompile(`\s*[(\[]([^()\[\]]*)[)\]]\.?$`)
	lastRef      = regexp.MustCompile(`(\S*)\s+(` + placeholder + "|#\\d+|`?[0-9a-f]{7,40}`?)[.,]?$")
	beforeRemark = regexp.MustCompile(`^.*(?:\(#\d+\)|\(\[[^\]]+\]\(\S+\)\)|\([0-9a-f]{7,40}\)| by ` + user + ` in \S+)`)
	escaped      = regexp.MustCompile(`\\([\[\]_*#<>|()` + "`" + `])`)
	scope        = regexp.MustCompile(`^(?:\*\*([^*]+)\*\*|\*(\([^*]+\))\*)`)

	// After these, a reference is what the sentence speaks of.
	mentionWords = strings.Fields(`fix fixes fixed close closes closed resolve resolves see ref refs issue issues
		in of to by from with on for at after before since than like is was also reverts related cc per via commit revision
		checkout sha hash id`)
)

// parseItem returns the candidates of a changelog line: one for each commit, or else each PR.
func parseItem(text string, bulleted bool) []candidate {
	if !mayBeItem(text, bulleted) {
		return nil
	}
	it := readItem(text)
	if len(it.refs) == 0 && bulleted {
		if match := beforeRemark.FindString(text); match != "" && match != text {
			it = readItem(match)
			it.doubt, it.hasRemark = max(it.doubt, possible), true
		}
	}
	return it.candidates(bulleted)
}

func (it *item) candidates(bulleted bool) []candidate {
	if len(it.refs) == 0 && bulleted && strings.HasSuffix(strings.TrimSuffix(it.title, "."), ")") {
		if pr := history.SubjectPR(strings.TrimSuffix(it.title, ".")); pr != 0 {
			it.refs = []Entry{{PR: pr}}
		}
	}
	c := candidate{form: loose, doubt: it.doubt}
	switch {
	case bulleted, it.hasLink && it.title == "":
		c.form = linked
	case it.title == "":
		c.form = bare
	}
	if c.doubt == possible && !it.hasRemark && endsInPR(it.title) {
		c.doubt = sure
	}
	if word, _ := cutWord(it.title); it.leading && slices.Contains(sentenceWords, word) {
		c.doubt = unlikely
	}
	var found []candidate
	for _, c.Entry = range it.entries() {
		found = append(found, c)
	}
	return found
}

// mayBeItem spares most lines of a log the regular expressions.
func mayBeItem(text string, bulleted bool) bool {
	if bulleted || mayLink(text) || strings.Contains(text, " by @") {
		return true
	}
	if word, _ := cutWord(strings.TrimPrefix(text, "PR ")); strings.Contains(word, "#") {
		return true
	}
	last := text[strings.LastIndexByte(text, ' ')+1:]
	return len(last) < len(text) && history.LooksLikeHash(strings.Trim(last, quotes)) && !strings.HasSuffix(text, ": "+last)
}

func (it *item) entries() []Entry {
	var commits, prs []Entry
	for _, ref := range it.refs {
		if ref.Subject = it.title; ref.Hash != "" {
			commits = append(commits, ref)
		} else if !slices.Contains(prs, ref) {
			prs = append(prs, ref)
		}
	}
	if commits == nil {
		return prs
	}
	if len(commits) == 1 && len(prs) > 0 {
		commits[0].fill(prs[len(prs)-1])
	}
	return commits
}

func readItem(text string) *item {
	it := &item{}
	text = escaped.ReplaceAllString(anyLink.ReplaceAllStringFunc(text, it.replaceLink), "$1")
	for {
		match := leadingRef.FindStringSubmatch(text)
		if match == nil || !it.take(len(it.refs), match[1]) {
			break
		}
		text, it.leading = text[len(match[0]):], true
	}
	for at, before, cuts := len(it.refs), "", 0; before != text && cuts < maxLinks; cuts++ {
		before, text = text, it.cutTail(text, at)
	}
	it.title = it.restore(scope.ReplaceAllString(text, "$1$2"))
	return it
}

// cutTail takes one credit or reference off the end of text. References go in at index at.
func (it *item) cutTail(text string, at int) string {
	if match := creditIn.FindStringSubmatch(text); match != nil && it.take(at, match[1]) {
		return strings.TrimSuffix(text, match[0])
	}
	if shorter := afterGroup.ReplaceAllString(closing.ReplaceAllString(credit.ReplaceAllString(text, ""), ""), "$1"); shorter != text {
		return shorter
	}
	if match := lastGroup.FindStringSubmatch(text); match != nil && it.takeGroup(at, match[1], match[0]) {
		return strings.TrimRight(strings.TrimSuffix(text, match[0]), " -–—")
	}
	match := lastRef.FindStringSubmatch(text)
	if match == nil || !it.takeLast(at, match[1], match[2], strings.HasSuffix(text, match[2])) {
		return text
	}
	text = strings.TrimSuffix(text, match[0]) + match[1]
	text = strings.TrimSuffix(strings.TrimSuffix(text, " and"), " in")
	return strings.TrimRight(text, " -–—,:")
}

// takeLast takes a reference that stands without brackets after the word before. A plain hash
// must be the line's only one and its very end, and not the value of a label.
func (it *item) takeLast(at int, before, word string, atEnd bool) bool {
	hash := strings.Trim(word, "`")
	if _, isLink := it.link(word); isLink && before == "in" && atEnd && len(it.refs) == 0 {
		it.doubt, it.hasRemark = possible, true // release notes without authors, or a sentence
		return it.take(at, word)
	}
	if !history.LooksLikeHash(hash) {
		return !isMention(before) && it.take(at, word)
	}
	if len(it.refs) > 0 || !atEnd || strings.HasSuffix(before, ":") {
		return false
	}
	if it.doubt = doubtOf(hash, ""); isMention(before) || strings.HasPrefix(before, "-") && before != "-" || strings.Contains(before, "://") {
		it.doubt = unlikely
	}
	return it.take(at, word)
}

func doubtOfWord(word string) doubt {
	if !history.LooksLikeHash(word) {
		return sure
	}
	return doubtOf(word, "")
}

func isMention(word string) bool {
	return slices.Contains(mentionWords, strings.ToLower(strings.TrimSuffix(word, ":")))
}

// takeGroup takes the references in a final bracket, such as "(Ada, PR #1)". It leaves a plain
// "(#1)", which is part of a subject.
func (it *item) takeGroup(at int, inside, whole string) bool {
	words := strings.FieldsFunc(inside, func(r rune) bool { return r == ' ' || r == ',' })
	if len(words) == 1 && inside[0] == '#' && strings.Contains(whole, "(") || slices.ContainsFunc(words, isMention) {
		return false
	}
	before := len(it.refs)
	for _, word := range slices.Backward(words) {
		if l, ok := it.link(word); ok && l.isIssue && len(words) == 1 {
			it.refs = slices.Insert(it.refs, at, Entry{PR: l.ref.PR, Repo: l.ref.Repo})
		} else if doubt := doubtOfWord(strings.Trim(word, quotes)); doubt == sure || len(words) == 1 {
			it.take(at, word)
			it.doubt = max(it.doubt, doubt)
		}
	}
	return len(it.refs) > before
}

// take inserts the reference that word is, and reports whether it is one.
func (it *item) take(at int, word string) bool {
	ref, ok := parseRef(word)
	if l, isLink := it.link(word); isLink {
		ref, ok = l.ref, !l.isIssue
		it.hasLink = it.hasLink || ok
	}
	if ok {
		it.refs = slices.Insert(it.refs, at, ref)
	}
	return ok
}
