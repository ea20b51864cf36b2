package search

import (
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/stats/sequential"
)

const (
	// typicalComparison is the number of runs that a comparison usually takes.
	typicalComparison = 6
	// After patientPairs, runs are added only for a metric that is promising,
	// and after maxPairs for none.
	patientPairs = 5
	maxPairs     = 12
	// borrowedDF is the weight of other metrics' variance for a metric whose own is barely known.
	borrowedDF = 4
)

// evidence is what the runs so far show about one metric, from the weakest to the strongest sign of
// a change.
type evidence int

const (
	undecided evidence = iota
	cleared            // no change that reaches the threshold
	suggested          // a lead: worth a search
	proved
)

// comparison describes two commits to run in turn, until each metric is cleared, has evidence as
// strong as goal, or has had all the runs that it may.
type comparison struct {
	before, after history.Hash
	keys          []measure.Key // nil for all
	goal          evidence
	purpose       Purpose
	suspects      int
	// continues counts the two latest runs as the first pair, if they were of these commits.
	// Otherwise only new runs count, so that a proof does not rest on the runs that suggested it.
	continues bool
}

// compare runs two commits in turn, and returns a Change with a verdict for each metric that both
// have. If a commit does not run or the search stops, it returns the results of the complete pairs,
// or nil if there are none.
func (b *bench) compare(c comparison) []Change {
	changes := b.runPairs(c)
	for i, change := range changes {
		changes[i].Comparison = b.series[change.Key].toComparison(change.Key, change.Difference)
		changes[i].Verdict = change.verdict()
	}
	return changes
}

// compareEnds compares the first and last commits of a line. It fills in c's commits and suspects.
func (b *bench) compareEnds(line Line, c comparison) []Change {
	c.before, c.after, c.suspects = line.first(), line.last(), len(line)-1
	return b.compare(c)
}

// runPairs adds pairs of runs until no metric needs more.
//
// The order of runs is ABBA ABBA, so that a machine which warms up or cools down affects both
// commits alike, and half of the switches between builds are saved.
func (b *bench) runPairs(c comparison) []Change {
	order := []history.Hash{c.after, c.before}
	since, pairs := len(b.log), 0
	if c.continues && since >= 2 && slices.Equal(b.log[since-2:], order) {
		since, pairs = since-2, 1
	} else if since > 0 && b.log[since-1] == c.before {
		slices.Reverse(order)
	}
	var changes []Change
	for {
		if pairs > 0 {
			changes = b.testMetrics(c, since, pairs, changes)
			if !slices.ContainsFunc(changes, func(change Change) bool { return b.needsRuns(change, c.goal, pairs) }) {
				return changes
			}
			slices.Reverse(order)
		}
		for i, commit := range order {
			left := max(typicalComparison-2*pairs, 2) - i
			if !b.run(Request{Commit: commit, Purpose: c.purpose, Suspects: c.suspects, RunsLeft: left}) {
				return changes
			}
		}
		pairs++
	}
}

func (b *bench) needsRuns(change Change, goal evidence, pairs int) bool {
	if change.evidence == cleared || change.evidence >= goal {
		return false
	}
	return pairs < patientPairs || pairs < maxPairs && b.promising(change)
}

// promising reports whether more runs would probably show a change to be real.
func (b *bench) promising(change Change) bool {
	return sequential.Test{Threshold: b.thresholdOf(change.Key)}.Promising(change.Difference)
}

// thresholdOf returns the threshold on the scale of a metric's scores: a log ratio, or a plain
// fraction if the metric has values of zero or less.
func (b *bench) thresholdOf(key measure.Key) float64 {
	if b.series[key].linear {
		return math.Expm1(b.threshold)
	}
	return b.threshold
}

// testMetrics returns each metric's difference and evidence, from the runs whose index in b.log is
// since or later. Previous is what it returned after the last pair: a metric that was cleared then
// stays cleared while its estimate is under the threshold.
func (b *bench) testMetrics(c comparison, since, pairs int, previous []Change) []Change {
	keys := c.keys
	if keys == nil {
		keys = b.keys
	}
	wasCleared := map[measure.Key]bool{}
	for _, change := range previous {
		wasCleared[change.Key] = change.evidence == cleared
	}
	noises := map[measure.Key]sequential.Noise{}
	for _, key := range b.keys {
		noises[key] = b.series[key].noise(b.threshold)
	}
	typical := typicalVariances(noises)
	var changes []Change
	for _, key := range keys {
		s := b.series[key]
		if s == nil {
			continue
		}
		d, ok := s.difference(c.before, c.after, since, noises[key])
		if !ok {
			continue
		}
		// A lead may lean on the noise of other metrics. A proof never does.
		moderated, _ := s.difference(c.before, c.after, since, moderate(noises[key], typical[key.Unit]))
		test := sequential.Test{Threshold: b.thresholdOf(key), Metrics: len(keys), Refuted: b.refuted}
		change := Change{Key: key, Difference: d}
		switch {
		case test.Proves(d, pairs):
			change.evidence = proved
		case test.Suggests(d) || test.Suggests(moderated):
			change.evidence = suggested
		case test.Clears(moderated, b.watched[key]) || wasCleared[key] && !test.Reaches(d):
			change.evidence = cleared
		}
		changes = append(changes, change)
	}
	return changes
}

func (c Change) verdict() measure.Verdict {
	switch {
	case c.evidence == cleared:
		return measure.Same
	case c.evidence != proved:
		return measure.Unclear
	case c.Difference.Mean > 0:
		return measure.Worse
	}
	return measure.Better
}

// typicalVariances returns, by unit, the median variance of the metrics that vary at all. A unit
// with fewer than four such metrics is left out.
func typicalVariances(noises map[measure.Key]sequential.Noise) map[string]float64 {
	const several = 4
	byUnit := map[string][]float64{}
	for key, noise := range noises {
		if noise.Variance > 0 {
			byUnit[key.Unit] = append(byUnit[key.Unit], noise.Variance)
		}
	}
	typical := map[string]float64{}
	for unit, variances := range byUnit {
		if len(variances) >= several {
			typical[unit] = arith.Median(variances)
		}
	}
	return typical
}

// moderate shrinks a variance that rests on few runs towards that of similar metrics, as Smyth's
// moderated t-test does.
func moderate(noise sequential.Noise, typical float64) sequential.Noise {
	if typical == 0 || noise.Variance == 0 || noise.DF > 2*borrowedDF {
		return noise
	}
	return noise.Pool(typical, borrowedDF)
}

// withEvidence returns the changes that have at least the given evidence of a difference.
func withEvidence(changes []Change, least evidence) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return c.evidence < least })
}

func keysOf(changes []Change) []measure.Key {
	keys := make([]measure.Key, len(changes))
	for i, c := range changes {
		keys[i] = c.Key
	}
	return keys
}

func findChange(changes []Change, key measure.Key) (Change, bool) {
	if i := slices.IndexFunc(changes, func(c Change) bool { return c.Key == key }); i >= 0 {
		return changes[i], true
	}
	return Change{}, false
}
