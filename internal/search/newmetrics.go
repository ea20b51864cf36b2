package search

import (
	"math/bits"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

// traceNewMetrics finds steps in the metrics that the last commit of line has and its first lacks,
// which the comparison of the ends could not cover. Each is compared from the older commit that
// lastSeen names, or else from the commit that added it, which is found by bisection. Whole is the
// full line from the edge to head.
func (t *tracer) traceNewMetrics(whole, line Line, lastSeen map[measure.Key]history.Hash) {
	has := func(commit history.Hash, key measure.Key) bool { return len(t.series[key].scores(commit, 0)) > 0 }
	missing := slices.DeleteFunc(slices.Clone(t.keys), func(key measure.Key) bool { return has(line.first(), key) || !has(line.last(), key) })
	for len(missing) > 0 && t.stopped == nil {
		start, known := lastSeen[missing[0]]
		if known {
			known = t.run(Request{Commit: start, Purpose: Comparing, RunsLeft: typicalComparison}) && has(start, missing[0])
		}
		if !known {
			start = t.firstCommitWhere(line, func(commit history.Hash) bool { return has(commit, missing[0]) })
		}
		var keys, rest []measure.Key
		for _, key := range missing {
			// Take along the metrics that start has too. If start is head, nothing will be compared, so
			// take only those that head's parent lacks as well.
			if has(start, key) && (start != line.last() || !has(line[len(line)-2].Hash, key)) || key == missing[0] {
				keys = append(keys, key)
			} else {
				rest = append(rest, key)
			}
		}
		if part := whole.between(start, line.last()); part != nil {
			t.trace(part, comparison{keys: keys, goal: t.leadGoal})
		}
		missing = rest
	}
}

// firstCommitWhere bisects for the oldest commit for which passes is true, and runs each commit
// before it asks. Passes must be true of the line's last commit and false of its first.
func (t *tracer) firstCommitWhere(line Line, passes func(history.Hash) bool) history.Hash {
	low, high := 0, len(line)-1
	for high-low > 1 && t.stopped == nil {
		probe := (low + high) / 2
		commit := line[probe].Hash
		if !t.succeeded[commit] && !t.unusable(commit) {
			t.run(Request{Commit: commit, Purpose: Bisecting, Suspects: high - low, RunsLeft: bits.Len(uint(high-low)) + typicalComparison})
		}
		if passes(commit) {
			high = probe
		} else {
			low = probe
		}
	}
	return line[high].Hash
}
