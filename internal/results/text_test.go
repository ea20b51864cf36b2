package results

import "testing"

var goExamples = []example{
	{"repeats give the median", `pkg: example.com/org/repo/v2/codec
commit: A1B2C3D4
BenchmarkEncode/n=8-16   	 1000	  30 ns/op	 64 B/op
BenchmarkEncode/n=8-16   	 1000	  10 ns/op	 64 B/op
BenchmarkEncode/n=8-16   	 1000	  12 ns/op	 64 B/op
`, []string{
		"a1b2c3d4: BenchmarkEncode/n=8 (codec) = 12 ns/op lower [30 10 12]",
		"a1b2c3d4: BenchmarkEncode/n=8 B/op (codec) = 64 B/op lower [64 64 64]",
	}, ""},
	{"one name in several packages", "pkg: a.io/o/r\nBenchmarkX-2 1 1 ns/op\npkg: a.io/o/r/p\nBenchmarkX-2 1 2 ns/op\npkg: b.io/o/s/p\nBenchmarkX-2 1 3 ns/op\n",
		[]string{"BenchmarkX (r) = 1 ns/op lower", "BenchmarkX (p) (a.io/o/r/p) = 2 ns/op lower", "BenchmarkX (p) (b.io/o/s/p) = 3 ns/op lower"}, ""},
	{"-cpu keeps the suffix", "BenchmarkX 1 8 ns/op\nBenchmarkX-4 1 2 ns/op\n",
		[]string{"BenchmarkX = 8 ns/op lower", "BenchmarkX-4 = 2 ns/op lower"}, ""},
	{"sizes on one processor", "BenchmarkX/size-16 1 1 ns/op\nBenchmarkX/size-64 1 4 ns/op\n",
		[]string{"BenchmarkX/size-16 = 1 ns/op lower", "BenchmarkX/size-64 = 4 ns/op lower"}, ""},
	{"custom units", "Unit hits/op better=higher\nBenchmarkX-4 1 3 hits/op 7 rows/s 2 p99-ms 9 widgets\n", []string{
		"BenchmarkX hits/op = 3 hits/op higher", "BenchmarkX rows/s = 7 rows/s higher",
		"BenchmarkX p99-ms = 2 p99-ms lower", "BenchmarkX widgets = 9 widgets unknown",
	}, ""},
	{"output between name and numbers", "BenchmarkX-4   \tconnecting\nconnected\n     100\t  55.5 ns/op\n",
		[]string{"BenchmarkX = 55.5 ns/op lower"}, ""},
	{"a failure voids its repeats", "BenchmarkA-4 1 1 ns/op\nBenchmarkB-4 1 2 ns/op\nBenchmarkB-4 \t--- FAIL: BenchmarkB-4\nFAIL\n",
		[]string{"BenchmarkA = 1 ns/op lower"}, `"BenchmarkB-4" is left out: it failed`},
	{"all failed", "--- FAIL: BenchmarkB\nFAIL\n", nil, "it failed"},
	{"a package does not build", "BenchmarkA-4 1 1 ns/op\nFAIL\texample.com/m [build failed]\n",
		[]string{"BenchmarkA = 1 ns/op lower"}, `package "example.com/m" failed`},
	{"cut off in a unit", "BenchmarkA-4 1 1 ns/op\nBenchmarkB-4 1 2 ns/", []string{"BenchmarkA = 1 ns/op lower"}, ""},
	{"after git log and a line of JSON", "{\"took_ms\": 4}\ncommit a1b2c3d4\nAuthor: A\n\n    BenchmarkA-4 1 99 ns/op\n\nBenchmarkA-4 1 1 ns/op\n",
		[]string{"BenchmarkA = 1 ns/op lower"}, ""},
	{"after what looks like a header", "commit, runner\nBenchmarkA-4 1 1 ns/op\n", []string{"BenchmarkA = 1 ns/op lower"}, ""},
	{"go test -json", `{"Action":"output","Package":"m/a","Output":"BenchmarkX-4 \t"}
{"Action":"output","Package":"m/b","Output":"PASS\n"}
{"Action":"output","Package":"m/a","Output":"  10\t 5 ns/op\n"}
`, []string{"BenchmarkX (m/a) = 5 ns/op lower"}, ""},
}

func TestGo(t *testing.T) { check(t, "go", goExamples) }

var rustExamples = []example{
	{"libtest", "test a::sum  ... bench:   1,234,567.50 ns/iter (+/- 99.10) = 40 MB/s\ntest a::old ... ignored\ntest a::bad ... FAILED\n",
		[]string{"a::sum = 1234568 ns/iter lower"}, `"a::bad" is left out`},
	{"one name in two binaries", `     Running benches/a.rs (target/release/deps/first-0123456789abcdef)
test parse ... bench: 5 ns/iter (+/- 1)
     Running benches/b.rs (target/release/deps/second-fedcba9876543210)
test parse ... bench: 9 ns/iter (+/- 1)
`, []string{"parse (first) = 5 ns/iter lower", "parse (second) = 9 ns/iter lower"}, ""},
	{"Criterion changes unit within a line", `Benchmarking sort: Collecting 10 samples in estimated 5.0 s (1k iterations)
Benchmarking sort: Analyzing
sort                    time:   [990.00 us 1.0000 ms 1.0100 ms]
`, []string{"sort = 1000000 ns lower n=10 sd=1.4e+04"}, ""},
	{"Criterion with a long name and throughput", `group/a rather long name/1024
                        time:   [1.9 µs 2.0 µs 2.1 µs]
                        thrpt:  [465.0 MiB/s 488.3 MiB/s 514.0 MiB/s]
                 change:
                        time:   [−1.0% +0.5% +2.0%] (p = 0.50 > 0.05)
`, []string{"group/a rather long name/1024 = 2000 ns lower n=100 sd=504"}, ""},
	{"cargo criterion", `{"reason":"benchmark-complete","id":"sort","iteration_count":[2,4],"measured_values":[20,48],"unit":"ns","typical":{"estimate":11.5,"unit":"ns"}}
{"reason":"group-complete","benchmarks":["sort"]}
`, []string{"sort = 11.5 ns lower [10 12]"}, ""},
}

func TestRust(t *testing.T) { check(t, "cargo-bench criterion", rustExamples) }

var printedExamples = []example{
	{"Google Benchmark", `Benchmark            Time        CPU   Iterations UserCounters...
-----------------------------------------------------------------
BM_Copy/8         4.00 ns    3.00 ns      1000 bytes_per_second=2Ki/s items_per_second=1.5M/s
BM_Open        ERROR OCCURRED: 'no such file'
BM_Map<a, b>_mean    20 us      19 us         5
BM_Map<a, b>_median  21 us      19 us         5
BM_Map<a, b>_stddev   2 us       1 us         5
BM_Map<a, b>_cv   10.00 %     5.00 %          5
BM_Sort_BigO       0.50 NlgN  0.50 NlgN
`, []string{
		"BM_Copy/8 = 4 ns lower", "BM_Copy/8 cpu_time = 3 ns lower",
		"BM_Copy/8 bytes_per_second = 2048 B/s higher", "BM_Copy/8 items_per_second = 1500000 items/s higher",
		"BM_Map<a, b> = 20 us lower n=5 sd=2", "BM_Map<a, b> cpu_time = 19 us lower n=5 sd=1",
	}, `"BM_Open" is left out`},
	{"hyperfine", `Benchmark 1: make all
  Time (mean ± σ):      1.500 s ±  0.020 s    [User: 1.1 s, System: 0.2 s]
  Range (min … max):    1.480 s …  1.540 s    10 runs

Benchmark 2: false
  Time (mean ± σ):       0.4 ms ±   0.1 ms    [User: 0.3 ms, System: 0.1 ms]
  Range (min … max):     0.3 ms …   0.9 ms    900 runs

  Warning: Ignoring non-zero exit code.
`, []string{"make all = 1.5 s lower n=10 sd=0.02"}, `"false" is left out`},
	{"JMH with decimal commas", `Benchmark                      (size)   Mode  Cnt     Score    Error   Units
Maps.get                           10   avgt    5   120,500 ±  3,850   ns/op
Maps.get:·gc.alloc.rate            10   avgt    5   900,000 ± 10,000  MB/sec
Maps.get:·gc.alloc.rate.norm       10   avgt    5    24,000 ±  0,000    B/op
Maps.get:·gc.count                 10   avgt    5       ≈ 0           counts
Maps.put                          N/A  thrpt       4000,000            ops/s
`, []string{
		"Maps.get (avgt size=10) = 120.5 ns/op lower n=5 sd=1",
		"Maps.get:gc.alloc.rate.norm (avgt size=10) = 24 B/op lower n=5 sd=0",
		"Maps.put (thrpt) = 4000 ops/s higher",
	}, ""},
	{"pytest-benchmark", `------------------ benchmark: 2 tests ------------------
Name (time in us)       Min           Mean        StdDev   Outliers  OPS (Kops/s)  Rounds
--------------------------------------------------------
test_a           1.0000 (1.0)   2.0000 (1.0)   0.5000 (1.0)   3;4  500.0000 (1.0)   80
test_b[x y]  900.0000 (900.00)  2,000.0000 (>1000.0)  5.0000 (10.00)  1;0  0.5000 (0.00)  7
--------------------------------------------------------
a 1 2 3 4 5 6
`, []string{"test_a = 2e-06 s lower n=80 sd=5e-07", "test_b[x y] = 0.002 s lower n=7 sd=5e-06"}, ""},
	{"JSON in a fence", "```json\n[\n  {\n    \"name\": \"load\",\n    \"unit\": \"ms\",\n    \"value\": 4\n  }\n]\n```\n",
		[]string{"load = 4 ms lower"}, ""},
}

func TestPrintedTables(t *testing.T) {
	check(t, "google-benchmark hyperfine jmh pytest-benchmark custom-json", printedExamples)
}
