package results

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"slices"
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
	columns   []csvColumn // parallel to layout.values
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

func (r *csvReader) row(row textio.Row) error {
	if isNote(row) {
		return nil
	}
	if slices.ContainsFunc(r.values, func(column int) bool { return !r.claimed() && isNumber(row.Cell(column)) }) {
		r.claim("csv")
	}
	if err := r.checkWidth(row); err != nil {
		return err
	}
	run, err := r.run(row)
	if run == nil {
		return err
	}
	scope := r.scope(row)
	failed := slices.Contains([]string{"failed", "fail", "failure", "error", "timeout", "crashed"}, strings.ToLower(row.Cell(r.status)))
	for i, column := range r.values {
		cell := row.Cell(column)
		if n, ok := parseNumber(cell); ok && !failed {
			key := seriesKey{scope, cmp.Or(n.unit, row.Cell(r.unit)), row.Cell(r.better), i}
			r.record(run, key, n, place{row.Line, cell})
		} else {
			r.columns[i].reject(place{row.Line, cell}, ok)
		}
	}
	return nil
}

// isNote reports whether a row is a comment, a rule or a lone remark below the table.
func isNote(row textio.Row) bool {
	first := row.Cell(0)
	return strings.HasPrefix(first, "# ") || (!isHash(first) && !slices.ContainsFunc(row.Cells[1:], hasText))
}

func isNumber(cell string) bool {
	if cell == "" || (cell[0] >= 'A' && cell[0] <= 'z') { // spares the units of a long file the patterns
		return false
	}
	_, ok := parseNumber(cell)
	return ok
}

func hasText(cell string) bool { return cell != "" && !strings.Contains(cell, "---") }

// checkWidth catches a number that an unquoted comma has split in two.
func (r *csvReader) checkWidth(row textio.Row) error {
	spills := len(row.Cells) > len(r.titles) && slices.ContainsFunc(row.Cells[len(r.titles):], hasText)
	if spills || (r.separator == ',' && slices.Contains(r.values, r.unit-1) && isNumber(row.Cell(r.unit))) {
		return usage.Errorf("line %d does not fit the header: %q; put quotes round a value that has %q in it, or write 1234.5",
			row.Line, strings.Join(row.Cells, string(r.separator)), r.separator)
	}
	return nil
}

var (
	commitLink  = regexp.MustCompile(`/commits?/([0-9a-fA-F]{7,40})\b`)
	mangledHash = regexp.MustCompile(`^\d(?:[.,]\d+)?[eE]\+\d+$`)
	summaryRows = strings.Fields("total totals sum average mean median min max")
)

// run returns the run that a row belongs to, or nil for a row that sums up the others.
func (r *csvReader) run(row textio.Row) (*csvRun, error) {
	written := row.Cell(r.commit)
	if run := r.runOf[written]; run != nil {
		return run, nil
	}
	commit := written
	if m := commitLink.FindStringSubmatch(commit); m != nil {
		commit = m[1]
	}
	switch {
	case r.commit >= 0 && slices.Contains(summaryRows, strings.ToLower(strings.TrimSuffix(cmp.Or(commit, row.Cell(0)), ":"))):
		return nil, nil
	case commit == "" && r.commit >= 0:
		return nil, usage.Errorf("line %d names no commit; fill in the %q column on every row", row.Line, r.titles[r.commit])
	case mangledHash.MatchString(commit):
		return nil, usage.Errorf("line %d: a spreadsheet has turned a hash into the number %s; format the %q column as text and enter it again",
			row.Line, commit, r.titles[r.commit])
	}
	commit = strings.Clone(normalizeCommit(commit))
	if r.runOf[commit] == nil {
		r.runOf[commit] = &csvRun{commit: commit}
		r.runs = append(r.runs, r.runOf[commit])
	}
	r.runOf[strings.Clone(written)] = r.runOf[commit]
	return r.runOf[commit], nil
}

func (r *csvReader) scope(row textio.Row) string {
	if len(r.names) == 1 {
		return row.Cell(r.names[0])
	}
	var parts []string
	for _, column := range r.names {
		if cell := row.Cell(column); cell != "" {
			parts = append(parts, cell)
		}
	}
	return strings.Join(parts, "/")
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
					m.Value = snap(v.value * 1000)
				}
				r.addTo(&builder, m, "")
			}
		}
		if run.values = nil; len(builder.entries) > 0 {
			r.history = append(r.history, builder.finish())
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
