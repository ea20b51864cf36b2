package note

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/entry"
)

type kind uint8

const (
	word        kind = iota // also a code span, a double quote, or a link to something else
	punctuation             // one mark or symbol
	opening                 // ( or [
	closing                 // ) or ]
	user                    // @name, or a link to a profile
	reference               // to a commit, a PR or an issue
)

// token is a word, mark or link of a note.
type token struct {
	kind    kind
	spaced  bool   // white space comes before it
	text    string // as it appears in a title
	partner int    // of a bracket: the index of the matching bracket, or -1

	// These describe a reference.
	target  entry.Entry
	isLink  bool // written as a link or a role, not as plain text
	isIssue bool // the link is to an issue; target.PR has its number
	role    role
}

// isMark reports whether t is one of the punctuation characters in marks.
func (t *token) isMark(marks string) bool {
	return t.kind == punctuation && strings.Contains(marks, t.text)
}

func (t *token) isWordIn(words wordSet) bool {
	return t.kind == word && len(t.text) <= longestKeyword && words[strings.ToLower(t.text)]
}

func (t *token) isPlainNumber() bool {
	return t.kind == reference && !t.isLink && t.target.Hash == ""
}

func (t *token) isPlainHash() bool {
	return t.kind == reference && !t.isLink && t.target.Hash != "" && t.target.Repo == ""
}

// lexer splits the inline text of Markdown or reStructuredText into tokens.
type lexer struct {
	links  Links
	tokens []token
	spaced bool
	open   []int // the brackets that are not closed yet
}

func tokenize(text string, links Links) []token {
	l := lexer{links: links, tokens: make([]token, 0, min(len(text)/4+1, 32))}
	for text != "" {
		text = text[l.next(text):]
	}
	return l.tokens
}

// emit appends a token, and pairs a closing bracket with its opening one.
func (l *lexer) emit(t token) {
	t.spaced, t.partner, l.spaced = l.spaced, -1, false
	switch last := len(l.open) - 1; {
	case t.kind == opening:
		l.open = append(l.open, len(l.tokens))
	case t.kind == closing && last >= 0:
		t.partner = l.open[last]
		l.tokens[t.partner].partner = len(l.tokens)
		l.open = l.open[:last]
	}
	l.tokens = append(l.tokens, t)
}

// next emits the tokens for what text starts with, if that is not white space, and returns how many
// bytes it consumed.
func (l *lexer) next(text string) int {
	length := l.markup(text)
	if length > 0 {
		return length
	}
	escape := 0
	if len(text) > 1 && text[0] == '\\' && strings.IndexByte("[]_*#<>|()`@", text[1]) >= 0 {
		escape, text = 1, text[1:]
	}
	r, length := utf8.DecodeRuneInString(text)
	switch {
	case unicode.IsSpace(r):
		l.spaced = true
	case r == '(' || r == '[':
		l.emit(token{kind: opening, text: text[:length]})
	case r == ')' || r == ']':
		l.emit(token{kind: closing, text: text[:length]})
	case r == '"' || r == '“' || r == '”':
		l.emit(token{kind: word, text: text[:length]})
	case isAlphanumeric(r), (r == '#' || r == '@' || r == '-') && wordLength(text[1:]) > 0:
		length += wordLength(text[length:])
		length = l.word(text, length)
	default:
		l.emit(token{kind: punctuation, text: text[:length]})
	}
	return escape + length
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordLength returns the length in bytes of the word that text starts with. A word has letters and
// digits, and may have the punctuation of names, paths and "owner/name#1" inside it.
func wordLength(text string) int {
	length := 0
	for i, r := range text {
		switch {
		case isAlphanumeric(r):
			length = i + utf8.RuneLen(r)
		case i > length+1 || !strings.ContainsRune("-_./#@'=", r):
			return length
		case r == '#' && (i > length || i == 0), r == '-' && i == 0 && len(text) > 1 && !ascii.IsLetter(text[1]):
			return length // as in "#1/#2"
		}
	}
	return length
}

// word emits the first length bytes of text as a user, a reference or a plain word. It returns how
// many bytes it consumed, which includes a following "[bot]" or link underscore.
func (l *lexer) word(text string, length int) int {
	w := text[:length]
	if w[0] == '@' {
		if strings.HasPrefix(text[length:], "[bot]") {
			length += len("[bot]")
		}
		l.emit(token{kind: user, text: text[:length]})
		return length
	}
	if strings.HasPrefix(text[length:], "_") {
		if url, ok := l.links.find(w); ok { // a named link of reStructuredText
			l.link(w, url)
			return length + 1
		}
	}
	if strings.ContainsAny(w, "#@/") || history.LooksLikeHash(w) {
		if target, ok := entry.ParseRef(w); ok {
			l.emit(token{kind: reference, text: w, target: target, isLink: entry.MayLink(w)})
			return length
		}
	}
	l.emit(token{kind: word, text: w})
	return length
}
