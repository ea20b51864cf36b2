package bot

import (
	"strings"
	"unicode"

	"github.com/perfprune/perfprune/internal/usage"
)

// quoteKinds groups the marks that close each other. Phones type curly quotes, and backquotes
// stop Markdown from formatting a value.
var quoteKinds = []string{`"“”„«»`, `'‘’‚`, "`"}

func quoteKind(r rune) string {
	for _, kind := range quoteKinds {
		if strings.ContainsRune(kind, r) {
			return kind
		}
	}
	return ""
}

// splitWords splits a line as a shell would, but expands nothing and knows no comments. A
// backslash stays unless it escapes a space, a quote or itself, so patterns need no escaping.
func splitWords(line string) (words []string, err error) {
	var word strings.Builder
	open, inWord := "", false
	runes := []rune(line + " ")
	for i := 0; i < len(runes); i++ {
		switch r := runes[i]; {
		case r == '\\' && i+2 < len(runes) && escapes(open, runes[i+1]):
			i++
			word.WriteRune(runes[i])
		case open == "" && unicode.IsSpace(r):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		case open == "" && quoteKind(r) != "":
			open = quoteKind(r)
		case open != "" && quoteKind(r) == open:
			open = ""
		default:
			word.WriteRune(r)
		}
		inWord = true
	}
	if open != "" {
		return nil, usage.Errorf("a quote is not closed; write values like `--path 'src/*.py'`, and remarks on another line")
	}
	return words, nil
}

// escapes reports whether a backslash escapes next, given the kind of quote that is open.
func escapes(open string, next rune) bool {
	if open == "" {
		return next == '\\' || unicode.IsSpace(next) || quoteKind(next) != ""
	}
	return open == quoteKind('"') && (next == '\\' || quoteKind(next) == open)
}

// quoteWord is the inverse of splitWords.
func quoteWord(word string) string {
	if word != "" && !strings.ContainsFunc(word, func(r rune) bool { return escapes("", r) }) {
		return word
	}
	quoted := []rune{'"'}
	for _, r := range word {
		if escapes(quoteKind('"'), r) {
			quoted = append(quoted, '\\')
		}
		quoted = append(quoted, r)
	}
	return string(quoted) + `"`
}
