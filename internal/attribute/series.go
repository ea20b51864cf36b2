package attribute

import (
	"cmp"
	"slices"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/changepoint"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/measure"
)

// series is the values of one metric, in one unit.
type series struct {
	name, unit string
	// keys are the keys under which the files report the metric. There are several if, say, the unit changed.
	keys     []measure.Key
	better   measure.Direction
	partOf   string // for a profiler's part, the name of its total
	selected bool   // by --metric

	at     []int // the commit of each point, in ascending order
	points []changepoint.Point
	// reruns has the value of each run, for the commits that were run more than once.
	reruns map[int][]float64
	// inJobs has, for each commit, the values of the runs that name their job.
	inJobs map[int][]jobValue
}

type jobValue struct {
	job   string
	value float64
}

// shift returns the Shift for a move of the metric between two levels. If its direction is unknown,
// lower is assumed to be better.
func (s *series) shift(before, after float64) Shift {
	return Shift{Metric: s.name, Unit: s.unit, Before: before, After: after, Worse: after > before != (s.better == measure.Higher)}
}

// span returns the range [from, to) of the points whose commits' positions are from first to last,
// inclusive.
func (s *series) span(first, last int) (from, to int) {
	from, _ = slices.BinarySearch(s.at, first)
	to, _ = slices.BinarySearch(s.at, last+1)
	return from, to
}

// pointAt returns the metric's point at a commit, if it has one.
func (s *series) pointAt(at int) (changepoint.Point, bool) {
	if i, found := slices.BinarySearch(s.at, at); found {
		return s.points[i], true
	}
	return changepoint.Point{}, false
}

// isIn reports whether a run has a value of the metric.
func (s *series) isIn(run *ingest.Run) bool {
	return slices.ContainsFunc(run.Metrics, func(m measure.Metric) bool { return slices.Contains(s.keys, m.Key()) })
}

// pointOf returns a metric's value as a point in the unit of the series.
func (s *series) pointOf(m *measure.Metric) changepoint.Point {
	p := changepoint.Point{Value: m.Value, Samples: m.Samples, Count: m.Count, Spread: m.Spread}
	if m.Unit == s.unit {
		return p
	}
	p.Value, _ = measure.Convert(m.Value, m.Unit, s.unit)
	p.Spread, _ = measure.Convert(m.Spread, m.Unit, s.unit)
	p.Samples = slices.Clone(m.Samples)
	for i, sample := range p.Samples {
		p.Samples[i], _ = measure.Convert(sample, m.Unit, s.unit)
	}
	return p
}

// pool merges the runs of one commit into one point, whose value is their median and which has all
// their samples. A run without samples counts as one sample.
func pool(runs []changepoint.Point) changepoint.Point {
	p := changepoint.Point{Value: level(runs), Rerun: true}
	for _, run := range runs {
		p.Samples = append(p.Samples, run.Samples...)
		if len(run.Samples) == 0 {
			p.Samples = append(p.Samples, run.Value)
		}
		p.Count += cmp.Or(run.Count, 1)
		p.Spread = max(p.Spread, run.Spread)
	}
	return p
}

// level returns the median of some points' values.
func level(points []changepoint.Point) float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = p.Value
	}
	return arith.Median(values)
}
