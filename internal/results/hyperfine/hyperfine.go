// Package hyperfine reads hyperfine's --export-json and its printed output. It may import format
// and the layers below results.
package hyperfine

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "hyperfine",
	NewLineReader:   func(out *format.Output) format.LineReader { return &reader{out: out, duplicates: format.Duplicates{}} },
	Landmarks:       format.Patterns(title),
	NewObjectReader: format.EachObject(readJSON),
	JSONKeys:        []string{`"mean"`, `"stddev"`},
}

func readJSON(out *format.Output, document format.Object) (found bool) {
	duplicates := format.Duplicates{}
	for result := range document["results"].Objects() {
		if !result.Has("command") || !result.Has("mean") {
			continue
		}
		found = true
		out.Claim("hyperfine")
		m := duplicates.Number(out, measure.Metric{
			Name: result["command"].Text(), Params: result["parameters"].Object().Pairs(), Unit: "s", Better: measure.Lower,
			Value: result["mean"].Float(), Samples: result["times"].Floats(),
		})
		addSuccessful(out, m, result["exit_codes"].Floats())
	}
	return found
}

// addSuccessful adds m without the runs whose exit code is not 0, and warns if there are any. If
// all failed, it adds nothing. Such runs come from --ignore-failure, and a command that crashes
// looks fast. The exit code of a run that a signal ended is NaN.
func addSuccessful(out *format.Output, m measure.Metric, exitCodes []float64) {
	if !slices.ContainsFunc(exitCodes, func(code float64) bool { return code != 0 }) {
		out.Add(m)
		return
	}
	var passed []float64
	for i, code := range exitCodes {
		if code == 0 && len(exitCodes) == len(m.Samples) {
			passed = append(passed, m.Samples[i])
		}
	}
	if len(passed) == 0 {
		out.WarnLeftOut(m.Name, "the command failed")
		return
	}
	out.Warnf("%d of %d runs of %q failed and are left out", len(exitCodes)-len(passed), len(exitCodes), m.Name)
	m.Value, m.Samples = format.Mean(passed), passed
	out.Add(m)
}

const title = `Benchmark #?(\d+): (.+)`

var (
	titleLine = regexp.MustCompile("^" + title)
	timeLine  = regexp.MustCompile(`^Time \((?:mean|abs) [^)]*\):\s+([\d.]+) (\S+)(?: ±\s+([\d.]+) (\S+))?`)
	rangeLine = regexp.MustCompile(`^Range \(min.*\s(\d+) runs$`)
)

type reader struct {
	out        *format.Output
	duplicates format.Duplicates
	command    string
	pending    *measure.Metric // held back, because a warning after it can say that the command failed
}

func (r *reader) Line(text string) {
	if m := format.MatchIfPrefix("Benchmark ", titleLine, text); m != nil {
		r.Finish()
		r.command = m[2]
		if m[1] == "1" { // another invocation, whose results are repeats
			clear(r.duplicates)
		}
	} else if m := format.MatchIfPrefix("Time (", timeLine, text); m != nil && r.command != "" {
		r.out.Claim("hyperfine")
		r.pending = new(r.duplicates.Number(r.out, measure.Metric{
			Name: r.command, Unit: "s", Better: measure.Lower,
			Value: format.ConvertTo("s", format.Float(m[1]), m[2]), Spread: format.ConvertTo("s", format.Float(m[3]), m[4]),
		}))
	} else if m := format.MatchIfPrefix("Range (", rangeLine, text); m != nil && r.pending != nil {
		r.pending.Count = format.Int(m[1])
	} else if r.pending != nil && strings.HasPrefix(text, "Warning: Ignoring non-zero exit code") {
		r.out.WarnLeftOut(r.command, "the command failed")
		r.pending = nil
	} else if r.command != "" && strings.HasPrefix(text, "Error: Command terminated") {
		r.out.Claim("hyperfine")
		r.out.WarnLeftOut(r.command, "the command failed")
		r.out.Run("").Fail()
	}
}

// Finish adds the pending result. Line calls it between benchmarks too.
func (r *reader) Finish() {
	if r.pending != nil {
		r.out.Add(*r.pending)
	}
	r.pending = nil
}
