package sequential_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/perfprune/perfprune/internal/stats/sequential"
)

// Two runs at 0 and 0.02, and two at 0.10 and 0.12, have a pooled deviation of 0.01√2. Student's
// t for 2 degrees of freedom is 4.303.
func TestIntervalIsStudents(t *testing.T) {
	before, after := []float64{0, 0.02}, []float64{0.10, 0.12}
	noise := sequential.EstimateNoise([][]float64{before, after}, nil, 0.05)
	low, high := sequential.Compare(before, after, noise, 0).Interval()
	if margin := 4.303 * 0.01 * math.Sqrt2; math.Abs(low-0.1+margin) > 1e-4 || math.Abs(high-0.1-margin) > 1e-4 {
		t.Errorf("got %v to %v", low, high)
	}
}

func TestADisturbedRunIsLeftOut(t *testing.T) {
	before, after := []float64{0, 0.25, 0.02}, []float64{0.15, 0.16, 0.17}
	d := sequential.Compare(before, after, sequential.EstimateNoise([][]float64{before, after}, nil, 0.05), 0)
	if d.RunsBefore != 2 || math.Abs(d.Mean-0.15) > 1e-9 {
		t.Errorf("got %+v", d)
	}
}

// With no threshold to help, looking after each of 12 pairs at each of 5 metrics stays within the
// stated error rate.
func TestErrorRateHoldsOverLooksAndMetrics(t *testing.T) {
	const metrics, maxPairs = 5, 12
	comparisons := 3000
	if testing.Short() {
		comparisons = 500
	}
	rng, test := rand.New(rand.NewPCG(1, 1)), sequential.Test{Metrics: metrics}
	wrong, covered := 0, 0
	for range comparisons * metrics {
		var before, after []float64
		proved := false
		for pairs := 1; pairs <= maxPairs; pairs++ {
			before, after = append(before, rng.NormFloat64()), append(after, rng.NormFloat64())
			d := sequential.Compare(before, after, sequential.EstimateNoise([][]float64{before, after}, nil, 10), 0)
			proved = proved || test.Proves(d, pairs)
			if pairs == maxPairs && math.Abs(d.Mean) <= 2.074*d.StdErr { // t for 22 degrees of freedom
				covered++
			}
		}
		if proved {
			wrong++
		}
	}
	// The test is two-sided here, which doubles the rate.
	if bound := 2 * sequential.ProofAlpha * float64(comparisons); float64(wrong) > bound {
		t.Errorf("%d false proofs in %d comparisons, over the bound of %.0f", wrong, comparisons, bound)
	}
	if share := float64(covered) / float64(comparisons*metrics); math.Abs(share-0.95) > 0.015 {
		t.Errorf("the standard error covers the truth in %.1f%% of comparisons", 100*share)
	}
}
