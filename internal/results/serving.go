package results

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
)

// A servingRun is one invocation of a benchmark of vLLM or SGLang.
type servingRun struct {
	format   string
	settings map[string]string
	appended bool   // from a tool that adds each run to the same file
	workload string // the number of input tokens, which tells apart runs whose settings are not shown
	failed   bool
	lost     int // requests that failed
	metrics  []Metric
}

// servingSettings are the settings that make one run another benchmark, in the order shown.
var servingSettings = strings.Fields("tag model_id dataset_name request_rate max_concurrency num_prompts " +
	"random_input_len random_output_len batch_size input_len output_len")

func (r *servingRun) label() string {
	var pairs []string
	for _, key := range servingSettings {
		value := r.settings[key]
		if key == "model_id" && value != "" {
			value = path.Base(value) // the folder differs between machines
		} else if v := parseFloat(value); arith.Finite(v) {
			value = strconv.FormatFloat(v, 'f', -1, 64)
		} else if value == "NaN" { // the scanner's word for Infinity
			value = "inf"
		}
		if value != "" && value != "None" && value != "not set" {
			pairs = append(pairs, key+"="+value)
		}
	}
	return strings.Join(pairs, " ")
}

var (
	servingLatency = regexp.MustCompile(`^(?:mean|median|avg|p[\d.]+)_\w+_ms$`)
	servingRates   = map[string]string{
		"request_throughput": "req/s", "request_goodput": "req/s", "requests_per_second": "req/s",
		"tokens_per_second": "tok/s", "output_tokens_per_second": "tok/s", "max_output_tokens_per_s": "tok/s",
	}
)

// add takes a figure if its key is a metric's. Settings, counts and deviations are not.
func (r *servingRun) add(key string, value float64) {
	m := Metric{Name: key, Value: value}
	switch {
	case servingRates[key] != "":
		m.Unit, m.Better = servingRates[key], Higher
	case strings.HasSuffix(key, "_throughput") && key != "last_gen_throughput":
		m.Unit, m.Better = "tok/s", Higher
	case servingLatency.MatchString(key):
		m.Unit, m.Better = "ms", Lower
	case strings.HasSuffix(key, "_latency"):
		m.Unit, m.Better = "s", Lower
	default:
		return
	}
	// The tools write 0 for what they did not measure, such as the gap between tokens without streaming.
	if value > 0 || !arith.Finite(value) {
		r.metrics = append(r.metrics, m)
	}
}

// servingRuns holds a file's runs, since their names depend on each other.
type servingRuns []*servingRun

var servingKeys = strings.Fields("mean_ttft_ms median_ttft_ms mean_e2el_ms request_throughput output_throughput " +
	"tokens_per_second avg_latency prefill_throughput total_input_tokens completed")

func (runs *servingRuns) readJSON(c *collector, o object) {
	if !slices.ContainsFunc(servingKeys, o.has) {
		return
	}
	run := &servingRun{format: "vllm", settings: map[string]string{}, workload: o.text("total_input_tokens")}
	if o.has("sharegpt_output_len") || o.has("prefill_throughput") || o.has("successful_requests") {
		run.format, run.appended = "sglang", true
	}
	for _, key := range servingSettings {
		run.settings[key] = o.text(key)
	}
	run.failed = o.number("completed") == 0 || o.number("successful_requests") == 0
	run.lost = o.count("failed")
	if o.has("completed") {
		run.lost = max(run.lost, o.count("num_prompts")-o.count("completed"))
	}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		if string(o[key]) != "null" || slices.Contains(servingKeys, key) {
			run.add(key, o.number(key))
		}
	}
	run.addIterations(o)
	if len(run.metrics) > 0 || (run.failed && (o.has("backend") || o.has("num_prompts"))) {
		c.claim(run.format)
		*runs = append(*runs, run)
	}
}

// addIterations reads the samples and percentiles of vLLM's latency benchmark.
func (r *servingRun) addIterations(o object) {
	i := slices.IndexFunc(r.metrics, func(m Metric) bool { return m.Name == "avg_latency" })
	if i < 0 {
		return
	}
	r.metrics[i].Samples = o.numbers("latencies")
	percentiles := o.child("percentiles")
	for _, p := range slices.Sorted(maps.Keys(percentiles)) {
		r.add("p"+p+"_latency", percentiles.number(p))
	}
}

// finish adds the runs. Their settings are the metrics' parameters, or part of the names where the
// file is made to hold more than one benchmark.
func (runs servingRuns) finish(c *collector) {
	labels := runs.labels()
	for i, run := range runs {
		if run.failed {
			c.warnf("%s is left out: no request succeeded", qualify("a run", labels[i]))
			continue
		}
		if run.lost > 0 {
			c.warnf("%d requests of %s failed, so its figures may mislead", run.lost, qualify("a run", labels[i]))
		}
		for _, m := range run.metrics {
			if run.appended {
				m.Name = qualify(m.Name, labels[i])
			} else {
				m.Params = labels[i]
			}
			c.add(m)
		}
	}
}

// labels describes each run. Of those with the same settings, the later workloads get a number.
func (runs servingRuns) labels() []string {
	labels := make([]string, len(runs))
	numbers := map[scopedName]int{}
	workloads := map[string]int{}
	for i, run := range runs {
		label := run.label()
		key := scopedName{label, run.workload}
		if numbers[key] == 0 {
			workloads[label]++
			numbers[key] = workloads[label]
		}
		if n := numbers[key]; n > 1 {
			label = strings.TrimSpace(fmt.Sprintf("%s #%d", label, n))
		}
		labels[i] = label
	}
	return labels
}
