package candidate

import (
	"strings"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// resolveMasked repairs the entries in whose hash a CI runner replaced a secret with "***". Such an
// entry gets the digits before the mask if there are at least seven, or else keeps only its PR
// number. One with neither is left out. Each case adds a warning.
func (s *Set) resolveMasked(chosen []Candidate) []Candidate {
	const advice = "a short secret can match part of a hash, so use a longer one"
	kept := chosen[:0]
	for _, c := range chosen {
		if c.Masked == "" {
			kept = append(kept, c)
			continue
		}
		c.Hash, _, _ = strings.Cut(strings.ToLower(c.Masked), "*")
		if len(c.Hash) < entry.ShortHash {
			c.Hash = ""
		}
		if c.Hash == "" && c.PR == 0 {
			s.Warnf("line %d: the runner masked part of the hash %s, so the line gets no verdict; %s", c.Line, c.Masked, advice)
			continue
		}
		s.Warnf("line %d: the runner masked part of the hash %s, so %s is used instead; %s", c.Line, c.Masked, c.Name(), advice)
		kept = append(kept, c)
	}
	return kept
}
