package changepoint

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/arith"
)

// runs repeats each value so many times: runs(3, 1, 2, 5) is 1 1 1 5 5.
func runs(countsAndValues ...float64) []Point {
	var values []float64
	for pair := range slices.Chunk(countsAndValues, 2) {
		values = append(values, slices.Repeat(pair[1:], int(pair[0]))...)
	}
	return singles(values...)
}

func step(at int, before, after float64) Step {
	return Step{At: at, Before: before, After: after, Positions: []Position{{At: at, Probability: 1}}}
}

func (s Step) unconfirmed() Step { s.Unconfirmed = true; return s }
func (s Step) recovered() Step   { s.Recovered = true; return s }

var nearlySure = cmp.Comparer(func(a, b Position) bool {
	return a.At == b.At && math.Abs(a.Probability-b.Probability) < 0.001
})

func TestExactAnswers(t *testing.T) {
	fast, slow := sampled(99, 100, 100, 101, 102), sampled(106, 107, 107, 108, 109)
	summary := func(value, spread float64) Point { return Point{Value: value, Count: 10, Spread: spread} }
	for _, c := range []struct {
		name   string
		points []Point
		want   []Step
		doubt  string
	}{
		{name: "no points", doubt: "fewer than two"},
		{name: "one point", points: singles(1), doubt: "fewer than two"},
		{name: "not a number", points: singles(1, math.NaN(), 2), doubt: "not a finite number"},
		{name: "infinite sample", points: []Point{fast, sampled(1, 2, math.Inf(1))}, doubt: "not a finite number"},

		{name: "two alike", points: singles(100, 103)},
		{name: "two a little apart", points: singles(100, 107), doubt: "too few samples to tell (1 and 1)"},
		{name: "two far apart", points: singles(100, 130), want: []Step{step(1, 100, 130).unconfirmed()}},
		{name: "two with samples", points: []Point{fast, slow}, want: []Step{step(1, 100, 107)}},
		{name: "two with three samples", points: []Point{sampled(99, 100, 101), sampled(106, 107, 108)}, doubt: "(3 and 3)"},
		{name: "two that overlap", points: []Point{sampled(80, 95, 100, 120, 140), sampled(85, 99, 115, 118, 130)}, doubt: "overlap"},
		{name: "two summaries", points: []Point{summary(100, 2), summary(107, 2)}, want: []Step{step(1, 100, 107)}},
		{name: "two wide summaries", points: []Point{summary(100, 20), summary(112, 20)}, doubt: "overlap"},
		{name: "samples and a summary", points: []Point{fast, summary(90, 1)}, want: []Step{step(1, 100, 90)}},

		{name: "oldest alone", points: singles(100, 129, 131), want: []Step{step(1, 100, 130)}},
		{name: "newest alone", points: singles(99, 101, 130), want: []Step{step(2, 100, 130).unconfirmed()}},
		{name: "newest alone with samples", points: []Point{fast, fast, slow}, want: []Step{step(2, 100, 107)}},
		{name: "spike among few", points: singles(100, 101, 150, 99, 100)},
		{name: "three that creep", points: singles(100, 103, 106), doubt: "3 commits are too few"},
		{name: "two steps among few", points: singles(99, 101, 150, 219, 221), want: []Step{step(2, 100, 150), step(3, 150, 220)}},

		{name: "constant", points: runs(50, 7)},
		{name: "all zero", points: runs(50, 0)},
		{name: "one more allocation", points: runs(30, 16, 30, 17), want: []Step{step(30, 16, 17)}},
		{name: "one more allocation among few", points: runs(2, 16, 2, 17), want: []Step{step(2, 16, 17)}},
		{name: "exactly the threshold", points: runs(30, 20, 30, 21), want: []Step{step(30, 20, 21)}},
		{name: "under the threshold", points: runs(30, 100, 30, 104)},
		{name: "from zero", points: runs(30, 0, 30, 2), want: []Step{step(30, 0, 2)}},
		{name: "to zero", points: runs(30, 2, 30, 0), want: []Step{step(30, 2, 0)}},
		{name: "negative", points: runs(30, -10, 30, -12), want: []Step{step(30, -10, -12)}},
		{name: "across zero", points: runs(30, -1, 30, 1), want: []Step{step(30, -1, 1)}},
		{name: "lone outlier", points: runs(30, 1, 1, 1000, 30, 1)},
		{name: "outlier at the start", points: runs(1, 1, 60, 2)},
		{name: "mended", points: runs(30, 10, 4, 20, 30, 10), want: []Step{step(30, 10, 20).recovered(), step(34, 20, 10)}},
		{name: "half mended", points: runs(30, 10, 30, 20, 30, 15), want: []Step{step(30, 10, 20), step(60, 20, 15)}},
		{name: "mended and more", points: runs(30, 10, 30, 20, 30, 5), want: []Step{step(30, 10, 20).recovered(), step(60, 20, 5)}},
		{name: "mended by one run", points: runs(30, 10, 30, 20, 1, 10), want: []Step{step(30, 10, 20), step(60, 20, 10).unconfirmed()}},
		{name: "jump soon after a step", points: runs(60, 10, 5, 20, 1, 40), want: []Step{step(60, 10, 20), step(65, 20, 40).unconfirmed()}},
		{name: "jump as far as a lone outlier", points: runs(30, 10, 1, 20, 30, 10, 1, 20), want: []Step{step(61, 10, 20).unconfirmed()}},
		{name: "jump as far as many outliers", points: append(slices.Repeat(runs(9, 10, 1, 20), 6), runs(5, 10, 1, 20)...)},
		{
			name: "jump beyond several outliers", points: runs(20, 10, 1, 14, 20, 10, 1, 20, 20, 10, 1, 25),
			want: []Step{step(62, 10, 25).unconfirmed()},
		},
		{name: "jump that the next commit confirms", points: runs(60, 10, 2, 20), want: []Step{step(60, 10, 20)}},
		{name: "jump that a second run confirms", points: append(runs(60, 10), sampled(19, 21)), want: []Step{step(60, 10, 20)}},
		{name: "jump that a second run denies", points: append(runs(60, 10), sampled(30, 10)), want: []Step{step(60, 10, 20).unconfirmed()}},
		{name: "jump with samples in a short series", points: append(slices.Repeat([]Point{fast}, 20), slow), want: []Step{step(20, 100, 107)}},
		{name: "jump with samples in a long series", points: append(slices.Repeat([]Point{fast}, 5000), slow), want: []Step{step(5000, 100, 107)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := detect(c.points, 0.05)
			if diff := cmp.Diff(c.want, got.Steps, nearlySure); diff != "" {
				t.Errorf("steps (-want +got):\n%s", diff)
			}
			if !strings.Contains(got.Undecided, c.doubt) || c.doubt == "" && got.Undecided != "" {
				t.Errorf("doubt is %q, want %q", got.Undecided, c.doubt)
			}
		})
	}
}

func TestASmallThresholdFindsASmallStep(t *testing.T) {
	points := measure(1, 60, stepped(map[int]float64{30: 100.2}), normal(0.0001))
	if steps := detect(points, 0.001).Steps; len(steps) != 1 || steps[0].At != 30 {
		t.Errorf("got %+v, want one step at 30", steps)
	}
}

func TestSamplesAreLeftInTheirOrder(t *testing.T) {
	points := []Point{sampled(4, 3, 2, 1), sampled(9, 8, 7, 6)}
	detect(points, 0.05)
	if got := points[0].Samples; !slices.Equal(got, []float64{4, 3, 2, 1}) {
		t.Errorf("samples became %v", got)
	}
}

// anySeries has up to 20 stretches, at ordinary levels, at zero, or at any size and sign.
func anySeries(r *rand.Rand) (points []Point) {
	for range r.IntN(21) {
		levels := [...]float64{90 + 40*r.Float64(), 0, r.NormFloat64() * math.Pow(10, 60*r.Float64()-30)}
		level, sigma := levels[r.IntN(len(levels))], max(0, 0.4*r.Float64()-0.1)
		for range 1 + r.IntN(1+r.IntN(30)) {
			points = append(points, Point{Value: level * math.Exp(sigma*r.NormFloat64())})
		}
	}
	return points
}

func TestAnySeriesGivesSoundSteps(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		points, threshold := anySeries(r), max(0, 0.6*r.Float64()-0.1)
		result, previous := detect(points, threshold), 0
		if !arith.Finite(result.Noise) {
			t.Fatalf("seed %d: noise is %v", seed, result.Noise)
		}
		for _, s := range result.Steps {
			if s.At <= previous || !arith.Finite(s.After-s.Before) || !reachesThreshold(s.Before, s.After, threshold) || !soundPositions(s, len(points)) {
				t.Fatalf("seed %d: unsound step after %d: %+v", seed, previous, s)
			}
			previous = s.At
		}
	}
}

func soundPositions(s Step, points int) bool {
	total := 0.0
	for i, p := range s.Positions {
		if total += p.Probability; p.At < 1 || p.At >= points || i > 1 && p.Probability > s.Positions[i-1].Probability {
			return false
		}
	}
	return s.At == s.Positions[0].At && total >= credibility && total < 1+1e-6
}
