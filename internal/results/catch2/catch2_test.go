package catch2_test

import (
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var printed = []resulttest.Example{
	{
		Name:  "one name in two test cases",
		Input: testCase("Lists\n  small") + rows("push 10", "344 ns") + testCase("Maps") + rows("push 10", "1.5 m"),
		Want:  []string{"push 10 (Lists / small) = 344 ns lower n=100 sd=2", "push 10 (Maps) = 9e+10 ns lower n=100 sd=2"},
	},
	{
		Name:  "wrapped names",
		Input: testCase("T") + "a name that is too\n" + rows("long 5", "2 us") + "std::vector::\n" + rows("insert", "3 us"),
		Want:  []string{"a name that is too long 5 = 2000 ns lower n=100 sd=2", "std::vector::insert = 3000 ns lower n=100 sd=2"},
	},
	{
		Name:  "a message between rows",
		Input: testCase("T") + "a       setup\n   100   1   7 ms go\nhello\n  5 ns  4 ns  6 ns\n  2 ns  1 ns  3 ns\n",
		Want:  []string{"a = 5 ns lower n=100 sd=2"},
	},
	{
		Name:    "a failure",
		Input:   testCase("T") + rows("a", "1 ns") + "b   100   1   7 ms\nBenchmark failed (could not\nmeasure)\n\n" + rows("c", "2 ns"),
		Want:    []string{"a = 1 ns lower n=100 sd=2", "c = 2 ns lower n=100 sd=2", "failed"},
		Warning: `"b" is left out: it failed`,
	},
	{
		Name:    "cut off",
		Input:   testCase("T") + rows("a", "1 ns") + "b   100   1   7 ms\n   3",
		Want:    []string{"a = 1 ns lower n=100 sd=2"},
		Warning: `"b" is left out`,
	},
	{
		Name:  "no analysis",
		Input: "benchmark name   samples   iterations   mean\n" + rule + "a   100   20   7.5 us\n",
		Want:  []string{"a = 7500 ns lower"},
	},
	{
		Name: "XML",
		Input: `<TestCase name="T">
<Section name="s">
<BenchmarkResults name="a&lt;int&gt;" samples="100" iterations="9">
<mean value="5.5" lowerBound="5" upperBound="6"/>
<standardDeviation value="2"/>
</BenchmarkResults>
</Section>
<BenchmarkResults name="a&lt;int&gt;" samples="1">
<mean value="9"/>
</BenchmarkResults>
<BenchmarkResults name="b">
`,
		Want:    []string{"a<int> (T / s) = 5.5 ns lower n=100 sd=2", "a<int> (T) = 9 ns lower"},
		Warning: `"b" is left out`,
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "catch2", printed) }

var rule = strings.Repeat("-", 79) + "\n"

func testCase(title string) string {
	return rule + title + "\n" + rule + "a.cpp:5\n" + strings.Repeat(".", 79) + "\n\n" +
		"benchmark name    samples    iterations    est run time\n  mean  low mean  high mean\n  std dev  low std dev  high std dev\n" + rule
}

func rows(name, mean string) string {
	return name + "   100   20   7.1 ms\n   " + mean + "   1 ns   9 ns\n   2 ns   1 ns   3 ns\n\n"
}

func FuzzCatch2(f *testing.F) { resulttest.Fuzz(f, printed) }
