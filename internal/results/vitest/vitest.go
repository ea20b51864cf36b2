// Package vitest reads vitest bench: --outputJson, the JSON reporter, and the printed table. It may
// import format and the layers below results.
package vitest

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title: "vitest bench",
	NewLineReader: func(out *format.Output) format.LineReader {
		return &tableReader{out: out, duplicates: format.Duplicates{}, shown: map[string]bool{}}
	},
	Landmarks:       format.Patterns(banner, header),
	NewObjectReader: format.EachObject(readJSON),
	JSONKeys:        []string{`"benchmarks"`, `"hz"`},
}

// metric builds a metric in operations a second, which the table prints with more digits than the
// time. Margin is the half-width of a 95% confidence interval, in percent.
func metric(names []string, hz, margin float64, samples int) measure.Metric {
	return measure.Metric{
		Name: strings.Join(slices.DeleteFunc(names, func(part string) bool { return part == "" }), " > "), Unit: "ops/s", Better: measure.Higher,
		Value: hz, Count: samples, Spread: format.StdDevFromInterval(hz*margin/100, 0.95, samples),
	}
}

// add claims the file and adds m. A rate of 0 means that the benchmark failed, and is left out with
// a warning.
func add(out *format.Output, duplicates format.Duplicates, m measure.Metric) {
	out.Claim("vitest")
	m = duplicates.Number(out, m)
	if m.Value == 0 {
		out.WarnLeftOut(m.Name, "it failed or did not run")
		return
	}
	out.Add(m)
}

func readJSON(out *format.Output, document format.Object) bool {
	duplicates := format.Duplicates{}
	addGroup := func(group string, benchmarks format.Value) {
		for b := range benchmarks.Objects() {
			if b.Has("hz") || b.Has("rme") {
				add(out, duplicates, metric([]string{group, b["name"].Text()}, b["hz"].Float(), b["rme"].Float(), max(b["sampleCount"].Int(), b["df"].Int()+1)))
			}
		}
	}
	for file := range document["files"].Objects() {
		for group := range file["groups"].Objects() {
			addGroup(group["fullName"].Text(), group["benchmarks"])
		}
	}
	suites := document["testResults"].Object()
	for _, suite := range suites.Keys() {
		addGroup(suite, suites[suite])
	}
	for file := range document["testResults"].Objects() {
		readTestFile(out, duplicates, file)
	}
	return len(duplicates) > 0
}

// readTestFile reads one test file's results from the JSON reporter of version 5 and later. A
// failed test that has benchmarks marks the run as failed. Names leave out the file's folder,
// because its path is absolute.
func readTestFile(out *format.Output, duplicates format.Duplicates, file format.Object) {
	base := path.Base(strings.ReplaceAll(file["name"].Text(), `\`, "/"))
	for test := range file["assertionResults"].Objects() {
		for group := range test["benchmarks"].Objects() {
			for task := range group["tasks"].Objects() {
				rate := task["throughput"].Object()
				names := []string{base, group["name"].Text(), task["name"].Text()}
				add(out, duplicates, metric(names, rate["mean"].Float(), rate["rme"].Float(), rate["samplesCount"].Int()))
			}
		}
		if test.Has("benchmarks") && test["status"].Text() == "failed" {
			out.Warnf("the test %q failed, so its benchmarks may be missing", test["fullName"].Text())
			out.Run("").Fail()
		}
	}
}

const (
	banner = `RUN  v\d`
	header = `name\s+hz\s+min\s+max\s+mean\s`
)

var (
	bannerLine = regexp.MustCompile("^" + banner)
	headerLine = regexp.MustCompile("^" + header)
	// A heading names a file, a suite or both, followed by counts and the time taken.
	headingLine = regexp.MustCompile(`^[✓❯×]\s+(.+?)(?: \(\d+(?: tests?)?\))?(?: [\d.]+m?s)?$`)
	fileName    = regexp.MustCompile(`\.[cm]?[jt]sx?(?: > |$)`)
	// A project's name is between bars, or between spaces if the output has colour.
	projectBadge = regexp.MustCompile(`^(\S+)  `)
	rowLine      = regexp.MustCompile(`^(?:· )?(.+?)\s\s+(\d[\d,]*\.\d+)\s.*\s±([\d.]+)%\s+(\d+)(?:\s+(?:fastest|slowest|\[[\d.,]+x\]|[⇑⇓]))*$`)
	damagedRow   = regexp.MustCompile(`^· (.+?)\s\s+\d`)
)

type tableReader struct {
	out         *format.Output
	inTable     bool
	file, suite string
	duplicates  format.Duplicates
	shown       map[string]bool // the rows of this invocation, because vitest may print a table again
}

func (r *tableReader) Line(text string) {
	if format.MatchIfPrefix("RUN ", bannerLine, text) != nil { // another invocation, whose results are repeats
		clear(r.duplicates)
		clear(r.shown)
	} else if format.MatchIfPrefix("name ", headerLine, text) != nil {
		r.inTable = true
	} else if m := format.MatchIfContains("±", rowLine, text); m != nil && r.inTable {
		r.row(m)
	} else if m := format.MatchIfPrefix("· ", damagedRow, text); m != nil && r.inTable {
		r.out.WarnLeftOut(m[1], "its line is cut off or damaged")
	} else if text != "" && text[0] >= utf8.RuneSelf {
		r.heading(headingLine.FindStringSubmatch(text))
	}
}

func (r *tableReader) row(match []string) {
	m := metric([]string{r.file, r.suite, match[1]}, format.GroupedFloat(match[2]), format.Float(match[3]), format.Int(match[4]))
	row := m.Name + " " + strings.Join(match[2:], " ")
	if !r.shown[row] {
		add(r.out, r.duplicates, m)
	}
	r.shown[row] = true
}

// heading takes the submatches of headingLine or nil, and sets the file or suite of the rows that
// follow.
func (r *tableReader) heading(match []string) {
	switch {
	case match == nil:
	case fileName.MatchString(match[1]):
		r.file, r.suite = projectBadge.ReplaceAllString(match[1], "|$1| "), ""
	default:
		r.suite = match[1]
	}
}

func (*tableReader) Finish() {}
