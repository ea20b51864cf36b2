package attribute

import (
	"fmt"
	"math"
	"testing"

	"github.com/perfprune/perfprune/internal/measure"
)

func TestChoosingMetrics(t *testing.T) {
	l := newLab(t, "a b c d")
	l.record("a b", timing("startup", 100), timing("render", 10))
	l.record("c d", timing("startup", 130), timing("render", 20))
	r := l.expect("b..c; suspects c", "b..c; suspects c")
	check(t, "findings, and the gravest metric", []any{len(r.Findings), r.Changes()[0].Metric}, []any{1, "render"})

	l.options.Threshold = 0.5
	l.expect("b..c; suspects c")
	l.options.Selection.Metrics = []string{"start*"}
	l.expect()
	l.options.Selection.Metrics = []string{"start*", "rendre"}
	l.expectMistake(`"rendre" matches no metric; did you mean render?`)
	l.options.Selection.Metrics = []string{"start"}
	l.expectMistake("these names contain it: startup")
}

func TestDirections(t *testing.T) {
	l := newLab(t, "a b c d")
	l.record("a b", measure.Metric{Name: "score", Value: 100})
	l.record("c d", measure.Metric{Name: "score", Value: 130})
	r := l.run()
	checkWarning(t, r, `a.txt: "score": which way is better is unknown`)
	check(t, "regressions", r.Regressions(), 1)

	l.options.Selection.HigherIsBetter = []string{"sco*"}
	r = l.run()
	check(t, "worse, and warnings", []any{r.Changes()[0].Worse, len(r.Warnings)}, []any{false, 0})
	l.options.Selection.LowerIsBetter = []string{"scroe"}
	checkWarning(t, l.run(), "did you mean score?")
	l.options.Selection.LowerIsBetter = []string{"*"}
	l.expectMistake("both match")
}

func TestUnits(t *testing.T) {
	l := newLab(t, "a b c d e f")
	l.measure("a b", 100)
	l.record("c d", measure.Metric{Name: "time", Unit: "s", Value: 0.1})
	l.record("e f", measure.Metric{Name: "time", Unit: "cycles", Better: measure.Lower, Value: 9000})
	r := l.expect()
	checkWarning(t, r, `c.txt: "time": the unit changes from ms to s, and the values are converted`)
	checkWarning(t, r, `e.txt: "time": the unit changes from s to cycles, which do not convert`)
}

// steady has results that wobble a little around the levels, one commit for each.
func steady(t *testing.T, levels ...float64) *lab {
	l := newLab(t, "")
	for i, level := range levels {
		l.commit(fmt.Sprint("c", i))
		l.measure(fmt.Sprint("c", i), level*(1+0.01*math.Sin(float64(i*i))))
	}
	return l
}

func TestAJumpAtTheNewestCommitWaitsForOneMoreRun(t *testing.T) {
	l := steady(t, 100, 100, 100, 100, 100, 100, 100, 100, 100, 150)
	r := l.expect("c8..c9; suspects c9")
	check(t, "unconfirmed, and regressions", []any{r.Changes()[0].Unconfirmed, r.Regressions()}, []any{true, 0})
	checkWarning(t, r, "needs one more run")

	l.measure("c8", 101)
	l.measure("c9", 151)
	r = l.expect("c8..c9; suspects c9")
	check(t, "after a repeat", []any{r.Changes()[0].Unconfirmed, r.Regressions(), r.Measured}, []any{false, 1, 10})
}

func TestTwoCommits(t *testing.T) {
	l := steady(t, 100, 107)
	checkWarning(t, l.expect(), "too few samples")
	check(t, "regressions", steady(t, 100, 150).run().Regressions(), 1)
}

func TestARecoveredChangeDoesNotCount(t *testing.T) {
	r := steady(t, 100, 100, 100, 100, 100, 150, 150, 150, 150, 150, 100, 100, 100, 100, 100).expect("c9..c10; suspects c10", "c4..c5; suspects c5")
	check(t, "recovered, and regressions", []any{r.Changes()[1].Recovered, r.Regressions()}, []any{true, 0})
}

func TestDriftBlamesNoOne(t *testing.T) {
	var levels []float64
	for i := range 100 {
		levels = append(levels, 100+0.3*float64(i))
	}
	l := steady(t, levels...)
	for baseline, want := range map[string]int{"c0": 1, "c60": 1, "c95": 0} {
		l.baseline(baseline)
		check(t, "drifts since "+baseline, len(l.expect().Drifts), want)
	}
}

func TestThePartThatMoved(t *testing.T) {
	profile := func(routed, shared float64) []measure.Metric {
		metrics := []measure.Metric{timing("total", routed+shared), timing("routed", routed), timing("shared", shared)}
		metrics[1].PartOf, metrics[2].PartOf = "total", "total"
		return metrics
	}
	l := newLab(t, "a b c d")
	l.record("a b", profile(8, 4)...)
	l.record("c d", profile(8.25, 8)...)
	want := []Shift{{Metric: "shared", Unit: "ms", Before: 4, After: 8, Worse: true}}
	check(t, "parts", l.run().Changes()[0].Parts, want)
	l.options.Selection.Metrics = []string{"total"}
	check(t, "parts that --metric leaves out", l.run().Changes()[0].Parts, want)
}

func TestTheBudgetIsSharedAndGoesToRegressionsFirst(t *testing.T) {
	l := newLab(t, "z a b c d e f g h i j k l m n")
	for _, run := range []struct {
		commits string
		x, y, z float64
	}{{"z a", 100, 100, 100}, {"e", 100, 100, 50}, {"i", 200, 100, 50}, {"m n", 200, 150, 50}} {
		l.record(run.commits, timing("x", run.x), timing("y", run.y), timing("z", run.z))
	}
	for budget, want := range map[int]string{0: "g k c", 1: "g", 4: "f g j k", 6: "f g h j k l", 7: "f g h j k l c", 20: "f g h j k l b c d"} {
		l.options.Budget = budget
		check(t, fmt.Sprint("queue for a budget of ", budget), subjects(l.run().Queue()), want)
	}
}
