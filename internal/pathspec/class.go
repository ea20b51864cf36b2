package pathspec

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

// byteSet is a set of bytes, as a bitmap.
type byteSet [4]uint64

func (s *byteSet) has(c byte) bool { return s[c/64]>>(c%64)&1 != 0 }

// with returns a copy of s that also has the bytes from first to last, inclusive.
func (s byteSet) with(first, last byte) byteSet {
	for c := int(first); c <= int(last); c++ {
		s[c/64] |= 1 << (c % 64)
	}
	return s
}

func (s byteSet) without(c byte) byteSet {
	s[c/64] &^= 1 << (c % 64)
	return s
}

func (s byteSet) inverse() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

// namedClasses gives each class as pairs of a first and a last byte.
var namedClasses = map[string]string{
	"alnum": "09AZaz", "alpha": "AZaz", "blank": "  \t\t", "cntrl": "\x00\x1f\x7f\x7f",
	"digit": "09", "graph": "!~", "lower": "az", "print": " ~", "punct": "!/:@[`{~",
	"space": "  \t\n\r\r", "upper": "AZ", "xdigit": "09AFaf",
}

var errUnclosed = errors.New(`a "[" is not closed; add the "]", or write a plain bracket as "\["`)

// cutClass parses a character class from the text after its "[", and returns what follows the closing
// "]". A "]" that comes first is a member of the class.
func cutClass(text string, m magic) (set byteSet, rest string, err error) {
	negated := strings.HasPrefix(text, "!") || strings.HasPrefix(text, "^")
	if negated {
		text = text[1:]
	}
	for first := true; first || !strings.HasPrefix(text, "]"); first = false {
		var singles, ranges string
		singles, ranges, text, err = cutMember(text)
		if err != nil {
			return set, "", err
		}
		for _, c := range []byte(singles) {
			set = set.with(c, c)
		}
		for pair := range slices.Chunk([]byte(ranges), 2) {
			set = set.with(pair[0], pair[1])
			// Under icase, git folds the case of a class's ranges but not of its single bytes.
			if from, to := max(pair[0], 'A'), min(pair[1], 'Z'); m.icase && from <= to {
				set = set.with(lowerByte(from), lowerByte(to))
			}
		}
	}
	if negated {
		set = set.inverse()
	}
	if m.glob {
		set = set.without('/')
	}
	return set, text[1:], nil
}

// cutMember parses the first member of a character class, which is a byte, a range or a named class
// such as [:alpha:], and returns the text after it. ranges has pairs of a first and a last byte. As
// in git, a range's first byte is a member even if the range runs backwards.
func cutMember(text string) (singles, ranges, rest string, err error) {
	if inner, after, closed := strings.Cut(text, "]"); closed && len(inner) > 2 && inner[:2] == "[:" && strings.HasSuffix(inner, ":") {
		name := inner[2 : len(inner)-1]
		if namedClasses[name] == "" {
			err = fmt.Errorf("unknown class %q; use %s", name, usage.Alternatives(slices.Sorted(maps.Keys(namedClasses))))
		}
		return "", namedClasses[name], after, err
	}
	first, rest, err := cutByte(text)
	if len(rest) < 2 || rest[0] != '-' || rest[1] == ']' {
		return first, "", rest, err
	}
	last, rest, err := cutByte(rest[1:])
	return first, first + last, rest, err
}

func cutByte(text string) (c, rest string, err error) {
	text = strings.TrimPrefix(text, `\`)
	if text == "" {
		return "", "", errUnclosed
	}
	return text[:1], text[1:], nil
}
