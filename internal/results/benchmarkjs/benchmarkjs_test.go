package benchmarkjs_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var printed = []resulttest.Example{
	{
		Name: "names with an x",
		Input: `copy 4 x 4 x 1,200,000 ops/sec ±1.00% (100 runs sampled)
  slow    x 0.52 ops/sec Â±0.00% (1 run sampled)
Fastest is copy
`,
		Want: []string{"copy 4 x 4 = 1200000 ops/sec higher n=100 sd=6.05e+04", "slow = 0.52 ops/sec higher"},
	},
	{
		Name:    "one name in two suites",
		Input:   "a x 10 ops/sec ±0.00% (5 runs sampled)\na x 90 ops/sec ±0.00% (5 runs sampled)\n",
		Want:    []string{"a = 10 ops/sec higher n=5 sd=0", "a (#2) = 90 ops/sec higher n=5 sd=0"},
		Warning: "only their order",
	},
	{
		Name:    "cut off",
		Input:   "a x 10 ops/sec ±0.00% (5 runs sampled)\nb x 90 ops/sec ±0.\n",
		Want:    []string{"a = 10 ops/sec higher n=5 sd=0"},
		Warning: `"b" is left out`,
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "benchmark.js", printed) }

func FuzzBenchmarkJS(f *testing.F) { resulttest.Fuzz(f, printed) }
