package gobench_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name:  "after git log and a line of JSON",
		Input: "{\"took_ms\": 4}\ncommit a1b2c3d4\nAuthor: A\n\n    BenchmarkA-4 1 99 ns/op\n\nBenchmarkA-4 1 1 ns/op\n",
		Want:  []string{"BenchmarkA = 1 ns/op lower"},
	},
	{
		Name:  "after what looks like a header",
		Input: "commit, runner\nBenchmarkA-4 1 1 ns/op\n",
		Want:  []string{"BenchmarkA = 1 ns/op lower"},
	},
	{
		Name: "go test -json",
		Input: `{"Action":"output","Package":"m/a","Output":"BenchmarkX-4 \t"}
{"Action":"output","Package":"m/b","Output":"PASS\n"}
{"Action":"output","Package":"m/a","Output":"  10\t 5 ns/op\n"}
`,
		Want: []string{"BenchmarkX (m/a) = 5 ns/op lower"},
	},
	{
		Name: "a build fails under -json",
		Input: `{"Action":"output","Package":"m","Output":"FAIL\tm [build failed]\n"}
`,
		Want:    []string{"failed"},
		Warning: "no finished benchmark",
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "go", saved) }

var printed = []resulttest.Example{
	{
		Name:  "packages that are named only after their results",
		Input: "BenchmarkA 1 5 ns/op\nok  \tm/a\t1.0s\nBenchmarkA 1 90 ns/op\nok  \tm/b\t1.0s\n",
		Want:  []string{"BenchmarkA (package=m/a) = 5 ns/op lower", "BenchmarkA (package=m/b) = 90 ns/op lower"},
	},
	{
		Name: "two of Bazel's targets",
		Input: `==================== Test output for //json:json_test (run 1 of 2):
BenchmarkA-4 1 5 ns/op
==================== Test output for //json:json_test (run 2 of 2):
BenchmarkA-4 1 7 ns/op
==================== Test output for //xml:xml_test:
BenchmarkA-4 1 90 ns/op
`,
		Want: []string{"BenchmarkA (target=//json:json_test) = 6 ns/op lower [5 7]", "BenchmarkA (target=//xml:xml_test) = 90 ns/op lower"},
	},
	{
		Name:  "a message in front of the name",
		Input: "BenchmarkSuite starts\npkg: m/p\nloadedBenchmarkA-4 \t  100\t 5 ns/op\n",
		Want:  []string{"BenchmarkA (m/p) = 5 ns/op lower"},
	},
	{
		Name: "repeats give the median",
		Input: `pkg: example.com/org/repo/v2/codec
commit: A1B2C3D4
BenchmarkEncode/n=8-16   	 1000	  30 ns/op	 64 B/op
BenchmarkEncode/n=8-16   	 1000	  10 ns/op	 64 B/op
BenchmarkEncode/n=8-16   	 1000	  12 ns/op	 64 B/op
`,
		Want: []string{
			"a1b2c3d4: BenchmarkEncode/n=8 (codec) = 12 ns/op lower [30 10 12]",
			"a1b2c3d4: BenchmarkEncode/n=8 B/op (codec) = 64 B/op lower [64 64 64]",
		},
	},
	{
		Name:  "one name in several packages",
		Input: "pkg: a.io/o/r\nBenchmarkX-2 1 1 ns/op\npkg: a.io/o/r/p\nBenchmarkX-2 1 2 ns/op\npkg: b.io/o/s/p\nBenchmarkX-2 1 3 ns/op\n",
		Want:  []string{"BenchmarkX (r) = 1 ns/op lower", "BenchmarkX (p) (a.io/o/r/p) = 2 ns/op lower", "BenchmarkX (p) (b.io/o/s/p) = 3 ns/op lower"},
	},
	{
		Name:  "-cpu keeps the suffix",
		Input: "BenchmarkX 1 8 ns/op\nBenchmarkX-4 1 2 ns/op\n",
		Want:  []string{"BenchmarkX = 8 ns/op lower", "BenchmarkX-4 = 2 ns/op lower"},
	},
	{
		Name:  "sizes on one processor",
		Input: "BenchmarkX/size-16 1 1 ns/op\nBenchmarkX/size-64 1 4 ns/op\n",
		Want:  []string{"BenchmarkX/size-16 = 1 ns/op lower", "BenchmarkX/size-64 = 4 ns/op lower"},
	},
	{
		Name:  "custom units",
		Input: "Unit hits/op better=higher\nBenchmarkX-4 1 3 hits/op 7 rows/s 2 p99-ms 9 widgets\n",
		Want: []string{
			"BenchmarkX hits/op = 3 hits/op higher", "BenchmarkX rows/s = 7 rows/s higher",
			"BenchmarkX p99-ms = 2 p99-ms lower", "BenchmarkX widgets = 9 widgets unknown",
		},
	},
	{
		Name:  "output between name and numbers",
		Input: "BenchmarkX-4   \tconnecting\nconnected\n     100\t  55.5 ns/op\n",
		Want:  []string{"BenchmarkX = 55.5 ns/op lower"},
	},
	{
		Name:    "a failure voids its repeats",
		Input:   "BenchmarkA-4 1 1 ns/op\nBenchmarkB-4 1 2 ns/op\nBenchmarkB-4 \t--- FAIL: BenchmarkB-4\nFAIL\n",
		Want:    []string{"BenchmarkA = 1 ns/op lower", "failed"},
		Warning: `"BenchmarkB-4" is left out: it failed`,
	},
	{
		Name:    "all failed",
		Input:   "--- FAIL: BenchmarkB\nFAIL\n",
		Want:    []string{"failed"},
		Warning: "it failed",
	},
	{
		Name:    "a package does not build",
		Input:   "BenchmarkA-4 1 1 ns/op\nFAIL\texample.com/m [build failed]\n",
		Want:    []string{"BenchmarkA = 1 ns/op lower", "failed"},
		Warning: `package "example.com/m" failed`,
	},
	{
		Name:    "cut off in a unit",
		Input:   "BenchmarkA-4 1 1 ns/op\nBenchmarkB-4 1 2 ns/\n",
		Want:    []string{"BenchmarkA = 1 ns/op lower"},
		Warning: `"BenchmarkB-4" is left out: its line is cut off`,
	},
	{
		Name: "the machine",
		Input: `goos: linux
goarch: arm64
cpu: Quickchip 9
BenchmarkA-4 1 1 ns/op
`,
		Want:  []string{"BenchmarkA = 1 ns/op lower"},
		Facts: "GOMAXPROCS=4; cpu=Quickchip 9; goarch=arm64; goos=linux |",
	},
	{
		Name:    "each section has its commit",
		Input:   "commit: aaaaaaa\nBenchmarkA 1 1 ns/op\ncommit: bbbbbbb\nFAIL\tm [build failed]\ncommit: ccccccc\nBenchmarkA 1 2 ns/op\n",
		Want:    []string{"aaaaaaa: BenchmarkA = 1 ns/op lower", "ccccccc: BenchmarkA = 2 ns/op lower", "bbbbbbb: failed"},
		Warning: `package "m" failed`,
	},
	{
		Name:  "the commit comes last",
		Input: "BenchmarkA 1 1 ns/op\ncommit: aaaaaaa\n",
		Want:  []string{"aaaaaaa: BenchmarkA = 1 ns/op lower"},
	},
	{
		Name: "configuration sets values apart",
		Input: `disk: ssd
mode: cold
BenchmarkA 1 9 ns/op
mode: warm
BenchmarkA 1 1 ns/op
date: today
warning: slow
BenchmarkA 1 3 ns/op
`,
		Want: []string{"BenchmarkA (mode=cold) = 9 ns/op lower", "BenchmarkA (mode=warm) = 2 ns/op lower [1 3]"},
	},
	{
		Name:  "a lower-case name",
		Input: "Benchmarking 3 4 packages\nBenchmarkzip_text 1 640 B\n",
		Want:  []string{"Benchmarkzip_text B = 640 B lower"},
	},
	{
		Name:  "a message without a line end",
		Input: "BenchmarkA-4 \tloading...     100\t 5 ns/op\nBenchmarkB-4 \tstate: ready\nok     100\t 7 ns/op\n",
		Want:  []string{"BenchmarkA = 5 ns/op lower", "BenchmarkB = 7 ns/op lower"},
	},
	{
		Name:    "figures without a name",
		Input:   "BenchmarkA-4 1 1 ns/op\n100 7 ns/op\n",
		Want:    []string{"BenchmarkA = 1 ns/op lower"},
		Warning: "no benchmark's name",
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "go", printed) }

func FuzzGo(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
