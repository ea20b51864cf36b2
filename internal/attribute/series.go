package attribute

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/changepoint"
	"github.com/perfprune/perfprune/internal/results"
)

// series is the values of one metric, in one unit.
type series struct {
	name, unit string
	better     results.Direction
	partOf     string
	file       string // the first that has it
	selected   bool   // by --metric

	at     []int // ascending
	points []changepoint.Point

	spelling string              // of the unit, in the latest file
	runs     []changepoint.Point // that the latest point is made of
}

// gatherSeries sorts the measurements by metric. Values in units that do not convert are
// separate series of one name.
func (a *attributor) gatherSeries(context.Context) error {
	byName, wanted := map[string][]*series{}, compileGlobs(a.options.Metrics)
	var changed complaints
	byLook := map[string]string{}
	for _, p := range a.placed {
		for i := range p.Metrics {
			m := &p.Metrics[i]
			if byName[m.Name] == nil {
				if twin := twinOf(m.Name, p.Metrics, byLook); twin != "" {
					byName[m.Name] = byName[twin]
					changed.add(p.File, m.Name, "taken for another spelling of "+strconv.Quote(twin))
				}
			}
			s, trouble := seriesFor(m, byName[m.Name])
			if s == nil {
				s = &series{name: m.Name, unit: m.Unit, partOf: m.PartOf, file: p.File, selected: len(wanted) == 0 || wanted.match(m.Name)}
				byName[m.Name], a.series = append(byName[m.Name], s), append(a.series, s)
			}
			if m.Value <= 0 && s.shouldBePositive() && a.isRecent(p.at) {
				trouble = "0 or less is taken for a result; if the run failed, leave the value out"
			}
			if s.add(p.at, m); trouble != "" && s.selected {
				changed.add(p.File, m.Name, trouble)
			}
		}
	}
	a.complain(changed)
	return cmp.Or(a.checkSelection(), a.orientSeries())
}

// twinOf notes a new name, and returns an earlier one that differs only in letter case, Unicode
// form or a full stop. Two names in one run are two metrics.
func twinOf(name string, run []results.Metric, byLook map[string]string) string {
	look := strings.ToLower(strings.TrimSuffix(norm.NFKC.String(name), "."))
	twin, seen := byLook[look]
	if !seen || slices.ContainsFunc(run, func(m results.Metric) bool { return m.Name == twin }) {
		byLook[look] = name
		return ""
	}
	return twin
}

// shouldBePositive reports whether the series is a time or a throughput that started above zero.
func (s *series) shouldBePositive() bool {
	_, isTime := results.Convert(1, s.unit, "s")
	return (isTime || s.better == results.Higher) && len(s.points) > 0 && s.points[0].Value > 0
}

// seriesFor returns the series whose unit fits a metric, if any, and what has changed about the unit.
func seriesFor(m *results.Metric, namesakes []*series) (s *series, trouble string) {
	for _, s := range namesakes {
		if s.spelling == m.Unit {
			return s, ""
		}
		if _, ok := results.Convert(1, m.Unit, s.unit); ok {
			return s, unitChange(s.spelling, m.Unit) + ", and the values are converted"
		}
		trouble = unitChange(s.spelling, m.Unit) + ", which do not convert, so each is a series of its own"
	}
	return nil, trouble
}

func unitChange(from, to string) string {
	return "the unit changes from " + cmp.Or(from, "none") + " to " + cmp.Or(to, "none")
}

// add takes the same commit again as a repeat.
func (s *series) add(at int, m *results.Metric) {
	s.better, s.spelling = cmp.Or(m.Better, s.better), m.Unit
	run := s.convert(m)
	if last := len(s.at) - 1; last >= 0 && s.at[last] == at {
		s.runs = append(s.runs, run)
		s.points[last] = pool(s.runs)
		return
	}
	s.at, s.points, s.runs = append(s.at, at), append(s.points, run), append(s.runs[:0], run)
}

func (s *series) convert(m *results.Metric) changepoint.Point {
	p := changepoint.Point{Value: m.Value, Samples: m.Samples, Count: m.Count, Spread: m.Spread}
	if m.Unit == s.unit {
		return p
	}
	p.Value, _ = results.Convert(m.Value, m.Unit, s.unit)
	p.Spread, _ = results.Convert(m.Spread, m.Unit, s.unit)
	p.Samples = slices.Clone(m.Samples)
	for i, sample := range p.Samples {
		p.Samples[i], _ = results.Convert(sample, m.Unit, s.unit)
	}
	return p
}

// pool joins the runs of one commit. A run that has no samples is one.
func pool(runs []changepoint.Point) (p changepoint.Point) {
	for _, run := range runs {
		if p.Samples = append(p.Samples, run.Samples...); len(run.Samples) == 0 {
			p.Samples = append(p.Samples, run.Value)
		}
		p.Count, p.Spread = p.Count+max(1, run.Count), max(p.Spread, run.Spread)
	}
	p.Value, p.Rerun = level(runs), true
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

// shift takes lower to be better where the direction is unknown.
func (s *series) shift(before, after float64) Shift {
	return Shift{Metric: s.name, Unit: s.unit, Before: before, After: after, Worse: after > before != (s.better == results.Higher)}
}

// span returns the indexes of the points whose commits lie from first to last.
func (s *series) span(first, last int) (from, to int) {
	from, _ = slices.BinarySearch(s.at, first)
	to, _ = slices.BinarySearch(s.at, last+1)
	return from, to
}
