package attribute

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/window"
)

func checkGate(l *lab, want string) {
	l.t.Helper()
	if got := l.run().GateFailure(); !strings.Contains(got, want) || want == "" && got != "" {
		l.t.Errorf("the gate says %q, want %q", got, want)
	}
}

func TestTheGateNeedsAResultOfTheNewestCommitTried(t *testing.T) {
	l := newLab(t, "a b c d")
	l.measure("a c", 100)
	l.record("b")
	checkGate(l, "")
	l.record("d")
	checkGate(l, "failed or cannot be read; see d.txt")
	l.record("d", timing("other", 1))
	checkGate(l, "")
	l.options.Selection.Metrics = []string{"time"}
	checkGate(l, "none of the selected metrics")
}

func TestOneCommitAtBothLevelsIsTheMachine(t *testing.T) {
	for name, test := range map[string]struct {
		reruns map[string][]float64
		gate   string
	}{
		"no rerun":                          {nil, "1 regression"},
		"the last good commit, once":        {map[string][]float64{"c5": {130}}, ""},
		"the last good commit, often":       {map[string][]float64{"c5": {130, 131, 129, 130}}, ""},
		"the baseline":                      {map[string][]float64{"c0": {130}}, ""},
		"one stray run among good ones":     {map[string][]float64{"c5": {100, 101, 130}}, "1 regression"},
		"an outlier at neither level":       {map[string][]float64{"c2": {400}}, "1 regression"},
		"a nearer commit that is good":      {map[string][]float64{"c1": {130}, "c5": {100}}, "1 regression"},
		"reruns that agree with the others": {map[string][]float64{"c5": {100}, "c6": {130}}, "1 regression"},
	} {
		t.Run(name, func(t *testing.T) {
			l := steady(t, 100, 100, 100, 100, 100, 100, 130, 130, 130, 130, 130, 130)
			for commit, values := range test.reruns {
				for _, value := range values {
					l.measure(commit, value)
				}
			}
			checkGate(l, test.gate)
		})
	}
}

func TestOneOfTwoCommitsAtBothLevels(t *testing.T) {
	for name, test := range map[string]struct {
		before, after []float64
		gate          string
	}{
		"the older one":        {[]float64{100, 150}, []float64{151}, ""},
		"the newer one":        {[]float64{100}, []float64{150, 101}, ""},
		"both runs are slow":   {[]float64{100}, []float64{150, 152}, "1 regression"},
		"one run is less slow": {[]float64{100, 101, 99, 100}, []float64{130, 300, 301, 302, 299}, "1 regression"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, "a b")
			for commit, values := range map[string][]float64{"a": test.before, "b": test.after} {
				for _, value := range values {
					l.measure(commit, value)
				}
			}
			checkGate(l, test.gate)
		})
	}
}

func TestFactsThatChangeWithAMetric(t *testing.T) {
	l := steady(t, 100, 100, 100, 100, 130, 130, 130, 130)
	for i := range l.runs {
		l.runs[i].Machine = measure.Facts{"cpu": fmt.Sprint("chip ", i/4), "os": "linux", "slot": fmt.Sprint(i)}
		l.runs[i].Workload = measure.Facts{"request_rate": fmt.Sprint(4 + i/4*12)}
	}
	f := l.run().Findings[0]
	check(t, "machine", f.Environment, []snapshot.Difference{{Fact: "cpu", Before: "chip 0", After: "chip 1"}})
	check(t, "workload", f.Workload, []snapshot.Difference{{Fact: "request_rate", Before: "4", After: "16"}})
}

func TestARangeGivenByHandIsKeptWhole(t *testing.T) {
	l := newLab(t, "a b c d")
	l.measure("a", 100)
	l.measure("d", 150)
	l.options.Window.Baseline = ""
	l.expectMistake("--baseline")
	l.runs[0].Named, l.runs[1].Named = true, true
	l.expect("a..d; suspects d c b; next b")

	l.Git("tag", "v1.1.0", l.hashes["c"].String())
	l.expect("a..d; suspects d c b; next b")
	l.options.Window.Baseline = window.LatestTag
	l.expect("a..d; suspects d; older 2; next c")
}

func TestAMistypedPathIsRefused(t *testing.T) {
	l := newLab(t, "a")
	l.commit("b", testkit.Write("src/hot.c", "1"))
	l.measure("a b", 100)
	l.options.Paths, _ = pathspec.Parse([]string{"scr"})
	l.expectMistake(`no file or folder "scr"`)
}

func TestTwoCommitsAreCompared(t *testing.T) {
	sampled := func(name string, level float64) measure.Metric {
		m := timing(name, level)
		m.Samples, m.Count = []float64{level - 1, level - 0.5, level + 0.5, level + 1}, 4
		return m
	}
	l := newLab(t, "a b c")
	l.record("a", sampled("slower", 100), sampled("steady", 100), sampled("gone", 100))
	l.record("c", sampled("slower", 120), sampled("steady", 101), sampled("added", 100))
	var got []string
	for _, row := range l.run().Comparison.Rows {
		got = append(got, fmt.Sprint(row.Metric, " ", row.Verdict))
	}
	check(t, "rows", got, []string{"slower worse", "steady same", "gone unclear", "added unclear"})
	l.measure("b", 1)
	check(t, "a comparison of three commits", l.run().Comparison, nil)
}

func TestHistoriesThatTakeTurnsGetAWarning(t *testing.T) {
	l := steady(t, 100, 100, 100, 100)
	for files, warned := range map[string]bool{"old old new new": false, "arm x86 arm x86": true} {
		for i, file := range strings.Fields(files) {
			l.runs[i].MultiCommit, l.runs[i].File = true, file
		}
		check(t, files, strings.Contains(fmt.Sprint(l.run().Warnings), "files alternate"), warned)
	}
}
