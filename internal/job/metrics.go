package job

import (
	"cmp"
	"slices"

	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/words"
)

// metricSet keeps the metrics of a job's runs consistent: one unit and one name for each, and the
// user's choice of which count and which way is better.
type metricSet struct {
	selection ingest.Selection
	units     map[unitless]string
	// examples are the runs that brought new keys, from which names are derived.
	examples []measure.Run
	names    map[measure.Key]string
	choices  map[measure.Key]ingest.Choice
	// unmatched are the warnings about direction flags that match no metric so far.
	unmatched []string
	// undirected are the selected metrics whose direction is unknown.
	undirected []measure.Key
}

// unitless identifies a metric whatever unit a run printed it in.
type unitless struct {
	key       measure.Key
	dimension measure.Dimension
}

// newMetricSet starts with the units that earlier jobs used, so that their noise estimates and
// findings apply to the same metric keys.
func newMetricSet(selection ingest.Selection, earlier [][]measure.Run) *metricSet {
	s := &metricSet{selection: selection, units: map[unitless]string{}}
	for _, runs := range earlier {
		if i := slices.IndexFunc(runs, func(r measure.Run) bool { return len(r.Metrics) > 0 }); i >= 0 {
			s.convertUnits(runs[i].Metrics)
		}
	}
	return s
}

// convertUnits converts each metric, in place, to the unit in which it was first seen. Some tools
// print 999 ns in one run and 1.01 µs in the next.
func (s *metricSet) convertUnits(metrics []measure.Metric) {
	for i := range metrics {
		m := &metrics[i]
		id := unitless{measure.Key{Suite: m.Suite, Name: m.Name, Params: m.Params}, measure.DimensionOf(m.Unit)}
		unit, known := s.units[id]
		if !known {
			s.units[id] = m.Unit
			continue
		}
		if factor, ok := measure.Convert(1, m.Unit, unit); ok && unit != m.Unit {
			m.Unit, m.Value, m.Spread = unit, m.Value*factor, m.Spread*factor
			for j := range m.Samples {
				m.Samples[j] *= factor
			}
		}
	}
}

// selected returns the metrics of a run that --metric selects, with the user's directions applied.
// When the run has new metrics, it updates the printed names of all. It fails if a --metric glob
// matches none of the metrics seen so far, or if the two direction flags contradict each other.
func (s *metricSet) selected(run measure.Run) ([]measure.Metric, error) {
	if slices.ContainsFunc(run.Metrics, func(m measure.Metric) bool { _, known := s.choices[m.Key()]; return !known }) {
		s.examples = append(s.examples, run)
		names := measure.Names(s.examples)
		choices, unmatched, err := s.selection.Resolve(names)
		if err != nil {
			return nil, err
		}
		s.names, s.choices, s.unmatched = names, choices, unmatched
	}
	var metrics []measure.Metric
	for _, m := range run.Metrics {
		choice := s.choices[m.Key()]
		if !choice.Selected {
			continue
		}
		m.Better = cmp.Or(choice.Better, m.Better)
		if m.Better == measure.Unknown && !slices.Contains(s.undirected, m.Key()) {
			s.undirected = append(s.undirected, m.Key())
		}
		metrics = append(metrics, m)
	}
	return metrics, nil
}

func (s *metricSet) warnings() []string {
	if len(s.undirected) == 0 {
		return s.unmatched
	}
	var names []string
	for _, key := range s.undirected {
		names = append(names, s.names[key])
	}
	return append(slices.Clone(s.unmatched), words.Some(names)+": "+ingest.UnknownDirection)
}
