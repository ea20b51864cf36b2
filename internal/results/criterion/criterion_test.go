package criterion_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "cargo criterion",
		Input: `{"reason":"benchmark-complete","id":"sort","iteration_count":[2,4],"measured_values":[20,48],"unit":"ns","typical":{"estimate":11.5,"unit":"ns"}}
{"reason":"group-complete","benchmarks":["sort"]}
`,
		Want: []string{"sort = 11.5 ns lower [10 12]"},
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "criterion", saved) }

var printed = []resulttest.Example{
	{
		Name: "Criterion changes unit within a line",
		Input: `Benchmarking sort: Collecting 10 samples in estimated 5.0 s (1k iterations)
Benchmarking sort: Analyzing
sort                    time:   [990.00 us 1.0000 ms 1.0100 ms]
`,
		Want: []string{"sort = 1000000 ns lower n=10 sd=1.4e+04"},
	},
	{
		Name: "Criterion with a long name and throughput",
		Input: `group/a rather long name/1024
                        time:   [1.9 µs 2.0 µs 2.1 µs]
                        thrpt:  [465.0 MiB/s 488.3 MiB/s 514.0 MiB/s]
                 change:
                        time:   [−1.0% +0.5% +2.0%] (p = 0.50 > 0.05)
`,
		Want: []string{"group/a rather long name/1024 = 2000 ns lower n=100 sd=504"},
	},
	{
		Name: "a message before a long name's figure",
		Input: `Benchmarking long/name: Analyzing
long/name
Gnuplot not found
   time:   [1.0 ns 1.0 ns 1.0 ns]
`,
		Want: []string{"long/name = 1 ns lower n=100 sd=0"},
	},
	{
		Name:  "a custom measurement",
		Input: "a time:   [5.0 cycles 5.0 cycles 5.0 cycles]\n",
		Want:  []string{"a = 5 cycles lower n=100 sd=0"},
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "criterion", printed) }

func FuzzCriterion(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
