package search

import (
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/stats/sequential"
)

// measureQueue runs once each queued commit that this job has not tried. It then looks at each pair
// of neighbouring measured commits, and traces the differences that no known step explains. That
// finds a slowdown which a later speed-up hides from the comparison of the ends.
func (t *tracer) measureQueue(line Line, queue []history.Hash) {
	if len(queue) == 0 {
		return
	}
	// The oldest queued commit needs a neighbour before it.
	oldest := slices.IndexFunc(line, func(c Commit) bool { return t.succeeded[c.Hash] || slices.Contains(queue, c.Hash) })
	if oldest > 0 && !t.succeeded[line[oldest].Hash] {
		queue = append(slices.Clone(queue), line[oldest-1].Hash)
	}
	for i, commit := range queue {
		if !t.succeeded[commit] && !t.triedNow[commit] {
			t.run(Request{Commit: commit, Purpose: Queued, RunsLeft: len(queue) - i})
		}
	}
	var measured []int
	for i, c := range line {
		if t.succeeded[c.Hash] {
			measured = append(measured, i)
		}
	}
	for i := 1; i < len(measured) && t.stopped == nil; i++ {
		part := line[measured[i-1] : measured[i]+1]
		if keys := t.addUnexplainedMetrics(part, line); len(keys) > 0 {
			t.trace(part, comparison{keys: keys, goal: t.leadGoal})
		}
	}
}

// addUnexplainedMetrics returns keys, followed by each other metric that differs between the ends
// of part, with no known step there to explain it. It uses the runs so far, and makes none.
func (t *tracer) addUnexplainedMetrics(part, line Line, keys ...measure.Key) []measure.Key {
	for _, key := range t.keys {
		s := t.series[key]
		d, ok := s.difference(part.first(), part.last(), 0, s.noise(t.threshold))
		hinted := ok && sequential.Test{Threshold: t.thresholdOf(key)}.Hints(d)
		if hinted && !slices.Contains(keys, key) && !t.overlapsKnownStep(part, line, key) {
			keys = append(keys, key)
		}
	}
	return keys
}
