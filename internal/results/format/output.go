package format

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

// MaxWarnings is how many warnings are given for one file. The rest are counted.
const MaxWarnings = 20

// Output collects what the readers find in one file.
type Output struct {
	*outputState
	source string // the log prefix of the lines being read; see WithSource
}

type outputState struct {
	name     string
	formats  []string
	claims   int
	runs     []*runState // in order of first appearance
	byCommit map[string]*runState
	spare    metricSet // the memory of the last closed run, for the next one
	warnings []string
	warned   map[string]bool
}

// NewOutput starts the output for the file with this name.
func NewOutput(name string) *Output {
	return &Output{outputState: &outputState{name: name, byCommit: map[string]*runState{}, warned: map[string]bool{}}}
}

// WithSource returns a view of o for the lines that one container or task wrote to a shared log.
// Metrics added through views of different sources are kept apart, and not merged as repeats.
func (o *Output) WithSource(source string) *Output { return &Output{o.outputState, source} }

// FileName returns the name that the file was opened under.
func (o *Output) FileName() string { return o.name }

// Claim records that the file is in this format. A reader calls it even if every benchmark failed,
// because a file that no reader claims is reported as being in an unknown format.
func (o *Output) Claim(format string) {
	o.claims++
	if !slices.Contains(o.formats, format) {
		o.formats = append(o.formats, format)
	}
}

// ClaimCount returns how often Claim has been called.
func (o *Output) ClaimCount() int { return o.claims }

// Claimed reports whether any reader has recognized the file.
func (o *Output) Claimed() bool { return o.claims > 0 }

// Formats returns the formats that were claimed.
func (o *Output) Formats() []string { return o.formats }

// Warnf adds a warning that starts with the file's name, unless it was given before. Only the
// first MaxWarnings are kept, and the rest are counted. Quote text from the file with %q.
func (o *Output) Warnf(format string, args ...any) {
	const maxRemembered = 10_000
	warning := o.name + ": " + fmt.Sprintf(format, args...)
	if o.warned[warning] || len(o.warned) == maxRemembered {
		return
	}
	o.warned[warning] = true
	if len(o.warnings) < MaxWarnings {
		o.warnings = append(o.warnings, warning)
	}
}

// WarningCount returns how many different warnings there have been.
func (o *Output) WarningCount() int { return len(o.warned) }

// WarnLeftOut adds a warning that a metric has no value in this run, for the given reason.
func (o *Output) WarnLeftOut(metric, reason string) { o.Warnf("%q is left out: %s", metric, reason) }

// Run returns the run of a commit, and creates it on first use. Pass "" if the file names no
// commit.
func (o *Output) Run(commit string) Run {
	commit = NormalizeCommit(commit)
	state := o.byCommit[commit]
	if state == nil {
		state = &runState{commit: strings.Clone(commit), metrics: o.spare}
		o.spare = metricSet{}
		o.byCommit[state.commit] = state
		o.runs = append(o.runs, state)
	}
	return Run{o, state}
}

// Add adds a metric to the run that names no commit.
func (o *Output) Add(m measure.Metric) { o.Run("").Add(m) }

// FailLastRun marks the run that was started last as failed, if there is one.
func (o *Output) FailLastRun() {
	if len(o.runs) > 0 {
		Run{o, o.runs[len(o.runs)-1]}.Fail()
	}
}

// HasFailedRun reports whether a reader has called Fail.
func (o *Output) HasFailedRun() bool {
	return slices.ContainsFunc(o.runs, func(run *runState) bool { return run.failed })
}

// Result returns the finished runs and the warnings. There is always at least one run, and a run
// without metrics has the status Failed. If the file names exactly one commit, results that name
// none are merged into that commit's run.
func (o *Output) Result() ([]measure.Run, []string) {
	if len(o.runs) == 0 {
		o.Run("")
	}
	// In a log that names one commit, the results of other tools belong to it too.
	if unnamed := slices.Index(o.runs, o.byCommit[""]); unnamed >= 0 && len(o.runs) == 2 {
		named := o.runs[1-unnamed]
		named.merge(o.runs[unnamed])
		o.runs = []*runState{named}
	}
	runs := make([]measure.Run, len(o.runs))
	for i, state := range o.runs {
		runs[i] = state.result()
	}
	if len(o.warnings) == 0 && !slices.ContainsFunc(runs, func(r measure.Run) bool { return len(r.Metrics) > 0 }) {
		o.Warnf("it holds no finished benchmark")
	}
	if more := len(o.warned) - len(o.warnings); more > 0 {
		return runs, append(o.warnings, fmt.Sprintf("%s: %d more warnings", o.name, more))
	}
	return runs, o.warnings
}

// NormalizeCommit puts a hash in lower case and leaves other revisions as they are.
func NormalizeCommit(revision string) string {
	if history.LooksLikeHash(revision) {
		return strings.ToLower(revision)
	}
	return revision
}

// HashOrNone returns text if it is a commit hash, and otherwise "". Tools write words such as
// "unversioned" when they find no repository.
func HashOrNone(text string) string {
	if history.LooksLikeHash(text) {
		return text
	}
	return ""
}
