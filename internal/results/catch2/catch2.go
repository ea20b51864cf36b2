// Package catch2 reads the benchmarks of Catch2, versions 2 and 3, from the console and XML
// reporters. Its JSON reporter writes no benchmarks. It may import format and the layers below
// results.
package catch2

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title: "Catch2",
	NewLineReader: func(out *format.Output) format.LineReader {
		return &reader{out: out, duplicates: format.Duplicates{}}
	},
	Landmarks: format.Patterns(header, `Randomness seeded to: `, `~{79}$`),
}

const (
	header   = `benchmark name\s+samples\s+iterations\s+(estimated|est run time|mean)$`
	duration = `(\d[\d.]*(?:e[+-]\d+)?) ([num]?s|m)`
)

var (
	headerLine = regexp.MustCompile("^" + header)
	// A benchmark has three rows: samples, iterations and estimated time; the mean and its bounds;
	// the deviation and its bounds. With --benchmark-no-analysis there is one, which ends in the mean.
	countsRow   = regexp.MustCompile(`^(?:(.*?)\s+)?(\d+)\s+\d+\s+` + duration + `(?: |$)`)
	estimateRow = regexp.MustCompile(`^(?:(.*?)\s+)?` + duration + `\s+\S+ \w+\s+\S+ \w+$`)
	failedRow   = regexp.MustCompile(`^(.*?)\s*(?:\d+\s+\d+\s+\S+ \w+\s+)?Benchmark failed \(`)
	failedTotal = regexp.MustCompile(`^test cases:.* [1-9]\d* failed(?: \||$)`)
)

// A state is the reader's position in a test case's console output.
type state int

const (
	outside state = iota
	inTitle       // between two rules: the test case and its sections
	inHeader
	inName // a long name is wrapped over several rows
	beforeMean
	beforeDeviation
)

type reader struct {
	out        *format.Output
	duplicates format.Duplicates
	state      state
	noAnalysis bool
	title      []string // the lines since the last rule
	testCase   string
	current    measure.Metric
	xml        xmlPath
}

func (r *reader) Line(text string) {
	switch {
	case strings.HasPrefix(text, "<"):
		r.xmlLine(text)
	case strings.HasPrefix(text, "Randomness seeded to: "): // another invocation, whose results are repeats
		clear(r.duplicates)
	case isRule(text, "-"):
		r.rule()
	case isRule(text, "="):
		r.endBenchmark()
		r.state = outside
	case format.MatchIfPrefix("benchmark name", headerLine, text) != nil:
		r.state, r.noAnalysis = inHeader, strings.HasSuffix(text, " mean")
	case len(r.duplicates) > 0 && format.MatchIfPrefix("test cases:", failedTotal, text) != nil:
		r.out.Warnf("some tests failed, so their benchmarks may be missing")
		r.out.Run("").Fail()
	case r.state == inTitle && len(r.title) < maxTitleLines:
		r.title = append(r.title, text)
	case r.state >= inName:
		r.row(text)
	}
}

const maxTitleLines = 20

// isRule reports whether text is a horizontal line drawn with mark.
func isRule(text, mark string) bool {
	return len(text) >= 40 && strings.HasPrefix(text, mark) && strings.Trim(text, mark) == ""
}

// rule handles a line of dashes, which ends the table's header, ends a test case's title, or ends
// the table and starts the next title.
func (r *reader) rule() {
	switch {
	case r.state == inHeader:
		r.state = inName
	case r.state == inTitle && len(r.title) < maxTitleLines && !slices.Contains(r.title, ""):
		r.state, r.testCase = outside, strings.Join(r.title, " / ")
	default:
		r.endBenchmark()
		r.state, r.title = inTitle, nil
	}
}

// row reads one line of the console table. A benchmark takes three lines: its counts, its mean and
// its deviation. Its name may be wrapped over any of them. A "Benchmark failed" line marks the run
// as failed.
func (r *reader) row(text string) {
	estimate := format.MatchIfContains("s ", estimateRow, text)
	if estimate == nil {
		estimate = format.MatchIfContains(" m ", estimateRow, text)
	}
	if m := format.MatchIfContains("Benchmark failed (", failedRow, text); m != nil {
		r.extendName(m[1])
		r.fail()
		r.state = inName
	} else if estimate != nil && r.state == beforeMean {
		r.extendName(estimate[1])
		r.current.Value, r.state = nanoseconds(estimate[2], estimate[3]), beforeDeviation
	} else if estimate != nil && r.state == beforeDeviation {
		r.extendName(estimate[1])
		r.current.Spread = nanoseconds(estimate[2], estimate[3])
		r.endBenchmark()
	} else if estimate != nil {
		r.out.Warnf("the row %.80q is left out: no benchmark's name comes before it", text)
	} else if m := countsRow.FindStringSubmatch(text); m != nil {
		r.startBenchmark(m)
	} else if r.state == inName && text == "" {
		r.current.Name = ""
	} else if r.state == inName {
		r.extendName(text)
	}
}

// startBenchmark takes the submatches of countsRow. It first ends any unfinished benchmark.
func (r *reader) startBenchmark(counts []string) {
	if r.state != inName {
		r.endBenchmark()
	}
	r.extendName(counts[1])
	r.current.Count, r.state = format.Int(counts[2]), beforeMean
	if r.noAnalysis {
		r.current.Value, r.current.Count, r.state = nanoseconds(counts[3], counts[4]), 1, beforeDeviation
		r.endBenchmark()
	}
}

// extendName appends the next part of a wrapped name to the current benchmark's. Catch2 wraps at a
// space, which it drops, or beside punctuation.
func (r *reader) extendName(part string) {
	const longestName = 1000
	part, _, _ = strings.Cut(part, "    ") // after the column's padding comes what the benchmark printed
	name := r.current.Name
	switch {
	case part == "" || len(name) > longestName:
	case name == "" || strings.ContainsAny(name[len(name)-1:], `/\-.=*&+`) || part[0] == '<' || strings.HasSuffix(name, "::"):
		r.current.Name += part
	default:
		r.current.Name += " " + part
	}
}

// endBenchmark adds the current benchmark if its mean has been read, or warns if its rows stop
// before that. It then resets r.current.
func (r *reader) endBenchmark() {
	switch r.state {
	case beforeMean:
		r.out.WarnLeftOut(r.current.Name, "its rows are cut off")
	case beforeDeviation:
		r.add(r.testCase)
	default:
		r.current = measure.Metric{}
		return
	}
	r.current, r.state = measure.Metric{}, inName
}

func (r *reader) add(testCase string) {
	r.out.Claim("catch2")
	m := r.current
	m.Params, m.Unit, m.Better = testCase, "ns", measure.Lower
	if m.Spread == 0 { // the deviation is missing
		m.Count = 1
	}
	r.out.Add(r.duplicates.Number(r.out, m))
}

// fail warns that the current benchmark failed, and marks the run as failed.
func (r *reader) fail() {
	r.out.Claim("catch2")
	r.out.WarnLeftOut(r.current.Name, "it failed")
	r.out.Run("").Fail()
	r.current = measure.Metric{}
}

func nanoseconds(number, unit string) float64 {
	if unit == "m" {
		unit = "min"
	}
	return format.ConvertTo("ns", format.Float(number), unit)
}

func (r *reader) Finish() {
	if r.xml.inBenchmark {
		r.out.WarnLeftOut(r.current.Name, "its XML is cut off")
	}
	r.endBenchmark()
}
