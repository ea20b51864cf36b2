package attribute

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/window"
)

// forked has a branch s1 s2 s3 that leaves after a, and is merged after d.
func forked(t *testing.T) *lab {
	l := newLab(t, "z a b c d")
	l.Branch("side", l.hashes["a"])
	l.commit("s1 s2 s3")
	l.Switch("main")
	l.merge("side", "m")
	l.commit("e")
	return l
}

func TestAnOldBranchMakesNoFalseStep(t *testing.T) {
	l := forked(t)
	l.measure("z a b s1 s2 s3", 100)
	l.measure("c d m e", 130)
	l.expect("b..c; suspects c")
}

func TestBisectionGoesIntoAMergedBranch(t *testing.T) {
	l := forked(t)
	l.measure("z a b c d", 100)
	l.measure("m e", 130)
	l.expect("d..m; suspects m s3 s2 s1; next s2")
	l.measure("s2", 130)
	l.expect("d..s2; suspects s2 s1; next s1")
	l.measure("s1", 100)
	l.expect("s1..s2; suspects s2")
}

func TestABranchIsJudgedByTheLevelAtItsFork(t *testing.T) {
	l := forked(t)
	l.measure("z a b s1", 100)
	l.measure("c d", 150)
	l.measure("s2 s3", 130) // faster than d, yet the cause
	l.measure("m e", 195)
	l.expect("b..c; suspects c", "s1..s2; suspects s2")
}

func TestAMergeOfTwoGoodSidesIsTheSuspect(t *testing.T) {
	l := forked(t)
	l.measure("z a d s3", 100)
	l.measure("m e", 130)
	l.expect("s3..m; suspects m")
}

func TestABranchNewerThanAllOfTheMainLineIsStillCompared(t *testing.T) {
	l := forked(t)
	l.measure("z a b c d s1", 100)
	l.measure("s2 s3", 130)
	l.expect("s1..s2; suspects s2")
}

// In any history and from any start, the culprit is a suspect in each round, and in the end the
// only one.
func TestBisectionFindsTheCulpritInTangledHistories(t *testing.T) {
	t.Parallel()
	finished, seeds := 0, uint64(8)
	if testing.Short() {
		seeds = 2
	}
	for seed := range seeds {
		g := testkit.NewTangle(t, seed, 60)
		l := newLab(t, "")
		l.Repo = g.Repo
		commits := strings.Fields(g.Git("rev-list", "--topo-order", "main"))
		for range 6 {
			culprit := commits[g.Rand.IntN(len(commits)-1)]
			slow := append(strings.Fields(g.Git("rev-list", "--ancestry-path", culprit+"..main")), culprit)
			queue := []string{commits[0], commits[len(commits)-1]}
			for range g.Rand.IntN(20) {
				queue = append(queue, commits[g.Rand.IntN(len(commits))])
			}
			l.runs, l.options.Budget = nil, g.Rand.IntN(4)
			if l.bisect(queue, culprit, slow) {
				finished++
			}
		}
	}
	if finished < 3*int(seeds) {
		t.Errorf("only %d searches were followed to the end", finished)
	}
}

// bisect gives up if the culprit is cleared, as the made-up timings take no notice of reverts.
func (l *lab) bisect(queue []string, culprit string, slow []string) (finished bool) {
	for round := 0; ; round++ {
		for _, commit := range queue {
			l.hashes[commit], _ = history.ParseHash(commit)
			l.measure(commit, map[bool]float64{false: 100, true: 130}[slices.Contains(slow, commit)])
		}
		r := l.run()
		changes := r.Changes()
		if len(changes) != 1 || round > 12 {
			l.t.Fatalf("round %d for %s: %d changes", round, culprit, len(changes))
		}
		c := changes[0]
		if slices.ContainsFunc(c.Cleared, func(c Cleared) bool { return c.Hash.String() == culprit }) {
			return false
		}
		if !slices.ContainsFunc(c.Suspects, func(s Suspect) bool { return s.Hash.String() == culprit }) || len(r.Next) == 0 && len(c.Suspects) > 1 {
			l.t.Fatalf("round %d for %s: %s", round, culprit, tell(c))
		}
		if queue = hashesOf(r.Next); len(queue) == 0 {
			return true
		}
	}
}

// Whatever the results, only the window is blamed, and nothing is offered twice.
func TestAnyResultsGiveASoundReport(t *testing.T) {
	t.Parallel()
	g := testkit.NewTangle(t, 1, 120)
	l := newLab(t, "")
	l.Repo, l.options.Window.Head = g.Repo, "main"
	commits, changes := l.window().Lineage.Commits, 0
	for range 40 {
		l.runs, l.options.Budget = nil, g.Rand.IntN(5)
		l.options.Window.Baseline = commits[g.Rand.IntN(len(commits)/2)].Hash.String()
		tried, level := map[history.Hash]bool{}, 100.0
		for _, c := range commits {
			if g.Rand.IntN(15) == 0 {
				level = float64(50 * g.Rand.IntN(5))
			}
			if g.Rand.IntN(3) > 0 {
				l.hashes["it"], tried[c.Hash] = c.Hash, true
				l.measure("it", level+5*g.Rand.NormFloat64())
			}
		}
		r, w := l.run(), l.window()
		for _, c := range r.Changes() {
			if changes++; slices.ContainsFunc(c.Suspects, func(s Suspect) bool { return !w.Contains(s.Hash) }) {
				t.Errorf("a commit outside the window is blamed: %s", tell(c))
			}
		}
		if slices.ContainsFunc(r.Next, func(c window.Summary) bool { return tried[c.Hash] }) || l.options.Budget > 0 && len(r.Next) > l.options.Budget {
			t.Errorf("with a budget of %d, the queue is %s", l.options.Budget, subjects(r.Next))
		}
	}
	if changes < 30 {
		t.Errorf("only %d changes were checked", changes)
	}
}

func hashesOf(commits []window.Summary) (hashes []string) {
	for _, c := range commits {
		hashes = append(hashes, c.Hash.String())
	}
	return hashes
}

// pulled has the pull request 7, of p1 and p2, which leaves main after b.
func pulled(t *testing.T) *lab {
	l := newLab(t, "a b c d")
	l.Branch("topic", l.hashes["b"])
	l.commit("p1 p2")
	l.SetRef("refs/pull/7/head", l.Tip())
	l.Branch("test", l.hashes["d"])
	l.merge("topic", "testmerge")
	l.SetRef("refs/pull/7/merge", l.Tip())
	l.options.Window.PR = 7
	return l
}

func TestAPullRequestIsComparedWithWhatItContains(t *testing.T) {
	l := pulled(t)
	l.measure("a b p2", 130)
	l.measure("c d", 100)
	check(t, "regressions", l.expect("b..c; suspects c").Regressions(), 0)

	l.runs = nil
	l.measure("a b c d", 100)
	l.measure("p2", 130)
	check(t, "regressions", l.expect("b..p2; suspects p2 p1; next p1").Regressions(), 1)
	l.options.OnlyMerged = true
	l.expect("b..p2; suspects p2 p1")
}

func TestAPullRequestsTableSaysHowFarBackItsBaseWasMeasured(t *testing.T) {
	l := pulled(t)
	l.measure("a", 100)
	checkGate(l, "no commit of pull request #7 has results")
	l.measure("testmerge", 130)
	c := l.run().Comparison
	check(t, "before, after and behind", []any{c.Before.Subject, c.After.Subject, c.Behind}, []any{"a", "p2", 3})
	l.measure("d", 100)
	c = l.run().Comparison
	check(t, "with the base measured", []any{c.Before.Subject, c.Behind}, []any{"d", 0})
}

func TestATestMergeIsComparedWithTheBase(t *testing.T) {
	l := pulled(t)
	l.measure("a b", 100)
	l.measure("c d testmerge", 130)
	check(t, "regressions that are the base's", l.expect("b..c; suspects c").Regressions(), 0)

	l.runs = nil
	l.measure("d", 100)
	l.measure("testmerge", 130)
	check(t, "warnings of lag", strings.Contains(fmt.Sprint(l.expect("d..p2; suspects p2 p1; next p1").Warnings), "lacks"), false)
}

func TestAPullRequestBehindItsBase(t *testing.T) {
	l := pulled(t)
	l.measure("p2", 130)
	check(t, "queue", subjects(l.expect().Queue()), "d")
	l.measure("d", 100)
	checkWarning(t, l.expect("d..p2; suspects p2 p1; next p1"), "#7 lacks 2 commits")
}

func TestAncestryAgreesWithGit(t *testing.T) {
	t.Parallel()
	g := testkit.NewTangle(t, 3, 80)
	l := newLab(t, "")
	l.Repo = g.Repo
	y := newAncestry(l.window().Lineage)
	ones := slices.Repeat([]float64{1}, len(y.Commits))
	counts := y.SumOverAncestors(0, ones)
	for range 25 {
		tip, other := g.Rand.IntN(len(y.Commits)), g.Rand.IntN(len(y.Commits))
		name := func(at int) string { return y.Commits[at].Hash.String() }
		var got []string
		for _, at := range y.Only(tip, other) {
			got = append(got, name(at))
		}
		// With wrong clocks, git's own "tip ^other" lists too much.
		all, excluded := strings.Fields(g.Git("rev-list", name(tip))), g.Git("rev-list", name(other))
		check(t, "weight", counts[tip], float64(len(all)))
		want := slices.DeleteFunc(all, func(commit string) bool { return strings.Contains(excluded, commit) })
		check(t, "only", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
		check(t, "contains", y.Contains(other, tip), len(want) == 0)
	}
}
