package search_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/search"
)

func want[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// ranges returns the ends of the steps that have no culprit.
func ranges(out search.Outcome) (ends [][2]int) {
	for _, step := range out.Steps {
		if step.Culprit.IsZero() {
			ends = append(ends, [2]int{number(step.From), number(step.To)})
		}
	}
	return ends
}

func failing(status measure.Status, first, last int) func(int) measure.Status {
	return func(commit int) measure.Status {
		if commit >= first && commit <= last {
			return status
		}
		return measure.Succeeded
	}
}

func TestSeveralCulprits(t *testing.T) {
	for name, c := range map[string]struct {
		slowdowns []slowdown
		want      []int
	}{
		"two metrics, one commit":  {[]slowdown{{9, 1, 1.2}, {9, 2, 1.3}}, []int{9}},
		"two metrics, two commits": {[]slowdown{{9, 1, 1.2}, {40, 2, 1.2}}, []int{9, 40}},
		"one metric, three steps":  {[]slowdown{{9, 1, 1.2}, {10, 1, 1.2}, {31, 1, 1.2}}, []int{9, 10, 31}},
		"partly made up for":       {[]slowdown{{9, 1, 1.6}, {31, 1, 0.8}}, []int{9, 31}},
		"an improvement":           {[]slowdown{{1, 1, 0.7}}, []int{1}},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range 10 {
				out := search.Run(plan(40), newMachine(seed, hosted, c.slowdowns...))
				want(t, "culprits", culprits(out), c.want)
				want(t, "settled", out.Settled, true)
			}
		})
	}
}

func TestAChangeUnderTheThresholdIsNoFinding(t *testing.T) {
	out := search.Run(plan(12), newMachine(1, noNoise, slowdown{5, 0, 1.04}))
	row := out.Comparison[0]
	if len(out.Steps) > 0 || row.Verdict != measure.Same || math.Abs(row.Delta-0.04) > 1e-9 {
		t.Errorf("steps %v, row %+v", out.Steps, row.Comparison)
	}
}

func TestGradualSlowdownBlamesNoOne(t *testing.T) {
	m := newMachine(1, hosted)
	m.value = func(commit, _ int) float64 { return 1000 * math.Pow(1.01, float64(commit)) }
	out := search.Run(plan(24), m)
	want(t, "culprits", culprits(out), nil)
	want(t, "ranges", ranges(out), [][2]int{{0, 24}})
	if !out.Steps[0].Confirmed || len(m.runs) > 150 {
		t.Errorf("confirmed: %v, after %d runs", out.Steps[0].Confirmed, len(m.runs))
	}
}

func TestZeros(t *testing.T) {
	for name, c := range map[string]struct {
		better        measure.Direction
		before, after float64
		delta         float64
	}{
		"a first allocation":      {measure.Lower, 0, 1, math.Inf(1)},
		"a rate that falls to 0":  {measure.Higher, 250, 0, -1},
		"one allocation in three": {measure.Lower, 3, 4, 1.0 / 3},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(1, noNoise)
			m.better, m.metrics = c.better, 1
			m.value = func(commit, _ int) float64 { return map[bool]float64{false: c.before, true: c.after}[commit >= 7] }
			out := search.Run(plan(16), m)
			want(t, "culprits", culprits(out), []int{7})
			if got := out.Steps[0].Changes[0]; got.Verdict != measure.Worse || got.Before != c.before || got.After != c.after || math.Abs(got.Delta-c.delta) > 1e-9 {
				t.Errorf("got %+v", got.Comparison)
			}
		})
	}
}

// A value of 3.5 ns is printed as 3 or as 4, by chance.
func TestRoundingBlamesNoOne(t *testing.T) {
	for seed := range trials(1000) {
		m := newMachine(seed, noise{noNoise.shared, normal(0.01)})
		m.metrics, m.round, m.value = 1, true, func(int, int) float64 { return 3.5 }
		if blamed := culprits(search.Run(plan(12), m)); len(blamed) > 0 {
			t.Errorf("seed %d blames %v", seed, blamed)
		}
	}
}

func TestCommitsThatGiveNoResultLeaveSuspects(t *testing.T) {
	for name, c := range map[string]struct {
		change   func(*machine, *search.Plan)
		mostRuns int
	}{
		"failing": {func(m *machine, _ *search.Plan) { m.status = failing(measure.Failed, 10, 49) }, 45},
		"skipped": {func(m *machine, _ *search.Plan) { m.status = failing(measure.Skipped, 10, 49) }, 30},
		"--skip": {func(m *machine, p *search.Plan) {
			p.Skip = map[history.Hash]bool{}
			for commit := 10; commit <= 49; commit++ {
				p.Skip[hash(commit)] = true
			}
			m.status = func(commit int) measure.Status {
				if p.Skip[hash(commit)] {
					t.Errorf("ran %d", commit)
				}
				return measure.Succeeded
			}
		}, 20},
		"without the metric": {func(m *machine, _ *search.Plan) {
			value := m.value
			m.value = func(commit, metric int) float64 {
				if metric == 0 && commit >= 10 && commit <= 49 {
					return math.NaN()
				}
				return value(commit, metric)
			}
		}, 30},
	} {
		t.Run(name, func(t *testing.T) {
			m, p := newMachine(1, noNoise, slowdown{30, 0, 1.2}), plan(64)
			c.change(m, &p)
			out := search.Run(p, m)
			want(t, "culprits", culprits(out), nil)
			want(t, "ranges", ranges(out), [][2]int{{9, 50}})
			if len(m.runs) > c.mostRuns || !out.Steps[0].Confirmed {
				t.Errorf("%d runs; confirmed: %v", len(m.runs), out.Steps[0].Confirmed)
			}
		})
	}
}

func TestFailures(t *testing.T) {
	t.Run("the first failing commit is named, and what is before it compared", func(t *testing.T) {
		m := newMachine(1, noNoise, slowdown{5, 0, 1.2})
		m.status = failing(measure.Failed, 13, 99)
		out := search.Run(plan(20), m)
		want(t, "failure, top", []int{number(out.Failure.Culprit), number(out.Top)}, []int{13, 12})
		want(t, "culprits", culprits(out), []int{5})
		want(t, "runs of the culprit and of head", []int{m.runsOf(13), m.runsOf(20)}, []int{3, 3})
	})
	t.Run("a known failure costs one try of head", func(t *testing.T) {
		m, p := newMachine(1, noNoise), plan(20)
		m.status = failing(measure.Failed, 13, 99)
		p.Reference, p.Broken, p.Tries = 12, true, map[history.Hash]search.Tries{hash(20): {Failed: 3}}
		out := search.Run(p, m)
		if out.HeadRuns || out.NothingRuns || out.Failure != nil || len(m.runs) != 2 {
			t.Errorf("%+v after %d runs", out, len(m.runs))
		}
	})
	t.Run("the repair is named", func(t *testing.T) {
		m, p := newMachine(1, noNoise), plan(30)
		m.status = failing(measure.Failed, 13, 22)
		p.Reference, p.Broken, p.Tries = 12, true, map[history.Hash]search.Tries{hash(20): {Failed: 3}}
		want(t, "repair", number(search.Run(p, m).Repair), 23)
	})
	t.Run("the oldest commit that runs replaces the reference", func(t *testing.T) {
		m := newMachine(1, noNoise, slowdown{15, 0, 1.2})
		m.status = failing(measure.Failed, 0, 10)
		out := search.Run(plan(20), m)
		want(t, "reference, culprits", append([]int{number(out.Reference)}, culprits(out)...), []int{11, 15})
	})
	t.Run("a machine that runs nothing blames no one", func(t *testing.T) {
		m := newMachine(1, noNoise)
		m.status = failing(measure.Failed, 0, 99)
		if out := search.Run(plan(20), m); !out.NothingRuns || out.Failure != nil || len(m.runs) != 4 {
			t.Errorf("%+v after %d runs", out, len(m.runs))
		}
	})
	t.Run("a machine that breaks during the search blames no one", func(t *testing.T) {
		for works := 4; works < 12; works++ {
			m := newMachine(1, noNoise)
			m.status = func(commit int) measure.Status {
				return map[bool]measure.Status{true: measure.Succeeded, false: measure.Failed}[commit < 19 && len(m.runs) < works]
			}
			if f := search.Run(plan(20), m).Failure; f != nil && number(f.Culprit) != 19 {
				t.Errorf("after %d runs: blames %d", works, number(f.Culprit))
			}
		}
	})
}

func TestFlakyRunsBlameNoOne(t *testing.T) {
	named, hunts := 0, trials(200)
	for seed := range hunts {
		m := newMachine(seed, hosted, slowdown{17, 0, 1.2})
		m.metrics = 3
		m.status = func(int) measure.Status {
			return map[bool]measure.Status{true: measure.Failed, false: measure.Succeeded}[m.rng.IntN(10) == 0]
		}
		out := search.Run(plan(32), m)
		if blamed := culprits(out); slices.Equal(blamed, []int{17}) {
			named++
		} else if len(blamed) > 0 || out.Failure != nil {
			t.Errorf("seed %d blames %v, and the failure %v", seed, blamed, out.Failure)
		}
	}
	if named < hunts*9/10 {
		t.Errorf("named in %d of %d hunts", named, hunts)
	}
}

func TestTheQueueFindsAHiddenSlowdown(t *testing.T) {
	hidden := []slowdown{{10, 0, 1.25}, {20, 0, 1 / 1.25}}
	want(t, "without a queue", culprits(search.Run(plan(32), newMachine(1, hosted, hidden...))), nil)
	p := plan(32)
	p.Queue = []history.Hash{hash(8), hash(16), hash(24), hash(32)}
	want(t, "with one", culprits(search.Run(p, newMachine(1, hosted, hidden...))), []int{10, 20})
}

func TestDroppedCommitsAreRunOnlyForAProof(t *testing.T) {
	for _, culprit := range []int{24, 21} { // one that is kept, and one that is off the path
		m, p := newMachine(1, noNoise, slowdown{culprit, 0, 1.2}), plan(64)
		for i := range p.Line {
			p.Line[i].Dropped = i%8 != 0
		}
		want(t, "culprits", culprits(search.Run(p, m)), []int{culprit})
		for commit := range 64 {
			if commit%8 != 0 && (commit < 16 || commit > 24 || culprit == 24 && commit != 23) && m.runsOf(commit) > 0 {
				t.Errorf("culprit %d: ran %d", culprit, commit)
			}
		}
	}
}

func TestARevertedSlowdownDoesNotHideTheOneThatLasted(t *testing.T) {
	m, p := newMachine(1, noNoise, slowdown{2, 0, 1.2}, slowdown{29, 0, 1 / 1.2}, slowdown{30, 0, 1.2}), plan(32)
	p.Line[2].Dropped, p.Line[2].RevertedBy, p.Line[29].Dropped = true, hash(29), true
	if blamed := culprits(search.Run(p, m)); !slices.Contains(blamed, 30) || slices.Contains(blamed, 2) != slices.Contains(blamed, 29) {
		t.Errorf("blames %v", blamed)
	}
}

// Commit 10 merges the commits 100 to 107, which fork from 4.
func TestMerges(t *testing.T) {
	for name, c := range map[string]struct {
		slowFrom, backMerge, want int
	}{
		"a commit of the branch":             {105, -1, 105},
		"only the merge itself":              {999, -1, 10},
		"a merge of the main line is not it": {105, 105, 10},
	} {
		t.Run(name, func(t *testing.T) {
			m, p := newMachine(1, hosted), plan(20)
			m.value = func(commit, metric int) float64 {
				if metric == 0 && (commit >= 10 && commit < 100 || commit >= c.slowFrom) {
					return 1300
				}
				return 1000
			}
			p.Branch = func(merge history.Hash) search.Line {
				if merge != hash(10) {
					return nil
				}
				branch := append(line(4, 4), line(100, 107)...)
				for i := range branch {
					branch[i].BackMerge = number(branch[i].Hash) == c.backMerge
				}
				return branch
			}
			out := search.Run(p, m)
			want(t, "culprits", culprits(out), []int{c.want})
			want(t, "first-parent commit", number(out.Steps[0].To), 10)
		})
	}
}

// Whenever time runs out, no one is wrongly blamed, and jobs with little time get there in the end.
// Suspects rest on few runs, so disturbed ones can mislead them until a later job looks again.
func TestJobsThatRunOutOfTime(t *testing.T) {
	misled, hunts := map[int]bool{}, trials(300)
	for seed := range hunts {
		rng := rand.New(rand.NewPCG(uint64(seed), 2))
		culprit, p := 1+rng.IntN(128), plan(128)
		p.ProveFirst = true
		for night := 0; ; night++ {
			m := newMachine(seed*100+night, hosted, slowdown{culprit, 0, 1.2})
			m.metrics, m.limit = 3, 1+rng.IntN(16)
			out := search.Run(p, m)
			if blamed := culprits(out); len(blamed) > 0 || night == 30 {
				want(t, "culprits", blamed, []int{culprit})
				break
			}
			if out.Settled {
				t.Fatalf("seed %d: settled without the culprit: %+v", seed, out)
			}
			for _, step := range out.Steps {
				if step.Confirmed && (culprit <= number(step.From) || culprit > number(step.To)) {
					misled[seed] = true
				}
			}
			if len(out.Steps) > 0 {
				p.Steps = out.Steps
			}
			p.Runs = append([][]measure.Run{m.runs}, p.Runs...)
		}
	}
	if len(misled) > 1+hunts/100 {
		t.Errorf("the culprit was missing from the suspects for a while in %d of %d hunts", len(misled), hunts)
	}
}

// The limit is too short ever to confirm the first step, which must not keep head from being compared.
func TestAnUnfinishedStepDoesNotStarveHead(t *testing.T) {
	p := plan(16)
	p.ProveFirst = true
	m := newMachine(1, hosted, slowdown{9, 0, 1.3})
	m.metrics, m.limit = 2, 14
	p.Steps, p.Runs = search.Run(p, m).Steps, [][]measure.Run{m.runs}
	p.Line = line(0, 20)
	for _, p.HeadWaits = range []bool{false, true} {
		m := newMachine(2, hosted, slowdown{9, 0, 1.3}, slowdown{19, 1, 3})
		m.metrics, m.limit = 2, 7
		out := search.Run(p, m)
		seen := slices.ContainsFunc(out.Steps, func(s search.Step) bool { return s.Confirmed && s.Changes[0].Key == key(1) })
		want(t, "the new slowdown is confirmed", seen, p.HeadWaits)
	}
}

func TestAKnownStepIsNotSearchedAgain(t *testing.T) {
	p := plan(64)
	p.Steps = search.Run(p, newMachine(1, noNoise, slowdown{9, 0, 1.2})).Steps
	m := newMachine(2, noNoise, slowdown{9, 0, 1.2})
	out := search.Run(p, m)
	if len(out.Steps) > 0 || len(m.runs) != 4 || out.Comparison[0].Verdict != measure.Worse {
		t.Errorf("%d runs gave %+v", len(m.runs), out)
	}
	want(t, "a further one", culprits(search.Run(p, newMachine(3, noNoise, slowdown{9, 0, 1.2}, slowdown{50, 0, 1.2}))), []int{50})
}

func TestPullRequests(t *testing.T) {
	falseAlarms, caught, pulls := 0, 0, trials(300)
	for seed := range pulls {
		for _, row := range search.Compare(plan(1), hash(0), hash(1), newMachine(seed, hosted, slowdown{1, 0, 1.15})).Comparison {
			switch {
			case row.Verdict != measure.Worse:
			case row.Key == key(0):
				caught++
			default:
				falseAlarms++
			}
		}
	}
	if caught < pulls*98/100 || falseAlarms > pulls/100 {
		t.Errorf("caught %d of %d, with %d false alarms", caught, pulls, falseAlarms)
	}
}

func TestSpread(t *testing.T) {
	var splits []search.Split
	for commit := 1; commit < 12; commit++ {
		splits = append(splits, search.Split{Commit: commit, Share: float64(commit) / 12})
	}
	want(t, "one", search.Spread(splits, 1), []int{6})
	want(t, "three", search.Spread(splits, 3), []int{3, 6, 9})
	want(t, "more than there are", len(search.Spread(splits, 20)), 11)
}
