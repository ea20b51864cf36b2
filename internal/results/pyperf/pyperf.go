// Package pyperf reads the JSON of pyperf and pyperformance, and the summary lines that they print.
// It may import format and the layers below results.
package pyperf

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "pyperf",
	NewLineReader:   func(out *format.Output) format.LineReader { return &reader{out: out} },
	NewObjectReader: format.EachObject(readJSON),
	JSONKeys:        []string{`"benchmarks"`, `"perf_version"`},
}

var (
	units = map[string]string{"": "s", "second": "s", "byte": "B", "integer": ""}
	facts = map[string]string{"cpu": "cpu_model_name", "cpus": "cpu_count", "os": "platform", "python": "python_version"}
)

func readJSON(out *format.Output, document format.Object) bool {
	if !document["benchmarks"].First().Has("runs") || !document.Has("version") {
		return false
	}
	out.Claim("pyperf")
	suite := document["metadata"].Object()
	for b := range document["benchmarks"].Objects() {
		// A value is stored at the highest level where it is the same throughout. Formats before
		// version 6 have "common_metadata" and "samples".
		levels := []format.Object{b["runs"].First()["metadata"].Object(), b["metadata"].Object(), b["common_metadata"].Object(), suite}
		metadata := func(key string) string {
			if i := slices.IndexFunc(levels, func(level format.Object) bool { return level.Has(key) }); i >= 0 {
				return levels[i][key].Text()
			}
			return ""
		}
		for fact, key := range facts {
			out.Run("").AddMachineFact(fact, metadata(key))
		}
		m := measure.Metric{Name: metadata("name"), Unit: units[metadata("unit")]}
		m.Better = format.GuessDirection(m.Name, m.Unit)
		var all []float64
		for run := range b["runs"].Objects() {
			// A run is one process. Its values share a memory layout and a hash seed, so they are one
			// sample. A calibration run has none.
			if values := append(run["values"].Floats(), run["samples"].Floats()...); len(values) > 0 {
				all, m.Samples = append(all, values...), append(m.Samples, format.Mean(values))
			}
		}
		m.Value = format.Mean(all)
		out.Add(m)
	}
	return true
}

// defaultProcesses is how many processes pyperf starts unless told otherwise.
const defaultProcesses = 20

var (
	summaryLine = regexp.MustCompile(`^(?:(.+): )?(?:Mean|Median) \+- std dev: ([\d.]+) (\pL+) \+- ([\d.]+) (\pL+)$`)
	titleLine   = regexp.MustCompile(`^### (.+) ###$`)
	// pyperf divides sizes by 1024, whatever it calls the unit.
	unitSpellings = map[string]string{"kB": "KiB", "MB": "MiB"}
)

type reader struct {
	out   *format.Output
	title string
	named bool // a line has named its benchmark
}

func (r *reader) Line(text string) {
	if m := format.MatchIfPrefix("### ", titleLine, text); m != nil {
		r.title = m[1]
	}
	m := format.MatchIfContains("+- std dev: ", summaryLine, text)
	// pyperformance ends by printing every result again, under a title.
	if m == nil || m[1] == "" && r.named {
		return
	}
	r.out.Claim("pyperf")
	r.named = r.named || m[1] != ""
	unit := "s"
	if measure.DimensionOf(m[3]).Of == measure.Bytes {
		unit = "B"
	}
	number := func(i int) float64 {
		return format.ConvertTo(unit, format.Float(m[i]), cmp.Or(unitSpellings[m[i+1]], m[i+1]))
	}
	r.out.Add(measure.Metric{Name: cmp.Or(m[1], r.title, "timeit"), Unit: unit, Better: measure.Lower, Value: number(2), Count: defaultProcesses, Spread: number(4)})
}

func (*reader) Finish() {}
