package candidate

import (
	"slices"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// maxDoubtfulInARow is more hashes of only digits or letters than chance puts side by side.
const maxDoubtfulInARow = 8

// company is what speaks for a doubtful candidate.
type company struct {
	alike   bool // a sure candidate somewhere has its shape
	beside  bool // its run has a sure one
	between bool // on both sides of it
	anySize bool // the run is a list whose hashes may have any length
	alone   bool // the input is a few doubtful lines and nothing else
}

func (k company) vouchesFor(c *Candidate) bool {
	switch {
	case c.Doubt == Sure, k.alike && k.between:
		return true
	case c.Doubt == Unlikely:
		return false
	case k.beside && (k.alike || k.anySize && c.Form != Loose):
		return true
	case entry.LooksLikeTitle(c.Subject):
		return k.alike || k.between || k.alone
	}
	return c.Subject == "" && k.alone
}

// settleDoubts returns the candidates without the numbers and words that only look like hashes.
func settleDoubts(f *Set) []Candidate {
	known := map[shape]bool{}
	for i := range f.All {
		if c := &f.All[i]; c.Doubt == Sure {
			known[c.shape()] = true
		}
	}
	alone := len(known) == 0 && !f.SawOtherText && len(f.All) <= maxDoubtfulInARow
	kept := f.All[:0]
	for run := range Runs(f.All) {
		first, last, varied := sureRange(run)
		for i, c := range run {
			k := company{
				alike: known[c.shape()], beside: first >= 0, between: first < i && i < last,
				anySize: varied || first == last && !f.SawOtherText, alone: alone,
			}
			if k.vouchesFor(&c) {
				kept = append(kept, c)
			} else if k.beside && k.alike && (c.Form != Loose || !c.Logged) {
				f.Warnf("line %d: %s is not taken as an entry, as it reads like a word, a number or a sentence", c.Line, c.Name())
			}
		}
	}
	return kept
}

// sureRange returns the first and last sure candidate of a run, or -1 for both, and whether the
// sure hashes differ in length.
func sureRange(run []Candidate) (first, last int, varied bool) {
	first = slices.IndexFunc(run, func(c Candidate) bool { return c.Doubt == Sure })
	last = first
	for i := range run {
		if run[i].Doubt == Sure {
			last, varied = i, varied || len(run[i].Hash) != len(run[first].Hash)
		}
	}
	return first, last, varied
}
