package pathspec

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

// magic is git's term for the flags after a pathspec's leading colon, as in ":(exclude)" or ":!".
type magic struct{ exclude, glob, icase, literal, top bool }

var magicWords = []string{"exclude", "glob", "icase", "literal", "top"}

// cutMagic splits a pathspec into its magic, if it has any, and the pattern after that.
func cutMagic(spec string) (m magic, text string, err error) {
	if long, ok := strings.CutPrefix(spec, ":("); ok {
		return cutLongMagic(long)
	}
	if short, ok := strings.CutPrefix(spec, ":"); ok {
		return cutShortMagic(short)
	}
	return m, spec, nil
}

// cutShortMagic parses magic of the form ":!" or ":/", given the text after the colon, and returns the
// pattern that follows.
func cutShortMagic(spec string) (m magic, text string, err error) {
	const reserved = "\"#%&',-;<=>@_`~" // git reserves these for future use
	for i, c := range []byte(spec) {
		switch {
		case c == '!' || c == '^':
			m.exclude = true
		case c == '/':
			m.top = true
		case c == ':':
			return m, spec[i+1:], nil
		case strings.IndexByte(reserved, c) >= 0:
			return m, "", fmt.Errorf("git takes %q here for unknown magic; if it starts the path, write %q", c, ":"+spec[:i]+":"+spec[i:])
		default:
			return m, spec[i:], nil
		}
	}
	return m, "", nil
}

// cutLongMagic parses magic of the form ":(exclude,glob)", given the text after the bracket, and
// returns the pattern that follows.
func cutLongMagic(spec string) (m magic, text string, err error) {
	words, text, closed := strings.Cut(spec, ")")
	if !closed {
		return m, "", errors.New(`its magic lacks a ")"; write it as in ":(exclude)docs/"`)
	}
	flags := map[string]*bool{"exclude": &m.exclude, "glob": &m.glob, "icase": &m.icase, "literal": &m.literal, "top": &m.top}
	for word := range strings.SplitSeq(words, ",") {
		switch flag := flags[word]; {
		case flag != nil:
			*flag = true
		case word == "attr" || strings.HasPrefix(word, "attr:"):
			return m, "", errors.New(`attr is not supported; name the files, as in "*.py"`)
		case word != "":
			advice := cmp.Or(usage.DidYouMean(word, magicWords), "; use "+usage.Alternatives(magicWords))
			return m, "", fmt.Errorf("unknown magic %q%s", word, advice)
		}
	}
	if m.glob && m.literal {
		return m, "", errors.New("glob and literal rule each other out; use one")
	}
	return m, text, nil
}
