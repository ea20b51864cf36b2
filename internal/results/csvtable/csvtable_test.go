package csvtable_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var twoCommits = []string{"aaaaaaa: load = 1234.5 ms lower", "bbbbbbb: load = 1250 ms lower"}

var csvExamples = []resulttest.Example{
	{
		Name:    "a column that sets rows apart",
		Input:   "commit,metric,value,qps\naaaaaaa,ttft_ms,10,1\naaaaaaa,ttft_ms,90,16\n",
		Want:    []string{"aaaaaaa: ttft_ms = 50 ms lower [10 90]"},
		Warning: `rows that differ in "qps" are treated as repeats`,
	},
	{
		Name:    "a wide table whose text sets rows apart",
		Input:   "commit,runner,ttft_ms\naaaaaaa,x86,10\naaaaaaa,arm,90\n",
		Want:    []string{"aaaaaaa: ttft_ms = 50 ms lower [10 90]"},
		Warning: `rows that differ in "runner"`,
	},
	{
		Name:  "settings, counters and deviations are no metrics",
		Input: "commit,run,concurrency,ttft_ms,std_ttft_ms\naaaaaaa,1,8,10,1\naaaaaaa,2,8,12,2\n",
		Want:  []string{"aaaaaaa: 8/ttft_ms = 11 ms lower [10 12]"},
	},
	{
		Name:  "plain",
		Input: "commit,metric,value,unit\naaaaaaa,load,1234.5,ms\nbbbbbbb,load,1250,ms",
		Want:  twoCommits,
	},
	{
		Name:  "German",
		Input: "Nightly\n\nUnit;Value;Metric;Commit\nms;1.234,5;load;AAAAAAA\n;;;\nms;1.250;load;bbbbbbb\n",
		Want:  twoCommits,
	},
	{
		Name:  "French",
		Input: "commit\tmetric\tvalue\tunit\naaaaaaa\tload\t1\u202f234,5\tms\nbbbbbbb\tload\t1 250\tms\n",
		Want:  twoCommits,
	},
	{
		Name:  "American",
		Input: "Commit SHA,Name,Value (ms)\naaaaaaa,load,\"1,234.5\"\nbbbbbbb,load,\"1,250\"\nTotal,,\"2,484.5\"\n",
		Want:  twoCommits,
	},
	{
		Name:  "units in cells, links",
		Input: "commit,metric,value\nhttps://example.com/o/r/commit/aaaaaaa,load,1'234.5 ms\nbbbbbbb,load,１２５０ms\n",
		Want:  twoCommits,
	},
	{
		Name:  "wide",
		Input: "commit,date,pr,load (ms),notes\naaaaaaa,2025-01-02,41,1234.5,cold\nbbbbbbb,2025-01-03,42,1.25E+03,\n",
		Want:  twoCommits,
	},
	{
		Name:  "wide with titles",
		Input: "commit,title,lines,load [ms]\naaaaaaa,Add,10,1234.5\nbbbbbbb,Fix,4,1250\n",
		Want:  twoCommits,
	},
	{
		Name:  "semicolons imply decimal commas",
		Input: "commit;metric;value\nv1.2;x_ms;1,234\n",
		Want:  []string{"v1.2: x_ms = 1.234 ms lower"},
	},
	{
		Name:    "a point beside semicolons",
		Input:   "commit;metric;value\nMain;x;1.234\n",
		Want:    []string{"Main: x = 1.234  unknown"},
		Warning: `line 2: the point in "1.234"`,
	},
	{
		Name:  "repeats in any unit and place",
		Input: "commit,metric,value,unit\naaaaaaa,x,900,ms\nbbbbbbb,x,5,s\nAAAAAAA,x,1.1,s\n",
		Want:  []string{"aaaaaaa: x = 1000 ms lower [900 1100]", "bbbbbbb: x = 5 s lower"},
	},
	{
		Name:  "scopes are not repeats",
		Input: "commit,suite,metric,value,better\naaaaaaa,a,x,1,higher\naaaaaaa,b,x,2,lower\n",
		Want:  []string{"aaaaaaa: a/x = 1  higher", "aaaaaaa: b/x = 2  lower"},
	},
	{
		Name:    "gaps",
		Input:   "commit,metric,value,status\naaaaaaa,x,0,ok\nbbbbbbb,x,NaN,ok\nccccccc,x,,ok\nddddddd,x,#DIV/0!,ok\neeeeeee,x,0,Failed\n",
		Want:    []string{"aaaaaaa: x = 0  unknown", "bbbbbbb: failed", "ccccccc: failed", "ddddddd: failed", "eeeeeee: failed"},
		Warning: `line 3 has no "value" (empty, NaN or failed) and is left out; rows like it: 4`,
	},
	{
		Name:  "one commit's file",
		Input: "metric,value,unit\nload,4,ms\n",
		Want:  []string{"load = 4 ms lower"},
	},
	{
		Name:    "header alone",
		Input:   "commit,metric,value\n",
		Want:    []string{"failed"},
		Warning: "no finished benchmark",
	},
}

func TestCSV(t *testing.T) { resulttest.Check(t, "csv", csvExamples) }

func TestCSVRefusals(t *testing.T) {
	for input, message := range map[string]string{
		"commit,metric,value\na,x,\"1,234\"\n":             `line 2: "1,234" is ambiguous, and the other numbers do not settle it; write 1234 or 1.2340`,
		"commit;metric;value\na;x;987\nb;x;1.012\n":        `line 3: "1.012" is ambiguous`,
		"commit;metric;value\na;x;1.5\nb;x;2,5\nc;x;1.200": `line 4: "1.200" is ambiguous`,
		"commit,metric,value\na,x,1,5\n":                   "line 2 does not fit the header",
		"commit,metric,value,unit\na,x,1,5\n":              "line 2 does not fit the header",
		"commit,metric,value\na,x,１，２３４\n":                 "write 1234 or 1.2340",
		"commit,load\na,1,5\n":                             "line 2 does not fit the header",
		"commit,metric,value\na,x,1.2.3\n":                 `line 2: "1.2.3" is not a number`,
		"commit,metric,value\na,x,0x10\n":                  `line 2: "0x10" is not a number`,
		"commit,load\na,1\nb,about 2\n":                    `line 3: "about 2" is not a number`,
		"commit,metric,value\na,x,1\n,y,2\n":               "line 3 names no commit",
		"commit,load\n1.23457E+11,1\n":                     "line 2: a spreadsheet has turned a hash into the number",
	} {
		resulttest.WantRefusal(t, input, message)
	}
}

func BenchmarkCSV(b *testing.B) {
	for _, commits := range []int{1000, 10_000} {
		b.Run(fmt.Sprintf("commits=%d", commits), func(b *testing.B) {
			var table strings.Builder
			table.WriteString("commit,metric,value,unit\n")
			for i := range commits * 100 {
				fmt.Fprintf(&table, "%040x,s%d,%d.%04d,ms\n", i/100, i%100, 100+i%7, i%9973)
			}
			b.ReportAllocs()
			for b.Loop() {
				resulttest.MustRead(b, table.String())
			}
		})
	}
}

func FuzzCSV(f *testing.F) { resulttest.Fuzz(f, csvExamples) }
