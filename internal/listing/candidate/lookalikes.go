package candidate

import (
	"slices"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// maxDoubtfulInARow is the longest series of real hashes with only digits or only letters that is
// likely to occur by chance.
const maxDoubtfulInARow = 8

// neighbours is the evidence from other candidates that a doubtful one is real.
type neighbours struct {
	alike   bool // a sure candidate somewhere has its shape
	beside  bool // its cluster has a sure one
	between bool // its cluster has sure ones before and after it
	anySize bool // the cluster is a list whose hashes may have any length
	alone   bool // the input is a few doubtful lines and nothing else
}

// accepts reports whether c is taken for a real reference: it is Sure, or the candidates around it
// make up for its low confidence.
func (k neighbours) accepts(c *Candidate) bool {
	switch {
	case c.Confidence == Sure, k.alike && k.between:
		return true
	case c.Confidence == Unlikely:
		return false
	case k.beside && (k.alike || k.anySize && c.Form != Loose):
		return true
	case entry.LooksLikeTitle(c.Subject):
		return k.alike || k.between || k.alone
	}
	return c.Subject == "" && k.alone
}

// withoutLookalikes returns s.All without the numbers and words that only look like hashes, reusing
// its memory. It adds a warning for a rejected one that resembles the sure candidates next to it.
func withoutLookalikes(s *Set) []Candidate {
	known := map[shape]bool{}
	for i := range s.All {
		if c := &s.All[i]; c.Confidence == Sure {
			known[c.shape()] = true
		}
	}
	alone := len(known) == 0 && !s.SawOtherText && len(s.All) <= maxDoubtfulInARow
	kept := s.All[:0]
	for cluster := range Clusters(s.All) {
		first, last, varied := sureRange(cluster)
		for i, c := range cluster {
			k := neighbours{
				alike: known[c.shape()], beside: first >= 0, between: first < i && i < last,
				anySize: varied || first == last && !s.SawOtherText, alone: alone,
			}
			if k.accepts(&c) {
				kept = append(kept, c)
			} else if k.beside && k.alike && (c.Form != Loose || !c.InCILog) {
				s.Warnf("line %d: %s is ignored, because it looks like a word, a number or part of a sentence", c.Line, c.Name())
			}
		}
	}
	return kept
}

// sureRange returns the indexes of the first and last Sure candidate of a cluster, or -1 for both
// if there is none, and whether the sure hashes differ in length.
func sureRange(cluster []Candidate) (first, last int, varied bool) {
	first = slices.IndexFunc(cluster, func(c Candidate) bool { return c.Confidence == Sure })
	last = first
	for i := range cluster {
		if cluster[i].Confidence == Sure {
			last, varied = i, varied || len(cluster[i].Hash) != len(cluster[first].Hash)
		}
	}
	return first, last, varied
}
