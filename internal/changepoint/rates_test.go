package changepoint

import (
	"math"
	"slices"
	"testing"
)

const trials = 40

// mistakes counts the trials in which the steps are not the wanted ones, give or take two points.
func mistakes(n int, level plan, source noiseSource, want []int) (count int) {
	near := func(s Step, at int) bool { return s.At >= at-2 && s.At <= at+2 }
	for seed := range trials {
		if !slices.EqualFunc(detect(measure(seed, n, level, source), 0.05).Steps, want, near) {
			count++
		}
	}
	return count
}

func TestStepsAreFoundInEachKindOfNoise(t *testing.T) {
	for name, kind := range map[string]struct {
		source  noiseSource
		allowed int
	}{
		"normal":             {normal(0.03), 0},
		"wide":               {normal(0.08), 2},
		"spiky":              {spiky, 2},
		"one slow machine":   {twoMachines(0.2), 6},
		"two kinds, equally": {twoMachines(0.5), 8},
		"bursty":             {bursty, 15},
		"wandering":          {wandering, 5},
		"growing":            {noisierFrom(60), 3},
		"coarse":             {coarse, 7},
	} {
		for _, c := range []struct {
			name   string
			levels map[int]float64
			want   []int
		}{
			{"none", nil, nil},
			{"several", map[int]float64{30: 150, 70: 230, 95: 120}, []int{30, 70, 95}},
			{"temporary", map[int]float64{40: 200, 46: 100}, []int{40, 46}},
			{"newest", map[int]float64{119: 250}, []int{119}},
		} {
			t.Run(name+"/"+c.name, func(t *testing.T) {
				if got := mistakes(120, stepped(c.levels), kind.source, c.want); got > kind.allowed {
					t.Errorf("wrong in %d of %d trials; at most %d may be", got, trials, kind.allowed)
				}
			})
		}
	}
}

func TestDriftIsNoStep(t *testing.T) {
	ramp := func(i int) float64 { return 100 * math.Exp(float64(i)/400) }
	jump := stepped(map[int]float64{120: 130})
	for name, c := range map[string]struct {
		level plan
		want  []int
	}{
		"ramp":          {level: ramp},
		"wave":          {level: func(i int) float64 { return 100 + 15*math.Sin(float64(i)/40) }},
		"step on slope": {func(i int) float64 { return ramp(i) * jump(i) / 100 }, []int{120}},
	} {
		if got := mistakes(200, c.level, spiky, c.want); got > 3 {
			t.Errorf("%s: wrong in %d of %d trials", name, got, trials)
		}
	}
	drifts := detect(measure(1, 200, ramp, normal(0.02)), 0.05).Drifts
	if len(drifts) != 1 || drifts[0].From != 0 || drifts[0].To != 199 || math.Abs(drifts[0].After-ramp(199)) > 2 {
		t.Errorf("got drifts %+v, want one to %.0f over all points", drifts, ramp(199))
	}
}

func TestPositionsHoldAFaintStep(t *testing.T) {
	var found, held, positions int
	for seed := range 200 {
		at := 20 + seed%40
		for _, s := range detect(measure(seed, 80, stepped(map[int]float64{at: 110}), normal(0.04)), 0.05).Steps {
			found, positions = found+1, positions+len(s.Positions)
			if slices.ContainsFunc(s.Positions, func(p Position) bool { return p.At == at }) {
				held++
			}
		}
	}
	if found < 195 || held < found*95/100 || positions > 5*found {
		t.Errorf("found %d steps of 200; %d held the true position among %d in all", found, held, positions)
	}
}

func TestAThousandfoldStepHasOnePosition(t *testing.T) {
	for seed := range trials {
		steps := detect(measure(seed, 200, stepped(map[int]float64{150: 1e5}), spiky), 0.05).Steps
		if len(steps) != 1 || !slices.Equal(steps[0].Positions, []Position{{At: 150, Probability: 1}}) {
			t.Errorf("seed %d: got %+v", seed, steps)
		}
	}
}

func TestNoiseIsThatOfTheNewestPoints(t *testing.T) {
	if got := detect(measure(1, 400, stepped(nil), noisierFrom(200)), 0.05).Noise; got < 0.06 || got > 0.12 {
		t.Errorf("noise is %.3f, want near 0.1", got)
	}
}
