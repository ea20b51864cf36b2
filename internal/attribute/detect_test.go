package attribute

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/measure"
)

// numbered returns the names prefix0 to prefix(n-1).
func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

func TestABranchThatIsMergedOnlyAtReleasesGivesTheSuspects(t *testing.T) {
	l := newLab(t, "start")
	l.Branch("develop", l.hashes["start"])
	names := numbered("d", 16)
	l.commit(strings.Join(names, " "))
	l.Switch("main")
	l.commit("hotfix")
	l.merge("develop", "release")
	l.measure("start hotfix "+strings.Join(names[:5], " "), 100)
	l.measure(strings.Join(names[5:11], " "), 200)
	l.measure("release "+strings.Join(names[11:], " "), 140) // partly mended before the release
	r := l.expect("d4..d5; suspects d5", "d10..d11; suspects d11")
	if f := r.Findings[0]; !f.Committed.Before(f.FirstBad.MergedAt) || f.Committed.IsZero() {
		t.Errorf("committed %v, merged %v", f.Committed, f.FirstBad.MergedAt)
	}
}

func TestNamedProcessorsExplainJumps(t *testing.T) {
	names := numbered("c", 24)
	l := newLab(t, strings.Join(names, " "))
	for i, name := range names {
		slow := (i + 2) / 4 % 2
		l.measure(name, float64(100+30*slow))
		l.runs[i].Machine = measure.Facts{"cpu": fmt.Sprint("model ", slow)}
	}
	r := l.expect()
	if len(r.Dismissed) != 1 || r.Dismissed[0].Cause != NamedMachine || r.Dismissed[0].Jumps != 6 || r.Dismissed[0].First.Subject != "c22" {
		t.Errorf("got %+v", r.Dismissed)
	}
}

func TestSmallStepsInLinkedJobsAreADriftAlsoAcrossARelease(t *testing.T) {
	names := numbered("c", 9)
	l := newLab(t, strings.Join(names, " "))
	l.baseline("c7")
	for night := 1; night < len(names); night++ {
		machine := 1 + 0.2*float64(night*2%3)
		for run := range 6 {
			commit := night - run%2
			l.measure(names[commit], 100*math.Pow(1.03, float64(commit))*machine+float64(run)/10)
			l.runs[len(l.runs)-1].Job = fmt.Sprint("night ", night)
		}
	}
	r := l.expect()
	if len(r.Drifts) != 1 || r.Drifts[0].First.Subject != "c0" || r.Drifts[0].Last.Subject != "c8" || math.Abs(r.Drifts[0].Percent()-26.7) > 2 {
		t.Errorf("got %+v", r.Drifts)
	}
	check(t, "regressions", r.Regressions(), 0)
}

func TestAFaintChangeAmongManyMetricsTripsTheGateOnlyIfSelected(t *testing.T) {
	names := numbered("c", 16)
	l := newLab(t, strings.Join(names, " "))
	for i, name := range names {
		metrics := []measure.Metric{timing("time", float64(100+i%3+i/14*12))}
		for _, other := range numbered("other", 200) {
			metrics = append(metrics, timing(other, 100))
		}
		l.record(name, metrics...)
	}
	r := l.expect("c13..c14; suspects c14")
	check(t, "regressions of all", r.Regressions(), 0)
	checkWarning(t, r, "among this many metrics")
	l.options.Selection.Metrics = []string{"time"}
	check(t, "regressions of one", l.run().Regressions(), 1)
}
