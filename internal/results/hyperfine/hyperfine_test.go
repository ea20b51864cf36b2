package hyperfine_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name:    "hyperfine drops failed runs",
		Input:   `{"results": [{"command": "a", "mean": 2, "times": [3, 0.1, 4, 0.1], "exit_codes": [0, 1, 0, null]}]}`,
		Want:    []string{"a = 3.5 s lower [3 4]"},
		Warning: `2 of 4 runs of "a" failed`,
	},
	{
		Name:    "hyperfine always failed",
		Input:   `{"results": [{"command": "a", "mean": 1, "times": [1], "exit_codes": [127]}]}`,
		Want:    []string{"failed"},
		Warning: "the command failed",
	},
	{
		Name: "hyperfine parameters",
		Input: `{"results": [{"command": "a", "mean": 1, "stddev": null, "parameters": {"n": "1"}},
		{"command": "a", "mean": "2", "times": ["1", "3"], "exit_codes": [0.0, "0"], "parameters": {"n": "2"}}]}`,
		Want: []string{"a (n=1) = 1 s lower", "a (n=2) = 2 s lower [1 3]"},
	},
	{
		Name:    "one command twice",
		Input:   `{"results": [{"command": "a", "mean": 1}, {"command": "a", "mean": 9}]}`,
		Want:    []string{"a = 1 s lower", "a (#2) = 9 s lower"},
		Warning: "only their order",
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "hyperfine", saved) }

var printed = []resulttest.Example{
	{
		Name: "hyperfine",
		Input: `Benchmark 1: make all
  Time (mean ± σ):      1.500 s ±  0.020 s    [User: 1.1 s, System: 0.2 s]
  Range (min … max):    1.480 s …  1.540 s    10 runs

Benchmark 2: false
  Time (mean ± σ):       0.4 ms ±   0.1 ms    [User: 0.3 ms, System: 0.1 ms]
  Range (min … max):     0.3 ms …   0.9 ms    900 runs

  Warning: Ignoring non-zero exit code.
`,
		Want:    []string{"make all = 1.5 s lower n=10 sd=0.02"},
		Warning: `"false" is left out`,
	},
	{
		Name: "a second invocation gives repeats",
		Input: `Benchmark 1: a
 Time (abs ≡): 1.0 s
Benchmark 1: a
 Time (abs ≡): 3.0 s
`,
		Want: []string{"a = 2 s lower [1 3]"},
	},
	{
		Name:    "the command fails",
		Input:   "Benchmark 1: a\nError: Command terminated with non-zero exit code: 1.\n",
		Want:    []string{"failed"},
		Warning: "the command failed",
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "hyperfine", printed) }

func FuzzHyperfine(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
