package actionbench_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "custom JSON as people type it",
		Input: `// nightly
[ {"name": "say \"NaN\\", "unit": "Percent", "value": "50"}, // load
  {"name": "copy", "unit": "MB/s", "value": 7,}, {"name": "lost", "unit": "ms", "value": -Infinity}, ]`,
		Want:    []string{`say "NaN\ = 50 Percent unknown`, "copy = 7 MB/s higher"},
		Warning: `"lost" is left out`,
	},
	{
		Name:  "custom JSON that leaves out a unit",
		Input: `[{"name": "a", "unit": "ms", "value": 1}, {"name": "b", "value": 2}]`,
		Want:  []string{"a = 1 ms lower", "b = 2  unknown"},
	},
	{
		Name: "data.js with a damaged run",
		Input: `{"entries": {"only": [{"commit": {"id": "aaaaaaa"}, "benches": 7},
		{"commit": {"id": "bbbbbbb"}, "benches": [{"name": "x", "value": 1, "unit": "ns"}]}]}}`,
		Want:    []string{"aaaaaaa: failed", "bbbbbbb: x = 1 ns lower"},
		Warning: `the "benches" of "aaaaaaa" are not a list`,
	},
	{
		Name: "data.js with two suites and a rerun",
		Input: `window.BENCHMARK_DATA = {"entries": {
		"web": [{"commit": {"id": "AAAAAAA"}, "tool": "customBiggerIsBetter", "benches": [{"name": "x", "value": 1, "unit": "points"}]},
		        {"commit": {"id": "aaaaaaa"}, "tool": "customBiggerIsBetter", "benches": [{"name": "x", "value": 3, "unit": "points"}]},
		        {"commit": {"id": "bbbbbbb"}, "benches": [{"name": "x", "value": null, "unit": "points"}]}],
		"go": [{"commit": {"id": "aaaaaaa"}, "tool": "go", "benches": [{"name": "x", "value": 5, "unit": "ns/op\t 8 B/op"}]}]}};`,
		Want:    []string{"aaaaaaa: go/x = 5 ns/op lower", "aaaaaaa: web/x = 2 points higher [1 3]", "bbbbbbb: failed"},
		Warning: `"x" is left out`,
	},
	{
		Name: "data.js with one name for two benchmarks",
		Input: `{"entries": {"only": [{"commit": {"id": "aaaaaaa"}, "benches": [
		{"name": "x", "value": 1, "unit": "ns"}, {"name": "x", "value": 3, "unit": "ns"}, {"name": "x", "value": 8, "unit": "B"},
		{"name": "y", "value": 4, "unit": "ns"}, {"name": "x", "value": 90, "unit": "ns"}]}]}}`,
		Want: []string{
			"aaaaaaa: x = 2 ns lower [1 3]", "aaaaaaa: x (in B) = 8 B lower", "aaaaaaa: y = 4 ns lower", "aaaaaaa: x #2 = 90 ns lower",
		},
		Warning: "only their order",
	},
	{
		Name:    "a nameless figure",
		Input:   `[{"unit": "ns", "value": 90}, {"name": "b", "unit": "ns", "value": 5}]`,
		Want:    []string{"b = 5 ns lower"},
		Warning: "line 1 is in no known format",
	},
	{
		Name: "a rate where smaller is better",
		Input: `{"entries": {"s": [{"commit": {"id": "aaaaaaa"}, "tool": "customSmallerIsBetter", "benches": [
{"name": "served", "value": 9, "unit": "req/s"}, {"name": "errors", "value": 1, "unit": "req/s"}]}]}}`,
		Want:    []string{"aaaaaaa: served = 9 req/s higher", "aaaaaaa: errors = 1 req/s lower"},
		Warning: `"served" says that higher is better, and its suite is marked customSmallerIsBetter; higher is assumed, and --lower-is-better`,
	},
	{
		Name: "processors are not repeats",
		Input: `{"entries": {"s": [{"commit": {"id": "aaaaaaa"}, "tool": "go", "benches": [
{"name": "BenchmarkA", "value": 8, "unit": "ns/op", "extra": "9 times"}, {"name": "BenchmarkA", "value": 2, "unit": "ns/op", "extra": "9 times\n4 procs"}]}]}}`,
		Want: []string{"aaaaaaa: BenchmarkA = 8 ns/op lower", "aaaaaaa: BenchmarkA-4 = 2 ns/op lower"},
	},
	{
		Name: "suites are merged by date",
		Input: `{"entries": {"a": [{"commit": {"id": "bbbbbbb"}, "date": 2, "benches": [{"name": "x", "value": 1, "unit": "s"}]}],
"b": [{"commit": {"id": "aaaaaaa"}, "date": 1, "benches": [{"name": "x", "value": 2, "unit": "s"}]}]}}`,
		Want: []string{"aaaaaaa: b/x = 2 s lower", "bbbbbbb: a/x = 1 s lower"},
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "custom-json github-action-benchmark", saved) }

var printed = []resulttest.Example{
	{
		Name:  "JSON in a fence",
		Input: "```json\n[\n  {\n    \"name\": \"load\",\n    \"unit\": \"ms\",\n    \"value\": 4\n  }\n]\n```\n",
		Want:  []string{"load = 4 ms lower"},
	},
}

func TestPrinted(t *testing.T) {
	resulttest.CheckPrinted(t, "custom-json github-action-benchmark", printed)
}

func FuzzActionBenchmark(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
