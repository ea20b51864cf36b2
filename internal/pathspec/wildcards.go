package pathspec

import (
	"errors"
	"slices"
	"strings"
)

// wildcards is a compiled pattern. Like git's, it works on bytes and not on characters.
type wildcards []step

type step struct {
	kind  stepKind
	bytes byteSet
}

type stepKind int

const (
	oneByte    stepKind = iota // one of bytes
	anyBytes                   // any number of bytes
	anyFolders                 // nothing, or anything that ends in a slash
)

// compile parses a wildcard pattern into one step for each byte, class or run of stars.
func compile(text string, m magic) (w wildcards, err error) {
	wild := byteSet{}.inverse()
	if m.glob {
		wild = wild.without('/')
	}
	for rest := text; rest != "" && err == nil; {
		var s step
		switch c := rest[0]; {
		case c == '*':
			startsName := len(rest) == len(text) || text[len(text)-len(rest)-1] == '/'
			s, rest = cutStars(rest, m.glob && startsName, wild)
		case c == '?':
			s.bytes, rest = wild, rest[1:]
		case c == '[':
			s.bytes, rest, err = cutClass(rest[1:], m)
		case rest == `\`:
			err = errors.New(`it ends in a backslash; separate folders with "/", and write a backslash as "\\"`)
		case c == '\\':
			s.bytes, rest = s.bytes.with(rest[1], rest[1]), rest[2:]
		case m.icase:
			s.bytes, rest = s.bytes.with(lowerByte(c), lowerByte(c)), rest[1:]
		default:
			s.bytes, rest = s.bytes.with(c, c), rest[1:]
		}
		w = append(w, s)
	}
	return w, err
}

// cutStars parses the stars at the start of text into one step that matches the bytes in wild, and
// returns the rest. If mayCross is set, a "**" that is a whole path component also matches slashes.
func cutStars(text string, mayCross bool, wild byteSet) (step, string) {
	rest := strings.TrimLeft(text, "*")
	if mayCross && len(text)-len(rest) > 1 {
		if after, ok := strings.CutPrefix(rest, "/"); ok {
			return step{kind: anyFolders}, after
		}
		if rest == "" || strings.HasPrefix(rest, `\/`) {
			wild = wild.with('/', '/')
		}
	}
	return step{anyBytes, wild}, rest
}

// match reports whether the pattern matches all of path. It never backtracks, so it takes
// O(len(w) * len(path)) time for any pattern.
func (w wildcards) match(path string) bool {
	// A fixed ending such as ".py" rules out most paths at once.
	for len(w) > 0 && w[len(w)-1].kind == oneByte {
		if path == "" || !w[len(w)-1].bytes.has(path[len(path)-1]) {
			return false
		}
		w, path = w[:len(w)-1], path[:len(path)-1]
	}
	reached := make([]bool, len(path)+1) // whether the steps so far can match path[:i]
	reached[0] = true
	for i := range w {
		w[i].advance(reached, path)
		if !slices.Contains(reached, true) {
			return false
		}
	}
	return reached[len(path)]
}

// advance updates reached, the set of prefixes of path that the pattern matches so far, by one more
// step.
func (s *step) advance(reached []bool, path string) {
	switch s.kind {
	case oneByte:
		for i := len(path) - 1; i >= 0; i-- {
			reached[i+1] = reached[i] && s.bytes.has(path[i])
		}
		reached[0] = false
	case anyBytes:
		for i := range len(path) {
			reached[i+1] = reached[i+1] || reached[i] && s.bytes.has(path[i])
		}
	case anyFolders:
		for i := slices.Index(reached, true); i < len(path); i++ {
			reached[i+1] = reached[i+1] || path[i] == '/'
		}
	}
}
