// Package googlebench reads Google Benchmark's JSON and its printed table. It may import format and
// the layers below results.
package googlebench

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "Google Benchmark",
	NewLineReader:   func(out *format.Output) format.LineReader { return &tableReader{out: out} },
	Landmarks:       format.Patterns(header, `Run on \(\d+ X `),
	NewObjectReader: format.EachObject(readJSON),
	JSONKeys:        []string{`"benchmarks"`, `"num_cpus"`},
}

const formatName = "google-benchmark"

// rows combines the repetitions and aggregates of one invocation into one metric for each figure.
type rows struct {
	metrics []*measure.Metric
	byKey   map[measure.Key]*measure.Metric
}

func (r *rows) find(name, params string) *measure.Metric {
	return r.byKey[measure.Key{Name: name, Params: params}]
}

// add records a figure of one repetition if aggregate is "". Otherwise the figure is that statistic
// of count repetitions, of which only "mean" and "stddev" are used.
func (r *rows) add(figure measure.Metric, aggregate string, count int) {
	m := r.find(figure.Name, figure.Params)
	if m == nil {
		if aggregate != "" && aggregate != "mean" {
			return
		}
		counter := figure.Name[strings.LastIndex(figure.Name, " ")+1:]
		m = &measure.Metric{Name: figure.Name, Params: figure.Params, Unit: figure.Unit, Better: format.GuessDirection(counter, figure.Unit)}
		if r.byKey == nil {
			r.byKey = map[measure.Key]*measure.Metric{}
		}
		r.byKey[measure.Key{Name: m.Name, Params: m.Params}] = m
		r.metrics = append(r.metrics, m)
	}
	switch value := format.ConvertTo(m.Unit, figure.Value, figure.Unit); aggregate {
	case "":
		m.Samples = append(m.Samples, value)
	case "mean":
		m.Value, m.Count = value, count
	case "stddev":
		m.Spread = value
	}
}

// addTo adds the metrics to out. A metric's value is the mean of its repetitions, if they were
// listed.
func (r *rows) addTo(out *format.Output) {
	for _, m := range r.metrics {
		if len(m.Samples) > 0 {
			m.Value = format.Mean(m.Samples)
		}
		out.Add(*m)
	}
}

// splitAggregate splits a name such as BM_Copy_mean into the benchmark and the statistic, which is
// "" if there is none.
func splitAggregate(name string) (benchmark, aggregate string) {
	for _, aggregate := range []string{"mean", "median", "stddev", "cv", "BigO", "RMS"} {
		if benchmark, ok := strings.CutSuffix(name, "_"+aggregate); ok {
			return benchmark, aggregate
		}
	}
	return name, ""
}

var counterUnits = map[string]string{"bytes_per_second": "B/s", "items_per_second": "items/s"}

func programName(executable string) string {
	if executable == "" {
		return ""
	}
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(executable, `\`, "/")), ".exe")
}

// notCounters are the keys of a benchmark that can hold a number without being a user's counter.
var notCounters = strings.Fields("family_index per_family_instance_index repetitions repetition_index " +
	"threads iterations real_time cpu_time name run_name label")

func readJSON(out *format.Output, document format.Object) bool {
	if !document.Has("benchmarks") || !document.Has("context") && !document["benchmarks"].First().Has("real_time") {
		return false
	}
	out.Claim(formatName)
	context := document["context"].Object()
	readContext(out.Run(""), context)
	var all rows
	families := map[string][]string{} // by name, the family_index of each benchmark that has it
	for b := range document["benchmarks"].Objects() {
		name, aggregate := cmp.Or(b["run_name"].Text(), b["name"].Text()), b["aggregate_name"].Text()
		if !b.Has("run_name") && b["run_type"].Text() != "iteration" { // before version 1.5
			name, aggregate = splitAggregate(name)
		}
		if b["error_occurred"].Text() == "true" || b["skipped"].Text() == "true" {
			out.WarnLeftOut(name, "it failed or was skipped: "+strconv.Quote(b["error_message"].Text()+b["skip_message"].Text()))
			continue
		}
		family := b["family_index"].Text()
		if !slices.Contains(families[name], family) && (aggregate == "" || aggregate == "mean") {
			families[name] = append(families[name], family)
		}
		params := measure.JoinParams(programName(context["executable"].Text()), out.DuplicateLabel(name, slices.Index(families[name], family)+1))
		add := func(suffix, unit string, value float64) {
			all.add(measure.Metric{Name: name + suffix, Params: params, Unit: unit, Value: value}, aggregate, b["repetitions"].Int())
		}
		unit := cmp.Or(b["time_unit"].Text(), "ns")
		add("", unit, b["real_time"].Float())
		if b.Has("cpu_time") {
			add(" cpu_time", unit, b["cpu_time"].Float())
		}
		for _, key := range b.Keys() {
			if value := b[key].Float(); arith.Finite(value) && !slices.Contains(notCounters, key) {
				add(" "+key, counterUnits[key], value)
			}
		}
	}
	all.addTo(out)
	return true
}

// readContext adds the machine's facts to the run. It leaves out mhz_per_cpu, which varies from
// moment to moment. The file does not name the processor, but the cache sizes tell most models
// apart.
func readContext(run format.Run, context format.Object) {
	for _, key := range []string{"num_cpus", "cpu_scaling_enabled", "library_build_type"} {
		run.AddMachineFact(key, context[key].Text())
	}
	for cache := range context["caches"].Objects() {
		run.AddMachineFact("L"+cache["level"].Text()+" "+cache["type"].Text()+" cache", strconv.Itoa(cache["size"].Int()/1024)+" KiB")
	}
}
