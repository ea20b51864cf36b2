package attribute

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/words"
)

// metricWarnings groups warnings by their text, so that a problem gives one warning however many
// metrics and files have it. The zero value is empty.
type metricWarnings struct {
	texts          []string
	files, metrics map[string]*orderedSet // by text
}

type orderedSet struct {
	names []string
	has   map[string]bool
}

func (s *orderedSet) add(name string) {
	if !s.has[name] {
		s.has[name] = true
		s.names = append(s.names, name)
	}
}

// add notes a problem of a metric. The file is empty for a problem of the whole series.
func (w *metricWarnings) add(file, metric, text string) {
	if w.files == nil {
		w.files, w.metrics = map[string]*orderedSet{}, map[string]*orderedSet{}
	}
	if w.files[text] == nil {
		w.texts = append(w.texts, text)
		w.files[text], w.metrics[text] = &orderedSet{has: map[string]bool{}}, &orderedSet{has: map[string]bool{}}
	}
	w.files[text].add(file)
	w.metrics[text].add(strconv.Quote(metric))
}

func (w *metricWarnings) list() (warnings []string) {
	for _, text := range w.texts {
		subject := words.Some(w.metrics[text].names)
		if files := words.Some(w.files[text].names); files != "" {
			subject = files + ": " + subject
		}
		warnings = append(warnings, subject+": "+text)
	}
	return warnings
}

// warningsOfFailedRuns returns warnings that name the recent commits whose run gave no results or
// failed in part, or a warning that there are no results at all.
func (t *timeline) warningsOfFailedRuns() (warnings []string) {
	var empty, incomplete []string
	for _, at := range t.tried {
		switch runs := t.runsAt[at]; {
		case !t.isRecent(at):
		case !slices.ContainsFunc(runs, hasMetrics):
			empty = append(empty, t.Commits[at].Hash.Short())
		case ingest.Failure(runs) != nil:
			incomplete = append(incomplete, t.Commits[at].Hash.Short())
		}
	}
	if len(empty) > 0 {
		warnings = append(warnings, fmt.Sprintf("the run of %s left no result (%s); delete its files to have it measured again",
			words.Count(len(empty), "commit"), words.Some(empty)))
	} else if len(t.measured) == 0 {
		warnings = append(warnings, "there are no results, so nothing was compared")
	}
	if len(incomplete) > 0 {
		warnings = append(warnings, fmt.Sprintf("the run of %s failed in part (%s); the results that it did leave are used",
			words.Count(len(incomplete), "commit"), words.Some(incomplete)))
	}
	return warnings
}

// warningsOfUnconfirmed returns warnings that ask for more runs of each unconfirmed regression. The
// queue cannot ask for those, because it never includes a commit that has been measured.
func warningsOfUnconfirmed(steps []*foundStep) []string {
	var warnings metricWarnings
	for _, step := range steps {
		switch {
		case !step.Unconfirmed || !step.Stands():
		case step.Weak || step.At < len(step.Points)-1:
			warnings.add("", step.Metric, "among this many metrics such a change may be chance, so it needs more runs; use --metric to check fewer metrics")
		default:
			warnings.add("", step.Metric, "too few results at "+step.FirstBad.Hash.Short()+" to tell a regression from an outlier; it needs one more run")
		}
	}
	return warnings.list()
}
