package search_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/search"
)

// world is a random project: steps of any size, stretches that fail, are skipped or lack a metric,
// and commits that prune would drop.
type world struct {
	head   int
	values [][3]float64
	status []measure.Status
	plan   search.Plan
}

func newWorld(rng *rand.Rand) world {
	w := world{head: 1 + rng.IntN(40)}
	w.plan = plan(w.head)
	w.plan.Skip, w.plan.ProveFirst = map[history.Hash]bool{}, rng.IntN(2) == 0
	levels, status, lacking := [3]float64{1000.5, 1000.5, 1000.5}, measure.Succeeded, -1
	for commit := range w.head + 1 {
		if rng.IntN(8) == 0 {
			levels[rng.IntN(3)] *= []float64{1.02, 1.2, 1.5, 3, 0.8, 1 / 1.2}[rng.IntN(6)]
		}
		if rng.IntN(12) == 0 || status != measure.Succeeded && rng.IntN(2) == 0 {
			status = []measure.Status{measure.Succeeded, measure.Succeeded, measure.Failed, measure.Skipped}[rng.IntN(4)]
		}
		if rng.IntN(15) == 0 {
			lacking = rng.IntN(3) - 1
		}
		values := levels
		if lacking >= 0 {
			values[lacking] = math.NaN()
		}
		w.values, w.status = append(w.values, values), append(w.status, status)
		w.plan.Line[commit].Dropped = rng.IntN(5) == 0
		w.plan.Skip[hash(commit)] = rng.IntN(30) == 0
		if commit > 0 && rng.IntN(20) == 0 {
			w.plan.Queue = append(w.plan.Queue, hash(commit))
		}
	}
	return w
}

// differs reports whether a metric truly moves by the threshold between two commits.
func (w world) differs(from, to history.Hash, metric int) bool {
	return math.Abs(math.Log(w.values[number(to)][metric]/w.values[number(from)][metric])) >= math.Log(1.05)
}

// In any project, over jobs that may be cut short, the search ends, runs no skipped commit, and
// confirms only what is true. If it settles a range, every slowdown between its ends has a step.
func TestOnlyTheTruthIsConfirmed(t *testing.T) {
	for seed := range trials(2000) {
		rng := rand.New(rand.NewPCG(uint64(seed), 3))
		w := newWorld(rng)
		for _, limit := range []int{1 + rng.IntN(20), 0} {
			m := newMachine(seed, noNoise)
			m.metrics, m.limit = 3, limit
			m.value = func(commit, metric int) float64 { return w.values[commit][metric] }
			m.status = func(commit int) measure.Status { return w.status[commit] }
			out := search.Run(w.plan, m)
			if fault := w.check(out, m); fault != "" {
				t.Fatalf("seed %d, limit %d: %s", seed, limit, fault)
			}
			w.plan.Steps, w.plan.Runs, w.plan.HeadWaits = out.Steps, [][]measure.Run{m.runs}, rng.IntN(2) == 0
		}
	}
}

func (w world) check(out search.Outcome, m *machine) string {
	for commit, status := range w.status {
		if w.plan.Skip[hash(commit)] && m.runsOf(commit) > 0 || status != measure.Succeeded && m.runsOf(commit) > 3 {
			return "a commit was run too often"
		}
	}
	if f := out.Failure; f != nil && (w.status[number(f.From)] != measure.Succeeded || w.status[number(f.To)] != measure.Failed) {
		return "the failure is misplaced"
	}
	for _, step := range out.Steps {
		if !step.Culprit.IsZero() && (number(step.Culprit) != number(step.Before)+1 || step.Culprit != step.After) {
			return "a culprit was not compared with its parent"
		}
		for metric := range 3 {
			if step.Confirmed && moves(step, metric) && !w.differs(step.Before, step.After, metric) {
				return "a change that is not there was confirmed"
			}
		}
	}
	for metric := range 3 {
		found := slices.ContainsFunc(slices.Concat(out.Steps, w.plan.Steps), func(s search.Step) bool { return moves(s, metric) })
		if out.Settled && w.differs(out.Reference, out.Top, metric) && !found {
			return "a change was settled without a step"
		}
	}
	return ""
}

func moves(step search.Step, metric int) bool {
	return slices.ContainsFunc(step.Changes, func(c search.Change) bool { return c.Key == key(metric) })
}
