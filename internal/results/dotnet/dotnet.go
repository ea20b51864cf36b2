// Package dotnet reads BenchmarkDotNet's JSON exports, and its summary table as printed, in Markdown
// or in CSV. It may import format and the packages below results.
package dotnet

import (
	"cmp"
	"html"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title: "BenchmarkDotNet",
	NewLineReader: func(out *format.Output) format.LineReader {
		return &tableReader{out: out, positions: format.Positions{}}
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
		out.Run("").Machine(fact, host[key].Text())
	}
	positions := format.Positions{}
	for b := range document["Benchmarks"].Objects() {
		name := b["FullName"].Text()
		if name == "" { // before version 0.10.14
			name = format.Qualify(strings.Trim(b["Namespace"].Text()+"."+b["Type"].Text()+"."+b["Method"].Text(), "."), b["Parameters"].Text())
		}
		if b["Statistics"].IsNull() {
			out.LeaveOut(name, "it failed")
			continue
		}
		job := ""
		if m := jobInDisplayInfo.FindStringSubmatch(b["DisplayInfo"].Text()); m != nil {
			job = "job=" + generatedJobName.ReplaceAllString(m[1], "Job")
		}
		stats := b["Statistics"].Object()
		timing := positions.Number(out, measure.Metric{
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

func allocated(timing measure.Metric, bytes float64) measure.Metric {
	return measure.Metric{Name: timing.Name + " Allocated", Params: timing.Params, Unit: "B", Better: measure.Lower, Value: bytes}
}

// usualIterations is the least that the default job measures. The table does not give the number.
const usualIterations = 15

var (
	// The tables use the invariant culture unless configured otherwise. Other notations do not match.
	amountCell    = regexp.MustCompile(`^((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?) (\pL+)$`)
	cpuLine       = regexp.MustCompile(`^(.+?)(?: [\d.]+GHz)?, \d+ CPU, (\d+) logical`)
	unitSpellings = map[string]string{"KB": "KiB", "MB": "MiB", "GB": "GiB", "m": "min"}
)

// tableReader reads the summary. The columns in front of Mean say what was measured.
type tableReader struct {
	out       *format.Output
	columns   []string // nil before the first table
	separator byte     // 0 for a table drawn with bars
	cpu, cpus string
	positions format.Positions // the tables of several classes do not name their class
}

func (r *tableReader) Line(text string) {
	if m := format.MatchAround("CPU, ", cpuLine, text); m != nil {
		r.cpu, r.cpus = m[1], m[2]
	} else if strings.Contains(text, "Method") && strings.Contains(text, "Mean") && r.header(text) {
		return
	} else if r.columns != nil {
		r.row(split(text, r.separator))
	}
}

func split(text string, separator byte) []string {
	if separator != 0 {
		cells, _ := textio.SplitRow(text, separator)
		return cells
	}
	cells := format.Cells(text)
	for i, cell := range cells {
		cells[i] = html.UnescapeString(strings.Trim(cell, "*"))
	}
	return cells
}

// header starts a table, and reports whether text is its header.
func (r *tableReader) header(text string) bool {
	for _, separator := range []byte{0, ',', ';'} {
		cells := split(text, separator)
		if method := slices.Index(cells, "Method"); method >= 0 && slices.Index(cells, "Mean") > method && textio.FindColumn(cells, "Error", "StdDev", "Allocated") >= 0 {
			r.columns, r.separator = cells, separator
			return true
		}
	}
	return false
}

func (r *tableReader) row(cells []string) {
	if len(cells) != len(r.columns) {
		return
	}
	cell := func(column string) string { return textio.Row{Cells: cells}.Cell(slices.Index(r.columns, column)) }
	name := strings.Trim(cell("Method"), "'")
	if strings.Trim(name, "-: ") == "" {
		return
	}
	mean := amountCell.FindStringSubmatch(cell("Mean"))
	if mean == nil {
		r.out.LeaveOut(name, "it failed, or its mean is not written like 1,234.5 ns; use the JSON exporter")
		return
	}
	r.out.Claim(formatName)
	r.out.Run("").Machine("cpu", r.cpu)
	r.out.Run("").Machine("cpus", r.cpus)
	var params []string
	for i, column := range r.columns[:slices.Index(r.columns, "Mean")] {
		if column != "Method" {
			params = append(params, column+"="+generatedJobName.ReplaceAllString(cells[i], "Job"))
		}
	}
	timing := r.positions.Number(r.out, measure.Metric{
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
	return format.In(target, format.GroupedFloat(m[1]), cmp.Or(unitSpellings[m[2]], m[2]))
}

func (*tableReader) Finish() {}
