package results

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
)

const googleFormat = "google-benchmark"

// googleRows folds Google Benchmark's repetitions and aggregates into one metric for each figure.
type googleRows struct {
	metrics []*Metric
	byName  map[string]*Metric
}

// add takes a figure of one repetition or, if aggregate is set, of that statistic over count of them.
func (g *googleRows) add(figure Metric, aggregate string, count int) {
	m := g.byName[figure.Name]
	if m == nil {
		if aggregate != "" && aggregate != "mean" {
			return
		}
		m = &Metric{Name: figure.Name, Unit: figure.Unit, Better: guessDirection(figure.Name[strings.LastIndex(figure.Name, " ")+1:], figure.Unit)}
		if g.byName == nil {
			g.byName = map[string]*Metric{}
		}
		g.byName[m.Name], g.metrics = m, append(g.metrics, m)
	}
	value, ok := Convert(figure.Value, figure.Unit, m.Unit)
	if !ok {
		value = math.NaN()
	}
	switch aggregate {
	case "":
		m.Samples = append(m.Samples, value)
	case "mean":
		m.Value, m.Count = value, count
	case "stddev":
		m.Spread = value
	}
}

func (g *googleRows) finish(c *collector) {
	for _, m := range g.metrics {
		if len(m.Samples) > 0 {
			m.Value = mean(m.Samples)
		}
		c.add(*m)
	}
}

// splitAggregate takes a statistic's suffix off a name.
func splitAggregate(name string) (benchmark, aggregate string) {
	for _, aggregate := range []string{"mean", "median", "stddev", "cv", "BigO", "RMS"} {
		if benchmark, ok := strings.CutSuffix(name, "_"+aggregate); ok {
			return benchmark, aggregate
		}
	}
	return name, ""
}

var googleBookkeeping = strings.Fields("family_index per_family_instance_index repetitions repetition_index " +
	"threads iterations real_time cpu_time name run_name label")

func readGoogleJSON(c *collector, benchmarks iter.Seq[object]) {
	c.claim(googleFormat)
	var rows googleRows
	for b := range benchmarks {
		name, aggregate := cmp.Or(b.text("run_name"), b.text("name")), b.text("aggregate_name")
		if !b.has("run_name") && b.text("run_type") != "iteration" { // before version 1.5
			name, aggregate = splitAggregate(name)
		}
		if b.text("error_occurred") == "true" || b.text("skipped") == "true" {
			c.gap(name, "it failed or was skipped: "+strconv.Quote(b.text("error_message")+b.text("skip_message")))
			continue
		}
		unit, count := cmp.Or(b.text("time_unit"), "ns"), b.count("repetitions")
		rows.add(Metric{Name: name, Unit: unit, Value: b.number("real_time")}, aggregate, count)
		if b.has("cpu_time") {
			rows.add(Metric{Name: name + " cpu_time", Unit: unit, Value: b.number("cpu_time")}, aggregate, count)
		}
		for _, key := range slices.Sorted(maps.Keys(b)) {
			if value := b.number(key); arith.Finite(value) && !slices.Contains(googleBookkeeping, key) {
				rows.add(googleCounter(name, key, value), aggregate, count)
			}
		}
	}
	rows.finish(c)
}

func googleCounter(benchmark, counter string, value float64) Metric {
	units := map[string]string{"bytes_per_second": "B/s", "items_per_second": "items/s"}
	return Metric{Name: benchmark + " " + counter, Unit: units[counter], Value: value}
}

var (
	googleHeader  = regexp.MustCompile(`^Benchmark\s+Time\s+CPU\s+Iterations`)
	googleRow     = regexp.MustCompile(`^(\S.*?)\s+(\d[\d.e+]*) ([num]?s)\s+(\d[\d.e+]*) ([num]?s)\s+(\d+)(\s.*)?$`)
	googleFailure = regexp.MustCompile(`^(\S.*?)\s+(?:ERROR OCCURRED|SKIPPED): '(.*)'`)
	googleCounted = regexp.MustCompile(`\s(\w+)=(\d[\d.]*(?:e[+-]?\d+)?)([kKMGTmunp]?)(i?)(/s|s)?(?:\b|$)`)

	powersOfPrefixes = map[string]float64{"p": -4, "n": -3, "u": -2, "m": -1, "k": 1, "K": 1, "M": 2, "G": 3, "T": 4}
)

// googleParser reads the table that Google Benchmark prints.
type googleParser struct {
	c       *collector
	started bool
	rows    googleRows
}

func (p *googleParser) line(text string) {
	switch {
	case matchAfter("Benchmark ", googleHeader, text) != nil:
		p.started = true
	case !p.started:
	case strings.Contains(text, ": '"):
		if m := googleFailure.FindStringSubmatch(text); m != nil {
			p.c.claim(googleFormat)
			p.c.gap(m[1], "it failed or was skipped: "+strconv.Quote(m[2]))
		}
	case strings.Contains(text, "s "):
		if m := googleRow.FindStringSubmatch(text); m != nil {
			p.row(m)
		}
	}
}

func (p *googleParser) row(m []string) {
	p.c.claim(googleFormat)
	name, aggregate := splitAggregate(m[1])
	count, _ := strconv.Atoi(m[6]) // an aggregate's "iterations" are its repetitions
	if aggregate != "" && aggregate != "mean" && p.rows.byName[name] == nil && count > 0 {
		name, aggregate = m[1], "" // a benchmark that is named like a statistic
	}
	p.rows.add(Metric{Name: name, Unit: m[3], Value: parseFloat(m[2])}, aggregate, count)
	p.rows.add(Metric{Name: name + " cpu_time", Unit: m[5], Value: parseFloat(m[4])}, aggregate, count)
	for _, counter := range googleCounted.FindAllStringSubmatch(m[7], -1) {
		base := 1000.0
		if counter[4] == "i" || counter[1] == "bytes_per_second" { // old versions print Gi as G
			base = 1024
		}
		figure := googleCounter(name, counter[1], parseFloat(counter[2])*math.Pow(base, powersOfPrefixes[counter[3]]))
		figure.Unit = cmp.Or(figure.Unit, counter[5])
		p.rows.add(figure, aggregate, count)
	}
}

func (p *googleParser) finish() { p.rows.finish(p.c) }
