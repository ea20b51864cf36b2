// Package gobench reads the Go benchmark format, as go test -bench prints it with or without -json.
// See https://go.dev/design/14313-benchmark-format. It may import format and the layers below
// results.
package gobench

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/perf/benchfmt"

	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "Go benchmarks",
	NewLineReader:   func(out *format.Output) format.LineReader { return newReader(out) },
	Landmarks:       format.Patterns(`Benchmark[^a-z\s:]\S*\s+\d+\s+[\d.]+ \S`, `goos: [a-z0-9]+$`),
	NewObjectReader: newEventReader,
	JSONKeys:        []string{`"Action"`},
}

var (
	// The tabs tell a line of go test, with a message in front of it, from a sentence that quotes one.
	resultAfterText = regexp.MustCompile(`(Benchmark[^a-z\s:]\S*) *\t *\d+\t.*`)
	figuresAlone    = regexp.MustCompile(`\d+\s+[\d.]+ ns/op.*`)
	startOfFigure   = regexp.MustCompile(`^\S+\s+\d+\s+[\d.]+(?:\s|$)`)
	failedName      = regexp.MustCompile(`--- FAIL: (Benchmark\S*)`)
	failedPackage   = regexp.MustCompile(`^FAIL\s+(\S+)\s+(?:\[|[\d.]+s)`)
	passedPackage   = regexp.MustCompile(`^ok\s+(\S+)\s+[\d.]+s`)
	bazelTarget     = regexp.MustCompile(`^=+ Test output for (\S+?)(?: \(.*\))?:$`)
	configLine      = regexp.MustCompile(`^([a-z][a-z0-9_.-]*):(?:\s+(.*))?$`)

	machineKeys = []string{"goos", "goarch", "cpu"}
	// Lines with these keys have the form of configuration, but are log messages or differ on every run.
	ignoredKeys = regexp.MustCompile(`^(?:go|warning|warn|error|info|debug|trace|panic|fatal|hint|coverage|seed|run|iteration|pid)$|date|time|stamp|\.go$`)
)

const maxConfigKeys = 32

// A section is the configuration that applies to a stretch of results. A configuration line starts
// a new one.
type section struct {
	commit, pkg string
	config      map[string]string
}

// A benchmark is a name as printed, with its -N, in one package and commit.
type benchmark struct{ commit, pkg, name string }

// A series identifies the repeated values of one benchmark and unit within a section.
type series struct {
	*section
	name, unit string
}

type reader struct {
	out     *format.Output
	units   benchfmt.Reader // it is given the Unit lines, and remembers what they say
	section *section
	started string // a benchmark whose name has been printed, but not its figures

	order          []series
	values         map[series][]float64
	failed         map[benchmark]bool
	failedPackages []section
}

func newReader(out *format.Output) *reader {
	return &reader{out: out, section: &section{config: map[string]string{}}, values: map[series][]float64{}, failed: map[benchmark]bool{}}
}

func (r *reader) Line(text string) {
	if m := format.MatchIfContains("FAIL", failedName, text); m != nil && (strings.HasPrefix(text, m[0]) || strings.HasPrefix(text, "Benchmark")) {
		r.fail(m[1])
	} else if name := benchmarkName(text); name != "" {
		r.resultLine(name, text)
	} else if m := format.MatchIfContains("\t", resultAfterText, text); m != nil {
		r.resultLine(m[1], m[0])
	} else if m := format.MatchIfContains("/op", figuresAlone, text); m != nil && (r.started != "" || m[0] == text) {
		r.lateFigures(m[0])
	} else if strings.HasPrefix(text, "Unit ") {
		r.units.Reset(strings.NewReader(text), "")
		r.units.Scan()
	} else if m := format.MatchIfPrefix("FAIL", failedPackage, text); m != nil {
		r.failedPackages = append(r.failedPackages, section{commit: r.section.commit, pkg: m[1]})
	} else if m := format.MatchIfPrefix("ok ", passedPackage, text); m != nil && r.section.pkg == "" {
		r.endUnnamedPackage(m[1])
	} else if m := format.MatchIfPrefix("==", bazelTarget, text); m != nil { // Bazel's tests print no pkg line
		r.started = ""
		r.configure([]string{text, "target", m[1]})
	} else if key, _, ok := strings.Cut(text, ":"); ok && !strings.Contains(key, " ") {
		r.configure(configLine.FindStringSubmatch(text))
	} else if text == "PASS" || strings.HasPrefix(text, "--- SKIP") {
		r.started = ""
	}
}

// benchmarkName returns the name that a line starts with, or "". Names from go test continue in
// upper case, but those from other tools that write this format need not.
func benchmarkName(text string) string {
	if !strings.HasPrefix(text, "Benchmark") {
		return ""
	}
	name := text
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		name = text[:end]
	}
	if ending := name[len("Benchmark"):]; slices.Contains([]string{"", "s", "ed", "er", "ing"}, ending) || ending[0] == ':' {
		return ""
	}
	return name
}

// resultLine records the figures on a line that starts with a benchmark's name. If there are none,
// it keeps the name in r.started for lateFigures, and warns if the line looks damaged. Go prints
// the name before it runs the benchmark, so the benchmark's own output can come between the name
// and the figures.
func (r *reader) resultLine(name, text string) {
	r.started = ""
	if r.parse(text) {
		return
	}
	if figures := figuresAlone.FindString(text); figures != "" && r.parse(name+" "+figures) {
		return
	}
	if startOfFigure.MatchString(text) || strings.Contains(text, " ns/op") && strings.Contains(text, "\t") {
		r.out.WarnLeftOut(name, "its line is cut off or damaged")
	}
	r.started = name
}

// lateFigures records figures for the benchmark that was named on an earlier line, or warns if
// there is none.
func (r *reader) lateFigures(figures string) {
	if r.started == "" || !r.parse(r.started+" "+figures) {
		r.out.Warnf("the figures %.60q are left out: they are damaged, or no benchmark's name comes before them", figures)
	}
	r.started = ""
}

// configure applies a "key: value" line, given as the submatches of configLine or nil. It starts a
// new section if the commit, the package or a configuration value changes.
func (r *reader) configure(match []string) {
	if match == nil || ignoredKeys.MatchString(match[1]) {
		return
	}
	next := *r.section
	switch key, value := match[1], match[2]; {
	case key == "pkg":
		next.pkg = value
	case key == "commit" && format.HashOrNone(value) != "":
		next.commit = format.NormalizeCommit(value)
	case r.started != "" && !slices.Contains(machineKeys, key): // the benchmark printed it
	case next.config[key] != value && (len(next.config) < maxConfigKeys || next.config[key] != "" || slices.Contains(machineKeys, key)):
		next.config = maps.Clone(next.config)
		next.config[key] = value
	}
	if next.commit != r.section.commit || next.pkg != r.section.pkg || !maps.Equal(next.config, r.section.config) {
		r.section = &next
	}
}

// endUnnamedPackage assigns the current section's results to pkg, and starts a new section. Before
// Go 1.9 the package was named only after its results, in the "ok" line.
func (r *reader) endUnnamedPackage(pkg string) {
	ended := r.section
	r.section = &section{ended.commit, "", maps.Clone(ended.config)}
	ended.config = maps.Clone(ended.config)
	ended.config["package"] = pkg
}

// fail warns that a benchmark failed, marks the run as failed, and has Finish drop the benchmark's
// values.
func (r *reader) fail(name string) {
	r.out.Claim("go")
	r.out.WarnLeftOut(name, "it failed")
	r.out.Run(r.section.commit).Fail()
	r.failed[benchmark{r.section.commit, r.section.pkg, name}] = true
	r.started = ""
}

// parse records a result line, and reports whether it is one: a name, a number of iterations, and
// pairs of a value and a unit. It does not use benchfmt, which allocates 4 KiB for each line that
// it is given singly.
func (r *reader) parse(text string) bool {
	fields := strings.Fields(text)
	if len(fields) < 4 || len(fields)%2 != 0 || strings.Trim(fields[1], "0123456789") != "" {
		return false
	}
	name, pairs := fields[0], fields[2:]
	var values []float64
	for pair := range slices.Chunk(pairs, 2) {
		value, err := strconv.ParseFloat(pair[0], 64)
		if err != nil {
			return false
		}
		values = append(values, value)
	}
	if isTruncatedUnit(pairs[len(pairs)-1], len(values) == 1) {
		return false
	}
	r.out.Claim("go")
	r.out.Run(r.section.commit) // keeps the commits in the file's order
	for i, value := range values {
		s := series{r.section, name, pairs[2*i+1]}
		earlier := r.values[s]
		if earlier == nil {
			r.order = append(r.order, s)
		}
		r.values[s] = append(earlier, value)
	}
	return true
}

// isTruncatedUnit reports whether the last unit of a line is only the start of a standard one, as
// "ns/" is. IsOnly says that the line has just one figure, whose unit would be ns/op.
func isTruncatedUnit(unit string, isOnly bool) bool {
	return slices.ContainsFunc([]string{"ns/op", "B/op", "MB/s", "allocs/op"}, func(standard string) bool {
		return unit != standard && strings.HasPrefix(standard, unit) && (isOnly && standard == "ns/op" || strings.Contains(unit, "/"))
	})
}
