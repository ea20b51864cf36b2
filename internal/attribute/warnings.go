package attribute

import (
	"maps"
	"slices"
	"strconv"

	"github.com/perfprune/perfprune/internal/words"
)

// complaints gather what is wrong with metrics, so that one trouble is one warning however
// many metrics and files have it.
type complaints struct {
	troubles []string
	files    map[string]*nameSet // by trouble
	metrics  map[string]*nameSet
}

type nameSet struct {
	names []string
	has   map[string]bool
}

func (s *nameSet) add(name string) {
	if !s.has[name] {
		s.has[name], s.names = true, append(s.names, name)
	}
}

// add takes an empty file for a trouble of the whole series.
func (c *complaints) add(file, metric, trouble string) {
	if c.files == nil {
		c.files, c.metrics = map[string]*nameSet{}, map[string]*nameSet{}
	}
	if c.files[trouble] == nil {
		c.troubles = append(c.troubles, trouble)
		c.files[trouble], c.metrics[trouble] = &nameSet{has: map[string]bool{}}, &nameSet{has: map[string]bool{}}
	}
	c.files[trouble].add(file)
	c.metrics[trouble].add(strconv.Quote(metric))
}

func (a *attributor) complain(c complaints) {
	for _, trouble := range c.troubles {
		subject := words.Some(c.metrics[trouble].names)
		if files := words.Some(c.files[trouble].names); files != "" {
			subject = files + ": " + subject
		}
		a.warnf("%s: %s", subject, trouble)
	}
}

// warnOfFailed tells of the recent commits that were tried and left no result.
func (a *attributor) warnOfFailed() {
	var failed []string
	for _, at := range slices.Sorted(maps.Keys(a.tried)) {
		if _, measured := slices.BinarySearch(a.measured, at); !measured && a.isRecent(at) {
			failed = append(failed, a.ancestry.commits[at].Hash.Short())
		}
	}
	switch {
	case len(failed) > 0:
		a.warnf("the run of %s left no result (%s); remove what it left to have it measured again", words.Count(len(failed), "commit"), words.Some(failed))
	case len(a.measured) == 0:
		a.warnf("there are no results, so nothing was compared")
	}
}

// warnOfUnconfirmed is for those who see only the queue, which cannot ask for a commit again.
func (a *attributor) warnOfUnconfirmed() {
	var unconfirmed complaints
	for _, q := range a.cases {
		if q.Unconfirmed && q.Worse {
			unconfirmed.add("", q.Metric, "too few results at "+q.FirstBad.Hash.Short()+" to tell a regression from an outlier; it needs one more run")
		}
	}
	a.complain(unconfirmed)
}

// warnOfUnread says which suspects stay for want of their files.
func (a *attributor) warnOfUnread() {
	remedy := a.prover.Remedy()
	if len(a.unproved) > 0 {
		a.warnf("a revert could not be checked without file contents, so it stays a suspect (%s); %s", words.Some(slices.Sorted(maps.Keys(a.unproved))), remedy)
	}
	if a.unread > 0 {
		a.warnf("--path was not applied to %s whose files could not be read; %s", words.Count(a.unread, "suspect"), remedy)
	}
	a.result.partial = a.result.partial || len(a.unproved) > 0 || a.unread > 0
}
