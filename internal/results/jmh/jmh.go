// Package jmh reads the Java Microbenchmark Harness: -rf json, csv and scsv, and the table that it
// prints last. It may import format and the layers below results.
package jmh

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "JMH",
	NewLineReader:   func(out *format.Output) format.LineReader { return &tableReader{out: out} },
	Landmarks:       format.Patterns(header, `# JMH version: `),
	NewObjectReader: format.EachObject(readJSON),
	JSONKeys:        []string{`"primaryMetric"`, `"jmhVersion"`},
}

// A benchmark is one method in one mode, with one set of parameters.
type benchmark struct{ method, mode, params, threads string }

// metric returns the metric for the primary result, or for a secondary one if label is set.
func (b benchmark) metric(label, unit string, score float64) measure.Metric {
	name := b.method
	if label != "" {
		name += ":" + label
	}
	m := measure.Metric{Name: format.Qualify(name, strings.TrimSpace(b.mode+" "+b.params)), Unit: unit, Better: format.GuessDirection("", unit), Value: score}
	if b.threads != "" {
		m.Params = "threads=" + b.threads
	}
	return m
}

// readJSON reads one element of the array that JMH writes.
func readJSON(out *format.Output, o format.Object) bool {
	if !o.Has("primaryMetric") {
		return false
	}
	out.Claim("jmh")
	run := out.Run("")
	run.AddMachineFact("jdk", o["jdkVersion"].Text())
	run.AddMachineFact("vm", o["vmName"].Text())
	run.AddWorkloadFact("threads", o["threads"].Text())
	b := benchmark{o["benchmark"].Text(), o["mode"].Text(), o["params"].Object().Pairs(), o["threads"].Text()}
	add := func(label string, result format.Object) {
		m := b.metric(label, result["scoreUnit"].Text(), result["score"].Float())
		for _, fork := range result["rawData"].Array() {
			m.Samples = append(m.Samples, fork.Floats()...)
		}
		run.Add(m)
	}
	add("", o["primaryMetric"].Object())
	secondary := o["secondaryMetrics"].Object()
	for _, key := range secondary.Keys() {
		if label, ok := secondaryLabel(key); ok {
			add(label, secondary[key].Object())
		}
	}
	return true
}

// dottedKey matches "·gc.count" and "get·p0.99", whatever the machine's encoding has made of the dot.
var dottedKey = regexp.MustCompile(`^\w*(?:\?|[^[:ascii:]])+([a-zA-Z].*)`)

// secondaryLabel returns the label of a secondary result, without the dot that versions before 1.37
// put first. It rejects a profiler's figures that are not per operation, because they rise when the
// benchmark gets faster. It also rejects the extreme percentiles, which are single events.
func secondaryLabel(key string) (label string, ok bool) {
	label = key
	if m := dottedKey.FindStringSubmatch(key); m != nil {
		label = m[1]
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
