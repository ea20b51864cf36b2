package attribute

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// lab is a repository whose commits go by their subjects, and the results taken on it.
type lab struct {
	*testkit.Repo
	t       testing.TB
	hashes  map[string]history.Hash
	runs    []ingest.Run
	options Options
}

// newLab makes a commit for each name. There is no baseline.
func newLab(t testing.TB, names string) *lab {
	l := &lab{Repo: testkit.NewRepo(t), t: t, hashes: map[string]history.Hash{}}
	l.options = Options{Threshold: 0.05, Window: window.Options{Baseline: window.None, Now: testkit.Epoch.AddDate(1, 0, 0)}}
	l.commit(names)
	return l
}

func (l *lab) commit(names string, options ...testkit.Option) {
	for name := range strings.FieldsSeq(names) {
		l.hashes[name] = l.Commit(name, options...)
	}
}

func (l *lab) merge(branch, name string) { l.hashes[name] = l.Merge(branch, name) }

func (l *lab) baseline(name string) { l.options.Window.Baseline = l.hashes[name].String() }

func timing(name string, value float64) measure.Metric {
	return measure.Metric{Name: name, Unit: "ms", Better: measure.Lower, Value: value, Count: 1}
}

// measure gives each of the commits that value of the metric "time".
func (l *lab) measure(names string, value float64) { l.record(names, timing("time", value)) }

// record with no metrics is a failed run.
func (l *lab) record(names string, metrics ...measure.Metric) {
	for name := range strings.FieldsSeq(names) {
		run := measure.Run{Commit: l.hashes[name].String(), Status: measure.Succeeded, Metrics: metrics}
		if len(metrics) == 0 {
			run.Status = measure.Failed
		}
		l.runs = append(l.runs, ingest.Run{Run: run, File: name + ".txt"})
	}
}

func (l *lab) describeMachine(name, text string) {
	environment, err := snapshot.Read(name, strings.NewReader(text))
	if err != nil {
		l.t.Fatal(err)
	}
	l.runs = append(l.runs, ingest.Run{Run: measure.Run{Commit: l.hashes[name].String()}, Snapshot: environment})
}

func (l *lab) open() history.Source {
	repo, err := gitrepo.Open(l.Dir)
	if err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(func() { _ = repo.Close() })
	return repo
}

func (l *lab) try() (*Result, error) { return Run(l.t.Context(), l.open(), l.runs, l.options) }

func (l *lab) run() *Result {
	l.t.Helper()
	r, err := l.try()
	if err != nil {
		l.t.Fatal(err)
	}
	return r
}

// expect checks the changes, each told as by tell.
func (l *lab) expect(changes ...string) *Result {
	l.t.Helper()
	r := l.run()
	var got []string
	for _, c := range r.Changes() {
		got = append(got, tell(c))
	}
	check(l.t, "changes", got, changes)
	return r
}

func (l *lab) expectMistake(text string) {
	l.t.Helper()
	if _, err := l.try(); !usage.Is(err) || !strings.Contains(err.Error(), text) {
		l.t.Errorf("got %v, want a user's mistake that says %q", err, text)
	}
}

// tell returns "good..bad", and then whichever of the suspects, the cleared, the older and the
// next commits a change has.
func tell(c Change) string {
	text := c.LastGood.Subject + ".." + c.FirstBad.Subject
	add := func(label, list string) {
		if list != "" && list != "0" {
			text += fmt.Sprintf("; %s %s", label, list)
		}
	}
	var suspects, cleared []window.Summary
	for _, s := range c.Suspects {
		suspects = append(suspects, s.Summary)
	}
	for _, s := range c.Cleared {
		cleared = append(cleared, s.Summary)
	}
	add("suspects", subjects(suspects))
	add("cleared", subjects(cleared))
	add("older", fmt.Sprint(c.Older))
	add("next", subjects(c.Next))
	return text
}

func subjects(commits []window.Summary) string {
	var names []string
	for _, c := range commits {
		names = append(names, c.Subject)
	}
	return strings.Join(names, " ")
}

func check[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func checkWarning(t testing.TB, r *Result, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(r.Warnings, "\n"), text) {
		t.Errorf("no warning says %q: %q", text, r.Warnings)
	}
}

func (l *lab) window() *window.Window {
	w, err := window.Open(l.t.Context(), l.open(), l.options.Window, nil)
	if err != nil {
		l.t.Fatal(err)
	}
	return w
}
