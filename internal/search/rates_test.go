package search_test

import (
	"slices"
	"testing"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/search"
)

// trials scales the simulations down under -short. The bounds hold for either number.
func trials(n int) int {
	if testing.Short() {
		return n / 10
	}
	return n
}

// The figures that these tests log are those in docs/run-method.md.
func TestQuietNights(t *testing.T) {
	for _, c := range []struct {
		name              string
		noise             noise
		mostRuns, mostRed float64
	}{
		{"hosted", hosted, 7.5, 0.002},
		{"no noise", noNoise, 2.5, 0},
		{"two speeds", twoSpeeds, 25, 0.005},
		{"heavy tails", heavyTails, 20, 0.005},
		{"10% noise", wide, 25, 0.005},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			nights, runs, red := trials(300), 0, 0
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
			t.Logf("%d of %d nights had a finding; %.1f runs a night", red, nights, mean)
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
		commits              int
		factor               float64
		leastNamed, mostRuns float64
	}{
		{"15% among 128", hosted, 128, 1.15, 0.97, 23},
		{"8% among 12", hosted, 12, 1.08, 0.85, 28},
		{"6% with no noise", noNoise, 128, 1.06, 1, 14},
		{"50% at two speeds", twoSpeeds, 32, 1.5, 0.75, 70},
		{"20% with heavy tails", heavyTails, 32, 1.2, 0.9, 45},
		{"40% in 10% noise", wide, 32, 1.4, 0.9, 50},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			hunts, named, wrong, runs := trials(200), 0, 0, 0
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
			t.Logf("named in %d of %d hunts, and %d others; %.1f runs a hunt", named, hunts, wrong, mean)
			if float64(named) < c.leastNamed*float64(hunts) || wrong > 0 || mean > c.mostRuns {
				t.Errorf("want %.0f%% named, no others, and at most %.0f runs", 100*c.leastNamed, c.mostRuns)
			}
		})
	}
}
