// Package cargo reads what cargo bench prints with Rust's built-in harness, libtest, or with a
// harness that imitates it. It may import format and the layers below results.
package cargo

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title: "cargo bench",
	NewLineReader: func(out *format.Output) format.LineReader {
		return &reader{out: out, binaries: map[measure.Key][]binary{}}
	},
	Landmarks: format.Patterns(`test \S.* \.\.\. bench: `, `running \d+ tests?$`, running),
}

const running = `Running (?:unittests |\S*[/\\.]).*[/\\]([\w-]+)-[0-9a-f]{16}(?:\.exe)?\)?$`

var (
	binaryLine = regexp.MustCompile("^" + running)
	countLine  = regexp.MustCompile(`^running (\d+) tests?$`)
	testLine   = regexp.MustCompile(`^test (.+?)\s+\.\.\.(?:\s+(.*))?$`)
	figure     = regexp.MustCompile(`bench:\s+(\d[\d,]*(?:\.\d+)?) (\S+/\S+)( \(\+/-|$)`)
)

// BinaryName returns the benchmark binary that a "Running" line of cargo names, or "".
func BinaryName(text string) string {
	if m := format.MatchIfPrefix("Running ", binaryLine, text); m != nil {
		return m[1]
	}
	return ""
}

// A binary identifies one benchmark program. Cargo prints its name to standard error, which is
// often not saved, so the number of tests and the name of the first test are used as well.
type binary struct{ name, tests, firstTest string }

type reader struct {
	out      *format.Output
	current  binary
	started  string                   // a test whose name has been printed, but not its outcome
	binaries map[measure.Key][]binary // the binaries in which each benchmark's name has occurred
	failures []string
	failed   bool
}

func (r *reader) Line(text string) {
	if name := BinaryName(text); name != "" {
		r.current = binary{name: name}
	} else if m := format.MatchIfPrefix("running ", countLine, text); m != nil {
		r.current = binary{name: r.current.name, tests: m[1]}
	} else if m := format.MatchIfPrefix("test ", testLine, text); m != nil {
		r.started = m[1]
		if r.current.firstTest == "" {
			r.current.firstTest = m[1]
		}
		r.outcome(m[2])
	} else if strings.HasPrefix(text, "error: bench failed") || strings.HasPrefix(text, "error: could not compile") {
		r.failed = true
	} else {
		r.outcome(text)
	}
}

// outcome checks whether text ends the test in r.started, and if so records its figure or its
// failure, or warns that the line is damaged. Any other text is the test's own output, and is
// ignored.
func (r *reader) outcome(text string) {
	switch m := format.MatchIfContains("bench:", figure, text); {
	case m != nil && r.started == "":
		if strings.HasPrefix(text, "bench:") {
			r.out.Warnf("the figure %.60q is left out: no benchmark's name comes before it", text)
		}
	case r.started == "":
	case m != nil && (m[3] != "" || strings.HasSuffix(m[2], "/iter") || strings.HasSuffix(m[2], "/s")):
		r.add(format.GroupedFloat(m[1]), m[2])
	case strings.HasPrefix(text, "bench:"):
		r.out.WarnLeftOut(r.started, "its line is cut off or damaged")
	case text == "FAILED":
		r.failures = append(r.failures, r.started)
	case text == "ok" || strings.HasPrefix(text, "ignored"):
	default:
		return
	}
	r.started = ""
}

// add adds the figure of the started benchmark. Benchmarks of the same name from different binaries
// are numbered, so that they are not merged as repeats.
func (r *reader) add(value float64, unit string) {
	r.out.Claim("cargo-bench")
	key := measure.Key{Name: r.started, Params: r.current.name}
	if !slices.Contains(r.binaries[key], r.current) {
		r.binaries[key] = append(r.binaries[key], r.current)
	}
	position := r.out.DuplicateLabel(r.started, slices.Index(r.binaries[key], r.current)+1)
	r.out.Add(measure.Metric{
		Name: r.started, Params: measure.JoinParams(r.current.name, position),
		Unit: unit, Better: format.GuessDirection("", unit), Value: value,
	})
}

// Finish warns of failed tests and builds, and marks the run as failed. It does so only if the log
// has benchmark results, because cargo test prints the same lines.
func (r *reader) Finish() {
	if !r.out.Claimed() {
		return
	}
	for _, name := range r.failures {
		r.out.WarnLeftOut(name, "it failed")
	}
	if r.failed {
		r.out.Warnf("cargo failed, so some benchmarks may be missing")
	}
	if r.failed || len(r.failures) > 0 {
		r.out.Run("").Fail()
	}
}
