package results

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// readHyperfine reads the file of hyperfine's --export-json.
func readHyperfine(c *collector, document object) {
	for result := range document.children("results") {
		if !result.has("command") || !result.has("mean") {
			continue
		}
		c.claim("hyperfine")
		m := Metric{
			Name: result.text("command"), Unit: "s", Better: Lower,
			Value: result.number("mean"), Samples: result.numbers("times"),
		}
		if m, ok := withoutFailures(c, m, result); ok {
			c.addTo(&c.single, m, describe(result.child("parameters")))
		}
	}
}

// withoutFailures leaves out the runs that --ignore-failure let through: a command that
// crashes looks fast.
func withoutFailures(c *collector, m Metric, result object) (Metric, bool) {
	codes := result.numbers("exit_codes") // null after a signal
	if !slices.ContainsFunc(codes, func(code float64) bool { return code != 0 }) {
		return m, true
	}
	var passed []float64
	for i, code := range codes {
		if code == 0 && len(codes) == len(m.Samples) {
			passed = append(passed, m.Samples[i])
		}
	}
	if len(passed) == 0 {
		c.gap(m.Name, "the command failed")
		return m, false
	}
	c.warnf("%d of %d runs of %q failed and are left out", len(codes)-len(passed), len(codes), m.Name)
	m.Value, m.Samples = mean(passed), passed
	return m, true
}

// describe lists parameters as "a=1 b=2", in an order that does not depend on the file.
func describe(parameters object) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		pairs = append(pairs, fmt.Sprintf("%s=%s", key, parameters.text(key)))
	}
	return strings.Join(pairs, " ")
}

var (
	hyperfineTitle = regexp.MustCompile(`^Benchmark #?\d+: (.+)`)
	hyperfineTime  = regexp.MustCompile(`^Time \((?:mean|abs) [^)]*\):\s+([\d.]+) (\S+)(?: ±\s+([\d.]+) (\S+))?`)
	hyperfineRange = regexp.MustCompile(`^Range \(min.*\s(\d+) runs$`)
)

// hyperfineParser reads what hyperfine prints.
type hyperfineParser struct {
	c       *collector
	command string
	pending *Metric // held back, as a warning after it can say that it failed
}

func (p *hyperfineParser) line(text string) {
	if m := matchAfter("Benchmark ", hyperfineTitle, text); m != nil {
		p.finish()
		p.command = m[1]
	} else if m := matchAfter("Time (", hyperfineTime, text); m != nil && p.command != "" {
		p.c.claim("hyperfine")
		p.pending = &Metric{Name: p.command, Unit: "s", Better: Lower, Value: in("s", m[1], m[2]), Spread: in("s", m[3], m[4])}
	} else if m := matchAfter("Range (", hyperfineRange, text); m != nil && p.pending != nil {
		p.pending.Count, _ = strconv.Atoi(m[1])
	} else if p.pending != nil && strings.HasPrefix(text, "Warning: Ignoring non-zero exit code") {
		p.c.gap(p.command, "the command failed")
		p.pending = nil
	}
}

func (p *hyperfineParser) finish() {
	if p.pending != nil {
		p.c.add(*p.pending)
	}
	p.pending = nil
}
