// Package pathspec matches file paths against git's pathspecs, as gitglossary(7) defines them.
// Both are relative to the top of the repository. It may import only usage.
package pathspec

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

// Set is a list of pathspecs. The nil Set matches everything. It is safe for concurrent use.
type Set struct{ include, exclude []pattern }

// Parse compiles pathspecs into a Set. For an empty list it returns nil, which matches everything.
// Its errors are usage errors. It is stricter than git: it also refuses likely typing errors that
// would match nothing, such as an unclosed bracket.
func Parse(specs []string) (*Set, error) {
	if len(specs) == 0 {
		return nil, nil
	}
	var s Set
	for _, spec := range specs {
		p, err := parsePattern(spec)
		switch {
		case err != nil:
			return nil, usage.Errorf("pathspec %q: %w", spec, err)
		case p.exclude:
			s.exclude = append(s.exclude, p)
		default:
			s.include = append(s.include, p)
		}
	}
	return &s, nil
}

// Match reports whether the pathspecs select a file. Any path could be a submodule, which git
// treats as a folder, so unclear cases are selected: "lib/" includes the path "lib", and ":!lib/"
// does not exclude it.
func (s *Set) Match(path string) bool {
	if s == nil {
		return true
	}
	matches := func(p pattern) bool { return p.match(path) }
	return (len(s.include) == 0 || slices.ContainsFunc(s.include, matches)) && !slices.ContainsFunc(s.exclude, matches)
}

// Roots returns, for each pathspec that is not an exclusion, the deepest path that must exist for
// it to match anything: "src" for both "src" and "src/*.go". The element is "" if no such path is
// known, as for "*.go" or under icase.
func (s *Set) Roots() []string {
	if s == nil {
		return nil
	}
	roots := make([]string, len(s.include))
	for i, p := range s.include {
		root := p.text
		if p.wildcards != nil {
			root = root[:strings.LastIndexByte(root[:p.fixed], '/')+1]
		}
		if !p.icase {
			roots[i] = strings.TrimSuffix(root, "/")
		}
	}
	return roots
}

// pattern is one pathspec. As in git, its text is first compared literally, as a file or a folder,
// even if it has wildcards. If that fails, the wildcards are tried.
type pattern struct {
	magic
	text      string // in lower case under icase
	unfolded  string // text in its original case
	fixed     int    // the length of text before its first wildcard
	wildcards wildcards
}

func parsePattern(spec string) (p pattern, err error) {
	if spec == "" {
		return p, errors.New(`it is empty; use "." for all files`)
	}
	p.magic, p.text, err = cutMagic(spec)
	if err != nil {
		return p, err
	}
	p.text, err = normalize(p.text, p.top)
	if err != nil {
		return p, err
	}
	p.fixed = strings.IndexAny(p.text, `*?[\`)
	if p.fixed >= 0 && !p.literal {
		p.wildcards, err = compile(p.text[p.fixed:], p.magic)
	}
	p.unfolded = p.text
	if p.icase {
		p.text = lowerASCII(p.text)
	}
	return p, err
}

func (p pattern) match(path string) bool {
	if p.icase {
		path = lowerASCII(path)
	}
	folder, onlyFolder := strings.CutSuffix(p.text, "/")
	if rest, ok := strings.CutPrefix(path, folder); ok {
		if folder == "" || strings.HasPrefix(rest, "/") || rest == "" && (!onlyFolder || !p.exclude) {
			return true
		}
	}
	if p.wildcards == nil || !strings.HasPrefix(path, p.text[:p.fixed]) {
		return false
	}
	return p.wildcards.match(path[p.fixed:]) || p.matchInLiteralFolder(path)
}

// matchInLiteralFolder reports whether path matches when the wildcards in the pattern's folders are
// taken literally. As in git log, "app/[id]/*.js" thus matches in a folder that is really named
// "[id]".
func (p pattern) matchInLiteralFolder(path string) bool {
	name := strings.LastIndexByte(path, '/') + 1
	if name <= p.fixed || !strings.HasPrefix(p.text, path[:name]) {
		return false
	}
	rest, err := compile(p.unfolded[name:], p.magic)
	return err == nil && rest.match(path[name:])
}

var absolute = regexp.MustCompile(`^(/|[A-Za-z]:[/\\])`)

// normalize resolves "." and ".." in a pattern. A final slash stays, as it asks for a folder. It
// fails if the pattern is absolute, leaves the repository, or has the magic top and is not already
// clean.
func normalize(text string, top bool) (string, error) {
	clean := path.Clean(text)
	switch last := text[strings.LastIndexByte(text, '/')+1:]; {
	case absolute.MatchString(text):
		return "", errors.New(`it is absolute; give a path from the top of the repository, such as "src/"`)
	case clean == ".." || strings.HasPrefix(clean, "../"):
		return "", errors.New(`it is outside the repository; give a path from its top, such as "src/"`)
	case clean == ".":
		clean = ""
	case last == "" || last == "." || last == "..":
		clean += "/"
	}
	if top && clean != text {
		return "", fmt.Errorf("after :/ or :(top), git takes dots and slashes literally; write the path as %q", clean)
	}
	return clean, nil
}

// lowerASCII folds case as git does, leaving all other bytes alone.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		lower[i] = lowerByte(c)
	}
	return string(lower)
}

func lowerByte(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c - 'A' + 'a'
	}
	return c
}
