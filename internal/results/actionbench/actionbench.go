// Package actionbench reads github-action-benchmark's history, data.js, and its custom JSON: a list
// of objects with a name, a unit and a value. It may import format and the layers below results.
package actionbench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/usage"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "github-action-benchmark's data.js and custom JSON",
	NewObjectReader: newReader,
	JSONKeys:        []string{`"unit"`, `"benches"`},
}

type reader struct {
	out          *format.Output
	lastProcs    string // the last result of procsParam, reused to save memory
	custom       benchList
	descriptions map[descriptionKey]measure.Metric // a cache: a history has each name many times
}

type descriptionKey struct{ name, unit, tool string }

func newReader(out *format.Output) format.ObjectReader {
	return &reader{out: out, descriptions: map[descriptionKey]measure.Metric{}}
}

func (r *reader) Object(o format.Object) (bool, error) {
	switch {
	case o.Has("entries") && (o.Has("lastUpdate") || o.Has("repoUrl") || bytes.Contains(o["entries"], []byte(`"benches"`))):
		return true, r.readHistory(o)
	case o.Has("value") && o.Has("name") && (o.Has("unit") || r.custom.counts != nil):
		r.out.Claim("custom-json")
		name, unit, better := r.describe(o["name"].Text(), o["unit"].Text(), "")
		r.out.Add(r.custom.number(r.out, measure.Metric{Name: name, Unit: unit, Better: better, Value: o["value"].Float()}))
		return true, nil
	}
	return false, nil
}

func (*reader) Finish() {}

// An entry is one run of one suite in data.js.
type entry struct {
	Commit  struct{ ID string }
	Date    format.Value
	Tool    string
	Benches format.Value // decoded one commit at a time, to save memory
	suite   string
}

type bench struct {
	Name, Unit   string
	Value, Extra format.Value
}

// readHistory reads a data.js, and adds one run for each commit with the metrics of all suites. An
// entry without a commit is left out with a warning, and malformed "entries" are a usage error.
func (r *reader) readHistory(document format.Object) error {
	r.out.Claim("github-action-benchmark")
	var suites map[string][]entry
	if err := json.Unmarshal(document["entries"], &suites); err != nil {
		return usage.Errorf(`"entries" should map each suite to a list of runs with "commit" and "benches": %w`, err)
	}
	var commits []string
	entries := map[string][]entry{}
	for _, suite := range slices.Sorted(maps.Keys(suites)) {
		for _, e := range suites[suite] {
			commit := format.NormalizeCommit(e.Commit.ID)
			if commit == "" {
				r.out.Warnf("a run of %q names no commit and is left out", suite)
				continue
			}
			if entries[commit] == nil {
				commits = append(commits, commit)
			}
			e.suite = suite
			entries[commit] = append(entries[commit], e)
		}
	}
	if len(suites) > 1 { // each suite is in order, but only the dates put them in one order
		slices.SortStableFunc(commits, func(a, b string) int { return cmp.Compare(entries[a][0].Date.Float(), entries[b][0].Date.Float()) })
	}
	for _, commit := range commits {
		run := r.out.Run(commit)
		for _, e := range entries[commit] { // a suite that ran again gives repeats
			r.addEntry(run, e)
		}
		run.Close()
	}
	return nil
}

// procsParam returns the GOMAXPROCS parameter from a Go benchmark's "extra" field, such as "1000
// times\n4 procs". The default is 1.
func (r *reader) procsParam(extra format.Value) string {
	procs := []byte("1")
	if before, _, found := bytes.Cut(extra, []byte(" procs")); found {
		procs = before[len(bytes.TrimRight(before, "0123456789")):]
	}
	if r.lastProcs != measure.ProcsParam+string(procs) {
		r.lastProcs = measure.ProcsParam + string(procs)
	}
	return r.lastProcs
}

// addEntry adds one suite's benchmarks to a commit's run, or warns if they are malformed.
func (r *reader) addEntry(run format.Run, e entry) {
	var benches []bench
	if json.Unmarshal(e.Benches, &benches) != nil {
		r.out.Warnf(`the "benches" of %.40q are not a list of "name", "unit" and "value", and are left out`, e.Commit.ID)
		return
	}
	var list benchList
	for _, b := range benches {
		// For Go, the action leaves the rest of the line in the unit, and moves the name's -N to "extra".
		unit, _, _ := strings.Cut(b.Unit, "\t")
		m := measure.Metric{Suite: e.suite, Value: b.Value.Float()}
		m.Name, m.Unit, m.Better = r.describe(b.Name, strings.TrimSpace(unit), e.Tool)
		if e.Tool == "go" && b.Extra != nil {
			m.Params = r.procsParam(b.Extra)
			run.AddMachineFact("GOMAXPROCS", strings.TrimPrefix(m.Params, measure.ProcsParam))
		}
		run.Add(list.number(r.out, m))
	}
}

// describe returns a metric's name, unit and direction from a cache, so that all commits share the
// same strings and the direction is chosen once.
func (r *reader) describe(name, unit, tool string) (string, string, measure.Direction) {
	key := descriptionKey{name, unit, tool}
	m, known := r.descriptions[key]
	if !known {
		m = measure.Metric{Name: name, Unit: unit, Better: r.chooseDirection(name, unit, tool)}
		r.descriptions[key] = m
	}
	return m.Name, m.Unit, m.Better
}

var suiteDirections = map[string]measure.Direction{"customSmallerIsBetter": measure.Lower, "customBiggerIsBetter": measure.Higher}

// chooseDirection returns the direction that the suite declares, or else the one that the name and
// unit suggest. If the two conflict, the unit wins for a rate or a time, with a warning. The action
// allows only one direction for a whole suite, so users put throughputs and latencies in the same
// one.
func (r *reader) chooseDirection(name, unit, tool string) measure.Direction {
	declared, guessed := suiteDirections[tool], format.GuessDirection(name, unit)
	d := measure.DimensionOf(unit)
	isRate, isTime := d.Per == measure.Seconds, d.Of == measure.Seconds
	if declared == measure.Unknown || guessed == measure.Unknown || declared == guessed {
		return cmp.Or(declared, guessed)
	}
	if isRate && format.IsErrorName(name) || guessed == measure.Lower && !isTime {
		return declared
	}
	chosen := declared
	if isRate || isTime {
		chosen = guessed
	}
	r.out.Warnf("the name or unit of %q says that %s is better, and its suite is marked %s; %s is assumed, and --%s-is-better changes that",
		name, guessed, tool, chosen, measure.Lower+measure.Higher-chosen)
	return chosen
}

// A benchList numbers the benchmarks that share a name in one list, which does not say what package
// or binary each is from. Consecutive entries with the same name are repeats.
type benchList struct {
	previous string
	counts   map[listKey]int
}

type listKey struct {
	name, params string
	dimension    measure.Dimension
}

// number returns m with a label such as "#2" after its name, and adds a warning, if the name has
// occurred earlier in the list with other names in between.
func (l *benchList) number(out *format.Output, m measure.Metric) measure.Metric {
	if l.counts == nil {
		l.counts = map[listKey]int{}
	}
	key := listKey{m.Name, m.Params, measure.DimensionOf(m.Unit)}
	if m.Name != l.previous || l.counts[key] == 0 {
		l.counts[key]++
	}
	l.previous = m.Name
	position := out.DuplicateLabel(m.Name, l.counts[key])
	if position != "" {
		m.Name += " " + position
	}
	return m
}
