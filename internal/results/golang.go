package results

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

var (
	goName      = regexp.MustCompile(`^Benchmark[^a-z\s:]\S*`)
	goNumbers   = regexp.MustCompile(`^\d+\s+[\d.]+ ns/op`)
	goFailure   = regexp.MustCompile(`--- FAIL: (Benchmark\S*)`)
	goProcs     = regexp.MustCompile(`^(.+)-(\d+)$`)
	goMajor     = regexp.MustCompile(`/v\d+(/|$)`)
	goBrokenRun = regexp.MustCompile(`^FAIL\s+(\S+)\s+(?:\[|[\d.]+s)`)
)

type goFigure struct{ pkg, name, unit string }

// goParser reads the Go benchmark format.
type goParser struct {
	c       *collector
	reader  benchfmt.Reader
	pkg     string
	commit  string
	started string     // a benchmark whose numbers have not come yet
	figures []goFigure // in order of appearance
	values  map[goFigure][]float64
	failed  map[scopedName]bool
	broken  []string // packages
}

func (p *goParser) line(text string) {
	if m := goFailed(text); m != nil {
		p.fail(m[1])
	} else if name := matchAfter("Benchmark", goName, text); name != nil {
		if p.started = ""; !p.parse(text) {
			p.started = name[0] // what the benchmark prints comes between its name and its numbers
		}
	} else if p.started != "" && goNumbers.MatchString(text) {
		p.parse(p.started + " " + text)
		p.started = ""
	} else if pkg, ok := strings.CutPrefix(text, "pkg: "); ok {
		p.pkg = strings.TrimSpace(pkg)
	} else if commit, ok := strings.CutPrefix(text, "commit: "); ok && history.LooksLikeHash(commit) {
		p.commit = normalizeCommit(commit)
	} else if strings.HasPrefix(text, "Unit ") {
		p.parse(text)
	} else if m := matchAfter("FAIL", goBrokenRun, text); m != nil && len(p.broken) < maxWarnings {
		p.broken = append(p.broken, m[1])
	}
}

func goFailed(text string) []string {
	if !strings.HasPrefix(text, "Benchmark") && !strings.HasPrefix(text, "--- FAIL") {
		return nil
	}
	return goFailure.FindStringSubmatch(text)
}

func (p *goParser) fail(name string) {
	p.c.claim("go")
	p.c.gap(name, "it failed")
	if p.failed == nil {
		p.failed = map[scopedName]bool{}
	}
	p.failed[scopedName{name, p.pkg}] = true
}

// parse reports whether the line is a result. The reader remembers what Unit lines say.
func (p *goParser) parse(text string) bool {
	p.reader.Reset(strings.NewReader(text), "")
	if !p.reader.Scan() {
		return false
	}
	result, ok := p.reader.Result().(*benchfmt.Result)
	if !ok || !wholeUnits(result.Values) {
		return false
	}
	p.c.claim("go")
	if p.values == nil {
		p.values = map[goFigure][]float64{}
	}
	name := "Benchmark" + result.Name.String()
	for _, v := range result.Values {
		if v.OrigUnit != "" {
			v.Value, v.Unit = v.OrigValue, v.OrigUnit
		}
		figure := goFigure{p.pkg, name, v.Unit}
		if p.values[figure] == nil {
			p.figures = append(p.figures, figure)
		}
		p.values[figure] = append(p.values[figure], v.Value)
	}
	return true
}

// wholeUnits tells a result from a line that was cut off in a unit.
func wholeUnits(values []benchfmt.Value) bool {
	last := values[len(values)-1]
	unit := cmp.Or(last.OrigUnit, last.Unit)
	for _, standard := range []string{"ns/op", "B/op", "MB/s", "allocs/op"} {
		if unit != standard && strings.HasPrefix(standard, unit) && (len(values) == 1 || strings.Contains(unit, "/")) {
			return false
		}
	}
	return true
}

func (p *goParser) finish() {
	if len(p.figures) == 0 {
		return
	}
	p.c.single.commit = cmp.Or(p.c.single.commit, p.commit)
	for _, pkg := range p.broken {
		p.c.warnf("package %q failed, so some of its benchmarks may be missing", pkg)
	}
	for _, r := range p.figures {
		name, procs := r.name, "1"
		if m := goProcs.FindStringSubmatch(r.name); m != nil && m[2] != "1" {
			name, procs = m[1], m[2]
		}
		if p.failed[scopedName{r.name, r.pkg}] || p.failed[scopedName{name, r.pkg}] {
			continue
		}
		if r.unit != "ns/op" {
			name += " " + r.unit
		}
		m := Metric{Name: qualify(name, shortPackage(r.pkg)), Unit: r.unit, Better: p.direction(r.unit)}
		for _, m.Value = range p.values[r] {
			p.c.addTo(&p.c.single, m, strings.TrimSpace(r.pkg+" "+measure.ProcsParam+procs))
		}
	}
}

func (p *goParser) direction(unit string) Direction {
	switch p.reader.Units().GetBetter(unit) {
	case 1:
		return Higher
	case -1:
		return Lower
	}
	return guessDirection("", unit)
}

// shortPackage drops the host, owner, repository and major version from an import path.
func shortPackage(pkg string) string {
	parts := strings.Split(strings.TrimSuffix(goMajor.ReplaceAllString(pkg, "/"), "/"), "/")
	if !strings.Contains(parts[0], ".") {
		return pkg
	}
	return strings.Join(parts[min(3, len(parts)-1):], "/")
}

// goEvents reads go test -json, which splits a result's line over several events.
type goEvents struct {
	parser  goParser
	partial map[string]string
}

func (e *goEvents) read(event object) {
	if e.partial == nil {
		e.partial = map[string]string{}
	}
	pkg := event.text("Package")
	lines := strings.Split(e.partial[pkg]+event.verbatim("Output"), "\n")
	last := lines[len(lines)-1]
	e.partial[pkg] = last[:min(len(last), 4096)]
	for _, line := range lines[:len(lines)-1] {
		e.parser.pkg = pkg
		e.parser.line(strings.TrimSpace(line))
	}
}
