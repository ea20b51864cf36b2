// Package pytest reads pytest-benchmark's --benchmark-json, its saved runs and its printed table.
// It may import format and the layers below results.
package pytest

import (
	"cmp"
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
	Title:           "pytest-benchmark",
	NewLineReader:   func(out *format.Output) format.LineReader { return &reader{out: out} },
	Landmarks:       format.Patterns(header),
	NewObjectReader: format.EachObject(readJSON),
	JSONKeys:        []string{`"benchmarks"`, `"machine_info"`},
}

const formatName = "pytest-benchmark"

func readJSON(out *format.Output, document format.Object) bool {
	if !document.Has("benchmarks") || !document.Has("machine_info") && !document["benchmarks"].First().Has("stats") {
		return false
	}
	out.Claim(formatName)
	run := out.Run(format.HashOrNone(document["commit_info"].Object()["id"].Text()))
	machine := document["machine_info"].Object()
	cpu := machine["cpu"].Object()
	run.AddMachineFact("cpu", cmp.Or(cpu["brand_raw"].Text(), cpu["brand"].Text()))
	run.AddMachineFact("cpus", cpu["count"].Text())
	run.AddMachineFact("arch", machine["machine"].Text())
	run.AddMachineFact("os", strings.TrimSpace(machine["system"].Text()+" "+machine["release"].Text()))
	run.AddMachineFact("python", strings.TrimSpace(machine["python_implementation"].Text()+" "+machine["python_version"].Text()))
	duplicates := format.Duplicates{}
	for b := range document["benchmarks"].Objects() {
		stats := b["stats"].Object()
		m := measure.Metric{
			Name: cmp.Or(b["fullname"].Text(), b["name"].Text()), Unit: "s", Better: measure.Lower,
			Value: stats["mean"].Float(), Count: stats["rounds"].Int(), Spread: stats["stddev"].Float(),
		}
		if data := stats["data"].Floats(); len(data) >= m.Count && arith.Finite(format.Mean(data)) {
			m.Samples = data
		}
		run.Add(duplicates.Number(out, m))
	}
	return true
}

const header = `Name \(time in (\S+)\)\s+(.+)`

var (
	headerLine = regexp.MustCompile("^" + header)
	ratio      = regexp.MustCompile(` \((?:[\d.]+|>1000\.0|inf)\)`)
	opsUnit    = regexp.MustCompile(` \(\w?ops/s\)`)
	groupTitle = regexp.MustCompile(`^-+ benchmark(?: '(.*)')?: \d+ tests? -+$`)
	failures   = regexp.MustCompile(`^(?:=+ )?(\d+ failed|\d.*, \d+ errors?|\d+ errors?)\b.* in [\d.]+s`)
)

type reader struct {
	out        *format.Output
	group      string
	unit       string
	columns    []string // nil before the first table
	rules      int      // the lines of dashes since the header; the second ends the table
	duplicates format.Duplicates
}

func (r *reader) Line(text string) {
	if m := format.MatchIfPrefix("Name (", headerLine, text); m != nil {
		r.unit, r.columns, r.rules, r.duplicates = m[1], strings.Fields(opsUnit.ReplaceAllString(m[2], "")), 0, format.Duplicates{}
	} else if m := format.MatchIfContains("- benchmark", groupTitle, text); m != nil {
		r.group = m[1]
	} else if r.columns == nil {
		return
	} else if strings.HasPrefix(text, "---") {
		r.rules++
	} else if m := format.MatchIfContains(" in ", failures, text); m != nil {
		r.out.Warnf("some tests failed, so their benchmarks may be missing")
		r.out.Run("").Fail()
	} else if r.rules == 1 && text != "" {
		r.row(strings.Fields(ratio.ReplaceAllString(text, "")))
	}
}

// row adds the benchmark in a row of the table, which has been split at spaces. It warns of a row
// that starts like a result but has no time.
func (r *reader) row(fields []string) {
	nameWords := len(fields) - len(r.columns)
	cell := func(column string) string {
		if i := slices.Index(r.columns, column); i >= 0 && nameWords > 0 {
			return fields[nameWords+i]
		}
		return ""
	}
	seconds := func(column string) float64 { return format.ConvertTo("s", format.GroupedFloat(cell(column)), r.unit) }
	// --benchmark-columns can leave out the mean.
	column := textio.FindColumn(r.columns, "Mean", "Median", "Min")
	if column < 0 || !arith.Finite(seconds(r.columns[column])) {
		if len(fields) > 1 && arith.Finite(format.GroupedFloat(fields[1])) {
			r.out.WarnLeftOut(fields[0], "its line is cut off or has no time")
		}
		return
	}
	r.out.Claim(formatName)
	r.out.Add(r.duplicates.Number(r.out, measure.Metric{
		Name: strings.Join(fields[:nameWords], " "), Params: r.group, Unit: "s", Better: measure.Lower,
		Value: seconds(r.columns[column]), Count: format.Int(cell("Rounds")), Spread: seconds("StdDev"),
	}))
}

func (*reader) Finish() {}
