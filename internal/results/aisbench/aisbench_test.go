package aisbench_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "common metrics",
		Input: `{"Benchmark Duration": {"total": "900.5 ms"}, "Success Requests": {"total": 8}, "Failed Requests": {"total": 2},
"Output Token Throughput": {"total": "95.5 token/s", "stable": "99.0 token/s"}}`,
		Want: []string{
			"output_token_throughput (stable) = 99 tok/s higher",
			"output_token_throughput = 95.5 tok/s higher",
		},
		Warning: "2 requests failed",
		Facts:   "| successful_requests=8",
	},
	{
		Name: "vllm-ascend's nightly",
		Input: `{"model_name": "m", "hardware": "A2", "vllm_ascend_version": "main", "tasks": [
{"name": "qa", "metrics": {"accuracy": 93.5}, "pass_fail": "pass"},
{"name": "qa", "metrics": {"Total_Token_Throughput(TTT)": 400}, "test_input": {"batch_size": 1}, "pass_fail": "fail"},
{"name": "qa", "metrics": {"Total_Token_Throughput(TTT)": 900}, "test_input": {"batch_size": 8}, "pass_fail": "pass"},
{"name": "long", "metrics": {}, "pass_fail": "fail"}]}`,
		Want: []string{
			"accuracy (qa) = 93.5 % higher",
			"total_token_throughput (qa) (batch_size=1) = 400 tok/s higher",
			"total_token_throughput (qa) (batch_size=8) = 900 tok/s higher",
			"failed",
		},
		Warning: `"long" is left out`,
		Facts:   "hardware=A2 | batch_size=1, 8; model=m",
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "aisbench", saved) }

var printed = []resulttest.Example{
	{
		Name: "a sweep of the concurrency, and a rate without its unit",
		Input: `│ Performance Parameters │ Average │
│ OutputTokenThroughput │ 40.5 │
│ Common Metric │ Value │
│ Max Concurrency │ 1 │
│ Performance Parameters │ Average │
│ OutputTokenThroughput │ 20.5 token/s │
│ Common Metric │ Value │
│ Max Concurrency │ 8 │
`,
		Want: []string{
			"mean_output_token_throughput (max_concurrency=1) = 40.5 tok/s higher",
			"mean_output_token_throughput (max_concurrency=8) = 20.5 tok/s higher",
		},
	},
	{
		Name: "two tasks",
		Input: `[ais_bench] [INFO] Performance Results of task [chat/short]:
│ Performance Parameters │ Stage │ Average │ Max │ P99 │ N │
│ TTFT │ total │ 20.5 ms │ 90.0 ms │ 80.0 ms │ 8 │
│ InputTokens │ total │ 10.0 │ 12.0 │ 12.0 │ 8 │
│ Common Metric │ Stage │ Value │
│ Request Throughput │ total │ 0.5 req/s │
AISBench - INFO - Performance Results of task: chat/long:
│ Common Metric │ Value │
│ Request Throughput │ 0.25 req/s │
│ Total Token Throughput │ 37
`,
		Want: []string{
			"mean_ttft_ms = 20.5 ms lower",
			"p99_ttft_ms = 80 ms lower",
			"request_throughput (chat/short) = 0.5 req/s higher",
			"request_throughput (chat/long) = 0.25 req/s higher",
		},
		Warning: `"Total Token Throughput" is left out`,
	},
	{
		Name: "no request succeeded",
		Input: `│ Common Metric │ Value │
│ Success Requests │ 0 │
│ Request Throughput │ 0.0 req/s │
`,
		Want:    []string{"failed"},
		Warning: "no request succeeded",
	},
	{
		Name:  "CSV",
		Input: "Performance Parameters,Stage,Average,Median,N\nOutputTokenThroughput,total,16.5 token/s,16.0 token/s,8\n",
		Want: []string{
			"mean_output_token_throughput = 16.5 tok/s higher",
			"median_output_token_throughput = 16 tok/s higher",
		},
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "aisbench", printed) }

func FuzzAISBench(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
