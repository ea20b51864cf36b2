package changepoint

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// bisection hunts a 30% slowdown among commits 1 to 128, the ends being measured.
type bisection struct {
	sigma           float64
	repeats, budget int
}

// finds reports whether every round gave one step with one position, ending at the culprit.
func (b bisection) finds(seed, culprit int) bool {
	r := rand.New(rand.NewPCG(uint64(seed), uint64(culprit)))
	level := stepped(map[int]float64{culprit: 130})
	results := map[int]Point{}
	for next := []int{0, 128}; ; {
		for _, commit := range next {
			results[commit] = b.run(r, level(commit))
		}
		commits := slices.Sorted(maps.Keys(results))
		var points []Point
		for _, commit := range commits {
			points = append(points, results[commit])
		}
		steps := detect(points, 0.05).Steps
		if len(steps) != 1 || len(steps[0].Positions) != 1 {
			return false
		}
		good, bad := commits[steps[0].At-1], commits[steps[0].At]
		if bad-good == 1 {
			return bad == culprit
		}
		next = nil
		for k, parts := 1, min(b.budget+1, bad-good); k < parts; k++ {
			next = append(next, good+k*(bad-good)/parts)
		}
	}
}

// run has repeats that agree better with each other than with another run's.
func (b bisection) run(r *rand.Rand, level float64) Point {
	level *= math.Exp(b.sigma * r.NormFloat64())
	if b.repeats == 1 {
		return Point{Value: level}
	}
	samples := make([]float64, b.repeats)
	for i := range samples {
		samples[i] = level * math.Exp(b.sigma/2*r.NormFloat64())
	}
	return sampled(samples...)
}

func TestEachRoundOfABisectionHasOnePosition(t *testing.T) {
	for _, b := range []bisection{
		{0, 1, 1}, {0.01, 1, 1}, {0.02, 1, 1}, {0.03, 1, 1}, {0.01, 5, 1}, {0.03, 5, 1},
		{0.01, 1, 7}, {0.03, 1, 7}, {0.03, 5, 7},
	} {
		t.Run(fmt.Sprintf("%+v", b), func(t *testing.T) {
			var failed []int
			for culprit := 1; culprit <= 128; culprit++ {
				if !b.finds(1, culprit) {
					failed = append(failed, culprit)
				}
			}
			if allowed := int(b.sigma * 100); len(failed) > allowed {
				t.Errorf("lost the culprits %v; at most %d may be", failed, allowed)
			}
		})
	}
}
