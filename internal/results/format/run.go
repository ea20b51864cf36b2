package format

import (
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
)

// Run collects the results of one commit.
type Run struct {
	out   *Output
	state *runState
}

// Add adds a metric. If the run already has a metric with the same key, the value is a repeat, and
// the metric's final value is the median of the repeats. A metric without a name or a finite value
// is left out with a warning.
func (r Run) Add(m measure.Metric) {
	switch {
	case m.Name == "":
		r.out.Warnf("a figure without a name is left out")
	case !arith.Finite(m.Value):
		r.out.WarnLeftOut(m.Name, "its value is missing, NaN or infinite")
	default:
		r.state.metrics.add(m, r.out.source)
	}
}

// Fail records that the tool reported the run as failed. The metrics that did finish are kept.
func (r Run) Fail() { r.state.failed = true }

// AddMachineFact records a fact about where the benchmark ran. Leave out what differs between equal
// machines, such as a host name or the load. An empty value is ignored.
func (r Run) AddMachineFact(fact, value string) { r.state.machine.add(fact, value) }

// AddWorkloadFact records a fact about what the benchmark was asked to do. An empty value is
// ignored.
func (r Run) AddWorkloadFact(fact, value string) { r.state.workload.add(fact, value) }

// Close finalizes the run's metrics and frees the index that detects repeats, which matters in a
// history of many commits. Calling it is optional. Nothing may be added to the run afterwards.
func (r Run) Close() {
	r.state.closed = r.state.metrics.summaries()
	r.out.spare, r.state.metrics = r.state.metrics.emptied(), metricSet{}
}

type runState struct {
	commit            string
	failed            bool
	machine, workload factSet
	metrics           metricSet
	closed            []measure.Metric
}

// merge adds the metrics, facts and failure of another run to s.
func (s *runState) merge(other *runState) {
	s.failed = s.failed || other.failed
	s.machine.addAll(other.machine)
	s.workload.addAll(other.workload)
	for _, m := range slices.Concat(other.closed, other.metrics.summaries()) {
		s.metrics.add(m, "")
	}
}

func (s *runState) result() measure.Run {
	run := measure.Run{
		Commit: s.commit, Status: measure.Succeeded, Machine: s.machine.joined(), Workload: s.workload.joined(),
		Metrics: s.closed,
	}
	if s.closed == nil {
		run.Metrics = s.metrics.summaries()
	}
	if s.failed || len(run.Metrics) == 0 {
		run.Status = measure.Failed
	}
	return run
}

// A factSet holds the values of each fact. A file of several invocations can give a fact several.
type factSet map[string][]string

func (f *factSet) add(fact, value string) {
	const maxValues = 32
	if value == "" || len((*f)[fact]) == maxValues || slices.Contains((*f)[fact], value) {
		return
	}
	if *f == nil {
		*f = factSet{}
	}
	(*f)[fact] = append((*f)[fact], value)
}

func (f *factSet) addAll(other factSet) {
	for fact, values := range other {
		for _, value := range values {
			f.add(fact, value)
		}
	}
}

// joined returns the facts with each one's values sorted and joined by commas, or nil if there are
// none.
func (f *factSet) joined() measure.Facts {
	if len(*f) == 0 {
		return nil
	}
	facts := make(measure.Facts, len(*f))
	for fact, values := range *f {
		facts[fact] = strings.Join(slices.Sorted(slices.Values(values)), ", ")
	}
	return facts
}

// A metricSet holds a run's metrics in order of first appearance, each with its repeats.
type metricSet struct {
	index   map[measure.Key]int
	entries []entry
}

type entry struct {
	measure.Metric
	source  string
	repeats []float64 // the later values, in the unit of the first
}

// add records m as a repeat if an entry has the same source and key, and a unit that converts.
// Otherwise it starts a new entry.
func (s *metricSet) add(m measure.Metric, source string) {
	if s.index == nil {
		s.index = map[measure.Key]int{}
	}
	// The first metric of a name is indexed without its unit, so most units are never parsed.
	key := measure.Key{Suite: m.Suite, Name: m.Name, Params: measure.JoinParams(source, m.Params)}
	i, seen := s.index[key]
	if seen && m.Unit != s.entries[i].Unit {
		if d := measure.DimensionOf(m.Unit); d != measure.DimensionOf(s.entries[i].Unit) {
			key.Unit = d.Of + "/" + d.Per
			i, seen = s.index[key]
		}
	}
	if !seen {
		s.index[key] = len(s.entries)
		s.entries = append(s.entries, entry{Metric: m, source: source})
	} else if value, ok := measure.Convert(m.Value, m.Unit, s.entries[i].Unit); ok {
		s.entries[i].repeats = append(s.entries[i].repeats, value)
	}
}

// emptied clears the set, and returns an empty one that reuses its memory.
func (s *metricSet) emptied() metricSet {
	clear(s.index)
	return metricSet{s.index, s.entries[:0]}
}

// summaries returns one metric for each entry. If the entries come from several log sources, each
// metric gets its source as a parameter.
func (s *metricSet) summaries() []measure.Metric {
	// A prefix that all lines share only shows how the log was captured, so it is left out.
	severalSources := slices.ContainsFunc(s.entries, func(e entry) bool { return e.source != s.entries[0].source })
	metrics := make([]measure.Metric, len(s.entries))
	for i, e := range s.entries {
		metrics[i] = e.summary()
		if severalSources {
			metrics[i].Params = measure.JoinParams(e.source, e.Params)
		}
	}
	return metrics
}

// summary returns the entry as one metric. With repeats, its Value is their median. Samples that
// are not finite are dropped, and Samples, Count and Spread are made consistent as measure.Metric
// requires.
func (e entry) summary() measure.Metric {
	m := e.Metric
	if len(e.repeats) > 0 {
		m.Samples = append([]float64{m.Value}, e.repeats...)
		m.Value = arith.Median(m.Samples)
	}
	m.Samples = slices.DeleteFunc(m.Samples, func(v float64) bool { return !arith.Finite(v) })
	if len(m.Samples) > 1 {
		m.Count, m.Spread = len(m.Samples), 0
		return m
	}
	m.Samples, m.Count = nil, max(m.Count, 1)
	if m.Count == 1 || !arith.Finite(m.Spread) || m.Spread < 0 {
		m.Spread = 0
	}
	return m
}
