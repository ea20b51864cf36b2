package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"golang.org/x/perf/benchmath"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
)

func sampleOf(values ...float64) Sample { return Sample{Center: arith.Median(values), Values: values} }

func noisySample(random *rand.Rand, level float64, n int) Sample {
	values := make([]float64, n)
	for i := range values {
		values[i] = level * math.Exp(0.05*random.NormFloat64())
	}
	return sampleOf(values...)
}

func TestCompareVerdicts(t *testing.T) {
	tight := func(level float64) Sample { return sampleOf(level-0.2, level-0.1, level, level+0.1, level+0.2) }
	for name, c := range map[string]struct {
		before, after Sample
		better        measure.Direction
		want          measure.Verdict
	}{
		"slower":                       {tight(100), tight(110), measure.Lower, measure.Worse},
		"more throughput":              {tight(100), tight(110), measure.Higher, measure.Better},
		"unknown direction":            {tight(100), tight(90), measure.Unknown, measure.Better},
		"real, but under the limit":    {tight(100), tight(102), measure.Lower, measure.Same},
		"overlapping":                  {sampleOf(80, 90, 100, 120, 130), sampleOf(85, 95, 107, 115, 125), measure.Lower, measure.Unclear},
		"single values":                {sampleOf(100), sampleOf(150), measure.Lower, measure.Unclear},
		"equal counts":                 {sampleOf(3), sampleOf(3), measure.Lower, measure.Same},
		"single values, noise known":   {Sample{Center: 100, Noise: 0.01}, Sample{Center: 110}, measure.Lower, measure.Worse},
		"summaries":                    {Sample{Center: 100, Count: 30, Spread: 2}, Sample{Center: 110, Count: 30, Spread: 2}, measure.Lower, measure.Worse},
		"from zero":                    {sampleOf(0, 0, 0, 0), sampleOf(2, 2, 2, 2), measure.Lower, measure.Worse},
		"zero throughout":              {sampleOf(0, 0, 0, 0), sampleOf(0, 0, 0, 0), measure.Lower, measure.Same},
		"a rate that falls to zero":    {tight(5), sampleOf(0, 0, 0, 0), measure.Higher, measure.Worse},
		"values whose squares are big": {sampleOf(1e300, 2e300), sampleOf(3e300, 4e300), measure.Lower, measure.Unclear},
	} {
		if got := Compare(c.before, c.after, c.better, 0.05); got.Verdict != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestCompareIntervalCoversTheTrueChange(t *testing.T) {
	const trials = 400
	for _, n := range []int{2, 3, 4, 10, 30} {
		random, covered := rand.New(rand.NewPCG(1, uint64(n))), 0
		for range trials {
			if c := Compare(noisySample(random, 100, n), noisySample(random, 120, n), measure.Lower, 0.05); c.Low <= 0.2 && 0.2 <= c.High {
				covered++
			}
		}
		if share := float64(covered) / trials; share < 0.92 || share > 0.995 {
			t.Errorf("with %d values the interval covers the change in %.1f%% of trials", n, 100*share)
		}
	}
}

func TestCompareAgreesWithBenchstat(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		before, after := noisySample(random, 100, 4+random.IntN(7)), noisySample(random, 106, 4+random.IntN(7))
		c := Compare(before, after, measure.Lower, 0)
		test := benchmath.AssumeNothing.Compare(
			benchmath.NewSample(before.Values, &benchmath.DefaultThresholds), benchmath.NewSample(after.Values, &benchmath.DefaultThresholds))
		if significant := c.Low > 0 || c.High < 0; significant != (test.P <= 0.05+1e-9) {
			t.Fatalf("p = %.4f, but the interval is %.4f to %.4f", test.P, c.Low, c.High)
		}
	}
}
