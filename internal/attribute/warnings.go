package attribute

import (
	"maps"
	"slices"
	"strconv"

	"github.com/perfprune/perfprune/internal/proof"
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
	c.metrics[trouble].add(metric)
}

func (a *attributor) complain(c complaints, matters func(metric string) bool) {
	for _, trouble := range c.troubles {
		var metrics []string
		for _, name := range c.metrics[trouble].names {
			if matters(name) {
				metrics = append(metrics, strconv.Quote(name))
			}
		}
		switch files := words.Some(c.files[trouble].names); {
		case len(metrics) == 0:
		case files == "":
			a.warnf("%s: %s", words.Some(metrics), trouble)
		default:
			a.warnf("%s: %s: %s", files, words.Some(metrics), trouble)
		}
	}
}

// warnOfUnread says which suspects stay for want of their files.
func (a *attributor) warnOfUnread() {
	remedy := "use a clone without --filter, or --source github"
	if a.window.Source != "git" {
		remedy = "the API is asked about at most " + words.Count(proof.MaxRemoteReads, "commit") + ", so use a full clone"
	}
	if len(a.unproved) > 0 {
		a.warnf("a revert could not be checked without file contents, so it stays a suspect (%s); %s", words.Some(slices.Sorted(maps.Keys(a.unproved))), remedy)
	}
	if a.unread > 0 {
		a.warnf("--path was not applied to %s whose files could not be read; %s", words.Count(a.unread, "suspect"), remedy)
	}
	a.result.partial = a.result.partial || len(a.unproved) > 0 || a.unread > 0
}
