package search

import (
	"math/bits"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/stats/sequential"
)

const (
	// confirmAt is how probable a position must be before it is tested with a full comparison.
	confirmAt = 0.85
	// gapProbes is how many commits are tried inside a stretch that is presumed not to run.
	gapProbes = 3
	// usefulShare is the smallest part of the posterior probability that a run must be able to rule
	// out, to be worth making.
	usefulShare = 0.03
	// storedTail is how much probability is cut from each end of the range that an unfinished search
	// stores as its suspects.
	storedTail = 1e-4
)

// bisection searches a line for one metric's step. It is probabilistic bisection: it runs the commit
// at the median of the posterior, so a commit is repeated only where noise leaves the answer open,
// and one misleading run does not derail the search.
type bisection struct {
	*bench
	metric    *series
	threshold float64
	// whole is the line that is searched, and line the part of it that focus has chosen. wholeSize
	// and size are the differences in score between their ends.
	whole, line     Line
	wholeSize, size float64

	refutations   map[history.Hash]int
	gapProbesLeft int
}

// newBisection starts a search for the lead's step. Both ends of the line must have been measured
// in the lead's metric.
func newBisection(b *bench, line Line, lead Change) *bisection {
	return &bisection{
		bench: b, metric: b.series[lead.Key], threshold: b.thresholdOf(lead.Key), whole: line, wholeSize: lead.Difference.Mean,
		refutations: map[history.Hash]int{}, gapProbesLeft: gapProbes,
	}
}

// posterior returns each commit's probability of being the step, given all runs so far.
func (b *bisection) posterior() posterior {
	prior := make([]float64, len(b.line))
	for i, c := range b.line {
		prior[i] = priorWeight(c, b.refutations[c.Hash])
	}
	return locateStep(b.line, b.metric, b.metric.noise(b.threshold), b.size, prior)
}

// remainingRange returns the part of the line that can still hold the step, widened so that both of
// its ends are commits that have been measured.
func (b *bisection) remainingRange() Line {
	from, to := b.posterior().credibleRange(storedTail)
	for !b.hasValue(from) {
		from--
	}
	for !b.hasValue(to) {
		to++
	}
	return b.line[from : to+1]
}

// narrow runs commits until one position of the step is probable enough to test, no run would help,
// or the search stops. It returns the gap around the likeliest position: a commit and its parent,
// or a longer part of the line if the commits in between give no results.
func (b *bisection) narrow() Line {
	for runsLeft := 2*bits.Len(uint(len(b.whole))) + typicalComparison; ; {
		b.focus()
		p, usable := b.posterior(), b.usable()
		from, to := likeliestGap(p, usable)
		probe := -1
		if p.mass(from, to) < confirmAt && runsLeft > 0 {
			probe = b.avoidBrokenStretch(b.bestSplit(p, usable))
		}
		if probe < 0 {
			probe = b.shrinkGap(from, to)
		}
		if probe < 0 || b.stopped != nil {
			return b.line[from : to+1]
		}
		low, high := p.credibleRange(usefulShare)
		request := Request{Commit: b.line[probe].Hash, Purpose: Bisecting, Suspects: high - low, RunsLeft: bits.Len(uint(high-low)) + typicalComparison}
		if b.run(request) {
			runsLeft--
			b.repeatIfOutlier(request)
		}
	}
}

// differsFromBothEnds reports whether a commit's results differ clearly from both the first and the
// last commit of the line. It also returns the differences from the first to it, and from it to the
// last.
func (b *bisection) differsFromBothEnds(commit history.Hash) (before, after sequential.Difference, apart bool) {
	noise, test := b.metric.noise(b.threshold), sequential.Test{Threshold: b.threshold}
	before, measured := b.metric.difference(b.line.first(), commit, 0, noise)
	after, _ = b.metric.difference(commit, b.line.last(), 0, noise)
	return before, after, measured && test.Hints(before) && test.Hints(after)
}

// repeatIfOutlier checks a commit that has just been run. If it differs from both ends of the line,
// one of the three results may be an outlier, so those with only one run are run again, until the
// difference disappears.
func (b *bisection) repeatIfOutlier(request Request) {
	for _, commit := range []history.Hash{request.Commit, b.line.first(), b.line.last()} {
		if before, after, apart := b.differsFromBothEnds(request.Commit); !apart || before.Repeated() && after.Repeated() {
			return
		}
		if len(b.metric.scores(commit, 0)) == 1 {
			repeat := request
			repeat.Commit = commit
			b.run(repeat)
		}
	}
}

// focus sets b.line and b.size to the part of the whole line to search. If repeated runs put a
// commit at a level that matches neither end, the line has several steps. focus then keeps the side
// of that commit with more of the overall change, and traceRemainder searches the other side later.
// It starts from the whole line each time, so that later runs can correct its choice.
func (b *bisection) focus() {
	b.line, b.size = b.whole, b.wholeSize
	for at := 1; at < len(b.line)-1; at++ {
		if !b.succeeded[b.line[at].Hash] {
			continue
		}
		switch before, after, apart := b.differsFromBothEnds(b.line[at].Hash); {
		case !apart || !before.Repeated() || !after.Repeated():
		case before.Mean*b.size > after.Mean*b.size:
			b.line, b.size, at = b.line[:at+1], before.Mean, 0
		default:
			b.line, b.size, at = b.line[at:], after.Mean, 0
		}
	}
}

// refute records that a confirmation found no step in a gap. That makes the gap's commits less
// probable, and makes every later proof in this job stricter.
func (b *bisection) refute(gap Line) {
	b.refuted++
	for _, c := range gap[1:] {
		b.refutations[c.Hash]++
	}
}

func (b *bisection) hasValue(at int) bool { return len(b.metric.scores(b.line[at].Hash, 0)) > 0 }

// givesNoValue reports whether a commit was found to fail, to be skipped, or to lack the metric.
func (b *bisection) givesNoValue(at int) bool {
	commit := b.line[at].Hash
	return !b.skip[commit] && (b.unusable(commit) || b.succeeded[commit] && !b.hasValue(at))
}

func (b *bisection) untried(at int) bool {
	commit := b.line[at].Hash
	return !b.succeeded[commit] && !b.unusable(commit)
}

// usable returns the indexes of the commits that have a value of the metric, or have not been tried
// and may have one. The two ends are always included. Untried commits between two that gave no
// value are presumed to give none either, so that a broken stretch is not tried commit by commit.
func (b *bisection) usable() []int {
	usable, untried, afterFailure := []int{0}, []int{}, false
	for i := 1; i < len(b.line); i++ {
		switch {
		case i < len(b.line)-1 && b.givesNoValue(i):
			if !afterFailure {
				usable = append(usable, untried...)
			}
			untried, afterFailure = nil, true
		case b.hasValue(i):
			usable, untried, afterFailure = append(append(usable, untried...), i), nil, false
		case b.untried(i):
			untried = append(untried, i)
		}
	}
	return usable
}

// endsAreUsable reports whether the ends of a gap can still be measured.
func (b *bisection) endsAreUsable(gap Line) bool {
	usable := b.usable()
	return slices.Contains(usable, b.line.Index(gap.first())) && slices.Contains(usable, b.line.Index(gap.last()))
}

// likeliestGap returns the indexes of the two successive usable commits that most probably have the
// step between them.
func likeliestGap(p posterior, usable []int) (from, to int) {
	best := -1.0
	for i := 1; i < len(usable); i++ {
		if mass := p.mass(usable[i-1], usable[i]); mass > best {
			from, to, best = usable[i-1], usable[i], mass
		}
	}
	return from, to
}

// bestSplit returns the index of the usable commit nearest to the posterior's median, or -1 if no
// run would rule out much. If it can, it avoids commits that prune would drop, and those between a
// change and its revert: that change may be slow too, and would lead the search away from the one
// that lasted.
func (b *bisection) bestSplit(p posterior, usable []int) int {
	avoid, revertedAt := make([]bool, len(b.line)), 0
	for i, c := range b.line {
		if !c.RevertedBy.IsZero() {
			revertedAt = max(revertedAt, b.line.Index(c.RevertedBy))
		}
		avoid[i] = c.Dropped || i < revertedAt
	}
	var splits []Split
	share := 0.0
	for i := 1; i < len(usable); i++ {
		share += p.mass(usable[i-1], usable[i])
		if share > usefulShare && share < 1-usefulShare {
			splits = append(splits, Split{usable[i], share})
		}
	}
	if preferred := slices.DeleteFunc(slices.Clone(splits), func(s Split) bool { return avoid[s.Commit] }); len(preferred) > 0 {
		splits = preferred
	}
	if len(splits) == 0 {
		return -1
	}
	return Spread(splits, 1)[0]
}

// avoidBrokenStretch takes the index of the next commit to run. If that commit is untried and its
// neighbour gave no value, it is probably broken too, so the middle of the untried commits on its
// other side is returned instead. That bisects for the end of the broken stretch. Any other index,
// and -1, is returned unchanged.
func (b *bisection) avoidBrokenStretch(probe int) int {
	if probe <= 0 || !b.untried(probe) {
		return probe
	}
	for _, away := range []int{-1, 1} {
		if b.givesNoValue(probe - away) {
			end := probe
			for b.untried(end + away) {
				end += away
			}
			return (probe + end) / 2
		}
	}
	return probe
}

// shrinkGap returns the index of a commit to run in a gap that has several suspects: an end that
// has not been tried, or else a commit inside, in case that runs after all. Each of the latter uses
// up one of the gapProbes. It returns -1 if there is nothing to try.
func (b *bisection) shrinkGap(from, to int) int {
	if to == from+1 {
		return -1
	}
	for _, end := range []int{from, to} {
		if b.untried(end) {
			return b.avoidBrokenStretch(end)
		}
	}
	var inside []int
	for i := from + 1; i < to; i++ {
		if commit := b.line[i].Hash; !b.triedNow[commit] && b.mayRun(commit) {
			inside = append(inside, i)
		}
	}
	if len(inside) == 0 || b.gapProbesLeft == 0 {
		return -1
	}
	b.gapProbesLeft--
	return inside[len(inside)/2]
}
