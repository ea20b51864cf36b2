package criterion_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/perfprune/perfprune/internal/results"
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

const estimates = `{"mean": {"point_estimate": 12, "standard_error": 1}, "slope": {"point_estimate": 11, "standard_error": 0.5}, "std_dev": {"point_estimate": 9}}`

func TestEstimatesAreNamedByTheirPath(t *testing.T) {
	for path, want := range map[string]string{
		"target/criterion/sort/quick/64/new/estimates.json": "sort/quick/64",
		"saved/fib/base/estimates.json":                     "fib",
		"a1b2c3d.json":                                      "time",
	} {
		f, err := results.Read(path, strings.NewReader(estimates))
		if err != nil || resulttest.Show(f)[0] != want+" = 11 ns lower n=100 sd=5" {
			t.Errorf("%s: got %+v, %v", path, f, err)
		}
	}
}

func TestFolder(t *testing.T) {
	all := fstest.MapFS{
		"a1b2c3d/sort_x/64/new/estimates.json":  {Data: []byte(estimates)},
		"a1b2c3d/sort_x/64/new/benchmark.json":  {Data: []byte(`{"title": "sort:x/64", "directory_name": "sort_x/64"}`)},
		"a1b2c3d/sort_x/64/new/sample.json":     {Data: []byte(`{"iters": [1, 2], "times": [10, 24]}`)},
		"a1b2c3d/sort_x/64/base/estimates.json": {Data: []byte(strings.ReplaceAll(estimates, "11", "99"))},
		"a1b2c3d/sum/new/estimates.json":        {Data: []byte(`{"Mean": {"point_estimate": 7, "standard_error": 0}, "StdDev": {"point_estimate": 0}}`)},
	}
	if _, err := results.ReadFolder("criterion", all); !errors.Is(err, results.ErrUnrecognized) {
		t.Errorf("a folder with a copy for each commit: got %v", err)
	}
	folder, err := fs.Sub(all, "a1b2c3d")
	if err != nil {
		t.Fatal(err)
	}
	f, err := results.ReadFolder("a1b2c3d", folder)
	if err != nil {
		t.Fatal(err)
	}
	want := resulttest.Example{Want: []string{"sort:x/64 = 11 ns lower [10 12]", "sum = 7 ns lower n=100 sd=0"}}
	if problem := want.Mismatch(f); problem != "" {
		t.Error(problem)
	}
}

func FuzzCriterion(f *testing.F) {
	resulttest.Fuzz(f, saved, printed, []resulttest.Example{{Input: estimates}})
}
