package search_test

import (
	"slices"
	"testing"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/search"
)

// trials scales a simulation down under -short.
func trials(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// rateTest starts a test of a rate, which takes too many trials for -short.
func rateTest(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("simulates hundreds of jobs")
	}
	t.Parallel()
}

// The figures that these tests log are those in docs/run-method.md.
func TestQuietNights(t *testing.T) {
	for _, c := range []struct {
		name              string
		noise             noise
		nights            int
		mostRuns, mostRed float64
	}{
		{"hosted", hosted, 500, 7.5, 0.002},
		{"no noise", noNoise, 100, 2.5, 0},
		{"two speeds", twoSpeeds, 100, 20, 0.005},
		{"heavy tails", heavyTails, 100, 20, 0.005},
		{"10% noise", wide, 100, 22, 0.005},
	} {
		t.Run(c.name, func(t *testing.T) {
			rateTest(t)
			nights, runs, red := c.nights, 0, 0
			var memory [][]measure.Run
			for night := range nights {
				m, p := newMachine(night, c.noise), plan(12)
				p.Runs = memory
				if slices.ContainsFunc(search.Run(p, m).Steps, func(s search.Step) bool { return s.Confirmed }) {
					red++
				}
				runs += len(m.runs)
				memory = append([][]measure.Run{m.runs}, memory[:min(len(memory), 7)]...)
			}
			mean := float64(runs) / float64(nights)
			t.Logf("%s: %d of %d nights had a finding; %.1f runs a night", c.name, red, nights, mean)
			if mean > c.mostRuns || float64(red) > c.mostRed*float64(nights) {
				t.Errorf("want at most %.1f runs, and findings on %.1f%% of nights", c.mostRuns, 100*c.mostRed)
			}
		})
	}
}

func TestHunts(t *testing.T) {
	for _, c := range []struct {
		name                 string
		noise                noise
		hunts, commits       int
		factor               float64
		leastNamed, mostRuns float64
		mostWrong            int
	}{
		{"15% among 128", hosted, 300, 128, 1.15, 0.97, 23, 0},
		{"8% among 12", hosted, 300, 12, 1.08, 0.85, 28, 0},
		{"6% with no noise", noNoise, 128, 128, 1.06, 1, 14, 0},
		{"50% at two speeds", twoSpeeds, 100, 32, 1.5, 0.65, 60, 1},
		{"20% with heavy tails", heavyTails, 100, 32, 1.2, 0.9, 45, 0},
		{"40% in 10% noise", wide, 100, 32, 1.4, 0.9, 50, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			rateTest(t)
			hunts, named, wrong, runs := c.hunts, 0, 0, 0
			for seed := range hunts {
				culprit := 1 + seed*37%c.commits
				m := newMachine(seed, c.noise, slowdown{culprit, seed % 20, c.factor})
				for _, blamed := range culprits(search.Run(plan(c.commits), m)) {
					if blamed == culprit {
						named++
					} else {
						wrong++
					}
				}
				runs += len(m.runs)
			}
			mean := float64(runs) / float64(hunts)
			t.Logf("%s: named in %d of %d hunts, and %d others; %.1f runs a hunt", c.name, named, hunts, wrong, mean)
			if float64(named) < c.leastNamed*float64(hunts) || wrong > c.mostWrong || mean > c.mostRuns {
				t.Errorf("want %.0f%% named, at most %d others, and at most %.0f runs", 100*c.leastNamed, c.mostWrong, c.mostRuns)
			}
		})
	}
}
