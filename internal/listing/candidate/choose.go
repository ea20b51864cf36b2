package candidate

import (
	"iter"

	"github.com/perfprune/perfprune/internal/listing/entry"
)

// chooseEntries returns the candidates that are real entries, and adds warnings about rejected ones
// that the user may have meant. It reuses the memory of s.All, which is invalid afterwards.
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

// Clusters splits candidates into their clusters, and yields each as a subslice.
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

// shape is the formatting that the entries of one list share: their form, the length of their
// hashes, and whether they are in a code fence.
type shape struct {
	form   Form
	digits int
	fenced bool
}

func (c *Candidate) shape() shape { return shape{c.Form, len(c.Hash), c.Fenced} }

// counts are statistics of the candidates of a whole input, or of one cluster.
type counts struct {
	all      int
	shapes   map[shape]int
	commits  int // those with a hash, in a form from Record to Linked
	printed  int // the commits without a bullet or link, as git prints them
	strong   int // those in a form from Record to Linked, with or without a hash
	adjacent int // bare ones that directly follow another candidate
}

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

// accepts reports whether c is a real entry, in an input that also has other text. The receiver
// describes the whole input, and cluster describes the cluster that c is in. In general, a weak
// form is accepted only if it is next to stronger candidates, or if the input has no better list.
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

// acceptsLoose is accepts for a line such as "#N title". It is accepted only next to other
// candidates, because prose can look the same.
func (s counts) acceptsLoose(c Candidate, cluster counts) bool {
	switch {
	case cluster.strong > 0:
		return cluster.printed == 0 || cluster.shapes[c.shape()] > 1 || cluster.shapes[shape{Titled, len(c.Hash), c.Fenced}] > 1 && !c.InCILog
	case c.InCILog:
		return s.strong < 2 && cluster.all > 2
	}
	return s.strong < 2 && cluster.all > 1
}

// acceptsBare is accepts for a line with only a hash or "#N". It is stricter in a CI log, where
// git, docker and checksum tools all print bare hashes.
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

// WarnIsolated adds the warning that c was ignored because it is not part of the list.
func (s *Set) WarnIsolated(c Candidate) {
	s.Warnf("line %d: %s is ignored, because it is separate from the list of commits", c.Line, c.Name())
}
