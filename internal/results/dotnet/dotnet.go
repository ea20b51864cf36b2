// Package dotnet reads BenchmarkDotNet's JSON exports, and its summary table as printed, in
// Markdown or in CSV. It may import format and the layers below results.
package dotnet

import (
	"cmp"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title: "BenchmarkDotNet",
	NewLineReader: func(out *format.Output) format.LineReader {
		return &tableReader{out: out, duplicates: format.Duplicates{}}
	},
	Landmarks:       format.Patterns(`BenchmarkDotNet[ =]v\d`),
	NewObjectReader: format.EachObject(readJSON),
	JSONKeys:        []string{`"HostEnvironmentInfo"`},
}

const formatName = "benchmarkdotnet"

var (
	// DisplayInfo is "Type.Method: job [parameters]".
	jobInDisplayInfo = regexp.MustCompile(`: ([^:\[]+?)(?: \[.*\])?$`)
	// A job without a name gets a random one.
	generatedJobName = regexp.MustCompile(`Job-[A-Z]{6}`)
)

func readJSON(out *format.Output, document format.Object) bool {
	if !document.Has("HostEnvironmentInfo") || !document.Has("Benchmarks") {
		return false
	}
	out.Claim(formatName)
	host := document["HostEnvironmentInfo"].Object()
	for fact, key := range map[string]string{"cpu": "ProcessorName", "cpus": "LogicalCoreCount", "arch": "Architecture", "os": "OsVersion", "runtime": "RuntimeVersion"} {
		out.Run("").AddMachineFact(fact, host[key].Text())
	}
	duplicates := format.Duplicates{}
	for b := range document["Benchmarks"].Objects() {
		name := b["FullName"].Text()
		if name == "" { // before version 0.10.14
			name = format.Qualify(strings.Trim(b["Namespace"].Text()+"."+b["Type"].Text()+"."+b["Method"].Text(), "."), b["Parameters"].Text())
		}
		if b["Statistics"].IsNull() {
			out.WarnLeftOut(name, "it failed")
			continue
		}
		job := ""
		if m := jobInDisplayInfo.FindStringSubmatch(b["DisplayInfo"].Text()); m != nil {
			job = "job=" + generatedJobName.ReplaceAllString(m[1], "Job")
		}
		stats := b["Statistics"].Object()
		timing := duplicates.Number(out, measure.Metric{
			Name: name, Params: job, Unit: "ns", Better: measure.Lower,
			Value: stats["Mean"].Float(), Samples: stats["OriginalValues"].Floats(), Count: stats["N"].Int(), Spread: stats["StandardDeviation"].Float(),
		})
		out.Add(timing)
		// Old versions write zeros when the memory diagnoser is off.
		if memory := b["Memory"].Object(); !memory["BytesAllocatedPerOperation"].IsNull() && memory["TotalOperations"].Text() != "0" {
			out.Add(allocated(timing, memory["BytesAllocatedPerOperation"].Float()))
		}
	}
	return true
}

// allocated returns the memory metric that goes with a timing.
func allocated(timing measure.Metric, bytes float64) measure.Metric {
	return measure.Metric{Name: timing.Name + " Allocated", Params: timing.Params, Unit: "B", Better: measure.Lower, Value: bytes}
}

// usualIterations is the default job's minimum number of iterations. It is assumed for the
// summary table, which does not give the number.
const usualIterations = 15

var (
	// A table can use the user's locale. This matches a comma that cannot be between thousands.
	decimalComma  = regexp.MustCompile(`^(?:0,\d|[\d. ]+,(?:\d{1,2}|\d{4,})\b|\d+\.\d{3},\d)`)
	groupingMark  = regexp.MustCompile(`[. ](\d{3})`)
	amountCell    = regexp.MustCompile(`^((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) (\pL+)$`)
	timeCell      = regexp.MustCompile(`^[\d,.]+ \pL?s$`)
	unitInTitle   = regexp.MustCompile(`^(\w+) \[(\pL+)\]$`)
	cpuLine       = regexp.MustCompile(`^(.+?)(?: [\d.]+GHz)?, \d+ CPU, (\d+) logical`)
	unitSpellings = map[string]string{"KB": "KiB", "MB": "MiB", "GB": "GiB", "m": "min"}
)

// tableReader reads the summary. The columns in front of Mean say what was measured.
type tableReader struct {
	out          *format.Output
	columns      []string // nil before the first table
	units        []string // by column: a space and the unit in its title, or ""
	separator    byte     // 0 for a table drawn with bars
	decimalComma bool     // a row of this table has shown one
	cpu, cpus    string
	duplicates   format.Duplicates // the tables of several classes do not name their class
}

func (r *tableReader) Line(text string) {
	if m := format.MatchIfContains("CPU, ", cpuLine, text); m != nil {
		r.cpu, r.cpus = m[1], m[2]
	} else if strings.Contains(text, "Method") && strings.Contains(text, "Mean") && r.header(text) {
		return
	} else if r.columns != nil {
		r.row(split(text, r.separator))
	}
}

// split returns the cells of a CSV row or, if separator is 0, of a row drawn with bars. It returns
// nil for text without bars.
func split(text string, separator byte) []string {
	if separator != 0 {
		cells, _ := textio.SplitRow(text, separator)
		return cells
	}
	if !strings.Contains(text, "|") {
		return nil
	}
	// Old versions draw no bar at the left. A bar inside a cell is escaped.
	cells := format.Cells("|" + strings.ReplaceAll(strings.TrimPrefix(text, "|"), `\|`, "&#124;"))
	for i, cell := range cells {
		cells[i] = html.UnescapeString(strings.Trim(cell, "*"))
	}
	return cells
}

// header reports whether text is the header of a summary table, and if so starts that table.
func (r *tableReader) header(text string) bool {
	for _, separator := range []byte{0, ',', ';'} {
		columns := split(text, separator)
		units := make([]string, len(columns))
		for i, title := range columns {
			if m := unitInTitle.FindStringSubmatch(title); m != nil {
				columns[i], units[i] = m[1], " "+m[2]
			}
		}
		if method := slices.Index(columns, "Method"); method >= 0 && slices.Index(columns, "Mean") > method && textio.FindColumn(columns, "Error", "StdDev", "Allocated") >= 0 {
			r.columns, r.units, r.separator, r.decimalComma = columns, units, separator, false
			return true
		}
	}
	return false
}

// cell returns a row's cell in the named column, or "" if there is none. A number gets a decimal
// point in place of a decimal comma, and the unit from the column's title if that has one.
func (r *tableReader) cell(cells []string, column string) string {
	i := slices.Index(r.columns, column)
	text := textio.Row{Cells: cells}.Cell(i)
	if r.decimalComma && column != "Method" {
		text = strings.Replace(groupingMark.ReplaceAllString(text, "$1"), ",", ".", 1)
	}
	if arith.Finite(format.GroupedFloat(text)) {
		return text + r.units[i]
	}
	return text
}

// row adds a row's mean time and allocated memory. It warns of a benchmark that failed or a row
// that cannot be read, and ignores other lines.
func (r *tableReader) row(cells []string) {
	if len(cells) == len(r.columns) && slices.ContainsFunc(cells[slices.Index(r.columns, "Mean"):], decimalComma.MatchString) {
		r.decimalComma = true
	}
	cell := func(column string) string { return r.cell(cells, column) }
	name := strings.Trim(cell("Method"), "'")
	switch {
	case strings.Trim(name, "-: ") == "":
		return
	case len(cells) != len(r.columns):
		if slices.ContainsFunc(cells, timeCell.MatchString) {
			r.out.WarnLeftOut(name, "its row does not fit the header")
		}
		return
	case cell("Mean") == "NA":
		r.out.Claim(formatName)
		r.out.WarnLeftOut(name, "it failed")
		return
	case !amountCell.MatchString(cell("Mean")):
		r.out.WarnLeftOut(name, "its mean is not written like 1,234.5 ns; use the JSON exporter")
		return
	}
	r.out.Claim(formatName)
	r.out.Run("").AddMachineFact("cpu", r.cpu)
	r.out.Run("").AddMachineFact("cpus", r.cpus)
	var params []string
	for i, column := range r.columns[:slices.Index(r.columns, "Mean")] {
		if column != "Method" {
			params = append(params, column+"="+generatedJobName.ReplaceAllString(cells[i], "Job"))
		}
	}
	timing := r.duplicates.Number(r.out, measure.Metric{
		Name: name, Params: measure.JoinParams(params...), Unit: "ns", Better: measure.Lower, Value: amount("ns", cell("Mean")),
	})
	if cell("Error") != "" { // the half-width of a 99.9% confidence interval
		timing.Count, timing.Spread = usualIterations, format.StdDevFromInterval(amount("ns", cell("Error")), 0.999, usualIterations)
	}
	r.out.Add(timing)
	if size := cell("Allocated"); size != "" && size != "NA" {
		r.out.Add(allocated(timing, amount("B", size)))
	}
}

// amount returns a cell such as "1.5 KB" in the target unit, or NaN.
func amount(target, cell string) float64 {
	if cell == "-" {
		return 0
	}
	m := amountCell.FindStringSubmatch(cell)
	if m == nil {
		return math.NaN()
	}
	return format.ConvertTo(target, format.GroupedFloat(m[1]), cmp.Or(unitSpellings[m[2]], m[2]))
}

func (*tableReader) Finish() {}
