package search_test

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/search"
)

var errOutOfTime = errors.New("out of time")

// A noise returns the factor by which a run is off. Shared is drawn once for all metrics of a run.
type noise struct {
	shared func(rng *rand.Rand, run int) float64
	own    func(rng *rand.Rand) float64
}

func normal(deviation float64) func(*rand.Rand) float64 {
	return func(rng *rand.Rand) float64 { return math.Exp(deviation * rng.NormFloat64()) }
}

var (
	noNoise = noise{func(*rand.Rand, int) float64 { return 1 }, normal(0)}
	// hosted warms up, and now and then has a busy neighbour.
	hosted = noise{func(rng *rand.Rand, run int) float64 {
		factor := normal(0.015)(rng) * (1 + min(0.0015*float64(run), 0.06))
		if rng.Float64() < 0.03 {
			factor *= 1.25
		}
		return factor
	}, normal(0.015)}
	// twoSpeeds is slow on four runs in ten.
	twoSpeeds = noise{func(rng *rand.Rand, _ int) float64 {
		if rng.Float64() < 0.4 {
			return 1.3
		}
		return 1
	}, normal(0.01)}
	// heavyTails gives each metric slow runs of its own, of any size.
	heavyTails = noise{noNoise.shared, func(rng *rand.Rand) float64 {
		return normal(0.02)(rng) * (1 + 0.02*math.Abs(rng.NormFloat64()/rng.NormFloat64()))
	}}
	wide = noise{noNoise.shared, normal(0.1)}
)

// machine simulates a project whose commits are numbered from 0, and whose true speeds are known.
type machine struct {
	rng     *rand.Rand
	noise   noise
	metrics int
	// value returns a metric's true value at a commit, or NaN if the commit lacks the metric.
	value  func(commit, metric int) float64
	status func(commit int) measure.Status
	round  bool
	better measure.Direction
	limit  int // of runs, or 0

	runs []measure.Run
}

// slowdown scales one metric from a commit on.
type slowdown struct {
	commit, metric int
	factor         float64
}

func newMachine(seed int, n noise, slowdowns ...slowdown) *machine {
	return &machine{
		rng: rand.New(rand.NewPCG(uint64(seed), 1)), noise: n, metrics: 20, better: measure.Lower,
		status: func(int) measure.Status { return measure.Succeeded },
		value: func(commit, metric int) float64 {
			value := 1000.5
			for _, s := range slowdowns {
				if s.metric == metric && commit >= s.commit {
					value *= s.factor
				}
			}
			return value
		},
	}
}

func (m *machine) Run(request search.Request) (measure.Run, error) {
	if m.limit > 0 && len(m.runs) >= m.limit {
		return measure.Run{}, errOutOfTime
	}
	if len(m.runs) > 1000 {
		panic("the search does not end")
	}
	commit := number(request.Commit)
	run := measure.Run{Commit: request.Commit.String(), Status: m.status(commit)}
	shared := m.noise.shared(m.rng, len(m.runs))
	for i := 0; i < m.metrics && run.Status == measure.Succeeded; i++ {
		value := m.value(commit, i) * shared * m.noise.own(m.rng)
		if m.round {
			value = math.Round(value)
		}
		if !math.IsNaN(value) {
			run.Metrics = append(run.Metrics, measure.Metric{Name: key(i).Name, Unit: "ns/op", Better: m.better, Value: value})
		}
	}
	m.runs = append(m.runs, run)
	return run, nil
}

func (m *machine) runsOf(commit int) (n int) {
	for _, run := range m.runs {
		if run.Commit == hash(commit).String() {
			n++
		}
	}
	return n
}

func key(metric int) measure.Key { return measure.Key{Name: "M" + strconv.Itoa(metric), Unit: "ns/op"} }

func hash(commit int) history.Hash {
	h := history.Hash{1}
	binary.BigEndian.PutUint32(h[1:], uint32(commit))
	return h
}

// number is the inverse of hash, and -1 for the zero hash.
func number(h history.Hash) int {
	if h.IsZero() {
		return -1
	}
	return int(binary.BigEndian.Uint32(h[1:]))
}

func line(first, last int) (l search.Line) {
	for commit := first; commit <= last; commit++ {
		l = append(l, search.Commit{Hash: hash(commit)})
	}
	return l
}

func plan(head int) search.Plan { return search.Plan{Line: line(0, head), Threshold: 0.05} }

func culprits(out search.Outcome) (commits []int) {
	for _, step := range out.Steps {
		if !step.Culprit.IsZero() {
			commits = append(commits, number(step.Culprit))
		}
	}
	return commits
}
