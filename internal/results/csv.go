package results

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"strings"

	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// A csvReader keeps each value in a few bytes until the end of the file, which settles how
// its numbers are written.
type csvReader struct {
	*collector
	*layout
	separator byte
	series    []csvSeries
	seriesOf  map[seriesKey]int32
	runs      []*csvRun
	runOf     map[string]*csvRun
	columns   []csvColumn             // parallel to layout.values
	firstRows map[scopedName][]string // by commit and scope
}

type seriesKey struct {
	scope, unit, better string
	column              int
}

type csvSeries struct {
	Metric
	column    int
	notations notations
}

type csvRun struct {
	commit string
	values []csvValue
}

type csvValue struct {
	value    float64
	series   int32
	notation notation
}

// A csvColumn counts what a column holds: in a wide table only those of numbers are metrics.
type csvColumn struct {
	numbers, others int
	fault           error // the first cell that has digits but is no number
	gaps, firstGap  int
}

func readCSV(c *collector, text io.Reader, l *layout) error {
	table, err := textio.NewTable(text, isResultHeader)
	if err != nil {
		return err
	}
	r := &csvReader{
		collector: c, layout: l, separator: table.Separator,
		seriesOf: map[seriesKey]int32{}, runOf: map[string]*csvRun{}, columns: make([]csvColumn, len(l.values)),
		firstRows: map[scopedName][]string{},
	}
	if !l.wide {
		c.claim("csv")
	}
	var fault error // it counts once a number shows that the table holds results
	for row, err := range table.Rows() {
		if err == nil {
			err = r.row(row)
		}
		if err != nil && !usage.Is(err) {
			return err
		}
		if fault = cmp.Or(fault, err); fault != nil && c.claimed() {
			return fault
		}
	}
	return r.finish()
}

func (r *csvReader) record(run *csvRun, key seriesKey, n cellNumber, at place) {
	i, seen := r.seriesOf[key]
	if !seen {
		i = int32(len(r.series))
		r.seriesOf[key] = i
		r.series = append(r.series, csvSeries{Metric: r.describe(key), column: key.column})
	}
	r.columns[key.column].numbers++
	r.series[i].notations.note(n.notation, at)
	run.values = append(run.values, csvValue{n.value, i, n.notation})
}

func (r *csvReader) describe(key seriesKey) Metric {
	title, unit := splitUnit(r.titles[r.values[key.column]])
	name := key.scope
	if r.wide {
		name = strings.TrimPrefix(name+"/"+title, "/")
	}
	_, unitInBrackets := splitUnit(name)
	m := Metric{Name: name, Unit: cmp.Or(key.unit, unit, unitInBrackets, unitOf(name))}
	switch better := strings.ToLower(key.better); {
	case strings.HasPrefix(better, "lower") || strings.HasPrefix(better, "smaller"):
		m.Better = Lower
	case strings.HasPrefix(better, "higher") || strings.HasPrefix(better, "bigger"):
		m.Better = Higher
	default:
		m.Better = guessDirection(m.Name, m.Unit)
	}
	return m
}

// reject notes a cell that gives no value. A word such as NaN, N/A or failed is a gap.
func (c *csvColumn) reject(at place, failed bool) {
	if failed || !strings.ContainsAny(at.cell, "0123456789") || strings.HasPrefix(at.cell, "#") {
		c.gaps++
		c.firstGap = cmp.Or(c.firstGap, at.line)
		return
	}
	if c.others++; c.fault == nil {
		c.fault = usage.Errorf("line %d: %q is not a number; write it like 1234.5, or leave it empty for a gap", at.line, at.cell)
	}
}

func (r *csvReader) isMetric(column int) bool {
	return !r.wide || (r.columns[column].numbers > 0 && r.columns[column].numbers >= r.columns[column].others)
}

func (r *csvReader) finish() error {
	for i, column := range r.columns {
		if r.isMetric(i) && column.fault != nil {
			return column.fault
		}
		if r.isMetric(i) && column.gaps > 0 {
			r.warnf("line %d has no %q (empty, NaN or failed) and is left out; rows like it: %d", column.firstGap, r.titles[r.values[i]], column.gaps)
		}
	}
	groups, err := r.groupingMark()
	if err != nil {
		return err
	}
	var builder runBuilder
	for _, run := range r.runs {
		builder.reset(run.commit)
		for _, v := range run.values {
			if series := &r.series[v.series]; r.isMetric(series.column) {
				m := series.Metric
				if m.Value = v.value; v.notation == groups {
					m.Value = math.Round(v.value * 1000)
				}
				r.addTo(&builder, m, "")
			}
		}
		if run.values = nil; len(builder.entries) > 0 {
			r.history = append(r.history, builder.finish())
		} else if run.commit != "" {
			r.failed = append(r.failed, run.commit)
		}
	}
	return nil
}

// holdsResults tells a wide table of results from a listing, or from a line of a log that looks
// like a header, by whether its first rows have numbers.
func holdsResults(head []byte, l *layout) bool {
	var trial collector
	_ = readCSV(&trial, bytes.NewReader(head), l) // a fault shows again in the real reading
	return trial.claimed()
}
