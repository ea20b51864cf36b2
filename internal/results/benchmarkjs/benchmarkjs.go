// Package benchmarkjs reads the line that Benchmark.js prints for each benchmark. It may import
// format and the layers below results.
package benchmarkjs

import (
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:         "Benchmark.js",
	NewLineReader: func(out *format.Output) format.LineReader { return &reader{out, format.Duplicates{}} },
}

var (
	// The ± is matched loosely, because consoles often damage it.
	resultLine  = regexp.MustCompile(`^(.*\S)\s+x\s+(\d[\d,]*(?:\.\d+)?) (\w+/\w+)\s+\D{0,4}([\d.]+)% \( *(\d+) runs? sampled\)`)
	damagedLine = regexp.MustCompile(`^(.*\S)\s+x\s+[\d,.]+ ops/s`)
)

type reader struct {
	out        *format.Output
	duplicates format.Duplicates // suites print no title, and often share their benchmarks' names
}

func (r *reader) Line(text string) {
	if !strings.Contains(text, "x ") {
		return
	}
	m := format.MatchIfContains(" sampled)", resultLine, text)
	if m == nil {
		if damaged := format.MatchIfContains(" ops/", damagedLine, text); damaged != nil {
			r.out.WarnLeftOut(damaged[1], "its line is cut off or damaged")
		}
		return
	}
	r.out.Claim("benchmark.js")
	value, count := format.GroupedFloat(m[2]), format.Int(m[5])
	r.out.Add(r.duplicates.Number(r.out, measure.Metric{
		Name: m[1], Unit: m[3], Better: format.GuessDirection("", m[3]), Value: value,
		Count: count, Spread: format.StdDevFromInterval(value*format.Float(m[4])/100, 0.95, count),
	}))
}

func (*reader) Finish() {}
