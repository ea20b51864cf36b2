package candidate

import (
	"iter"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// chooseEntries returns the candidates that are entries. It overwrites s.All.
func chooseEntries(s *Set) []Candidate {
	all := withoutLookalikes(s)
	whole := count(all)
	chosen := all[:0]
	for cluster := range Clusters(all) {
		inCluster := count(cluster)
		for _, c := range cluster {
			switch {
			case c.InChangelog, !s.SawOtherText && c.Form != Embedded || whole.accepts(c, inCluster):
				chosen = append(chosen, c)
			case c.Form == Titled || c.Form == Block || c.Form == Linked && !c.InCILog:
				s.WarnIsolated(c)
			}
		}
	}
	return chosen
}

// Clusters yields each series of adjacent candidates that have the same Run.
func Clusters(all []Candidate) iter.Seq[[]Candidate] {
	return func(yield func([]Candidate) bool) {
		for len(all) > 0 {
			n := 1
			for n < len(all) && all[n].Cluster == all[0].Cluster {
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
		if c.Form == Bare && i > 0 && candidates[i-1].Cluster == c.Cluster {
			s.adjacent++
		}
	}
	return s
}

// accepts reports whether c is an entry, in an input that also has other text. The receiver
// describes the whole input, and run describes the run that c is in.
func (s counts) accepts(c Candidate, cluster counts) bool {
	switch {
	case c.Form == Record:
		return true
	case c.Form == Embedded:
		return s.strong < 2 && s.adjacent == 0
	case c.Form == Loose:
		return s.acceptsLoose(c, cluster)
	case c.Form == Bare:
		return s.acceptsBare(c, cluster)
	case c.Form == Linked && s.printed > 1: // a message or an issue may well have links beside the list
		return cluster.printed > 0 && !c.Bulleted || cluster.printed == 0 && cluster.commits > 1
	}
	isAlone := cluster.all == 1 && s.shapes[c.shape()] == 1 && (c.InCILog || !c.Bulleted && !entry.EndsInPR(c.Subject))
	return !isAlone || s.strong < 3 && s.adjacent == 0
}

// acceptsLoose accepts a line such as "#N title" only next to other entries, because prose can
// look the same.
func (s counts) acceptsLoose(c Candidate, cluster counts) bool {
	switch {
	case cluster.strong > 0:
		return cluster.printed == 0 || cluster.shapes[c.shape()] > 1 || cluster.shapes[shape{Titled, len(c.Hash), c.Fenced}] > 1 && !c.InCILog
	case c.InCILog:
		return s.strong < 2 && cluster.all > 2
	}
	return s.strong < 2 && cluster.all > 1
}

// acceptsBare judges a line with only a hash or number. It is stricter in a CI log, where git,
// docker and checksum tools all print bare hashes.
func (s counts) acceptsBare(c Candidate, cluster counts) bool {
	const containerID = 12
	isFull := len(c.Hash) == entry.FullHash
	switch {
	case cluster.strong > 0:
		return true
	case cluster.all == 1 && c.InCILog:
		return isFull && s.strong == 0 && s.adjacent == 0
	case cluster.all == 1:
		return s.strong == 0 || s.strong == 1 && s.adjacent > 0
	case s.strong < 2:
		return s.strong == 0 || !c.InCILog || len(c.Hash) != containerID
	}
	return !c.InCILog && len(c.Hash) != containerID || isFull && cluster.all > 2
}

// WarnIsolated says that a candidate was rejected because there are no others like it nearby.
func (s *Set) WarnIsolated(c Candidate) {
	s.Warnf("line %d: %s is not taken as an entry, as it stands apart from the list", c.Line, c.Name())
}
