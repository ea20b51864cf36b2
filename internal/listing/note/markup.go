package note

import (
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/entry"
)

// Links returns the URL that a document defines for a link label. It may be nil.
type Links func(label string) (url string, ok bool)

func (links Links) find(label string) (url string, ok bool) {
	if links == nil {
		return "", false
	}
	return links(label)
}

// maxMarkup bounds the search for the end of a link or code span, so that time stays linear in
// text that is full of unclosed ones.
const maxMarkup = 1024

// markup emits the tokens of a link, code span or Sphinx role at the start of text, and returns its
// length in bytes. It returns 0, and emits nothing, if text starts with none.
func (l *lexer) markup(text string) int {
	text = text[:min(len(text), maxMarkup)]
	switch text[0] {
	case '[':
		return l.markdownLink(text)
	case '`':
		return l.backticks(text)
	case ':', '{':
		return l.sphinxRole(text)
	case '&':
		if strings.HasPrefix(text, "&#") { // a character reference
			l.emit(token{kind: word, text: "&#"})
			return len("&#")
		}
	case '<':
		if url := urlAtStart(text[1:]); url != "" && strings.HasPrefix(text[1+len(url):], ">") {
			l.link(url, url)
			return len("<>") + len(url)
		}
	case 'h':
		if url := urlAtStart(text); url != "" {
			l.link(url, url)
			return len(url)
		}
	}
	return 0
}

func urlAtStart(text string) string {
	if !strings.HasPrefix(text, "https://") && !strings.HasPrefix(text, "http://") {
		return ""
	}
	length := ascii.Count(text, func(c byte) bool { return c > ' ' && c < 0x7f && strings.IndexByte("<>()[]`\"", c) < 0 })
	return strings.TrimRight(text[:length], ".,;:!?*'")
}

// markdownLink emits the tokens of [label](url), [label][name], [label][] or [label] at the start
// of text, and returns its length. It returns 0 if there is no link, or its label is not defined.
func (l *lexer) markdownLink(text string) int {
	label, rest, ok := cutBrackets(text, '[', ']')
	if !ok || strings.Contains(label, "](") {
		return 0
	}
	if destination, after, ok := cutBrackets(rest, '(', ')'); ok {
		url, title, _ := strings.Cut(strings.TrimSpace(destination), " ")
		if title == "" || title[0] == '"' || title[0] == '\'' {
			l.link(label, strings.Trim(url, "<>"))
			return len(text) - len(after)
		}
	}
	if name, after, ok := cutBrackets(rest, '[', ']'); ok {
		if name == "" {
			name = label
		}
		if url, ok := l.links.find(name); ok {
			l.link(label, url)
			return len(text) - len(after)
		}
	}
	if url, ok := l.links.find(label); ok {
		l.link(label, url)
		return len(text) - len(rest)
	}
	return 0
}

// cutBrackets splits text after the balanced pair of brackets that it starts with.
func cutBrackets(text string, open, end byte) (inside, rest string, ok bool) {
	if text == "" || text[0] != open {
		return "", "", false
	}
	const maxDepth = 4
	for i, depth := 0, 0; i < len(text) && depth <= maxDepth; i++ {
		switch text[i] {
		case '\\':
			i++
		case open:
			depth++
		case end:
			depth--
			if depth == 0 {
				return text[1:i], text[i+1:], true
			}
		}
	}
	return "", "", false
}

// backticks emits the tokens of a code span, or of a reStructuredText link such as `label <url>`_
// or `label`_, at the start of text, and returns its length.
func (l *lexer) backticks(text string) int {
	fence := text[:ascii.Count(text, func(c byte) bool { return c == '`' })]
	inside, rest, closed := strings.Cut(text[len(fence):], fence)
	if !closed {
		l.emit(token{kind: word, text: fence})
		return len(fence)
	}
	length := len(text) - len(rest)
	if underscores := ascii.Count(rest, func(c byte) bool { return c == '_' }); underscores > 0 {
		if label, url, ok := strings.Cut(inside, "<"); ok && strings.HasSuffix(url, ">") {
			l.link(strings.TrimSpace(label), strings.TrimSuffix(url, ">"))
			return length + underscores
		}
		if url, ok := l.links.find(inside); ok {
			l.link(inside, url)
			return length + underscores
		}
	}
	if target, ok := entry.ParseRef(inside); ok && (target.Hash != "" || !l.followsWord()) {
		l.emit(token{kind: reference, text: text[:length], target: target})
	} else {
		l.emit(token{kind: word, text: text[:length]})
	}
	return length
}

func (l *lexer) followsWord() bool {
	return len(l.tokens) > 0 && l.tokens[len(l.tokens)-1].kind == word
}

// Sphinx writes a role as :pr:`12`, and MyST as {pr}`12`.
var sphinxRole = regexp.MustCompile("^[:{]([a-z_-]+)[:}]`([^`]+)`")

// rolePaths has the part of the URL that each common role links to.
var rolePaths = map[string]string{
	"pr": "pull", "pull": "pull", "ghpull": "pull", "pull-request": "pull",
	"commit": "commit",
	"issue":  "issues", "ghissue": "issues", "gh": "issues", "bug": "issues",
}

// sphinxRole emits the tokens of a role such as :pr:`12` at the start of text, and returns its length,
// or 0.
func (l *lexer) sphinxRole(text string) int {
	if len(text) < 2 || !ascii.IsLetter(text[1]) {
		return 0
	}
	match := sphinxRole.FindStringSubmatch(text)
	switch {
	case match == nil:
		return 0
	case match[1] == "user" || match[1] == "ghuser":
		l.emit(token{kind: user, text: match[2]})
	case rolePaths[match[1]] == "":
		l.emit(token{kind: word, text: match[0]})
	default:
		for id := range strings.SplitSeq(match[2], ",") {
			id = strings.TrimLeft(id, " #")
			repo := "."
			if at := strings.IndexAny(id, "#@"); at >= 0 {
				repo, id = id[:at], id[at+1:]
			}
			l.link(id, repo+"/"+rolePaths[match[1]]+"/"+id)
		}
	}
	return len(match[0])
}

var unescape = strings.NewReplacer(`\[`, "[", `\]`, "]", `\_`, "_", `\*`, "*", `\#`, "#", `\(`, "(", `\)`, ")")

// link emits the tokens of a link: a reference if it leads to a commit, PR or issue, a user if it
// leads to a profile, and otherwise a word. If a reference's label is a title, that is emitted as a
// word before it.
func (l *lexer) link(label, url string) {
	if strings.Contains(label, `\`) {
		label = unescape.Replace(label)
	}
	ref, ok := parseDestination(label, url)
	switch {
	case !ok && (strings.HasPrefix(label, "@") || isProfile(label, url)):
		l.emit(token{kind: user, text: label})
	case !ok:
		l.emit(token{kind: word, text: label})
	case label == url || isReferenceLabel(label):
		ref.text = label
		l.emit(ref)
	default:
		l.emit(token{kind: word, text: label})
		l.emit(ref)
	}
}

// parseDestination returns the reference token for a link to a commit, a PR or an issue, and false
// for any other link.
func parseDestination(label, url string) (token, bool) {
	ref := token{kind: reference, isLink: true, isIssue: strings.Contains(url, "/issues/")}
	if ref.isIssue {
		url, _, _ = strings.Cut(strings.Replace(url, "/issues/", "/pull/", 1), "#")
	}
	if history.LooksLikeHash(url) && label != "" && strings.HasPrefix(url, label) {
		ref.target.Hash = url // conventional-changelog writes this if it does not know the host
		return ref, true
	}
	var ok bool
	ref.target, ok = entry.ParseURL(url)
	return ref, ok
}

// isReferenceLabel reports whether a link's label is empty or only a number or hash, as in "PR #12"
// or "GH-12", and so is not a title.
func isReferenceLabel(label string) bool {
	_, isRef := entry.ParseRef(label)
	return isRef || label == "" || entry.ParsePR(strings.TrimLeft(label, "PRGHprgh -#`")) > 0
}

// isProfile reports whether url is a user's page, as in [ann](https://github.com/ann).
func isProfile(label, url string) bool {
	return strings.Count(url, "/") == len("///") && strings.HasSuffix(url, "/"+label)
}
