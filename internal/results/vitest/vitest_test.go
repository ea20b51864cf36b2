package vitest_test

import (
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "the JSON reporter of version 5",
		Input: `{"testResults": [{"name": "/ci/a.bench.ts", "assertionResults": [{"fullName": "sort", "status": "passed", "benchmarks": [
{"name": "sort", "tasks": [{"name": "quick", "latency": {"mean": 5}, "throughput": {"mean": 200, "rme": 1, "samplesCount": 100}}]}]},
{"fullName": "parse", "status": "failed", "benchmarks": []}]}]}`,
		Want:    []string{"a.bench.ts > sort > quick = 200 ops/s higher n=100 sd=10.1", "failed"},
		Warning: `"parse" failed`,
	},
	{
		Name: "--outputJson",
		Input: `{"files": [{"filepath": "/ci/a.bench.ts", "groups": [{"fullName": "a.bench.ts > sort", "benchmarks": [
{"name": "quick", "hz": 200, "rme": 1, "sampleCount": 100, "samples": []}, {"name": "throws", "rme": 0, "samples": []}]}]}]}`,
		Want:    []string{"a.bench.ts > sort > quick = 200 ops/s higher n=100 sd=10.1"},
		Warning: `"a.bench.ts > sort > throws" is left out`,
	},
	{
		Name:  "the early JSON reporter",
		Input: `{"numTotalTests": 1, "testResults": {"sort": [{"name": "quick", "hz": 200, "rme": 1, "df": 99}]}}`,
		Want:  []string{"sort > quick = 200 ops/s higher n=100 sd=10.1"},
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "vitest", saved) }

var printed = []resulttest.Example{
	{
		Name:  "a project's name in colour",
		Input: " ✓ \x1b[42m web \x1b[49m a.bench.ts > sort 9ms\n name  hz  min  max  mean  rme  samples\n quick  20.00  0.1  2.0  0.8  ±0.00%  10\n",
		Want:  []string{"|web| a.bench.ts > sort > quick = 20 ops/s higher n=10 sd=0"},
	},
	{
		Name: "--compare, with a table printed twice",
		Input: strings.Repeat(` ✓ a.bench.ts 40ms
     name       hz     min     max    mean     rme  samples
   · quick  400.00  0.1000  2.0000  0.8330  ±0.00%       60  [2.00x] ⇑   fastest
     quick  200.00  0.1000  2.0000  0.8330  ±0.00%       30  (baseline)
`, 2),
		Want: []string{"a.bench.ts > quick = 400 ops/s higher n=60 sd=0"},
	},
	{
		Name: "both kinds of heading",
		Input: ` ✓ a.bench.ts > sort 1230ms
     name          hz     min     max    mean     rme  samples
   · quick 2  1,200.50  0.1000  2.0000  0.8330  ±0.00%      600   fastest
 ✓ b.bench.ts (2) 900ms
   ✓ parse (2) 899ms
     name      hz     min     max    mean     rme  samples
   · json   20.00  0.1000  2.0000  0.8330  ±0.00%       10
   · yaml  0.0000  0.0000  0.0000  0.0000  ±0.00%        0
`,
		Want: []string{
			"a.bench.ts > sort > quick 2 = 1200.5 ops/s higher n=600 sd=0",
			"b.bench.ts > parse > json = 20 ops/s higher n=10 sd=0",
		},
		Warning: `yaml" is left out`,
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "vitest", printed) }

func FuzzVitest(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
