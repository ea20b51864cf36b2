package attribute

import (
	"fmt"
	"testing"

	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/window"
)

func TestSuspectsComeFromHistoryInOrderOfAncestry(t *testing.T) {
	l := newLab(t, "a b c")
	l.commit("d", testkit.Dated(testkit.Epoch.AddDate(-1, 0, 0)))
	l.commit("e f g")
	l.measure("g f", 130)
	l.measure("b a", 100)
	r := l.expect("b..f; suspects f e d c; next d")
	check(t, "shift", r.Changes()[0].Shift, Shift{Metric: "time", Unit: "ms", Before: 100, After: 130, Worse: true})
	check(t, "queue", subjects(r.Queue()), "d")
	check(t, "regressions", r.Regressions(), 1)
}

func TestARevertClearsOnlyBetweenTheSameMeasurements(t *testing.T) {
	l := newLab(t, "a b")
	l.commit("try", testkit.Write("cache.go", "on\n"))
	l.commit("c")
	l.commit("undo", testkit.Remove("cache.go"))
	l.commit("d e f")
	l.measure("a b", 100)
	l.measure("e f", 130)
	// c parts the suspects as well as d does, but has a change that was taken back.
	l.expect("b..e; suspects e d c; cleared undo try; next d")
	l.measure("c", 100)
	l.expect("c..e; suspects e d undo; next undo")
}

func TestCommitsThatCancelOutLeaveNoSuspect(t *testing.T) {
	l := newLab(t, "a b")
	l.commit("try", testkit.Write("cache.go", "on\n"))
	l.commit("undo", testkit.Remove("cache.go"))
	l.measure("a b", 100)
	l.measure("undo", 130)
	l.expect("b..undo; cleared undo try")
}

func TestSkippedAndFailedCommitsStaySuspectsButAreNotOffered(t *testing.T) {
	l := newLab(t, "a b c d e f")
	l.measure("a b", 100)
	l.measure("f", 130)
	l.record("d")
	l.options.Skip = []string{l.hashes["c"].String()}
	r := l.expect("b..f; suspects f e d c; next e")
	checkWarning(t, r, "the run of 1 commit left no result")
	l.measure("e", 130)
	r = l.expect("b..e; suspects e d c")
	suspects := r.Findings[0].Suspects
	check(t, "reasons", []string{suspects[0].Untestable, suspects[1].Untestable, suspects[2].Untestable}, []string{"", "failed", "skipped"})
}

func TestABackportedCommitStaysASuspect(t *testing.T) {
	l := newLab(t, "a b")
	fix := testkit.Write("fix.go", "fixed\n")
	l.commit("fix", fix)
	l.commit("c")
	l.Branch("release", l.hashes["b"])
	l.commit("backport", fix)
	l.baseline("backport")
	l.measure("a b", 100)
	l.measure("c backport", 130)
	checkWarning(t, l.expect("b..c; suspects c fix; next fix"), "are ignored")
}

func TestSuspectsOffThePathComeLast(t *testing.T) {
	l := newLab(t, "a b code1 code2")
	for i := range 4 {
		l.commit(fmt.Sprint("doc", i), testkit.Write(fmt.Sprint("docs/", i), "text\n"))
	}
	l.options.Paths, _ = pathspec.Parse([]string{"src"})
	l.measure("a b", 100)
	l.measure("doc3", 130)
	r := l.expect("b..doc3; suspects code2 code1 doc3 doc2 doc1 doc0; next code1")
	check(t, "all off the path", r.Findings[0].AllOffPath(), false)
	l.measure("code2", 100)
	r = l.expect("code2..doc3; suspects doc3 doc2 doc1 doc0; next doc1")
	check(t, "all off the path", r.Findings[0].AllOffPath(), true)
}

func TestAgeIsNoAlibi(t *testing.T) {
	l := newLab(t, "a b c release d e f g")
	l.baseline("release")
	l.measure("a b", 100)
	l.measure("f g", 130)
	l.expect("b..f; suspects f e d; older 2; next release")

	before := l.runs
	l.measure("release", 100)
	l.expect("release..f; suspects f e d; next d")

	l.runs = before
	l.record("release")
	l.expect("b..f; suspects f e d; older 2; next d")

	l.runs = before
	l.measure("release", 130)
	r := l.expect()
	check(t, "stale", tell(r.Stale[0]), "b..release; older 2")
	check(t, "regressions and queue", []int{r.Regressions(), len(r.Queue())}, []int{0, 0})
}

func TestACutoffIsAnEdgeToo(t *testing.T) {
	l := newLab(t, "a b c")
	l.options.Window.Cutoff = l.Clock
	l.commit("d e")
	l.measure("a b", 100)
	l.measure("d e", 130)
	l.expect("b..d; suspects d; older 1; next c")
}

func TestTheEdgeIsQueuedUntilSomethingOlderIsMeasured(t *testing.T) {
	l := newLab(t, "a release b c d")
	l.baseline("release")
	check(t, "queue with no results", subjects(l.expect().Queue()), "release")
	l.measure("b c d", 100)
	check(t, "queue", subjects(l.expect().Queue()), "release")
	l.record("release")
	r := l.expect()
	check(t, "after a failure", []string{subjects(r.Queue()), r.Unmeasured.Subject}, []string{"", "release"})
	l.measure("a", 100)
	check(t, "unmeasured", l.expect().Unmeasured, nil)
}

func TestAChangedMachineIsReported(t *testing.T) {
	l := newLab(t, "a b c d")
	l.measure("a b", 100)
	l.measure("c d", 130)
	l.describeMachine("b", "driver=550\nuptime=3 days\n")
	l.describeMachine("c", "driver=560\nuptime=4 days\n")
	r := l.expect("b..c; suspects c")
	check(t, "environment", r.Findings[0].Environment, []snapshot.Difference{{Fact: "driver", Before: "550", After: "560"}})
}

func TestABisectionWithoutSnapshotsKeepsTheChangedMachine(t *testing.T) {
	l := newLab(t, "a b c d")
	l.measure("a b", 100)
	l.measure("c d", 130)
	l.describeMachine("a", "driver=550\n")
	l.describeMachine("d", "driver=560\n")
	check(t, "environment", l.run().Findings[0].Environment, []snapshot.Difference{{Fact: "driver", Before: "550", After: "560"}})
}

func TestAMachineThatFailsOnBothSidesIsReported(t *testing.T) {
	l := newLab(t, "a b")
	l.measure("a", 100)
	l.measure("b", 130)
	l.describeMachine("a", "router=down\n")
	l.describeMachine("b", "router=down\n")
	f := l.run().Findings[0]
	check(t, "environment", f.Environment, nil)
	check(t, "troubles", f.Faults, []snapshot.Difference{{Fact: "health check router", Before: "unknown", After: "down"}})
}

func TestNoiseWidensTheSuspects(t *testing.T) {
	l := newLab(t, "")
	for i := range 60 {
		name, value := fmt.Sprint("c", i), 100+float64(i*7%5)
		switch l.commit(name); {
		case i == 30:
			value = 107.3
		case i > 30:
			value *= 1.1
		}
		l.measure(name, value)
	}
	suspects := l.run().Findings[0].Suspects
	if len(suspects) != 2 || suspects[0].Outside || !suspects[1].Outside || suspects[0].Subject+suspects[1].Subject != "c30c31" {
		t.Errorf("got %v, want the commit with the halfway value and, less likely, the one after it", suspects)
	}
}

func TestResultsOutsideHead(t *testing.T) {
	l := newLab(t, "a b c")
	l.Branch("topic", l.hashes["a"])
	l.commit("aside")
	l.measure("aside", 500)
	l.expectMistake("--head")

	l.measure("a b c", 100)
	l.runs = append(l.runs, ingest.Run{Run: measure.Run{Commit: "0123abcd"}}, ingest.Run{Run: measure.Run{Commit: "v9"}})
	r := l.expect()
	for _, name := range []string{l.hashes["aside"].Short(), "0123abcd", "v9"} {
		checkWarning(t, r, name)
	}

	l.options.Window.Start = l.hashes["b"].String()
	l.expectMistake("--head")
	l.options.Window.Baseline = window.LatestTag // of which there is none
	l.expectMistake("newer than head")
	l.options.Window.Baseline, l.options.Window.Head = window.None, l.hashes["b"].String()
	check(t, "commits measured", l.expect().Measured, 2)

	l.runs = append(l.runs, ingest.Run{Run: measure.Run{Commit: "mian"}, Named: true})
	l.expectMistake("did you mean main")
}

func TestASquashedCommitIsNotItsOriginal(t *testing.T) {
	l := newLab(t, "a b")
	l.Branch("topic", l.hashes["a"])
	l.hashes["original"] = l.Commit("Tune it (#7)")
	l.Switch("main")
	l.Commit("Tune it (#7)")
	l.measure("a b", 100)
	l.measure("original", 130)
	check(t, "commits measured", l.expect().Measured, 2)
}

func TestAShallowCloneIsPartial(t *testing.T) {
	l := newLab(t, "a b c d e")
	l.measure("a d", 100)
	l.measure("e", 130)
	l.Dir = l.Clone("--depth=2")
	r := l.expect("d..e; suspects e")
	check(t, "partial and short", []bool{r.IsPartial(), r.QueueIncomplete}, []bool{true, true})
	checkWarning(t, r, "shallow clone's edge")
}
