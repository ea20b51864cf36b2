package results

import "testing"

var servingExamples = []example{
	{"settings are not metrics", `{"backend": "vllm", "num_prompts": 8, "request_rate": Infinity, "completed": 8, "duration": 4,
		"request_throughput": 2, "request_goodput": null, "mean_ttft_ms": 30, "std_ttft_ms": 3, "p99.9_e2el_ms": 70, "mean_itl_ms": 0, "ttfts": [0.03]}`,
		[]string{"mean_ttft_ms = 30 ms lower", "p99.9_e2el_ms = 70 ms lower", "request_throughput = 2 req/s higher"}, ""},
	{"latency", `{"avg_latency": 2, "latencies": [1, 3], "percentiles": {"50": 2.5}}`,
		[]string{"avg_latency = 2 s lower [1 3]", "p50_latency = 2.5 s lower"}, ""},
	{"throughput", `{"elapsed_time": 9, "num_requests": 18, "requests_per_second": 2, "tokens_per_second": 900}`,
		[]string{"requests_per_second = 2 req/s higher", "tokens_per_second = 900 tok/s higher"}, ""},
	{"no request succeeded", `{"backend": "vllm", "completed": 0, "mean_ttft_ms": 0, "output_throughput": 0}`, nil, "no request succeeded"},
	{"some failed", `{"num_prompts": 10, "completed": 7, "mean_ttft_ms": 5}`, []string{"mean_ttft_ms = 5 ms lower"}, "3 requests"},
	{"NaN", `{"mean_ttft_ms": NaN, "mean_tpot_ms": 4}`, []string{"mean_tpot_ms = 4 ms lower"}, `in.txt: "mean_ttft_ms" is left out`},
	{"appended runs", `{"model_id": "/a/m", "request_rate": 1.0, "mean_ttft_ms": 10}
{"model_id": "/a/m", "request_rate": "inf", "mean_ttft_ms": 90}
{"model_id": "/b/m", "request_rate": 1, "mean_ttft_ms": 12}
{"model_id": "/a/m", "request_rate": 4, "mean_ttft_ms": 2`, []string{
		"mean_ttft_ms (model_id=m request_rate=1) = 11 ms lower [10 12]", "mean_ttft_ms (model_id=m request_rate=inf) = 90 ms lower",
	}, "line 4 is cut off"},
	{"SGLang's names hold when only one run finished", `{"sharegpt_output_len": null, "request_rate": Infinity, "output_throughput": 50}`,
		[]string{"output_throughput (request_rate=inf) = 50 tok/s higher"}, ""},
	{"SGLang's single batch", `{"batch_size": 4, "input_len": 128, "prefill_latency": 0.5, "prefill_throughput": 1024}`, []string{
		"prefill_latency (batch_size=4 input_len=128) = 0.5 s lower", "prefill_throughput (batch_size=4 input_len=128) = 1024 tok/s higher",
	}, ""},
}

func block(rows string) string {
	return "============ Serving Benchmark Result ============\n" + rows + "\n==================================================\n"
}

var servingTextExamples = []example{
	{"named as in JSON", block(`Successful requests:                     10
Benchmark duration (s):                  5.00
Output token throughput (tok/s):         80.00
Total Token throughput (tok/s):          95.50
---------------Time to First Token----------------
Mean` + "\u00a0" + `TTFT (ms):                          12.50
Mean E2E Latency (ms):                   300.00`), []string{
		"output_throughput = 80 tok/s higher", "total_token_throughput = 95.5 tok/s higher",
		"mean_ttft_ms = 12.5 ms lower", "mean_e2e_latency_ms = 300 ms lower",
	}, ""},
	{"settings ahead of each block", "Traffic request rate: 1.0\nMaximum request concurrency: None\n" + block("Mean TTFT (ms): 10.00") +
		"Traffic request rate: inf\n" + block("Successful requests: 0\nMean TTFT (ms): 0.00"),
		[]string{"mean_ttft_ms = 10 ms lower"}, "a run (request_rate=inf) is left out"},
	{"workloads that only the tokens tell apart", block("Backend: sglang\nTotal input tokens: 100\nP99 ITL (ms): 1.00") +
		block("Backend: sglang\nTotal input tokens: 900\nP99 ITL (ms): 9.00") + block("Backend: sglang\nTotal input tokens: 100\nP99 ITL (ms): 2.00"),
		[]string{"p99_itl_ms = 1.5 ms lower [1 2]", "p99_itl_ms (#2) = 9 ms lower"}, ""},
	{"cut off in a number", "==== Serving Benchmark Result ====\nMean TTFT (ms): 120.00\nP99 TTFT (ms): 13",
		[]string{"mean_ttft_ms = 120 ms lower"}, "cut off"},
	{"offline", "Throughput: 2.50 requests/s, 900.00 total tokens/s, 400.00 output tokens/s\nAvg latency: 1.25 seconds\n99% percentile latency: 1.5 seconds\n", []string{
		"requests_per_second = 2.5 req/s higher", "tokens_per_second = 900 tok/s higher", "output_tokens_per_second = 400 tok/s higher",
		"avg_latency = 1.25 s lower", "p99_latency = 1.5 s lower",
	}, ""},
}

func TestServing(t *testing.T) {
	check(t, "vllm sglang", servingExamples)
	check(t, "vllm sglang", servingTextExamples)
}
