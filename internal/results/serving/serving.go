// Package serving reads the serving, throughput and latency benchmarks of vLLM and SGLang, as JSON,
// JSON Lines or printed blocks. It may import format and the layers below results.
package serving

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title: "vLLM, SGLang",
	NewLineReader: func(out *format.Output) format.LineReader {
		return &printedReader{out: out, preamble: map[string]string{}}
	},
	Landmarks:       format.Patterns("==="+title, `Traffic request rate: `, `Throughput: \S+ requests/s, `, `Avg latency: \S+ seconds$`),
	NewObjectReader: func(out *format.Output) format.ObjectReader { return &jsonReader{out: out} },
	JSONKeys:        []string{`"completed"`, `"avg_latency"`, `"tokens_per_second"`, `_ms"`, `_throughput"`},
}

// An invocation is one run of a benchmark script.
type invocation struct {
	tool        string
	settings    map[string]string
	appended    bool   // the tool adds each invocation to the same file
	inputTokens string // tells apart invocations whose settings are not shown
	succeeded   string // the number of successful requests, or "" if it is not given
	failed      int    // the number of failed requests
	metrics     []measure.Metric
}

// settingKeys are the settings that identify a benchmark, in the order in which labels show them.
var settingKeys = strings.Fields("tag model_id dataset_name request_rate max_concurrency num_prompts " +
	"random_input_len random_output_len batch_size input_len output_len")

// setting returns a setting's value, normalized so that JSON and printed output agree, or "" if it
// is not set.
func (v *invocation) setting(key string) string {
	value := v.settings[key]
	switch number := format.Float(value); {
	case value == "" || value == "None" || value == "not set":
		return ""
	case key == "model_id":
		return path.Base(value) // the folder differs between machines
	case arith.Finite(number):
		return strconv.FormatFloat(number, 'f', -1, 64)
	case value == "NaN": // Infinity in the JSON
		return "inf"
	}
	return value
}

// label lists the invocation's settings as "key=value" pairs.
func (v *invocation) label() string {
	var pairs []string
	for _, key := range settingKeys {
		if value := v.setting(key); value != "" {
			pairs = append(pairs, key+"="+value)
		}
	}
	return strings.Join(pairs, " ")
}

var (
	latencyKey = regexp.MustCompile(`^(?:mean|median|avg|p[\d.]+)_\w+_(ms|s)$`)
	rateUnits  = map[string]string{
		"request_throughput": "req/s", "request_goodput": "req/s", "requests_per_second": "req/s",
		"tokens_per_second": "tok/s", "output_tokens_per_second": "tok/s", "max_output_tokens_per_s": "tok/s",
	}
)

// add appends a metric if key names a throughput or a latency. It ignores settings, counts and
// deviations.
func (v *invocation) add(key string, value float64) {
	m := measure.Metric{Name: key, Value: value}
	switch latency := latencyKey.FindStringSubmatch(key); {
	case rateUnits[key] != "":
		m.Unit, m.Better = rateUnits[key], measure.Higher
	case strings.HasSuffix(key, "_throughput") && key != "last_gen_throughput":
		m.Unit, m.Better = "tok/s", measure.Higher
	case latency != nil && !format.IsRateName(key):
		m.Unit, m.Better = latency[1], measure.Lower
	case strings.HasSuffix(key, "_latency"):
		m.Unit, m.Better = "s", measure.Lower
	default:
		return
	}
	v.metrics = append(v.metrics, m)
}

// allFailed reports whether no request succeeded. Without a count, the sign is that every figure is 0.
func (v *invocation) allFailed() bool {
	if v.succeeded != "" {
		return format.Float(v.succeeded) == 0
	}
	return len(v.metrics) > 0 && !slices.ContainsFunc(v.metrics, func(m measure.Metric) bool { return m.Value != 0 })
}

// addInvocations adds the invocations of a file to out. Those with the same settings and the same
// number of input tokens are repeats. Those that differ only in the tokens are numbered, and get a
// warning if both counts are known.
func addInvocations(out *format.Output, invocations []*invocation) {
	workloads := map[string][]string{} // the numbers of input tokens seen with each label
	for _, v := range invocations {
		label := v.label()
		if !slices.Contains(workloads[label], v.inputTokens) {
			workloads[label] = append(workloads[label], v.inputTokens)
		}
		if n := slices.Index(workloads[label], v.inputTokens) + 1; n > 1 {
			if v.inputTokens != "" && (n > 2 || workloads[label][0] != "") {
				out.Warnf("runs with the same settings have different inputs, and only their order tells them apart; save each to a file of its own")
			}
			label = strings.TrimSpace(label + " #" + strconv.Itoa(n))
		}
		v.addTo(out, label)
	}
}

// addTo adds the invocation's metrics and workload facts to out. If no request succeeded, it warns
// and marks the run as failed instead. It also warns of failed requests, and leaves out a latency
// of 0.
func (v *invocation) addTo(out *format.Output, label string) {
	run := out.Run("")
	if v.allFailed() {
		out.Warnf("%s is left out: no request succeeded", describe(label))
		run.Fail()
		return
	}
	if v.failed > 0 {
		out.Warnf("%d requests of %s failed, so its figures may mislead", v.failed, describe(label))
	}
	for _, key := range settingKeys {
		run.AddWorkloadFact(key, v.setting(key))
	}
	run.AddWorkloadFact("successful_requests", v.succeeded)
	run.AddWorkloadFact("total_input_tokens", v.inputTokens)
	for _, m := range v.metrics {
		// A rate can fall to 0, but a latency of 0 was not measured, as between tokens without streaming.
		if m.Value < 0 || m.Value == 0 && m.Better == measure.Lower {
			out.WarnLeftOut(m.Name, "the tool writes 0 for what it did not measure")
			continue
		}
		if v.appended {
			m.Name = format.Qualify(m.Name, label)
		} else {
			m.Params = label
		}
		run.Add(m)
	}
}

// describe names an invocation in a warning, with any control characters escaped.
func describe(label string) string {
	return format.Qualify("a run", strings.Trim(strconv.Quote(label), `"`))
}

type jsonReader struct {
	out         *format.Output
	invocations []*invocation
}

// resultKeys identify the JSON of these tools: a result has at least one of them.
var resultKeys = strings.Fields("mean_ttft_ms median_ttft_ms mean_e2el_ms request_throughput output_throughput " +
	"tokens_per_second avg_latency prefill_throughput total_input_tokens completed")

func (r *jsonReader) Object(o format.Object) (bool, error) {
	if !slices.ContainsFunc(resultKeys, o.Has) {
		return false, nil
	}
	v := &invocation{
		tool: "vllm", settings: map[string]string{}, inputTokens: o["total_input_tokens"].Text(),
		succeeded: o["completed"].Text(), failed: o["failed"].Int(),
	}
	if o.Has("sharegpt_output_len") || o.Has("prefill_throughput") || o.Has("successful_requests") {
		v.tool, v.appended = "sglang", true
	}
	if o.Has("completed") {
		v.failed = max(v.failed, o["num_prompts"].Int()-o["completed"].Int())
	} else {
		v.succeeded = o["successful_requests"].Text()
	}
	for _, key := range settingKeys {
		v.settings[key] = o[key].Text()
	}
	for _, key := range o.Keys() {
		if !o[key].IsNull() || slices.Contains(resultKeys, key) {
			v.add(key, o[key].Float())
		}
	}
	v.addIterations(o)
	if len(v.metrics) == 0 && (!v.allFailed() || !o.Has("backend") && !o.Has("num_prompts")) {
		return false, nil
	}
	r.out.Claim(v.tool)
	r.invocations = append(r.invocations, v)
	return true, nil
}

func (r *jsonReader) Finish() { addInvocations(r.out, r.invocations) }

// addIterations reads the samples and percentiles of vLLM's latency benchmark.
func (v *invocation) addIterations(o format.Object) {
	i := slices.IndexFunc(v.metrics, func(m measure.Metric) bool { return m.Name == "avg_latency" })
	if i < 0 {
		return
	}
	v.metrics[i].Samples = o["latencies"].Floats()
	percentiles := o["percentiles"].Object()
	for _, p := range percentiles.Keys() {
		v.add("p"+p+"_latency", percentiles[p].Float())
	}
}
