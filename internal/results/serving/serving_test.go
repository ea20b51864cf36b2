package serving_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var servingExamples = []resulttest.Example{
	{
		Name: "settings are not metrics",
		Input: `{"backend": "vllm", "num_prompts": 8, "request_rate": Infinity, "completed": 8, "duration": 4,
		"request_throughput": 2, "request_goodput": null, "mean_ttft_ms": 30, "std_ttft_ms": 3, "p99.9_e2el_ms": 70, "mean_itl_ms": 0, "ttfts": [0.03]}`,
		Want:    []string{"mean_ttft_ms = 30 ms lower", "p99.9_e2el_ms = 70 ms lower", "request_throughput = 2 req/s higher"},
		Warning: `"mean_itl_ms" is left out`,
	},
	{
		Name:  "latency",
		Input: `{"avg_latency": 2, "latencies": [1, 3], "percentiles": {"50": 2.5}}`,
		Want:  []string{"avg_latency = 2 s lower [1 3]", "p50_latency = 2.5 s lower"},
	},
	{
		Name:  "throughput",
		Input: `{"elapsed_time": 9, "num_requests": 18, "requests_per_second": 2, "tokens_per_second": 900}`,
		Want:  []string{"requests_per_second = 2 req/s higher", "tokens_per_second = 900 tok/s higher"},
	},
	{
		Name:    "no request succeeded",
		Input:   `{"backend": "vllm", "completed": 0, "mean_ttft_ms": 0, "output_throughput": 0}`,
		Want:    []string{"failed"},
		Warning: "no request succeeded",
	},
	{
		Name:    "some failed",
		Input:   `{"num_prompts": 10, "completed": 7, "mean_ttft_ms": 5}`,
		Want:    []string{"mean_ttft_ms = 5 ms lower"},
		Warning: "3 requests",
	},
	{
		Name:    "NaN",
		Input:   `{"mean_ttft_ms": NaN, "mean_tpot_ms": 4}`,
		Want:    []string{"mean_tpot_ms = 4 ms lower"},
		Warning: `in.txt: "mean_ttft_ms" is left out`,
	},
	{
		Name: "appended runs",
		Input: `{"model_id": "/a/m", "request_rate": 1.0, "mean_ttft_ms": 10}
{"model_id": "/a/m", "request_rate": "inf", "mean_ttft_ms": 90}
{"model_id": "/b/m", "request_rate": 1, "mean_ttft_ms": 12}
{"model_id": "/a/m", "request_rate": 4, "mean_ttft_ms": 2`,
		Want: []string{
			"mean_ttft_ms (model_id=m request_rate=1) = 11 ms lower [10 12]", "mean_ttft_ms (model_id=m request_rate=inf) = 90 ms lower",
		},
		Warning: "line 4 is cut off",
	},
	{
		Name:  "SGLang's names hold when only one run finished",
		Input: `{"sharegpt_output_len": null, "request_rate": Infinity, "output_throughput": 50}`,
		Want:  []string{"output_throughput (request_rate=inf) = 50 tok/s higher"},
	},
	{
		Name:  "SGLang's single batch",
		Input: `{"batch_size": 4, "input_len": 128, "prefill_latency": 0.5, "prefill_throughput": 1024}`,
		Want: []string{
			"prefill_latency (batch_size=4 input_len=128) = 0.5 s lower", "prefill_throughput (batch_size=4 input_len=128) = 1024 tok/s higher",
		},
	},
}

func block(rows string) string {
	return "============ Serving Benchmark Result ============\n" + rows + "\n==================================================\n"
}

var servingTextExamples = []resulttest.Example{
	{
		Name: "named as in JSON",
		Input: block(`Successful requests:                     10
Benchmark duration (s):                  5.00
Output token throughput (tok/s):         80.00
Total Token throughput (tok/s):          95.50
---------------Time to First Token----------------
Mean` + "\u00a0" + `TTFT (ms):                          12.50
Mean E2E Latency (ms):                   300.00`),
		Want: []string{
			"output_throughput = 80 tok/s higher", "total_token_throughput = 95.5 tok/s higher",
			"mean_ttft_ms = 12.5 ms lower", "mean_e2e_latency_ms = 300 ms lower",
		},
	},
	{
		Name: "settings ahead of each block",
		Input: "Traffic request rate: 1.0\nMaximum request concurrency: None\n" + block("Mean TTFT (ms): 10.00") +
			"Traffic request rate: inf\n" + block("Successful requests: 0\nMean TTFT (ms): 0.00"),
		Want:    []string{"mean_ttft_ms = 10 ms lower", "failed"},
		Warning: "a run (request_rate=inf) is left out",
	},
	{
		Name: "workloads that only the tokens tell apart",
		Input: block("Backend: sglang\nTotal input tokens: 100\nP99 ITL (ms): 1.00") +
			block("Backend: sglang\nTotal input tokens: 900\nP99 ITL (ms): 9.00") + block("Backend: sglang\nTotal input tokens: 100\nP99 ITL (ms): 2.00"),
		Want:    []string{"p99_itl_ms = 1.5 ms lower [1 2]", "p99_itl_ms (#2) = 9 ms lower"},
		Warning: "only their order",
	},
	{
		Name:    "cut off in a number",
		Input:   "==== Serving Benchmark Result ====\nMean TTFT (ms): 120.00\nP99 TTFT (ms): 13",
		Want:    []string{"mean_ttft_ms = 120 ms lower"},
		Warning: "cut off",
	},
	{
		Name: "offline, with different inputs",
		Input: "Throughput: 8.00 requests/s, 900.00 tokens/s\nTotal num prompt tokens:  100\n" +
			"Throughput: 2.00 requests/s, 950.00 tokens/s\nTotal num prompt tokens:  400\n",
		Want: []string{
			"requests_per_second = 8 req/s higher", "tokens_per_second = 900 tok/s higher",
			"requests_per_second (#2) = 2 req/s higher", "tokens_per_second (#2) = 950 tok/s higher",
		},
		Warning: "different inputs",
	},
	{
		Name:  "offline",
		Input: "Throughput: 2.50 requests/s, 900.00 total tokens/s, 400.00 output tokens/s\nAvg latency: 1.25 seconds\n99% percentile latency: 1.5 seconds\n",
		Want: []string{
			"requests_per_second = 2.5 req/s higher", "tokens_per_second = 900 tok/s higher", "output_tokens_per_second = 400 tok/s higher",
			"avg_latency = 1.25 s lower", "p99_latency = 1.5 s lower",
		},
	},
	{
		Name:  "a rate falls to 0",
		Input: block("Traffic request rate: 4.0\nSuccessful requests: 9\nRequest goodput (req/s): 0.00"),
		Want:  []string{"request_goodput = 0 req/s higher"},
		Facts: "| request_rate=4; successful_requests=9",
	},
	{
		Name:  "latencies in seconds",
		Input: block("Benchmark duration (s): 9.00\nMean Latency(s): 2.50\nP99 TTFT (s): 0.25"),
		Want:  []string{"mean_latency = 2.5 s lower", "p99_ttft_s = 0.25 s lower"},
	},
}

func TestServing(t *testing.T) {
	resulttest.Check(t, "vllm sglang", servingExamples)
	resulttest.CheckPrinted(t, "vllm sglang", servingTextExamples)
}

func FuzzServing(f *testing.F) { resulttest.Fuzz(f, servingExamples, servingTextExamples) }
