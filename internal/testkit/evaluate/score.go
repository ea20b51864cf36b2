package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/perfprune/perfprune/internal/changepoint"
)

// A reported step is a hit if it lies within this many commits of a true one.
const (
	exactMargin = 2 // where the step was planted
	labelMargin = 5 // where it was read off a plot
)

// history is metrics that were measured on the same commits.
type history []metric

// metric is one series and the truth about it. Indexes are those of commits.
type metric struct {
	name           string
	values         []float64 // NaN where the commit has no result
	higherIsBetter bool
	steps          []int // the first commit after each true step
	maybe          []int // steps that count neither way
	unscored       bool  // the truth is unknown
}

// found is a reported step, with indexes of commits.
type found struct {
	at        int
	suspects  []int
	tripsGate bool
}

type evaluator struct {
	threshold float64
	random    *rand.Rand
}

// detect returns the steps of each metric in the first n commits.
func (e evaluator) detect(ctx context.Context, h history, n int) ([][]found, error) {
	all := make([]changepoint.Series, len(h))
	for i, m := range h {
		for commit, value := range m.values[:n] {
			if !math.IsNaN(value) {
				all[i].Points = append(all[i].Points, changepoint.Point{Value: value})
				all[i].Commits = append(all[i].Commits, commit)
			}
		}
	}
	results, err := changepoint.Detect(ctx, all, e.threshold)
	steps := make([][]found, len(h))
	for i, result := range results {
		commits := all[i].Commits
		for _, step := range result.Steps {
			worse := step.After > step.Before != h[i].higherIsBetter
			f := found{at: commits[step.At], tripsGate: worse && !step.Recovered && !step.Unconfirmed && !step.Weak}
			for _, p := range step.Positions {
				for commit := commits[p.At-1] + 1; commit <= commits[p.At]; commit++ {
					f.suspects = append(f.suspects, commit)
				}
			}
			steps[i] = append(steps[i], f)
		}
	}
	return steps, err
}

// score counts the outcomes of reported and true steps.
type score struct {
	hits, false, missed int
	// near counts the true steps with a report within nearMargin, and named those of them whose
	// commit is among that report's suspects.
	near, named, suspects int
}

const nearMargin = 10

func (e evaluator) score(ctx context.Context, h history, margin int) (s score, err error) {
	steps, err := e.detect(ctx, h, len(h[0].values))
	for i, m := range h {
		if !m.unscored {
			s.add(compare(m, steps[i], margin))
		}
	}
	return s, err
}

// compare matches each true step with the nearest report that no earlier one has taken.
func compare(m metric, reports []found, margin int) (s score) {
	reports = slices.Clone(reports)
	for _, at := range m.steps {
		nearest := -1
		for k, f := range reports {
			if distance(f.at, at) <= nearMargin && (nearest < 0 || distance(f.at, at) < distance(reports[nearest].at, at)) {
				nearest = k
			}
		}
		if nearest >= 0 {
			s.near++
			s.suspects += len(reports[nearest].suspects)
			if slices.Contains(reports[nearest].suspects, at) {
				s.named++
			}
		}
		if nearest < 0 || distance(reports[nearest].at, at) > margin {
			s.missed++
			continue
		}
		s.hits++
		reports = slices.Delete(reports, nearest, nearest+1)
	}
	for _, f := range reports {
		if !isNear(f.at, m.maybe, labelMargin) {
			s.false++
		}
	}
	return s
}

func distance(a, b int) int { return max(a-b, b-a) }

func isNear(at int, others []int, margin int) bool {
	return slices.ContainsFunc(others, func(other int) bool { return distance(at, other) <= margin })
}

func (s *score) add(other score) {
	*s = score{
		s.hits + other.hits, s.false + other.false, s.missed + other.missed,
		s.near + other.near, s.named + other.named, s.suspects + other.suspects,
	}
}

func (s score) f1() float64 { return 2 * float64(s.hits) / float64(max(1, 2*s.hits+s.false+s.missed)) }

func (s score) print(table io.Writer, name string) {
	near := float64(max(1, s.near))
	fmt.Fprintf(table, "%s\t%.2f\t%d\t%d\t%d\t%.0f%%\t%.1f\n", name, s.f1(), s.hits, s.false, s.missed,
		100*float64(s.named)/near, float64(s.suspects)/near)
}

// replayNights runs the gate night after night on many quiet metrics, and on a few that get slower.
func (e evaluator) replayNights(ctx context.Context, w io.Writer) error {
	const firstNight = 20
	quiet, red := quietMetrics(e.random), 0
	for night := firstNight; night < commits; night++ {
		steps, err := e.detect(ctx, quiet, night+1)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(slices.Concat(steps...), func(f found) bool { return f.tripsGate }) {
			red++
		}
	}
	fmt.Fprintf(w, "\nRed nights with %d quiet metrics: %d of %d\n", len(quiet), red, commits-firstNight)

	var alarms, named int
	var delays []int
	for range 10 {
		h, alarmed := sharedMachines(0)(e.random), map[int]bool{}
		for night := firstNight; night < commits; night++ {
			steps, err := e.detect(ctx, h, night+1)
			if err != nil {
				return err
			}
			for i, m := range h {
				k := slices.IndexFunc(steps[i], func(f found) bool { return f.tripsGate && isNear(f.at, m.steps, nearMargin) })
				if k < 0 || alarmed[i] {
					continue
				}
				alarmed[i], delays = true, append(delays, night-m.steps[0])
				alarms++
				if slices.Contains(steps[i][k].suspects, m.steps[0]) {
					named++
				}
			}
		}
	}
	if alarms == 0 {
		_, err := fmt.Fprintln(w, "First alarms on shared machines: none")
		return err
	}
	slices.Sort(delays)
	_, err := fmt.Fprintf(w, "First alarms on shared machines: %d, after a median of %d nights; %d name the culprit\n", alarms, delays[alarms/2], named)
	return err
}
