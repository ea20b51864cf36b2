package candidate

import (
	"iter"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// choose returns the candidates that are entries. It reuses f's slice.
func choose(f *Set) []Candidate {
	all := settleDoubts(f)
	whole := survey(all)
	chosen := all[:0]
	for run := range Runs(all) {
		near := survey(run)
		for _, c := range run {
			switch {
			case c.InChangelog, !f.SawOtherText && c.Form != Embedded || whole.bearsOut(c, near):
				chosen = append(chosen, c)
			case c.Form == Titled || c.Form == Block || c.Form == Linked && !c.Logged:
				f.WarnApart(c)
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
	form   form
	digits int
	fenced bool
}

func (c *Candidate) shape() shape { return shape{c.Form, len(c.Hash), c.Fenced} }

// census counts the candidates of an input or of a run.
type census struct {
	all      int
	shapes   map[shape]int
	commits  int // those that show both a hash and that it is a commit's
	printed  int // of them, the ones without a bullet or link, as git prints them
	firm     int // commits, and links to PRs
	adjacent int // bare ones that follow another candidate
}

func survey(candidates []Candidate) census {
	s := census{all: len(candidates), shapes: map[shape]int{}}
	for i := range candidates {
		c := &candidates[i]
		s.shapes[c.shape()]++
		if c.Form <= Linked {
			s.firm++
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

// bearsOut reports whether c, whose run is near, is an entry of a text that has other things
// in it too.
func (s census) bearsOut(c Candidate, near census) bool {
	switch {
	case c.Form == Record:
		return true
	case c.Form == Embedded:
		return s.firm < 2 && s.adjacent == 0
	case c.Form == Loose:
		return s.bearsOutLoose(c, near)
	case c.Form == Bare:
		return s.bearsOutBare(c, near)
	case c.Form == Linked && s.printed > 1: // a message or an issue may well have links beside the list
		return near.printed > 0 && !c.Bulleted || near.printed == 0 && near.commits > 1
	}
	isAlone := near.all == 1 && s.shapes[c.shape()] == 1 && (c.Logged || !c.Bulleted && !entry.EndsInPR(c.Subject))
	return !isAlone || s.firm < 3 && s.adjacent == 0
}

// bearsOutLoose asks for company, since a sentence can have the same form.
func (s census) bearsOutLoose(c Candidate, near census) bool {
	switch {
	case near.firm > 0:
		return near.printed == 0 || near.shapes[c.shape()] > 1 || near.shapes[shape{Titled, len(c.Hash), c.Fenced}] > 1 && !c.Logged
	case c.Logged:
		return s.firm < 2 && near.all > 2
	}
	return s.firm < 2 && near.all > 1
}

// bearsOutBare is strict with logs, where git, docker and checksum tools all print bare hashes.
func (s census) bearsOutBare(c Candidate, near census) bool {
	const containerID = 12
	isFull := len(c.Hash) == entry.FullHash
	switch {
	case near.firm > 0:
		return true
	case near.all == 1 && c.Logged:
		return isFull && s.firm == 0 && s.adjacent == 0
	case near.all == 1:
		return s.firm == 0 || s.firm == 1 && s.adjacent > 0
	case s.firm < 2:
		return s.firm == 0 || !c.Logged || len(c.Hash) != containerID
	}
	return !c.Logged && len(c.Hash) != containerID || isFull && near.all > 2
}

// WarnApart says that a candidate was rejected for want of others like it.
func (f *Set) WarnApart(c Candidate) {
	f.Warnf("line %d: %s is not taken as an entry, as it stands apart from the list", c.Line, c.Name())
}
