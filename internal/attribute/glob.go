package attribute

import (
	"regexp"
	"slices"
	"strings"
)

// globs match metric names. Each fits a whole name, but may leave out what perfprune adds to
// one: anything up to a slash, and a qualifier in round brackets.
type globs []*regexp.Regexp

var wildcard = regexp.MustCompile(`\*|\?|\[[!^]?[^\]\[\\]+\]|[^*?\[]+|\[`)

func compileGlobs(patterns []string) (all globs) {
	for _, pattern := range patterns {
		body := wildcard.ReplaceAllStringFunc(strings.ToValidUTF8(pattern, "?"), translate)
		all = append(all, regexp.MustCompile(`(?s)^(?:.*/)?`+body+`(?: \(.*\))?$`))
	}
	return all
}

// translate lets square brackets stand for themselves as well, as they do in pytest's names.
func translate(token string) string {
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

func (g globs) match(name string) bool {
	return slices.ContainsFunc(g, func(glob *regexp.Regexp) bool { return glob.MatchString(name) })
}

// unmatched returns the patterns that fit none of the names.
func unmatched(patterns, names []string) (idle []string) {
	for i, glob := range compileGlobs(patterns) {
		if !slices.ContainsFunc(names, glob.MatchString) {
			idle = append(idle, patterns[i])
		}
	}
	return idle
}
