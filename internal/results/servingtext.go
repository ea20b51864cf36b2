package results

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	servingTitle      = regexp.MustCompile(`^=+ (?:Serving|Offline Throughput) Benchmark Result =+$`)
	servingRow        = regexp.MustCompile(`^([A-Za-z][\w .-]*?)(?: \(([^)]*)\))?:\s+(\S+|not set)$`)
	offlineThroughput = regexp.MustCompile(`^Throughput: (\S+) requests/s, (\S+) (?:total )?tokens/s(?:, (\S+) output tokens/s)?`)
	offlineLatency    = regexp.MustCompile(`^(?:Avg|(\d+)% percentile) latency: (\S+) seconds$`)

	// printedKeys gives the JSON key of each printed label that is not simply its snake case.
	printedKeys = map[string]string{
		"output_token_throughput": "output_throughput", "input_token_throughput": "input_throughput",
		"peak_output_token_throughput": "max_output_tokens_per_s", "last_generation_throughput": "last_gen_throughput",
		"traffic_request_rate": "request_rate", "request_rate_configured": "request_rate",
		"maximum_request_concurrency": "max_concurrency", "max_request_concurrency": "max_concurrency",
	}
)

// servingParser reads what the benchmarks of vLLM and SGLang print. It names the figures as their
// JSON does.
type servingParser struct {
	c        *collector
	runs     servingRuns
	block    *servingRun       // the block that is open
	cutOff   bool              // its last figure lacks a decimal
	preamble map[string]string // the settings printed ahead of the next block
}

func (p *servingParser) line(text string) {
	switch {
	case matchAfter("=", servingTitle, text) != nil:
		p.closeBlock(false)
		p.block = p.start()
	case p.block != nil && strings.HasPrefix(text, "=====") && strings.Trim(text, "=") == "":
		p.closeBlock(true)
	case strings.HasPrefix(text, "Traffic request rate:") || strings.HasPrefix(text, "Maximum request concurrency:"):
		p.row(text)
	case p.block != nil:
		p.row(text)
	case strings.HasPrefix(text, "Throughput: ") || strings.HasSuffix(text, " seconds"):
		p.offline(text)
	}
}

func (p *servingParser) start() *servingRun {
	run := &servingRun{format: "vllm", settings: p.preamble}
	if run.settings == nil {
		run.settings = map[string]string{}
	}
	p.runs, p.preamble = append(p.runs, run), nil
	return run
}

func (p *servingParser) row(text string) {
	m := servingRow.FindStringSubmatch(text)
	if m == nil {
		return
	}
	key, unit, value := strings.ToLower(strings.ReplaceAll(m[1], " ", "_")), m[2], m[3]
	if renamed, ok := printedKeys[key]; ok {
		key = renamed
	}
	switch run := p.block; {
	case run == nil && p.preamble == nil:
		p.preamble = map[string]string{key: value}
	case run == nil:
		p.preamble[key] = value
	case key == "backend":
		run.format = "sglang"
	case key == "request_rate" || key == "max_concurrency":
		run.settings[key] = value
	case key == "successful_requests":
		run.failed = value == "0"
	case key == "failed_requests":
		run.lost, _ = strconv.Atoi(value)
	case key == "total_input_tokens":
		run.workload = value
	case unit == "ms":
		p.figure(key+"_ms", value)
	default:
		p.figure(key, value)
	}
}

func (p *servingParser) figure(key, value string) {
	before := len(p.block.metrics)
	p.block.add(key, parseFloat(value))
	p.cutOff = len(p.block.metrics) > before && decimals(value) < 2
}

// closeBlock ends the open block. Without its closing rule, its last number is whole only if it
// has the two decimals that the tools print.
func (p *servingParser) closeBlock(complete bool) {
	if p.block == nil {
		return
	}
	p.c.claim(p.block.format)
	if !complete && p.cutOff {
		p.block.metrics = p.block.metrics[:len(p.block.metrics)-1]
		p.c.warnf("the last line of a result block is cut off and left out")
	}
	p.block, p.cutOff = nil, false
}

func (p *servingParser) offline(text string) {
	if m := offlineThroughput.FindStringSubmatch(text); m != nil {
		p.c.claim("vllm")
		run := p.start()
		run.add("requests_per_second", parseFloat(m[1]))
		run.add("tokens_per_second", parseFloat(m[2]))
		if m[3] != "" {
			run.add("output_tokens_per_second", parseFloat(m[3]))
		}
	} else if m := offlineLatency.FindStringSubmatch(text); m != nil && m[1] == "" {
		p.c.claim("vllm")
		p.start().add("avg_latency", parseFloat(m[2]))
	} else if m != nil && len(p.runs) > 0 {
		p.runs[len(p.runs)-1].add("p"+m[1]+"_latency", parseFloat(m[2]))
	}
}

func (p *servingParser) finish() {
	p.closeBlock(false)
	p.runs.finish(p.c)
}
