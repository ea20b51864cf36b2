package serving

import (
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/results/format"
)

const (
	title        = `=+ (?:Serving|Offline Throughput) Benchmark Result =+$`
	promptTokens = "Total num prompt tokens:" // follows the result of the throughput benchmark
)

var (
	titleLine      = regexp.MustCompile("^=" + title)
	rowLine        = regexp.MustCompile(`^([A-Za-z][\w .-]*?)(?: ?\(([^)]*)\))?:\s+(\S+|not set)$`)
	damagedRow     = regexp.MustCompile(`^((?:Mean|Median|P[\d.]+) [\w ]+|[\w ]+ (?:through|good)put) ?\([^)]*\):`)
	throughputLine = regexp.MustCompile(`^Throughput: (\S+) requests/s, (\S+) (?:total )?tokens/s(?:, (\S+) output tokens/s)?`)
	latencyLine    = regexp.MustCompile(`^(?:Avg|(\d+)% percentile) latency: (\S+) seconds$`)

	// jsonKeys maps a printed label, in snake case, to its key in the JSON where the two differ.
	jsonKeys = map[string]string{
		"output_token_throughput": "output_throughput", "input_token_throughput": "input_throughput",
		"peak_output_token_throughput": "max_output_tokens_per_s", "last_generation_throughput": "last_gen_throughput",
		"traffic_request_rate": "request_rate", "request_rate_configured": "request_rate",
		"maximum_request_concurrency": "max_concurrency", "max_request_concurrency": "max_concurrency",
	}
)

// printedReader reads the printed results, and gives the figures the names that they have in the
// JSON.
type printedReader struct {
	out         *format.Output
	invocations []*invocation
	block       *invocation       // the result block that is open
	cutOff      bool              // its last figure has too few decimals
	preamble    map[string]string // the settings printed ahead of the next block
}

func (r *printedReader) Line(text string) {
	switch {
	case format.MatchIfPrefix("=", titleLine, text) != nil:
		r.closeBlock(false)
		r.block = r.start()
	case r.block != nil && strings.HasPrefix(text, "=====") && strings.Trim(text, "=") == "":
		r.closeBlock(true)
	case r.block != nil || strings.HasPrefix(text, "Traffic request rate:") || strings.HasPrefix(text, "Maximum request concurrency:"):
		r.row(text)
	case strings.HasPrefix(text, "Throughput: ") || strings.HasSuffix(text, " seconds"):
		r.offlineResult(text)
	case strings.HasPrefix(text, promptTokens) && len(r.invocations) > 0:
		r.invocations[len(r.invocations)-1].inputTokens = strings.TrimSpace(text[len(promptTokens):])
	}
}

// start begins a new invocation with the settings that were printed before it.
func (r *printedReader) start() *invocation {
	v := &invocation{tool: "vllm", settings: r.preamble}
	r.invocations, r.preamble = append(r.invocations, v), map[string]string{}
	return v
}

// row reads a "Label: value" line. Outside a block of results, it keeps the value for the next block.
func (r *printedReader) row(text string) {
	m := rowLine.FindStringSubmatch(text)
	if m == nil {
		if damaged := damagedRow.FindStringSubmatch(text); damaged != nil {
			r.out.WarnLeftOut(strings.TrimSpace(damaged[1]), "its line is cut off or damaged")
		}
		return
	}
	key, unit, value := strings.ToLower(strings.ReplaceAll(m[1], " ", "_")), m[2], m[3]
	if renamed, ok := jsonKeys[key]; ok {
		key = renamed
	}
	switch v := r.block; {
	case v == nil:
		r.preamble[key] = value
	case key == "backend":
		v.tool = "sglang"
	case key == "request_rate" || key == "max_concurrency":
		v.settings[key] = value
	case key == "successful_requests":
		v.succeeded = value
	case key == "failed_requests":
		v.failed = format.Int(value)
	case key == "total_input_tokens":
		v.inputTokens = value
	case unit == "ms" || unit == "s" && !strings.HasSuffix(key, "_latency"):
		r.figure(key+"_"+unit, value)
	default:
		r.figure(key, value)
	}
}

// figure adds a figure to the open block, and notes in r.cutOff whether it has too few decimals.
func (r *printedReader) figure(key, value string) {
	before := len(r.block.metrics)
	r.block.add(key, format.Float(value))
	r.cutOff = len(r.block.metrics) > before && format.Decimals(value) < 2
}

// closeBlock ends the open block, if there is one. Complete says that its closing line was seen.
// Without that line, the last figure is dropped with a warning unless it has the two decimals that
// the tools print.
func (r *printedReader) closeBlock(complete bool) {
	if r.block == nil {
		return
	}
	r.out.Claim(r.block.tool)
	if !complete && r.cutOff {
		r.block.metrics = r.block.metrics[:len(r.block.metrics)-1]
		r.out.Warnf("the last line of a result block is cut off and left out")
	}
	r.block, r.cutOff = nil, false
}

// offlineResult reads a line of vLLM's throughput or latency benchmark.
func (r *printedReader) offlineResult(text string) {
	if m := throughputLine.FindStringSubmatch(text); m != nil {
		r.out.Claim("vllm")
		v := r.start()
		v.add("requests_per_second", format.Float(m[1]))
		v.add("tokens_per_second", format.Float(m[2]))
		if m[3] != "" {
			v.add("output_tokens_per_second", format.Float(m[3]))
		}
	} else if m := latencyLine.FindStringSubmatch(text); m != nil && m[1] == "" {
		r.out.Claim("vllm")
		r.start().add("avg_latency", format.Float(m[2]))
	} else if m != nil && len(r.invocations) > 0 {
		r.invocations[len(r.invocations)-1].add("p"+m[1]+"_latency", format.Float(m[2]))
	}
}

func (r *printedReader) Finish() {
	r.closeBlock(false)
	addInvocations(r.out, r.invocations)
}
