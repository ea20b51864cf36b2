package attribute

import (
	"testing"

	"github.com/perfprune/perfprune/internal/measure"
)

func TestAChangeTooFaintToTellStartsABisection(t *testing.T) {
	l := newLab(t, "a b c d e f g h i")
	l.measure("a", 100)
	l.measure("i", 107)
	r := l.expect()
	check(t, "queue, and regressions", []any{subjects(r.Queue()), r.Regressions()}, []any{"e", 0})
	l.options.Budget = 3
	check(t, "queue for a budget", subjects(l.run().Queue()), "c e g")

	l.measure("c e", 100)
	l.measure("g", 107)
	check(t, "doubt", l.expect("e..g; suspects g f; next f").Unclear, nil)
}

func TestADoubtIsPursuedOnlyWhereAnotherCommitHelps(t *testing.T) {
	sampled := func(samples ...float64) measure.Metric {
		return measure.Metric{Name: "time", Better: measure.Lower, Value: samples[0], Samples: samples, Count: len(samples)}
	}
	for name, ends := range map[string][2]measure.Metric{
		"an improvement":       {timing("time", 107), timing("time", 100)},
		"samples that overlap": {sampled(100, 80, 90, 120, 130), sampled(107, 85, 95, 115, 125)},
	} {
		l := newLab(t, "a b c")
		l.record("a", ends[0])
		l.record("c", ends[1])
		r := l.expect()
		check(t, name, []any{r.Undecided, subjects(r.Queue())}, []any{1, ""})
	}
}

func TestAMetricThatTheNewestRunLacksIsNoAllClear(t *testing.T) {
	l := newLab(t, "a b")
	l.baseline("a")
	l.record("a", timing("first", 100), timing("crashes", 100))
	l.record("b", timing("first", 100))
	r := l.expect()
	checkWarning(t, r, `"crashes": missing from the newest results`)
	check(t, "undecided", r.Undecided, 1)
}

func TestAZeroTimeGetsAWarning(t *testing.T) {
	l := newLab(t, "a b")
	l.record("a", timing("time", 100), measure.Metric{Name: "allocs", Better: measure.Lower, Value: 3})
	l.record("b", timing("time", 0), measure.Metric{Name: "allocs", Better: measure.Lower})
	checkWarning(t, l.run(), `b.txt: "time": a value of 0 or less is treated as a real result`)
}

func TestOtherSpellingsOfANameAreOneSeries(t *testing.T) {
	l := newLab(t, "a b c d")
	l.record("a", timing("décodage", 100), timing("Get", 1), timing("GET", 9))
	l.record("b", timing("Décodage", 100), timing("Get", 1), timing("GET", 9))
	l.record("c", timing("de\u0301codage", 130), timing("Get", 1), timing("GET", 9))
	l.record("d", timing("ｄécodage.", 130), timing("Get", 1), timing("GET", 9))
	r := l.expect("b..c; suspects c")
	checkWarning(t, r, `treated as another spelling of "décodage"`)
	check(t, "metrics", r.Metrics, 3)
}
