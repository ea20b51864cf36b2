package jmh_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "JMH modes, parameters and profilers",
		Input: `[
		{"benchmark": "B.m", "mode": "thrpt", "params": {"z": "1", "a": "x"},
		 "primaryMetric": {"score": 5, "scoreError": "NaN", "scoreUnit": "ops/ms", "rawData": [[4], [6]]},
		 "secondaryMetrics": {"·gc.alloc.rate": {"score": 9, "scoreUnit": "MB/sec"}, "·gc.alloc.rate.norm": {"score": 16, "scoreUnit": "B/op"}}},
		{"benchmark": "B.m", "mode": "sample", "primaryMetric": {"score": 2, "scoreUnit": "us/op", "rawDataHistogram": [[[[2, 7]]]]},
		 "secondaryMetrics": {"m·p0.99": {"score": 3, "scoreUnit": "us/op"}, "m·p1.00": {"score": 80, "scoreUnit": "us/op"}}},
		{"benchmark": "B.n", "mode": "ss", "primaryMetric": {"score": "NaN", "scoreUnit": "s/op"}}]`,
		Want: []string{
			"B.m (thrpt a=x z=1) = 5 ops/ms higher [4 6]", "B.m:gc.alloc.rate.norm (thrpt a=x z=1) = 16 B/op lower",
			"B.m (sample) = 2 us/op lower", "B.m:p0.99 (sample) = 3 us/op lower",
		},
		Warning: `"B.n (ss)" is left out`,
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "jmh", saved) }

var printed = []resulttest.Example{
	{
		Name: "a dot in another encoding",
		Input: `"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit"
"B.a:¡¤gc.alloc.rate","avgt",1,1,900,NaN,"MB/sec"
"B.a:?gc.alloc.rate.norm","avgt",1,1,16,NaN,"B/op"
`,
		Want: []string{"B.a:gc.alloc.rate.norm (avgt) = 16 B/op lower"},
	},
	{
		Name:  "CSV that a spreadsheet rearranged",
		Input: "MODE,BENCHMARK,THREADS,SAMPLES,UNIT,SCORE,SCORE ERROR (99.9%),Remarks\nAVGT,B.a,1,1,ms/op,2.5,,checked\n",
		Want:  []string{"B.a (avgt) = 2.5 ms/op lower"},
	},
	{
		Name: "JMH with decimal commas",
		Input: `Benchmark                      (size)   Mode  Cnt     Score    Error   Units
Maps.get                           10   avgt    5   120,500 ±  3,850   ns/op
Maps.get:·gc.alloc.rate            10   avgt    5   900,000 ± 10,000  MB/sec
Maps.get:·gc.alloc.rate.norm       10   avgt    5    24,000 ±  0,000    B/op
Maps.get:·gc.count                 10   avgt    5       ≈ 0           counts
Maps.put                          N/A  thrpt       4000,000            ops/s
`,
		Want: []string{
			"Maps.get (avgt size=10) = 120.5 ns/op lower n=5 sd=1",
			"Maps.get:gc.alloc.rate.norm (avgt size=10) = 24 B/op lower n=5 sd=0",
			"Maps.put (thrpt) = 4000 ops/s higher",
		},
	},
	{
		Name: "a message between rows",
		Input: `# VM version: JDK 21.0.2, OpenJDK
Benchmark  Mode  Cnt  Score  Error  Units
B.a  avgt  2,000  us/op
WARNING something else
B.b  avgt  3,000  us/op
B.c  avgt  4,000  us/
`,
		Want:    []string{"B.a (avgt) = 2 us/op lower", "B.b (avgt) = 3 us/op lower"},
		Warning: `"B.c" is left out`,
		Facts:   "jdk=21.0.2 |",
	},
	{
		Name: "CSV",
		Input: `"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: n","Param: text"
"B.a","avgt",1,5,120.5,3.85,"ns/op",10,"x, y"
"B.a:gc.count","avgt",1,5,3.0,NaN,"counts",10,"x, y"
"B.b","thrpt",1,1,7.0,NaN,"ops/s",,
"B.b","thrpt",4,1,20.0,NaN,"ops/s",,
`,
		Want: []string{
			"B.a (avgt n=10 text=x, y) (threads=1) = 120.5 ns/op lower n=5 sd=1",
			"B.b (thrpt) (threads=1) = 7 ops/s higher",
			"B.b (thrpt) (threads=4) = 20 ops/s higher",
		},
	},
	{
		Name: "CSV with semicolons, cut off",
		Input: `"Benchmark";"Mode";"Threads";"Samples";"Score";"Score Error (99,9%)";"Unit"
"B.a";"ss";1;1;1,250;NaN;"s/op"
"B.b";"ss";1;1;1,2
`,
		Want:    []string{"B.a (ss) = 1.25 s/op lower"},
		Warning: `"B.b" is left out`,
	},
}

func TestPrinted(t *testing.T) { resulttest.CheckPrinted(t, "jmh", printed) }

func FuzzJMH(f *testing.F) { resulttest.Fuzz(f, saved, printed) }
