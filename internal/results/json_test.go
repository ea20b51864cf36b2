package results

import "testing"

var jsonExamples = []example{
	{"pytest with its data", `{"commit_info": {"id": "A1B2C3D4"}, "benchmarks": [
		{"name": "t", "fullname": "a.py::t", "stats": {"mean": 2, "stddev": 1, "rounds": 3, "data": [1, 2, 3]}},
		{"name": "t", "fullname": "b.py::t", "stats": {"mean": 5, "stddev": 0.5, "rounds": 40, "data": [5, 6]}}]}`,
		[]string{"a1b2c3d4: a.py::t = 2 s lower [1 2 3]", "a1b2c3d4: b.py::t = 5 s lower n=40 sd=0.5"}, ""},
	{"pytest ran nothing", `{"machine_info": {}, "commit_info": {"id": "unversioned"}, "benchmarks": []}`, nil, "no finished benchmark"},

	{"Google repetitions", `{"context": {}, "benchmarks": [
		{"name": "a", "run_name": "a", "run_type": "iteration", "threads": 1, "iterations": 9, "real_time": 1, "time_unit": "ms", "misses": 4},
		{"name": "a", "run_name": "a", "run_type": "iteration", "threads": 1, "iterations": 9, "real_time": 2, "time_unit": "ms", "misses": 6},
		{"name": "a_mean", "run_name": "a", "aggregate_name": "mean", "repetitions": 2, "real_time": 1.5, "time_unit": "ms"},
		{"name": "a_cv", "run_name": "a", "aggregate_name": "cv", "real_time": 0.47, "time_unit": "ms", "misses": -nan},
		{"name": "a_BigO", "run_name": "b", "aggregate_name": "BigO", "real_coefficient": 3}]}`,
		[]string{"a = 1.5 ms lower [1 2]", "a misses = 5  lower [4 6]"}, ""},
	{"Google aggregates alone", `{"context": {}, "benchmarks": [
		{"name": "a_mean", "run_name": "a", "aggregate_name": "mean", "repetitions": 6, "real_time": 8, "time_unit": "us"},
		{"name": "a_stddev", "run_name": "a", "aggregate_name": "stddev", "repetitions": 6, "real_time": 0.25, "time_unit": "us"}]}`,
		[]string{"a = 8 us lower n=6 sd=0.25"}, ""},
	{"Google before run_name", `{"benchmarks": [{"name": "a", "real_time": 2}, {"name": "a", "real_time": 4},
		{"name": "a_mean", "real_time": 3}, {"name": "a_stddev", "real_time": 1.4}]}`, []string{"a = 3 ns lower [2 4]"}, ""},
	{"Google error", `{"context": {}, "benchmarks": [{"name": "a", "error_occurred": true, "error_message": "no GPU", "real_time": 0}]}`, nil, "no GPU"},

	{"hyperfine drops failed runs", `{"results": [{"command": "a", "mean": 2, "times": [3, 0.1, 4, 0.1], "exit_codes": [0, 1, 0, null]}]}`,
		[]string{"a = 3.5 s lower [3 4]"}, `2 of 4 runs of "a" failed`},
	{"hyperfine always failed", `{"results": [{"command": "a", "mean": 1, "times": [1], "exit_codes": [127]}]}`, nil, "the command failed"},
	{"hyperfine parameters", `{"results": [{"command": "a", "mean": 1, "stddev": null, "parameters": {"n": "1"}},
		{"command": "a", "mean": "2", "times": ["1", "3"], "exit_codes": [0.0, "0"], "parameters": {"n": "2"}}]}`,
		[]string{"a (n=1) = 1 s lower", "a (n=2) = 2 s lower [1 3]"}, ""},

	{"JMH modes, parameters and profilers", `[
		{"benchmark": "B.m", "mode": "thrpt", "params": {"z": "1", "a": "x"},
		 "primaryMetric": {"score": 5, "scoreError": "NaN", "scoreUnit": "ops/ms", "rawData": [[4], [6]]},
		 "secondaryMetrics": {"·gc.alloc.rate": {"score": 9, "scoreUnit": "MB/sec"}, "·gc.alloc.rate.norm": {"score": 16, "scoreUnit": "B/op"}}},
		{"benchmark": "B.m", "mode": "sample", "primaryMetric": {"score": 2, "scoreUnit": "us/op", "rawDataHistogram": [[[[2, 7]]]]},
		 "secondaryMetrics": {"m·p0.99": {"score": 3, "scoreUnit": "us/op"}, "m·p1.00": {"score": 80, "scoreUnit": "us/op"}}},
		{"benchmark": "B.n", "mode": "ss", "primaryMetric": {"score": "NaN", "scoreUnit": "s/op"}}]`, []string{
		"B.m (thrpt a=x z=1) = 5 ops/ms higher [4 6]", "B.m:gc.alloc.rate.norm (thrpt a=x z=1) = 16 B/op lower",
		"B.m (sample) = 2 us/op lower", "B.m:p0.99 (sample) = 3 us/op lower",
	}, `"B.n (ss)" is left out`},

	{"custom JSON as people type it", `// nightly
[ {"name": "say \"NaN\\", "unit": "Percent", "value": "50"}, // load
  {"name": "copy", "unit": "MB/s", "value": 7,}, {"name": "lost", "unit": "ms", "value": -Infinity}, ]`,
		[]string{`say "NaN\ = 50 Percent unknown`, "copy = 7 MB/s higher"}, `"lost" is left out`},
	{"custom JSON that leaves out a unit", `[{"name": "a", "unit": "ms", "value": 1}, {"name": "b", "value": 2}]`,
		[]string{"a = 1 ms lower", "b = 2  unknown"}, ""},
	{"data.js with a damaged run", `{"entries": {"only": [{"commit": {"id": "aaaaaaa"}, "benches": 7},
		{"commit": {"id": "bbbbbbb"}, "benches": [{"name": "x", "value": 1, "unit": "ns"}]}]}}`,
		[]string{"bbbbbbb: x = 1 ns lower"}, `the "benches" of aaaaaaa are not a list`},
	{"data.js with two suites and a rerun", `window.BENCHMARK_DATA = {"entries": {
		"web": [{"commit": {"id": "AAAAAAA"}, "tool": "customBiggerIsBetter", "benches": [{"name": "x", "value": 1, "unit": "points"}]},
		        {"commit": {"id": "aaaaaaa"}, "tool": "customBiggerIsBetter", "benches": [{"name": "x", "value": 3, "unit": "points"}]},
		        {"commit": {"id": "bbbbbbb"}, "benches": [{"name": "x", "value": null, "unit": "points"}]}],
		"go": [{"commit": {"id": "aaaaaaa"}, "tool": "go", "benches": [{"name": "x", "value": 5, "unit": "ns/op\t 8 B/op"}]}]}};`,
		[]string{"aaaaaaa: go/x = 5 ns/op lower", "aaaaaaa: web/x = 2 points higher [1 3]"}, `"x" is left out`},
	{"data.js with one name for two benchmarks", `{"entries": {"only": [{"commit": {"id": "aaaaaaa"}, "benches": [
		{"name": "x", "value": 1, "unit": "ns"}, {"name": "x", "value": 3, "unit": "ns"}, {"name": "x", "value": 8, "unit": "B"},
		{"name": "y", "value": 4, "unit": "ns"}, {"name": "x", "value": 90, "unit": "ns"}]}]}}`, []string{
		"aaaaaaa: x = 2 ns lower [1 3]", "aaaaaaa: x (in B) = 8 B lower", "aaaaaaa: y = 4 ns lower", "aaaaaaa: x #2 = 90 ns lower",
	}, ""},
}

func TestJSON(t *testing.T) {
	check(t, "pytest-benchmark google-benchmark hyperfine jmh custom-json github-action-benchmark", jsonExamples)
}
