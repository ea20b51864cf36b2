package candidate

import (
	"iter"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// choose returns the candidates that are entries. It overwrites s.All.
func choose(s *Set) []Candidate {
	all := withoutLookalikes(s)
	whole := count(all)
	chosen := all[:0]
	for run := range Runs(all) {
		inRun := count(run)
		for _, c := range run {
			switch {
			case c.InChangelog, !s.SawOtherText && c.Form != Embedded || whole.accepts(c, inRun):
				chosen = append(chosen, c)
			case c.Form == Titled || c.Form == Block || c.Form == Linked && !c.Logged:
				s.WarnApart(c)
			}
		}
	}
	return chosen
}

// Runs yields each series of adjacent candidates that have the same Run.
func Runs(all []Candidate) iter.Seq[[]Candidate] {
	return func(yield func([]Candidate) bool) {
		for len(all) > 0 {
			n := 1
			for n < len(all) && all[n].Run == all[0].Run {
				n++
			}
			if !yield(all[:n]) {
				return
			}
			all = all[n:]
		}
	}
}

// shape is what the entries of one list have in common.
type shape struct {
	form   Form
	digits int
	fenced bool
}

func (c *Candidate) shape() shape { return shape{c.Form, len(c.Hash), c.Fenced} }

// counts describes the candidates of a whole input, or of one run.
type counts struct {
	all      int
	shapes   map[shape]int
	commits  int // those with a hash, in a form that only a commit has
	printed  int // the commits without a bullet or link, as git prints them
	strong   int // commits, and links to PRs
	adjacent int // bare ones that directly follow another candidate
}

// count tallies the candidates by form and shape, for the choice among them.
func count(candidates []Candidate) counts {
	s := counts{all: len(candidates), shapes: map[shape]int{}}
	for i := range candidates {
		c := &candidates[i]
		s.shapes[c.shape()]++
		if c.Form <= Linked {
			s.strong++
		}
		if c.Form <= Linked && c.Hash != "" {
			s.commits++
			if !c.Bulleted && c.Form != Linked {
				s.printed++
			}
		}
		if c.Form == Bare && i > 0 && candidates[i-1].Run == c.Run {
			s.adjacent++
		}
	}
	return s
}

// accepts reports whether c is an entry, in an input that also has other text. The receiver
// describes the whole input, and run describes the run that c is in.
func (s counts) accepts(c Candidate, run counts) bool {
	switch {
	case c.Form == Record:
		return true
	case c.Form == Embedded:
		return s.strong < 2 && s.adjacent == 0
	case c.Form == Loose:
		return s.acceptsLoose(c, run)
	case c.Form == Bare:
		return s.acceptsBare(c, run)
	case c.Form == Linked && s.printed > 1: // a message or an issue may well have links beside the list
		return run.printed > 0 && !c.Bulleted || run.printed == 0 && run.commits > 1
	}
	isAlone := run.all == 1 && s.shapes[c.shape()] == 1 && (c.Logged || !c.Bulleted && !entry.EndsInPR(c.Subject))
	return !isAlone || s.strong < 3 && s.adjacent == 0
}

// acceptsLoose accepts a line such as "#N title" only next to other entries, because prose can
// look the same.
func (s counts) acceptsLoose(c Candidate, run counts) bool {
	switch {
	case run.strong > 0:
		return run.printed == 0 || run.shapes[c.shape()] > 1 || run.shapes[shape{Titled, len(c.Hash), c.Fenced}] > 1 && !c.Logged
	case c.Logged:
		return s.strong < 2 && run.all > 2
	}
	return s.strong < 2 && run.all > 1
}

// acceptsBare judges a line with only a hash or number. It is stricter in a CI log, where git,
// docker and checksum tools all print bare hashes.
func (s counts) acceptsBare(c Candidate, run counts) bool {
	const containerID = 12
	isFull := len(c.Hash) == entry.FullHash
	switch {
	case run.strong > 0:
		return true
	case run.all == 1 && c.Logged:
		return isFull && s.strong == 0 && s.adjacent == 0
	case run.all == 1:
		return s.strong == 0 || s.strong == 1 && s.adjacent > 0
	case s.strong < 2:
		return s.strong == 0 || !c.Logged || len(c.Hash) != containerID
	}
	return !c.Logged && len(c.Hash) != containerID || isFull && run.all > 2
}

// WarnApart says that a candidate was rejected because there are no others like it nearby.
func (s *Set) WarnApart(c Candidate) {
	s.Warnf("line %d: %s is not taken as an entry, as it stands apart from the list", c.Line, c.Name())
}
