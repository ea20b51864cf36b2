package listing

import "slices"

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

func (k company) vouchesFor(c *candidate) bool {
	switch {
	case c.doubt == sure, k.alike && k.between:
		return true
	case c.doubt == unlikely:
		return false
	case k.beside && (k.alike || k.anySize && c.form != loose):
		return true
	case looksLikeTitle(c.Subject):
		return k.alike || k.between || k.alone
	}
	return c.Subject == "" && k.alone
}

// settleDoubts returns the candidates without the numbers and words that only look like hashes.
func settleDoubts(f *findings) []candidate {
	known := map[shape]bool{}
	for i := range f.candidates {
		if c := &f.candidates[i]; c.doubt == sure {
			known[c.shape()] = true
		}
	}
	alone := len(known) == 0 && !f.sawOtherText && len(f.candidates) <= maxDoubtfulInARow
	kept := f.candidates[:0]
	for run := range runs(f.candidates) {
		first, last, varied := sureRange(run)
		for i, c := range run {
			k := company{
				alike: known[c.shape()], beside: first >= 0, between: first < i && i < last,
				anySize: varied || first == last && !f.sawOtherText, alone: alone,
			}
			if k.vouchesFor(&c) {
				kept = append(kept, c)
			} else if k.beside && k.alike && (c.form != loose || !c.logged) {
				f.warnf("line %d: %s is not taken as an entry, as it reads like a word, a number or a sentence", c.Line, c.name())
			}
		}
	}
	return kept
}

// sureRange returns the first and last sure candidate of a run, or -1 for both, and whether the
// sure hashes differ in length.
func sureRange(run []candidate) (first, last int, varied bool) {
	first = slices.IndexFunc(run, func(c candidate) bool { return c.doubt == sure })
	last = first
	for i := range run {
		if run[i].doubt == sure {
			last, varied = i, varied || len(run[i].Hash) != len(run[first].Hash)
		}
	}
	return first, last, varied
}
