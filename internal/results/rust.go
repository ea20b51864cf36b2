package results

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

var (
	cargoBinary       = regexp.MustCompile(`^Running .*[/\\]([\w-]+)-[0-9a-f]{16}(?:\.exe)?\)?$`)
	libtestBench      = regexp.MustCompile(`^test (.+?)\s+\.\.\. bench:\s+(\d[\d,]*(?:\.\d+)?) (\S+/iter)`)
	libtestFailure    = regexp.MustCompile(`^test (.+?)\s+\.\.\. FAILED$`)
	criterionProgress = regexp.MustCompile(`^Benchmarking (.+): (?:Collecting (\d+) samples|Analyzing)`)
	criterionTime     = regexp.MustCompile(`^(.*?)\s*time:\s+\[(\S+) (\pL+) (\S+) (\pL+) (\S+) (\pL+)\]`)
)

// criterionSamples is how many samples Criterion takes unless told otherwise. The standard
// error does not depend on it.
const criterionSamples = 100

// rustParser reads what cargo bench prints, with the built-in harness or with Criterion.
type rustParser struct {
	c        *collector
	binary   string // sets apart benchmarks of one name
	previous string // the last line with text: a long name has a line to itself
	samples  int
	failures []string
}

func (p *rustParser) line(text string) {
	if m := matchAfter("Running ", cargoBinary, text); m != nil {
		p.binary = m[1]
	} else if m := matchAfter("test ", libtestBench, text); m != nil {
		p.c.claim("cargo-bench")
		value := parseFloat(strings.ReplaceAll(m[2], ",", ""))
		p.c.addTo(&p.c.single, Metric{Name: m[1], Unit: m[3], Better: Lower, Value: value}, p.binary)
	} else if m := matchAfter("test ", libtestFailure, text); m != nil && len(p.failures) < maxWarnings {
		p.failures = append(p.failures, m[1])
	} else if m := matchAfter("Benchmarking ", criterionProgress, text); m != nil {
		if m[2] != "" {
			p.samples, _ = strconv.Atoi(m[2])
		}
		p.previous = m[1]
	} else if strings.HasSuffix(text, "]") && strings.Contains(text, "time:") {
		p.estimate(text)
	} else if text != "" {
		p.previous = text
	}
}

// estimate reads Criterion's 95% interval. Its units follow the size of each number, so all are
// put in nanoseconds.
func (p *rustParser) estimate(text string) {
	m := criterionTime.FindStringSubmatch(text)
	if m == nil {
		return
	}
	p.c.claim("criterion")
	count := max(cmp.Or(p.samples, criterionSamples), 2)
	halfWidth := (in("ns", m[6], m[7]) - in("ns", m[2], m[3])) / 2
	p.c.addTo(&p.c.single, Metric{
		Name: cmp.Or(m[1], p.previous), Unit: "ns", Better: Lower,
		Value: in("ns", m[4], m[5]), Count: count, Spread: spreadOf(halfWidth, 0.95, count),
	}, p.binary)
	p.previous, p.samples = "", 0
}

func (p *rustParser) finish() {
	if p.c.claimed() {
		for _, name := range p.failures {
			p.c.gap(name, "it failed")
		}
	}
}

// readCriterionMessage reads a line of cargo criterion --message-format=json.
func readCriterionMessage(c *collector, o object) {
	c.claim("criterion")
	typical := o.child("typical")
	if typical == nil {
		typical = o.child("mean")
	}
	m := Metric{Name: o.text("id"), Unit: cmp.Or(typical.text("unit"), o.text("unit")), Better: Lower, Value: typical.number("estimate")}
	if totals, counts := o.numbers("measured_values"), o.numbers("iteration_count"); len(totals) == len(counts) && m.Unit == o.text("unit") {
		for i, total := range totals {
			m.Samples = append(m.Samples, total/counts[i])
		}
	}
	c.add(m)
}
