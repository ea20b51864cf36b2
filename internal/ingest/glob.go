package ingest

import (
	"regexp"
	"slices"
	"strings"
)

// globs match metric names. A glob must match a whole name, except for the parts that perfprune
// adds to one: anything up to a slash, and a qualifier in round brackets at the end.
type globs []*glob

type glob struct {
	pattern    string
	expression *regexp.Regexp
	matched    bool // it has matched at least one metric
}

var wildcard = regexp.MustCompile(`\*|\?|\[[!^]?[^\]\[\\]+\]|[^*?\[]+|\[`)

func compileGlobs(patterns []string) (all globs) {
	for _, pattern := range patterns {
		body := wildcard.ReplaceAllStringFunc(strings.ToValidUTF8(pattern, "?"), tokenToRegexp)
		all = append(all, &glob{pattern: pattern, expression: regexp.MustCompile(`(?s)^(?:.*/)?` + body + `(?: \(.*\))?$`)})
	}
	return all
}

// tokenToRegexp turns one token of a glob into a regular expression. Square brackets also match
// themselves, because pytest's names have them.
func tokenToRegexp(token string) string {
	literal := regexp.QuoteMeta(token)
	switch {
	case token == "*":
		return ".*"
	case token == "?":
		return "."
	case len(token) > 1 && token[0] == '[':
		class := strings.Replace(token, "[!", "[^", 1)
		if _, err := regexp.Compile(class); err == nil {
			return "(?:" + literal + "|" + class + ")"
		}
	}
	return literal
}

// match reports whether any glob matches any spelling of a name, and sets matched on each glob that
// does.
func (g globs) match(spellings []string) (matched bool) {
	for _, glob := range g {
		if slices.ContainsFunc(spellings, glob.expression.MatchString) {
			glob.matched, matched = true, true
		}
	}
	return matched
}
