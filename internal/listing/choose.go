package listing

import "iter"

// choose returns the candidates that are entries. It reuses f's slice.
func choose(f *findings) []candidate {
	all := settleDoubts(f)
	whole := survey(all)
	chosen := all[:0]
	for run := range runs(all) {
		near := survey(run)
		for _, c := range run {
			switch {
			case !f.sawOtherText && c.form != embedded || whole.bearsOut(c, near):
				chosen = append(chosen, c)
			case c.form == titled || c.form == block || c.form == linked && !c.logged:
				f.warnf("line %d: %s is not taken as an entry, as it stands apart from the list", c.Line, c.name())
			}
		}
	}
	return chosen
}

func runs(all []candidate) iter.Seq[[]candidate] {
	return func(yield func([]candidate) bool) {
		for len(all) > 0 {
			n := 1
			for n < len(all) && all[n].run == all[0].run {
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

func (c *candidate) shape() shape { return shape{c.form, len(c.Hash), c.fenced} }

// census counts the candidates of an input or of a run.
type census struct {
	all      int
	shapes   map[shape]int
	commits  int // those that show both a hash and that it is a commit's
	printed  int // of them, the ones without a bullet or link, as git prints them
	firm     int // commits, and links to PRs
	adjacent int // bare ones that follow another candidate
}

func survey(candidates []candidate) census {
	s := census{all: len(candidates), shapes: map[shape]int{}}
	for i := range candidates {
		c := &candidates[i]
		s.shapes[c.shape()]++
		if c.form <= linked {
			s.firm++
		}
		if c.form <= linked && c.Hash != "" {
			s.commits++
			if !c.bulleted && c.form != linked {
				s.printed++
			}
		}
		if c.form == bare && i > 0 && candidates[i-1].run == c.run {
			s.adjacent++
		}
	}
	return s
}

// bearsOut reports whether c, whose run is near, is an entry of a text that has other things
// in it too.
func (s census) bearsOut(c candidate, near census) bool {
	switch {
	case c.form == record:
		return true
	case c.form == embedded:
		return s.firm < 2 && s.adjacent == 0
	case c.form == loose:
		return s.bearsOutLoose(c, near)
	case c.form == bare:
		return s.bearsOutBare(c, near)
	case c.form == linked && s.printed > 1: // a message or an issue may well have links beside the list
		return near.printed > 0 && !c.bulleted || near.printed == 0 && near.commits > 1
	}
	isAlone := near.all == 1 && s.shapes[c.shape()] == 1 && (c.logged || !c.bulleted && !endsInPR(c.Subject))
	return !isAlone || s.firm < 3 && s.adjacent == 0
}

// bearsOutLoose asks for company, since a sentence can have the same form.
func (s census) bearsOutLoose(c candidate, near census) bool {
	switch {
	case near.firm > 0:
		return near.printed == 0 || near.shapes[c.shape()] > 1 || near.shapes[shape{titled, len(c.Hash), c.fenced}] > 1 && !c.logged
	case c.logged:
		return s.firm < 2 && near.all > 2
	}
	return s.firm < 2 && near.all > 1
}

// bearsOutBare is strict with logs, where git, docker and checksum tools all print bare hashes.
func (s census) bearsOutBare(c candidate, near census) bool {
	const containerID = 12
	isFull := len(c.Hash) == fullHash
	switch {
	case near.firm > 0:
		return true
	case near.all == 1 && c.logged:
		return isFull && s.firm == 0 && s.adjacent == 0
	case near.all == 1:
		return s.firm == 0 || s.firm == 1 && s.adjacent > 0
	case s.firm < 2:
		return s.firm == 0 || !c.logged || len(c.Hash) != containerID
	}
	return !c.logged && len(c.Hash) != containerID || isFull && near.all > 2
}
