package changepoint

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/perfprune/perfprune/internal/arith"
)

// A noiseSource draws the relative errors of successive runs.
type noiseSource func(*rand.Rand) func(i int) float64

func normal(sigma float64) noiseSource {
	return func(r *rand.Rand) func(int) float64 {
		return func(int) float64 { return sigma * r.NormFloat64() }
	}
}

// spiky has one run in eight disturbed, mostly slowed, by up to 60%.
func spiky(r *rand.Rand) func(int) float64 {
	return func(int) float64 {
		if r.IntN(8) == 0 {
			return 0.6*r.Float64() - 0.15
		}
		return 0.02 * r.NormFloat64()
	}
}

// twoMachines lands that share of the runs on a machine that is 35% slower.
func twoMachines(share float64) noiseSource {
	return func(r *rand.Rand) func(int) float64 {
		return func(int) float64 {
			if r.Float64() < share {
				return 0.3 + 0.015*r.NormFloat64()
			}
			return 0.015 * r.NormFloat64()
		}
	}
}

// bursty has a busy neighbour now and then, for one to three runs.
func bursty(r *rand.Rand) func(int) float64 {
	left, load := 0, 0.0
	return func(int) float64 {
		if left--; left < 0 && r.IntN(14) == 0 {
			left, load = 1+r.IntN(3), 0.1+0.3*r.Float64()
		}
		if left > 0 {
			return load + 0.02*r.NormFloat64()
		}
		return 0.02 * r.NormFloat64()
	}
}

// wandering remembers most of the previous run's error.
func wandering(r *rand.Rand) func(int) float64 {
	e := 0.0
	return func(int) float64 {
		e = 0.6*e + 0.025*r.NormFloat64()
		return e
	}
}

// noisierFrom moves to a machine with ten times the noise at that point.
func noisierFrom(at int) noiseSource {
	return func(r *rand.Rand) func(int) float64 {
		return func(i int) float64 {
			if i >= at {
				return 0.1 * r.NormFloat64()
			}
			return 0.01 * r.NormFloat64()
		}
	}
}

// coarse is a timer that ticks in tenths of the value.
func coarse(r *rand.Rand) func(int) float64 {
	return func(int) float64 { return math.Log(math.Round(10.2+0.3*r.NormFloat64()) / 10) }
}

// A plan gives the true level at each point.
type plan func(i int) float64

// stepped starts at 100 and takes each new level at its index.
func stepped(levels map[int]float64) plan {
	return func(i int) float64 {
		from, level := -1, 100.0
		for at, l := range levels {
			if at <= i && at > from {
				from, level = at, l
			}
		}
		return level
	}
}

func measure(seed, n int, level plan, source noiseSource) []Point {
	draw := source(rand.New(rand.NewPCG(uint64(seed), 1)))
	points := make([]Point, n)
	for i := range points {
		points[i].Value = level(i) * math.Exp(draw(i))
	}
	return points
}

func singles(values ...float64) []Point {
	points := make([]Point, len(values))
	for i, v := range values {
		points[i].Value = v
	}
	return points
}

func sampled(samples ...float64) Point {
	return Point{Value: arith.Median(samples), Samples: samples, Count: len(samples)}
}

func seriesOf(points []Point) Series {
	s := Series{Points: points, Commits: make([]int, len(points))}
	for i := range points {
		s.Commits[i] = i
	}
	return s
}

func detectAll(all []Series, threshold float64) []Result {
	results, err := Detect(context.Background(), all, threshold)
	if err != nil {
		panic(err)
	}
	return results
}

// detect judges one metric alone.
func detect(points []Point, threshold float64) Result {
	return detectAll([]Series{seriesOf(points)}, threshold)[0]
}
