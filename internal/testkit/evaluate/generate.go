package main

import (
	"math"
	"math/rand/v2"
)

// commits is the length of each generated history.
const commits = 100

// streaky is the chance that a run keeps the machine of the one before, where machines come in streaks.
const streaky = 0.8

// scenario is one kind of generated history.
type scenario struct {
	name      string
	histories int
	generate  func(*rand.Rand) history
}

var scenarios = []scenario{
	{"3% noise with outliers, 12% slower", 4, unrelated(func(r *rand.Rand) metric {
		return fromLogs(withOutliers(r, autoregressive(r, 0.03, 0), 0.1))
	}, 0.12)},
	{"three kinds of machine, drawn each run, 10% slower", 10, sharedMachines(0)},
	{"three kinds of machine, in streaks, 10% slower", 10, sharedMachines(streaky)},
	{"three kinds of machine, in streaks, all metrics 40% slower", 10, sharedSlowdown},
	{"3% noise with correlation 0.5, 12% slower", 4, unrelated(func(r *rand.Rand) metric {
		return fromLogs(autoregressive(r, 0.03, 0.5))
	}, 0.12)},
	{"3% noise with correlation 0.85, 12% slower", 4, unrelated(func(r *rand.Rand) metric {
		return fromLogs(autoregressive(r, 0.03, 0.85))
	}, 0.12)},
	{"2% noise and a drift of up to 25%, 12% slower", 4, unrelated(drifting, 0.12)},
	{"whole nanoseconds that flip, 70% slower", 4, rounded},
	{"three kinds of machine, a quarter of the metrics 10% slower at once", 10, relatedSlowdown},
}

// autoregressive returns normal noise in log ratios, of which a share carries over to the next commit.
func autoregressive(r *rand.Rand, deviation, correlation float64) []float64 {
	logs, x := make([]float64, commits), deviation*r.NormFloat64()
	for i := range logs {
		x = correlation*x + deviation*math.Sqrt(1-correlation*correlation)*r.NormFloat64()
		logs[i] = x
	}
	return logs
}

// withOutliers slows a share of the runs by an exponentially distributed amount.
func withOutliers(r *rand.Rand, logs []float64, share float64) []float64 {
	for i := range logs {
		if r.Float64() < share {
			logs[i] += 0.2 * r.ExpFloat64()
		}
	}
	return logs
}

func fromLogs(logs []float64) metric {
	m := metric{values: make([]float64, len(logs))}
	for i, x := range logs {
		m.values[i] = 100 * math.Exp(x)
	}
	return m
}

// slowedAt returns a copy of the metric that is slower by a fraction from a commit on.
func (m metric) slowedAt(at int, slowdown float64) metric {
	factor := 1 + slowdown
	if m.higherIsBetter {
		factor = 1 / factor
	}
	values := make([]float64, len(m.values))
	for i, v := range m.values {
		values[i] = v
		if i >= at {
			values[i] *= factor
		}
	}
	m.values, m.steps = values, []int{at}
	return m
}

// A planted slowdown has at least this many commits before it, and from it on.
const commitsBefore, commitsAfter = 20, 8

func somewhere(r *rand.Rand, n int) int {
	return commitsBefore + r.IntN(n-commitsBefore-commitsAfter+1)
}

// unrelated generates 50 independent metrics, half of which get slower.
func unrelated(generate func(*rand.Rand) metric, slowdown float64) func(*rand.Rand) history {
	return func(r *rand.Rand) (h history) {
		for i := range 50 {
			m := generate(r)
			if i%2 == 0 {
				m = m.slowedAt(somewhere(r, commits), slowdown)
			}
			h = append(h, m)
		}
		return h
	}
}

func drifting(r *rand.Rand) metric {
	logs, rise := autoregressive(r, 0.02, 0), 0.45*r.Float64()-0.225
	for i := range logs {
		logs[i] += rise * float64(i) / commits
	}
	return fromLogs(logs)
}

// rounded has times of 3 to 8 ns that wander around the middle between two whole numbers.
func rounded(r *rand.Rand) history {
	h := unrelated(func(r *rand.Rand) metric {
		m, level := fromLogs(autoregressive(r, 0.02, 0.7)), 3.5+float64(r.IntN(5))
		for i := range m.values {
			m.values[i] *= level / 100
		}
		return m
	}, 0.7)(r)
	for _, m := range h {
		for i, v := range m.values {
			m.values[i] = math.Round(v)
		}
	}
	return h
}

// inPool generates 16 metrics whose runs share a machine from a pool of three kinds, which are 0, 12
// and 30% slower. Stay is the chance that a run keeps the machine of the one before. Each metric
// follows the machine with its own gain.
func inPool(r *rand.Rand, stay float64) (h history) {
	kinds := []float64{0, math.Log(1.12), math.Log(1.3)}
	machine, kind := autoregressive(r, 0.025, 0), 0
	for i := range machine {
		if r.Float64() >= stay {
			kind = r.IntN(len(kinds))
		}
		machine[i] += kinds[kind]
	}
	for range 16 {
		logs, gain := autoregressive(r, 0.015, 0), 0.6+0.8*r.Float64()
		for i := range logs {
			logs[i] += gain * machine[i]
		}
		h = append(h, fromLogs(logs))
	}
	return h
}

// sharedMachines slows every fourth metric of a pool by 10%, each at its own commit.
func sharedMachines(stay float64) func(*rand.Rand) history {
	return func(r *rand.Rand) history {
		h := inPool(r, stay)
		for i := 0; i < len(h); i += 4 {
			h[i] = h[i].slowedAt(somewhere(r, commits), 0.1)
		}
		return h
	}
}

// sharedSlowdown slows all metrics of a pool at one commit. Taking the machine out must not hide that.
func sharedSlowdown(r *rand.Rand) history {
	h, at := inPool(r, streaky), somewhere(r, commits)
	for i := range h {
		h[i] = h[i].slowedAt(at, 0.4)
	}
	return h
}

// relatedSlowdown slows every fourth metric of a pool by 10% at one commit, as a change to code that
// they share would. The step is smaller than the machine effect, and some of each metric's peers have it too.
func relatedSlowdown(r *rand.Rand) history {
	h, at := inPool(r, 0), somewhere(r, commits)
	for i := 0; i < len(h); i += 4 {
		h[i] = h[i].slowedAt(at, 0.1)
	}
	return h
}

// quietMetrics generates 300 metrics with correlated noise and outliers, and no step.
func quietMetrics(r *rand.Rand) (h history) {
	for range 300 {
		h = append(h, fromLogs(withOutliers(r, autoregressive(r, 0.01+0.03*r.Float64(), 0.3), 0.1)))
	}
	return h
}
