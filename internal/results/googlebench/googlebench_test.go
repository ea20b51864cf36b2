package googlebench_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "Google repetitions",
		Input: `{"context": {}, "benchmarks": [
		{"name": "a", "run_name": "a", "run_type": "iteration", "threads": 1, "iterations": 9, "real_time": 1, "time_unit": "ms", "misses": 4},
		{"name": "a", "run_name": "a", "run_type": "iteration", "threads": 1, "iterations": 9, "real_time": 2, "time_unit": "ms", "misses": 6},
		{"name": "a_mean", "run_name": "a", "aggregate_name": "mean", "repetitions": 2, "real_time": 1.5, "time_unit": "ms"},
		{"name": "a_cv", "run_name": "a", "aggregate_name": "cv", "real_time": 0.47, "time_unit": "ms", "misses": -nan},
		{"name": "a_BigO", "run_name": "b", "aggregate_name": "BigO", "real_coefficient": 3}]}`,
		Want: []string{"a = 1.5 ms lower [1 2]", "a misses = 5  lower [4 6]"},
	},
	{
		Name: "Google aggregates alone",
		Input: `{"context": {}, "benchmarks": [
		{"name": "a_mean", "run_name": "a", "aggregate_name": "mean", "repetitions": 6, "real_time": 8, "time_unit": "us"},
		{"name": "a_stddev", "run_name": "a", "aggregate_name": "stddev", "repetitions": 6, "real_time": 0.25, "time_unit": "us"}]}`,
		Want: []string{"a = 8 us lower n=6 sd=0.25"},
	},
	{
		Name: "Google before run_name",
		Input: `{"benchmarks": [{"name": "a", "real_time": 2}, {"name": "a", "real_time": 4},
		{"name": "a_mean", "real_time": 3}, {"name": "a_stddev", "real_time": 1.4}]}`,
		Want: []string{"a = 3 ns lower [2 4]"},
	},
	{
		Name:    "Google error",
		Input:   `{"context": {}, "benchmarks": [{"name": "a", "error_occurred": true, "error_message": "no GPU", "real_time": 0}]}`,
		Want:    []string{"failed"},
		Warning: "no GPU",
	},
	{
		Name: "two benchmarks of one name",
		Input: `{"context": {"host_name": "ci-7", "num_cpus": 4, "mhz_per_cpu": 2911, "caches": [{"type": "Unified", "level": 2, "size": 524288}]},
"benchmarks": [{"name": "a", "family_index": 0, "real_time": 1}, {"name": "a", "family_index": 1, "real_time": 9}]}`,
		Want:    []string{"a = 1 ns lower", "a (#2) = 9 ns lower"},
		Warning: "only their order",
		Facts:   "L2 Unified cache=512 KiB; num_cpus=4 |",
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "google-benchmark", saved) }

var printed = []resulttest.Example{
	{
		Name: "counters with spaces in their names",
		Input: `Benchmark   Time   CPU   Iterations    read MB   write MB
BM_a   2 ns   2 ns   10          3          4
Benchmark   Time   CPU   Iterations UserCounters...
BM_b   2 ns   2 ns   10 read MB=5 write MB=6
`,
		Want: []string{
			"BM_a = 2 ns lower", "BM_a cpu_time = 2 ns lower", "BM_a read MB = 3  unknown", "BM_a write MB = 4  unknown",
			"BM_b = 2 ns lower", "BM_b cpu_time = 2 ns lower", "BM_b read MB = 5  unknown", "BM_b write MB = 6  unknown",
		},
	},
	{
		Name: "namesakes, a statistic of the user's, and a second invocation",
		Input: `Benchmark   Time   CPU   Iterations
BM_a_mean   2 ns   2 ns   3
BM_a_max    7 ns   7 ns   3
BM_a_mean  50 ns  50 ns   3
Benchmark   Time   CPU   Iterations
BM_a_mean   4 ns   4 ns   3
`,
		Want: []string{
			"BM_a = 3 ns lower [2 4]", "BM_a cpu_time = 3 ns lower [2 4]", "BM_a (#2) = 50 ns lower n=3 sd=0", "BM_a cpu_time (#2) = 50 ns lower n=3 sd=0",
		},
		Warning: "only their order",
	},
	{
		Name:    "cut off in a rate",
		Input:   "Benchmark   Time   CPU   Iterations bytes_per_second\nBM_a   2 ns   2 ns   10   58.2",
		Want:    []string{"BM_a = 2 ns lower", "BM_a cpu_time = 2 ns lower"},
		Warning: `"BM_a bytes_per_second" is left out`,
	},
	{
		Name: "Google Benchmark",
		Input: `Benchmark            Time        CPU   Iterations UserCounters...
-----------------------------------------------------------------
BM_Copy/8         4.00 ns    3.00 ns      1000 bytes_per_second=2Ki/s items_per_second=1.5M/s
BM_Open        ERROR OCCURRED: 'no such file'
BM_Map<a, b>_mean    20 us      19 us         5
BM_Map<a, b>_median  21 us      19 us         5
BM_Map<a, b>_stddev   2 us       1 us         5
BM_Map<a, b>_cv   10.00 %     5.00 %          5
BM_Sort_BigO       0.50 NlgN  0.50 NlgN
`,
		Want: []string{
			"BM_Copy/8 = 4 ns lower", "BM_Copy/8 cpu_time = 3 ns lower",
			"BM_Copy/8 bytes_per_second = 2048 B/s higher", "BM_Copy/8 items_per_second = 1500000 items/s higher",
			"BM_Map<a, b> = 20 us lower n=5 sd=2", "BM_Map<a, b> cpu_time = 19 us lower n=5 sd=1",
		},
		Warning: `"BM_Open" is left out`,
	},
	{
		Name: "tabular counters",
		Input: `Running ./build/scan
Run on (8 X 3400 MHz CPU s)
  L1 Data 32 KiB (x4)
Benchmark   Time   CPU   Iterations bytes_per_second   misses
BM_a   2 ns   2 ns   10   1.5Ki/s   3k a label
Benchmark   Time   CPU   Iterations   rows
BM_b   4 ns   4 ns   10   2M/s
`,
		Want: []string{
			"BM_a = 2 ns lower",
			"BM_a cpu_time = 2 ns lower",
			"BM_a bytes_per_second = 1536 B/s higher",
			"BM_a misses = 3000  lower",
			"BM_b = 4 ns lower",
			"BM_b cpu_time = 4 ns lower",
			"BM_b rows = 2000000 /s higher",
		},
		Facts: "L1 Data cache=32 KiB; num_cpus=8 |",
	},
	{
		Name:  "rates before version 1.5",
		Input: "Benchmark   Time   CPU   Iterations\nBM_a   2 ns   2 ns   10   2kB/s   1k items/s\n",
		Want: []string{
			"BM_a = 2 ns lower",
			"BM_a cpu_time = 2 ns lower",
			"BM_a bytes_per_second = 2048 B/s higher",
			"BM_a items_per_second = 1024 items/s higher",
		},
	},
	{
		Name:    "cut off",
		Input:   "Benchmark   Time   CPU   Iterations\nBM_a   2 ns   2 ns   10\nBM_b   4 ns   4",
		Want:    []string{"BM_a = 2 ns lower", "BM_a cpu_time = 2 ns lower"},
		Warning: `"BM_b" is left out`,
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "google-benchmark", printed) }

func FuzzGoogleBenchmark(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
