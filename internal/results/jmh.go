package results

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// readJMH reads one element of the array that JMH writes with -rf json.
func readJMH(c *collector, o object) {
	c.claim("jmh")
	benchmark, mode, params := o.text("benchmark"), o.text("mode"), describe(o.child("params"))
	threads := "threads=" + o.text("threads")
	c.addTo(&c.single, jmhScore(jmhName(benchmark, mode, params), o.child("primaryMetric")), threads)
	secondary := o.child("secondaryMetrics")
	for _, key := range slices.Sorted(maps.Keys(secondary)) {
		if label, ok := jmhSecondary(key); ok {
			c.addTo(&c.single, jmhScore(jmhName(benchmark+":"+label, mode, params), secondary.child(key)), threads)
		}
	}
}

func jmhName(benchmark, mode, params string) string {
	return qualify(benchmark, strings.TrimSpace(mode+" "+params))
}

func jmhScore(name string, score object) Metric {
	m := Metric{Name: name, Unit: score.text("scoreUnit"), Value: score.number("score")}
	m.Better = guessDirection("", m.Unit)
	var forks [][]number
	if json.Unmarshal(score["rawData"], &forks) == nil {
		m.Samples = floats(slices.Concat(forks...))
	}
	return m
}

// jmhSecondary returns the label of a secondary result, without the dot that versions before 1.37
// put first. It rejects a profiler's figures that are not per operation: they rise when the
// benchmark gets faster. It also rejects the extreme percentiles, which are single events.
func jmhSecondary(key string) (label string, ok bool) {
	label = key
	if _, after, found := strings.Cut(key, "·"); found {
		label = after
	}
	switch {
	case strings.HasPrefix(label, "p0.") || label == "p1.00":
		return label, slices.Contains([]string{"p0.50", "p0.90", "p0.95", "p0.99"}, label)
	case strings.HasPrefix(label, "gc."):
		return label, label == "gc.alloc.rate.norm"
	}
	profiler, _, _ := strings.Cut(label, ".")
	return label, !slices.Contains([]string{"stack", "asm", "async", "jfr", "perf", "compiler", "class", "safepoints"}, profiler)
}

var (
	jmhHeader = regexp.MustCompile(`^Benchmark\s+((?:\(\S+\)\s+)*)Mode\s+Cnt\s+Score\s+Error\s+Units$`)
	jmhRow    = regexp.MustCompile(`^(\S+)\s+(.*?)\s*\b(thrpt|avgt|sample|ss)\s+(?:(\d+)\s+)?(\d+[.,]\d+|≈ \S+|NaN)\s+(?:\S{1,3}\s+(\S+)\s+)?(\S+)$`)
)

// jmhParser reads the table that JMH prints last.
type jmhParser struct {
	c       *collector
	inTable bool
	params  []string
}

func (p *jmhParser) line(text string) {
	if m := matchAfter("Benchmark ", jmhHeader, text); m != nil {
		p.inTable, p.params = true, strings.Fields(m[1])
	} else if p.inTable && text != "" {
		if row := jmhRow.FindStringSubmatch(text); row != nil {
			p.row(row)
		} else {
			p.inTable = strings.Contains(text, ":") && strings.Contains(text, "  ")
		}
	}
}

func (p *jmhParser) row(row []string) {
	p.c.claim("jmh")
	benchmark, values, mode, count, score, unit := row[1], row[2], row[3], row[4], row[5], row[7]
	if primary, key, found := strings.Cut(benchmark, ":"); found {
		label, ok := jmhSecondary(key)
		if !ok {
			return
		}
		benchmark = primary + ":" + label
	}
	name := jmhName(benchmark, mode, p.describe(values))
	if strings.HasPrefix(score, "≈") {
		p.c.gap(name, "it is too small for the table; use -rf json")
		return
	}
	// JMH prints in the machine's locale, but never groups digits.
	number := func(s string) float64 { return parseFloat(strings.Replace(s, ",", ".", 1)) }
	m := Metric{Name: name, Unit: unit, Better: guessDirection("", unit), Value: number(score)}
	if n, _ := strconv.Atoi(count); n > 2 {
		m.Count, m.Spread = n, spreadOf(number(row[6]), 0.999, n)
	}
	p.c.add(m)
}

func (p *jmhParser) describe(values string) string {
	fields := strings.Fields(values)
	if len(fields) != len(p.params) { // a value has a space in it
		return strings.Join(fields, " ")
	}
	var pairs []string
	for i, value := range fields {
		if value != "N/A" {
			pairs = append(pairs, strings.Trim(p.params[i], "()")+"="+value)
		}
	}
	return strings.Join(pairs, " ")
}

func (*jmhParser) finish() {}
