package changepoint

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// onOneMachine returns metrics that follow the machine, each with its own gain and 1% of its own noise.
func onOneMachine(seed, metrics, n int, machine func(i int) float64, level func(metric int) plan) (all []Series) {
	r := rand.New(rand.NewPCG(uint64(seed), 2))
	effects := make([]float64, n)
	for i := range effects {
		effects[i] = machine(i) + 0.03*r.NormFloat64()
	}
	for metric := range metrics {
		gain, points := 0.8+0.4*r.Float64(), make([]Point, n)
		for i := range points {
			points[i].Value = level(metric)(i) * math.Exp(gain*effects[i]+0.01*r.NormFloat64())
		}
		all = append(all, seriesOf(points))
	}
	return all
}

// streaks is on the slower kind of machine for 8 of every 20 runs.
func streaks(i int) float64 { return 0.25 * float64(oneIf(i%20 >= 12)) }

func stepsAt(r Result) (at []int) {
	for _, s := range r.Steps {
		at = append(at, s.At)
	}
	return at
}

func TestAStepShowsThroughSwitchingMachines(t *testing.T) {
	for seed := range 5 {
		results := detectAll(onOneMachine(seed, 10, 120, streaks, func(metric int) plan {
			if metric == 0 {
				return stepped(map[int]float64{67: 110})
			}
			return stepped(nil)
		}), 0.05)
		if steps := results[0].Steps; len(steps) != 1 || steps[0].At != 67 || steps[0].Shared || steps[0].Unconfirmed {
			t.Errorf("seed %d: got %+v, want one confirmed step of its own at 67", seed, steps)
		}
		for _, r := range results[1:] {
			if len(r.Steps) > 0 || !slices.ContainsFunc(r.Dismissed, func(d Dismissal) bool { return d.Cause == SharedSwitch }) {
				t.Errorf("seed %d: got %+v, want only switches of machine", seed, r)
			}
		}
	}
}

func TestAStepThatAllMetricsShareIsKept(t *testing.T) {
	for name, machine := range map[string]func(int) float64{"steady": func(int) float64 { return 0 }, "switching": streaks} {
		results := detectAll(onOneMachine(1, 10, 120, machine, func(int) plan { return stepped(map[int]float64{65: 200}) }), 0.05)
		for _, r := range results {
			if len(r.Steps) != 1 || r.Steps[0].At != 65 || !r.Steps[0].Shared || r.Steps[0].Unconfirmed {
				t.Errorf("%s machine: got %+v, want one confirmed shared step at 65", name, r.Steps)
			}
		}
	}
}

func TestBackgroundSeriesShowTheMachineAndGetNoResult(t *testing.T) {
	all := onOneMachine(1, 10, 120, streaks, func(int) plan { return stepped(nil) })
	for i := range all[1:] {
		all[i+1].Background = true
	}
	results := detectAll(all, 0.05)
	if len(results[0].Steps) > 0 || len(results[0].Dismissed) == 0 || len(results[1].Dismissed) > 0 {
		t.Errorf("got %+v and %+v", results[0], results[1])
	}
}

func TestNamedMachines(t *testing.T) {
	named := func(machine func(int) float64, level plan) Result {
		s := seriesOf(measure(1, 80, func(i int) float64 { return level(i) * math.Exp(machine(i)) }, normal(0.01)))
		for i := range s.Points {
			s.Machines = append(s.Machines, fmt.Sprint("cpu ", machine(i)))
		}
		return detectAll([]Series{s}, 0.05)[0]
	}
	r := named(streaks, stepped(map[int]float64{45: 110}))
	if !slices.Equal(stepsAt(r), []int{45}) || len(r.Dismissed) != 7 || r.Dismissed[0].Cause != NamedMachine {
		t.Errorf("in a pool of machines: got %+v", r)
	}
	r = named(func(i int) float64 { return 0.25 * float64(i/40) }, stepped(nil))
	if !slices.Equal(stepsAt(r), []int{40}) {
		t.Errorf("one lasting change of machine may hide a commit, and must stay a step: got %+v", r)
	}
}

func TestRounding(t *testing.T) {
	for _, unit := range []float64{1, 0.001} {
		low, high := 3*unit, 4*unit
		r := detect(runs(15, low, 9, high, 12, low, 14, high, 8, low, 10, high), 0.05)
		if len(r.Steps) > 0 || len(r.Dismissed) != 5 || r.Dismissed[0].Cause != Rounding {
			t.Errorf("flips of %v: got %+v", unit, r)
		}
	}
	if r := detect(runs(15, 3, 9, 4, 12, 3, 14, 4, 20, 8), 0.05); !slices.Equal(stepsAt(r), []int{50}) {
		t.Errorf("a doubling after flips: got %+v", r)
	}
	if steps := detect(runs(14, 3, 8, 2, 4, 3), 0.05).Steps; len(steps) != 2 || !steps[1].Unconfirmed {
		t.Errorf("a first flip back: got %+v, want it unconfirmed", steps)
	}
	if r := detect(runs(20, 16, 20, 17, 20, 16), 0.05); !slices.Equal(stepsAt(r), []int{20, 40}) {
		t.Errorf("one more allocation, and its fix: got %+v", r)
	}
}

// nightlyJobs measures each commit beside the one before it, five times, on a new machine each night.
func nightlyJobs(seed int, level plan) Series {
	const nights = 20
	r := rand.New(rand.NewPCG(uint64(seed), 3))
	values := make([][]float64, nights+1)
	var all []Run
	for night := 1; night <= nights; night++ {
		machine := 0.15 * r.NormFloat64()
		for commit := night - 1; commit <= night; commit++ {
			for range 5 {
				value := level(commit) * math.Exp(machine+0.01*r.NormFloat64())
				all, values[commit] = append(all, Run{commit, fmt.Sprint(night), value}), append(values[commit], value)
			}
		}
	}
	var points []Point
	for _, v := range values {
		points = append(points, sampled(v...))
	}
	s := seriesOf(points)
	s.Runs = all
	return s
}

func TestLinkedJobs(t *testing.T) {
	falseDrifts := 0
	for seed := range 20 {
		results := detectAll([]Series{
			nightlyJobs(seed, stepped(nil)),
			nightlyJobs(seed, func(i int) float64 { return 100 * math.Pow(1.015, float64(i)) }),
			nightlyJobs(seed, stepped(map[int]float64{8: 110, 14: 100})),
		}, 0.05)
		quiet, creeping, mended := results[0], results[1], results[2]
		falseDrifts += len(quiet.Drifts)
		if len(quiet.Steps) > 0 {
			t.Errorf("seed %d: the machines passed for steps: %+v", seed, quiet.Steps)
		}
		if d := creeping.Drifts; len(creeping.Steps) > 0 || len(d) != 1 || d[0].After < 1.2*d[0].Before {
			t.Errorf("seed %d: got %+v, want one drift of about 35%%", seed, creeping)
		}
		if !slices.Equal(stepsAt(mended), []int{8, 14}) || !mended.Steps[0].Recovered || mended.Steps[0].Unconfirmed {
			t.Errorf("seed %d: got %+v, want a step at 8 that recovers at 14", seed, mended.Steps)
		}
	}
	if falseDrifts > 1 {
		t.Errorf("%d drifts in 20 quiet series", falseDrifts)
	}
}

func TestJobsWithNoCommitInCommon(t *testing.T) {
	for size, wantSteps := range map[float64]int{1.1: 0, 5: 1} {
		s := nightlyJobs(1, stepped(nil))
		last := s.Points[20].Value
		s.Points, s.Commits = append(s.Points, Point{Value: size * last}), append(s.Commits, 21)
		s.Runs = append(s.Runs, Run{21, "unlinked", size * last})
		r := detectAll([]Series{s}, 0.05)[0]
		if len(r.Steps) != wantSteps || len(r.Dismissed) != 1-wantSteps || wantSteps > 0 && !r.Steps[0].Unconfirmed {
			t.Errorf("a factor of %v: got %+v", size, r)
		}
	}
}

func TestSmallStepsAddUpToADrift(t *testing.T) {
	r := detect(measure(1, 90, stepped(map[int]float64{20: 103, 45: 106, 70: 109}), normal(0.002)), 0.05)
	if len(r.Steps) > 0 || len(r.Drifts) != 1 || math.Abs(r.Drifts[0].After/r.Drifts[0].Before-1.09) > 0.02 {
		t.Errorf("got %+v, want one drift of 9%%", r)
	}
}

func TestMoreMetricsNeedMoreEvidence(t *testing.T) {
	confirmed := func(metrics, after int, level float64) bool {
		all := []Series{seriesOf(measure(0, 40+after, stepped(map[int]float64{40: level}), normal(0.01)))}
		for seed := 1; seed < metrics; seed++ {
			all = append(all, seriesOf(measure(seed, 40+after, stepped(nil), normal(0.01))))
		}
		steps := detectAll(all, 0.05)[0].Steps
		if len(steps) != 1 {
			t.Fatalf("%d metrics: got %+v", metrics, steps)
		}
		return !steps[0].Unconfirmed && !steps[0].Weak
	}
	for _, c := range []struct {
		metrics, after int
		level          float64
		want           bool
	}{{1, 3, 112, true}, {200, 3, 112, false}, {200, 8, 112, true}, {200, 3, 300, true}} {
		if got := confirmed(c.metrics, c.after, c.level); got != c.want {
			t.Errorf("%+v: confirmed is %v", c, got)
		}
	}
}

func TestAThirdResultThatAgreesKeepsAStep(t *testing.T) {
	tight := func(level float64) Point { return sampled(level-0.2, level-0.1, level, level, level+0.1, level+0.2) }
	for _, points := range [][]Point{{tight(100), tight(103)}, {tight(100), tight(100), tight(103)}, {tight(100), tight(103), tight(103)}} {
		if steps := detect(points, 0.02).Steps; len(steps) != 1 || steps[0].Unconfirmed {
			t.Errorf("%d points: got %+v", len(points), steps)
		}
	}
}

func TestAnyMetricsWithGapsGiveSoundSteps(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 4))
		base := anySeries(r)
		all := make([]Series, 6)
		for k := range all {
			for commit, p := range base {
				if r.IntN(10) >= k {
					all[k].Points = append(all[k].Points, Point{Value: p.Value * math.Exp(0.03*r.NormFloat64())})
					all[k].Commits = append(all[k].Commits, 3*commit)
				}
			}
		}
		for k, result := range detectAll(all, 0.05) {
			previous := 0
			for _, s := range result.Steps {
				if s.At <= previous || !reachesThreshold(s.Before, s.After, 0.05) || !soundPositions(s, len(all[k].Points)) {
					t.Fatalf("seed %d: unsound step after %d: %+v", seed, previous, s)
				}
				previous = s.At
			}
		}
	}
}

func TestDetectStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Detect(ctx, []Series{seriesOf(runs(9, 1))}, 0.05); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
