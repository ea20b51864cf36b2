// Package criterion reads Criterion.rs: its printed output, the messages of cargo criterion, and
// the files under target/criterion. It may import format, cargo and the layers below results.
package criterion

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/cargo"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "Criterion",
	NewLineReader:   func(out *format.Output) format.LineReader { return &reader{out: out} },
	Landmarks:       format.Patterns(`Benchmarking .+: (?:Warming up|Collecting|Analyzing)`),
	NewObjectReader: format.EachObject(readObject),
	JSONKeys:        []string{`"unit"`, `"mean"`, `"point_estimate"`},
	ReadFolder:      readFolder,
}

// defaultSamples is how many samples Criterion takes unless told otherwise. A wrong guess does not
// change the standard error, which is what the printed interval gives.
const defaultSamples = 100

var (
	progressLine = regexp.MustCompile(`^Benchmarking (.+): (?:Collecting (\d+) samples|Analyzing)`)
	estimateLine = regexp.MustCompile(`^(.*?)\s*time:\s+\[(\S+) (\pL+) (\S+) (\pL+) (\S+) (\pL+)\]`)
	damagedLine  = regexp.MustCompile(`time:   \[\d[^%]*$`)
)

type reader struct {
	out       *format.Output
	binary    string
	announced string // the name in the last progress line
	previous  string // the last line with text: a long name has a line to itself
	samples   int
}

func (r *reader) Line(text string) {
	if name := cargo.BinaryName(text); name != "" {
		r.binary = name
	} else if m := format.MatchIfPrefix("Benchmarking ", progressLine, text); m != nil {
		r.announced, r.samples = m[1], cmp.Or(format.Int(m[2]), r.samples)
	} else if strings.Contains(text, "[") && strings.Contains(text, "time: ") {
		r.timeLine(text)
	} else if text != "" {
		r.previous = text
	}
}

func (r *reader) timeLine(text string) {
	if m := estimateLine.FindStringSubmatch(text); m != nil {
		r.add(m)
	} else if damagedLine.MatchString(text) {
		r.out.Warnf("the line %.80q is cut off and left out", text)
	}
}

// add adds a metric from the submatches of estimateLine: an estimate between the bounds of its 95%
// interval. Each of the three numbers has its own unit.
func (r *reader) add(m []string) {
	r.out.Claim("criterion")
	unit := "ns"
	if measure.DimensionOf(m[5]).Of != measure.Seconds { // a custom measurement, such as cycles
		unit = m[5]
	}
	number := func(i int) float64 { return format.ConvertTo(unit, format.Float(m[i]), m[i+1]) }
	count := max(cmp.Or(r.samples, defaultSamples), 2)
	r.out.Add(measure.Metric{
		Name: cmp.Or(m[1], r.announced, r.previous), Params: r.binary, Unit: unit, Better: measure.Lower,
		Value: number(4), Count: count, Spread: format.StdDevFromInterval((number(6)-number(2))/2, 0.95, count),
	})
	r.announced, r.previous, r.samples = "", "", 0
}

func (*reader) Finish() {}

// readObject reads a message of cargo criterion or an estimates.json, and reports whether o is one.
// Cargo's other messages are accepted and ignored.
func readObject(out *format.Output, o format.Object) bool {
	switch reason := o["reason"].Text(); {
	case reason == "benchmark-complete":
		readMessage(out, o)
	case reason == "group-complete" || strings.HasPrefix(reason, "compiler-") || strings.HasPrefix(reason, "build-"):
	case isEstimates(o):
		out.Claim("criterion")
		out.Add(estimatesMetric(nameFromPath(out.FileName()), o, nil))
	default:
		return false
	}
	return true
}

// readMessage reads a line of cargo criterion --message-format=json.
func readMessage(out *format.Output, o format.Object) {
	out.Claim("criterion")
	typical := o["typical"].Object()
	if typical == nil {
		typical = o["mean"].Object()
	}
	m := measure.Metric{
		Name: o["id"].Text(), Unit: cmp.Or(typical["unit"].Text(), o["unit"].Text()), Better: measure.Lower, Value: typical["estimate"].Float(),
	}
	if m.Unit == o["unit"].Text() {
		m.Samples = perIteration(o["measured_values"].Floats(), o["iteration_count"].Floats())
	}
	out.Add(m)
}

// perIteration divides the total of each sample by its number of iterations, in place. It returns
// nil if the lengths differ.
func perIteration(totals, iterations []float64) []float64 {
	if len(totals) != len(iterations) {
		return nil
	}
	for i := range totals {
		totals[i] /= iterations[i]
	}
	return totals
}
