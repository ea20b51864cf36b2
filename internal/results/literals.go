package results

import (
	"iter"
	"math/bits"
	"regexp"
	"regexp/syntax"
	"strings"
)

// A literalSet finds up to 64 strings of at least 4 bytes in one pass over a line. Searching for
// each of them in turn would take most of the time that a long log needs.
type literalSet struct {
	literals []string
	starts   [1 << hashBits]uint64 // by the hash of 4 bytes, a bit for each literal that may start with them
}

const hashBits = 12

func hashOfStart(s string) uint32 {
	_ = s[3] // one bounds check, so that the bytes are loaded as one word
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) * 0x9E3779B1 >> (32 - hashBits)
}

func newLiteralSet(literals []string) *literalSet {
	if len(literals) > 64 {
		panic("too many literals")
	}
	set := &literalSet{literals: literals}
	for i, literal := range literals {
		set.starts[hashOfStart(literal)] |= 1 << i
	}
	return set
}

// in yields the offset in text and the index in s.literals of each occurrence of a literal, from
// left to right.
func (s *literalSet) in(text string) iter.Seq2[int, int] {
	return func(yield func(at, index int) bool) {
		for at := 0; at+4 <= len(text); at++ {
			for candidates := s.starts[hashOfStart(text[at:at+4])]; candidates != 0; candidates &= candidates - 1 {
				index := bits.TrailingZeros64(candidates)
				if strings.HasPrefix(text[at:], s.literals[index]) && !yield(at, index) {
					return
				}
			}
		}
	}
}

// longestLiteral returns the longest literal part of a regular expression, which every match must
// contain. It returns "" unless the expression is a concatenation.
func longestLiteral(pattern *regexp.Regexp) string {
	tree, _ := syntax.Parse(pattern.String(), syntax.Perl) // it has been compiled, so it parses
	longest := ""
	for _, part := range tree.Sub {
		if text := string(part.Rune); tree.Op == syntax.OpConcat && part.Op == syntax.OpLiteral && len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}
