package dotnet_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "jobs, memory and a failure",
		Input: `{"HostEnvironmentInfo": {"ProcessorName": "Quickchip", "RuntimeVersion": ".NET 9.0"}, "Benchmarks": [
{"DisplayInfo": "T.M: Job-ABCDEF(Runtime=8) [N=1]", "FullName": "A.T.M(N: 1)", "Statistics": {"Mean": 2, "OriginalValues": [1, 3]},
 "Memory": {"TotalOperations": 9, "BytesAllocatedPerOperation": 24}},
{"DisplayInfo": "T.M: Job-GHIJKL(Runtime=9) [N=1]", "FullName": "A.T.M(N: 1)", "Statistics": {"Mean": 4, "N": 15, "StandardDeviation": 0.5}},
{"Namespace": null, "Type": "T", "Method": "Bad", "Parameters": "", "Statistics": null}]}`,
		Want: []string{
			"A.T.M(N: 1) (job=Job(Runtime=8)) = 2 ns lower [1 3]",
			"A.T.M(N: 1) Allocated (job=Job(Runtime=8)) = 24 B lower",
			"A.T.M(N: 1) (job=Job(Runtime=9)) = 4 ns lower n=15 sd=0.5",
		},
		Warning: `"T.Bad" is left out: it failed`,
		Facts:   "cpu=Quickchip; runtime=.NET 9.0 |",
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "benchmarkdotnet", saved) }

var printed = []resulttest.Example{
	{
		Name:    "every benchmark failed",
		Input:   "| Method | Mean | Error |\n| Sum | NA | NA |\n",
		Want:    []string{"failed"},
		Warning: `"Sum" is left out: it failed`,
	},
	{
		Name: "no bar at the left, and a row that is cut off",
		Input: `  Method |   Mean | StdDev |
-------- |-------:|-------:|
  a \| b | 2.5 ns | 0.1 ns |
     Max | 3.5 ns | 0.1 ns |
     Min | 4.5 ns
`,
		Want:    []string{"a | b = 2.5 ns lower", "Max = 3.5 ns lower"},
		Warning: `"Min" is left out`,
	},
	{
		Name:  "units in the titles",
		Input: "Method,Mean [ms],StdDev [ms],Allocated [KB]\nSum,\"1,002.5\",0.1,2\n",
		Want:  []string{"Sum = 1.0025e+09 ns lower", "Sum Allocated = 2048 B lower"},
	},
	{
		Name: "the summary",
		Input: `Quickchip 3.15GHz, 1 CPU, 4 logical and 2 physical cores
| Method | N | Mean | Error | StdDev | Ratio | Allocated |
|------- |-- |-----:|------:|-------:|------:|----------:|
| **Sum** | **1** | **1,000.5 ns** | **0.0 ns** | **0.0 ns** | **1.00** | **-** |
|        |   |      |       |        |       |           |
| Sum | 2 | 2.5 μs | 1.069 μs | 1 μs | 2.50 | 1.5 KB |
| &#39;Bad one&#39; | 2 | NA | NA | NA | ? | NA |
`,
		Want: []string{
			"Sum (N=1) = 1000.5 ns lower n=15 sd=0",
			"Sum Allocated (N=1) = 0 B lower",
			"Sum (N=2) = 2500 ns lower n=15 sd=1e+03",
			"Sum Allocated (N=2) = 1536 B lower",
		},
		Warning: `"Bad one" is left out`,
		Facts:   "cpu=Quickchip; cpus=4 |",
	},
	{
		Name: "CSV, and a decimal comma",
		Input: `Method;Job;Mean;StdDev
Sum;Default;2,500 ns;0,012 ns
Max;Default;1.002,125 ns;1,125 ns
`,
		Want: []string{"Sum = 2.5 ns lower", "Max = 1002.125 ns lower"},
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "benchmarkdotnet", printed) }

func FuzzBenchmarkDotNet(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
