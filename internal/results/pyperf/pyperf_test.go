package pyperf_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "a process is a sample",
		Input: `{"benchmarks": [{"metadata": {"name": "a"}, "runs": [{"warmups": [[1, 9]]}, {"values": [1, 3]}, {"values": [4, 6]}]},
{"metadata": {"name": "b", "unit": "byte"}, "runs": [{"values": [4096]}]}, {"metadata": {"name": "c"}, "runs": []}],
"metadata": {"unit": "second", "hostname": "ci-7", "cpu_model_name": "Quickchip"}, "version": "1.0"}`,
		Want:    []string{"a = 3.5 s lower [2 5]", "b = 4096 B lower"},
		Warning: `"c" is left out`,
		Facts:   "cpu=Quickchip |",
	},
	{
		Name:  "an old format",
		Input: `{"benchmarks": [{"common_metadata": {"name": "a"}, "runs": [{"samples": [2]}]}], "version": 5}`,
		Want:  []string{"a = 2 s lower"},
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "pyperf", saved) }

var printed = []resulttest.Example{
	{Name: "before version 1.0", Input: "a: Median +- std dev: 12.0 ms +- 0.1 ms\n", Want: []string{"a = 0.012 s lower n=20 sd=0.0001"}},
	{
		Name: "pyperformance prints each twice",
		Input: `json_loads: Mean +- std dev: 25.0 us +- 500 ns
### json_loads ###
Mean +- std dev: 25.0 us +- 0.5 us
`,
		Want: []string{"json_loads = 2.5e-05 s lower n=20 sd=5e-07"},
	},
	{
		Name:  "timeit with memory",
		Input: ".....\nMean +- std dev: 8.0 kB +- 0.0 kB\n",
		Want:  []string{"timeit = 8192 B lower n=20 sd=0"},
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "pyperf", printed) }

func FuzzPyperf(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
