package results_test

import (
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var logs = []resulttest.Example{
	{
		Name: "docker build for two platforms",
		Input: `#12 [linux/amd64 bench 2/2] RUN go test -bench .
#13 [linux/arm64 bench 2/2] RUN go test -bench .
#13 0.9 BenchmarkA connected
#12 1.0 BenchmarkA 1 5 ns/op
#13 1.1 1 90 ns/op
`,
		Want: []string{"BenchmarkA (linux/amd64 bench) = 5 ns/op lower", "BenchmarkA (linux/arm64 bench) = 90 ns/op lower"},
	},
	{
		Name:  "a list that looks like a table's header",
		Input: "features=AES,CRC32,SHA1,SHA256\nwarm-up: 1 op, 117 ns, 117 ns/it\nBenchmarkA 1 5 ns/op\n",
		Want:  []string{"BenchmarkA = 5 ns/op lower"},
	},
	{
		Name:    "the log stops inside a last field",
		Input:   "BenchmarkA 1 5 ns/op 7 hi",
		Want:    []string{"BenchmarkA = 5 ns/op lower", "BenchmarkA hi = 7 hi unknown"},
		Warning: "line 1 has no line end",
	},
	{
		Name:    "the log stops inside a figure, so the run did not finish",
		Input:   "BenchmarkA 1 5 ns/op\nBenchmarkB 1 7 ns/",
		Want:    []string{"BenchmarkA = 5 ns/op lower", "failed"},
		Warning: `"BenchmarkB" is left out`,
	},
	{
		Name:  "the last line is whole, but has no line end",
		Input: "BenchmarkA 1 5 ns/op",
		Want:  []string{"BenchmarkA = 5 ns/op lower"},
	},
	{
		Name: "a log that starts with settings in JSON",
		Input: `{
  "threshold": {"value": 3}
}
BenchmarkA 1 5 ns/op
`,
		Want: []string{"BenchmarkA = 5 ns/op lower"},
	},
	{
		Name: "JSON that a message follows",
		Input: `{"avg_latency":
2}
Done.
`,
		Want: []string{"avg_latency = 2 s lower"},
	},
	{
		Name: "a task runner's prefix is learned",
		Input: `web:bench: goos: linux
web:bench: pkg: m/p
web:bench: BenchmarkA-4 1 5 ns/op
`,
		Want: []string{"BenchmarkA (m/p) = 5 ns/op lower"},
	},
	{
		Name: "a logger's prefix without punctuation",
		Input: `I0301 10:00:09 main starting
I0301 10:00:09 main Benchmark  Mode  Cnt  Score  Error  Units
I0301 10:00:10 main B.a  avgt  2.000  us/op
`,
		Want: []string{"B.a (avgt) = 2 us/op lower"},
	},
	{
		Name: "two containers are interleaved",
		Input: `arm-1  | test a ... starting
x86-1  | test a ... starting
arm-1  | bench: 9 ns/iter
x86-1  | bench: 5 ns/iter
`,
		Want: []string{"a (arm) = 9 ns/iter lower", "a (x86) = 5 ns/iter lower"},
	},
	{
		Name: "JSON behind a prefix",
		Input: `[INFO] {
[INFO] "avg_latency": 2
[INFO] }
`,
		Want: []string{"avg_latency = 2 s lower"},
	},
	{
		Name: "JSON beside printed results",
		Input: `BenchmarkA 1 5 ns/op
{"avg_latency": 2}
`,
		Want:    []string{"BenchmarkA = 5 ns/op lower"},
		Warning: "its JSON results (vllm) are left out",
	},
	{
		Name:    "a crash after the last result",
		Input:   "BenchmarkA 1 5 ns/op\nSegmentation fault\n",
		Want:    []string{"BenchmarkA = 5 ns/op lower"},
		Warning: `after the last result, line 2 says "Segmentation fault"`,
	},
	{
		Name:  "an error before the results",
		Input: "error: retrying the download\nBenchmarkA 1 5 ns/op\n",
		Want:  []string{"BenchmarkA = 5 ns/op lower"},
	},
	{
		Name: "other tools share the commit",
		Input: `commit: aaaaaaa
BenchmarkA 1 5 ns/op
test b ... bench: 7 ns/iter
`,
		Want: []string{"aaaaaaa: BenchmarkA = 5 ns/op lower", "aaaaaaa: b = 7 ns/iter lower"},
	},
}

func TestLogs(t *testing.T) { resulttest.Check(t, "go, cargo-bench, go jmh vllm", logs) }

func FuzzLog(f *testing.F) { resulttest.Fuzz(f, logs) }

func BenchmarkLogOfOtherText(b *testing.B) {
	log := strings.Repeat("INFO 03-01 10:00:09 [engine.py:41] Running test 7 of the suite, whose name is GET /items\n", 10_000)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		resulttest.MustRead(b, log+"BenchmarkA 1 5 ns/op\n")
	}
}
