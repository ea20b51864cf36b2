package search

import (
	"errors"
	"math/bits"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// findEnds runs head and the reference, and returns an Outcome with the two commits to compare in
// Reference and Top. If the reference does not run, another commit takes its place. If head does
// not run, Top is the newest commit found to run, and Failure says where failures begin. If head
// runs after a known failure, Repair is the commit that fixed it. Reference and Top are zero if
// neither commit runs, and may be if the search stops.
func findEnds(b *bench, plan Plan) Outcome {
	at, head := plan.Reference, plan.Line.last()
	for at > 0 && b.skip[plan.Line[at].Hash] {
		at--
	}
	run := func(commit history.Hash) bool {
		return b.run(Request{Commit: commit, Purpose: Comparing, RunsLeft: typicalComparison - 1})
	}
	headRuns := tryHead(b, head)
	referenceRuns := headRuns
	if plan.Line[at].Hash != head {
		referenceRuns = run(plan.Line[at].Hash)
	}
	// The machine works, so the one that failed gets its last try before it is written off.
	switch {
	case referenceRuns && !headRuns:
		headRuns = run(head)
	case headRuns && !referenceRuns:
		// Try it again, then its parent, then the edge. An older reference leaves no commit uncompared.
		for _, older := range slices.Compact([]int{at, max(at-1, 0), 0}) {
			referenceRuns = run(plan.Line[older].Hash)
			if referenceRuns {
				at = older
				break
			}
		}
	}

	line, out := plan.Line[at:], Outcome{HeadRuns: headRuns}
	switch {
	case b.stopped != nil:
	case !headRuns && !referenceRuns:
		out.NothingRuns = true
	case !referenceRuns:
		_, oldest := bisectFailure(b, line, false, true)
		// Running it again shows that the failures were the older commits', and not the machine's.
		if run(line[oldest].Hash) {
			out.Reference, out.Top = line[oldest].Hash, head
		}
	case !headRuns:
		out.Reference = line.first()
		out.Top, out.Failure = findFailure(b, line, plan.Memory)
	default:
		out.Reference, out.Top = line.first(), head
	}
	if headRuns && plan.Broken {
		out.Repair = findRepair(b, line)
	}
	return out
}

// tryHead runs head and reports whether it got results. Unlike other commits, head gets one try in
// each job even if earlier jobs have used up its tries.
func tryHead(b *bench, head history.Hash) bool {
	request := Request{Commit: head, Purpose: Comparing, RunsLeft: typicalComparison}
	if !b.skip[head] && !b.mayRun(head) {
		return b.runOnce(request)
	}
	return b.run(request)
}

// findFailure bisects a line whose first commit runs and whose last does not. It returns a commit
// that runs, to compare in head's place, and the step at which failures begin. The step is nil if
// head was skipped and did not fail, if an earlier job has found the failure, if head runs after
// all, or if the machine broke.
func findFailure(b *bench, line Line, memory Memory) (top history.Hash, failure *Step) {
	if !b.alwaysFails(line.last()) {
		good, _ := bisectFailure(b, line, true, true)
		return line[good].Hash, nil
	}
	if memory.Broken {
		return line.first(), nil
	}
	if at := line.Index(memory.RanBeforeFailure); at > 0 && b.run(Request{Commit: line[at].Hash, Purpose: Failing, RunsLeft: typicalComparison}) {
		line = line[at:]
	}
	good, bad := bisectFailure(b, line, true, false)
	// Run both once more, in turn: the machine may have broken since, or the failures been bad luck.
	for b.mayRun(line[bad].Hash) {
		b.run(Request{Commit: line[good].Hash, Purpose: Confirming, Suspects: bad - good, RunsLeft: 2})
		if !b.run(Request{Commit: line[bad].Hash, Purpose: Confirming, Suspects: bad - good, RunsLeft: 1}) {
			break
		}
		line = line[bad:]
		if len(line) == 1 {
			return line.first(), nil
		}
		good, bad = bisectFailure(b, line, true, false)
	}
	if errors.Is(b.stopped, ErrMachineBroke) {
		return line.first(), nil
	}
	from, to := line[good].Hash, line[bad].Hash
	failure = &Step{From: from, To: to, Before: from, After: to, Confirmed: true, Unfinished: b.stopped != nil}
	if bad == good+1 && !failure.Unfinished {
		failure.Culprit = to
	}
	return from, failure
}

// findRepair bisects for the commit that made the benchmark run again, after the newest commit of
// the line that is known to fail. It returns zero if none is known to fail, or if skipped commits
// or a stopped search leave several candidates.
func findRepair(b *bench, line Line) history.Hash {
	for i, c := range slices.Backward(line) {
		if b.alwaysFails(c.Hash) {
			rest := line[i:]
			bad, good := bisectFailure(b, rest, false, false)
			if good == bad+1 {
				return rest[good].Hash
			}
			break
		}
	}
	return history.Hash{}
}

// bisectFailure bisects a line of which one end runs and the other does not; firstRuns says which.
// It returns the indexes of the two commits on either side of the change. Only skipped commits lie
// between them, unless the search stopped early. If skipIsFailure is set, a skipped commit counts
// as one that does not run.
func bisectFailure(b *bench, line Line, firstRuns, skipIsFailure bool) (low, high int) {
	low, high = 0, len(line)-1
	skipped := map[int]bool{}
	for b.stopped == nil {
		var open []int
		for i := low + 1; i < high; i++ {
			if !skipped[i] {
				open = append(open, i)
			}
		}
		if len(open) == 0 {
			break
		}
		probe := open[len(open)/2]
		commit := line[probe].Hash
		request := Request{Commit: commit, Purpose: Failing, Suspects: high - low, RunsLeft: bits.Len(uint(len(open))) + typicalComparison}
		runs := b.succeeded[commit] || !b.unusable(commit) && b.run(request)
		switch {
		case b.stopped != nil:
		case !runs && !b.alwaysFails(commit) && !skipIsFailure:
			skipped[probe] = true
		case runs == firstRuns:
			low = probe
		default:
			high = probe
		}
	}
	return low, high
}
