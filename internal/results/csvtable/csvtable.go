// Package csvtable reads results from CSV and TSV as spreadsheets save them: in long form, with the
// columns commit, metric and value, or in wide form, with a column for each metric. It may import
// format and the layers below results.
package csvtable

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// Format is the entry for the registry.
var Format = format.Format{Title: "CSV and TSV", ReadTable: readTable}

func readTable(out *format.Output, head []byte, text io.Reader) (bool, error) {
	l := findHeader(head)
	if l == nil || !holdsResults(head, l) {
		return false, nil
	}
	return true, readCSV(out, text, l)
}

// A rowKey is what a row's repeats have in common.
type rowKey struct{ commit, scope string }

// A csvReader keeps each value in a few bytes until the end of the file. Only then is it known
// whether the file writes a decimal point or a decimal comma.
type csvReader struct {
	out *format.Output
	*layout
	separator byte
	series    []csvSeries
	seriesOf  map[seriesKey]int32
	runs      []*csvRun
	runOf     map[string]*csvRun
	columns   []csvColumn // parallel to layout.values
	firstRows map[rowKey][]string
}

type seriesKey struct {
	scope, unit, better string
	column              int
}

type csvSeries struct {
	measure.Metric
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

// A csvColumn counts the kinds of cell in a column. In a wide table, a column is a metric only if
// most of its cells are numbers.
type csvColumn struct {
	numbers, others int
	firstError      error // the first cell that has digits but is not a number
	gaps, firstGap  int
}

// readCSV reads a whole table with the given layout into out. A bad row is a usage error, but only
// if the table turns out to hold results.
func readCSV(out *format.Output, text io.Reader, l *layout) error {
	table, err := textio.NewTable(text, isResultHeader)
	if err != nil {
		return err
	}
	r := &csvReader{
		out: out, layout: l, separator: table.Separator,
		seriesOf: map[seriesKey]int32{}, runOf: map[string]*csvRun{}, columns: make([]csvColumn, len(l.values)),
		firstRows: map[rowKey][]string{},
	}
	if !l.wide {
		out.Claim("csv")
	}
	var firstError error // reported only once a number shows that the table holds results
	for row, err := range table.Rows() {
		if err == nil {
			err = r.row(row)
		}
		if err != nil && !usage.Is(err) {
			return err
		}
		firstError = cmp.Or(firstError, err)
		if firstError != nil && out.Claimed() {
			return firstError
		}
	}
	return r.finish()
}

// record stores one number under its run and series, and creates the series if it is new.
func (r *csvReader) record(run *csvRun, key seriesKey, n cellNumber, at locatedCell) {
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

// describe returns the name, unit and direction of a series, as a metric with no value.
func (r *csvReader) describe(key seriesKey) measure.Metric {
	title, unit := splitUnit(r.titles[r.values[key.column]])
	name := key.scope
	if r.wide {
		name = strings.TrimPrefix(name+"/"+title, "/")
	}
	_, unitInBrackets := splitUnit(name)
	m := measure.Metric{Name: name, Unit: cmp.Or(key.unit, unit, unitInBrackets, unitOf(name))}
	switch better := strings.ToLower(key.better); {
	case strings.HasPrefix(better, "lower") || strings.HasPrefix(better, "smaller"):
		m.Better = measure.Lower
	case strings.HasPrefix(better, "higher") || strings.HasPrefix(better, "bigger"):
		m.Better = measure.Higher
	default:
		m.Better = format.GuessDirection(m.Name, m.Unit)
	}
	return m
}

// countUnusable counts a cell that gives no value. It is a missing value if its row failed, or if
// it is empty, a word such as N/A or a spreadsheet error such as #DIV/0!. Any other cell is a
// malformed number, and the first of those is kept in c.firstError.
func (c *csvColumn) countUnusable(at locatedCell, failed bool) {
	if failed || !strings.ContainsAny(at.cell, "0123456789") || strings.HasPrefix(at.cell, "#") {
		c.gaps++
		c.firstGap = cmp.Or(c.firstGap, at.line)
		return
	}
	c.others++
	if c.firstError == nil {
		c.firstError = usage.Errorf("line %d: %q is not a number; write it like 1234.5, or leave it empty for a gap", at.line, at.cell)
	}
}

// isMetric reports whether a value column holds a metric. In a wide table it must have numbers, and
// at least as many of them as malformed cells.
func (r *csvReader) isMetric(column int) bool {
	return !r.wide || (r.columns[column].numbers > 0 && r.columns[column].numbers >= r.columns[column].others)
}

// finish adds the collected values to the output, and warns of missing ones. Only now is it known
// which columns are metrics, and whether "1,234" has a decimal comma. A malformed or ambiguous
// number in a metric's column is a usage error.
func (r *csvReader) finish() error {
	for i, column := range r.columns {
		if r.isMetric(i) && column.firstError != nil {
			return column.firstError
		}
		if r.isMetric(i) && column.gaps > 0 {
			r.out.Warnf("line %d has no %q (empty, NaN or failed) and is left out; rows like it: %d", column.firstGap, r.titles[r.values[i]], column.gaps)
		}
	}
	groups, err := r.thousandsNotation()
	if err != nil {
		return err
	}
	for _, run := range r.runs {
		target := r.out.Run(run.commit)
		for _, v := range run.values {
			if series := &r.series[v.series]; r.isMetric(series.column) {
				m := series.Metric
				m.Value = v.value
				if v.notation == groups {
					m.Value = math.Round(v.value * 1000)
				}
				target.Add(m)
			}
		}
		target.Close()
		run.values = nil
	}
	return nil
}

// holdsResults reports whether the first rows have numbers in the metric columns. A listing, or a
// log with a line that looks like a header, has none.
func holdsResults(head []byte, l *layout) bool {
	trial := format.NewOutput("")
	_ = readCSV(trial, bytes.NewReader(head), l) // any error occurs again when the whole file is read
	return trial.Claimed()
}
