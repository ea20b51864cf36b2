package search

import (
	"math/bits"
	"slices"
)

const (
	// confirmAt is the probability from which a position is worth the runs of a confirmation.
	confirmAt = 0.85
	// refutedPrior scales the weight of a position whose confirmation failed. It is not zero,
	// because a confirmation can miss a faint step.
	refutedPrior = 0.02
	// gapProbes is how many commits are tried inside a stretch that is presumed not to run.
	gapProbes = 3
	// usefulShare is the least part of the probability that a run must be able to rule out.
	usefulShare = 0.03
)

// bisection searches a line for one metric's step. It is probabilistic bisection: it runs the commit
// at the median of the posterior, so a commit is repeated only where noise leaves the answer open,
// and one misleading run does not derail the search.
type bisection struct {
	*bench
	line Line
	lead Change

	prior         []float64
	gapProbesLeft int
}

func newBisection(b *bench, line Line, lead Change) *bisection {
	prior := make([]float64, len(line))
	for i, c := range line {
		prior[i] = 1
		if c.Dropped {
			prior[i] = droppedPrior
		}
	}
	return &bisection{bench: b, line: line, lead: lead, prior: prior, gapProbesLeft: gapProbes}
}

func (b *bisection) posterior() posterior {
	s := b.series[b.lead.Key]
	return locateStep(b.line, s, s.noise(b.threshold), b.lead.Difference.Mean, b.prior)
}

// narrow makes runs until it has a likely position. It returns the indexes of the nearest commits on
// either side of it that can be measured.
func (b *bisection) narrow() (from, to int) {
	steps := bits.Len(uint(len(b.line)))
	for runsLeft := 2*steps + typicalComparison; ; {
		p, usable := b.posterior(), b.usable()
		from, to = likeliestGap(p, usable)
		probe := -1
		if p.mass(from, to) < confirmAt && runsLeft > 0 {
			probe = b.bestSplit(p, usable)
		}
		if probe < 0 {
			probe = b.insideGap(from, to)
		}
		if probe < 0 || b.stopped != nil {
			return from, to
		}
		low, high := p.credibleRange()
		left := bits.Len(uint(high-low)) + typicalComparison
		if b.run(Request{Commit: b.line[probe].Hash, Purpose: Bisecting, Suspects: high - low, RunsLeft: left}) {
			runsLeft--
		}
	}
}

// refute records that the step was not found between two commits.
func (b *bisection) refute(from, to int) {
	b.refuted++
	for i := from + 1; i <= to; i++ {
		b.prior[i] *= refutedPrior
	}
}

// usable returns the indexes of the commits that have the metric, or may have it. The ends always
// count. Between two commits that gave no value, with none between them that did, all are presumed
// to give none: a broken stretch is then found by its ends, and not tried commit by commit.
func (b *bisection) usable() []int {
	usable, untried, afterFailure := []int{0}, []int{}, false
	for i := 1; i < len(b.line); i++ {
		commit := b.line[i].Hash
		hasValue := len(b.series[b.lead.Key].scores(commit, 0)) > 0
		switch {
		case i == len(b.line)-1 || hasValue && !b.unusable(commit):
			usable, untried, afterFailure = append(append(usable, untried...), i), nil, false
		case b.skip[commit]: // the user's word says nothing about its neighbours
		case b.unusable(commit) || b.succeeded[commit]:
			if !afterFailure {
				usable = append(usable, untried...)
			}
			untried, afterFailure = nil, true
		default:
			untried = append(untried, i)
		}
	}
	return usable
}

// areUsable reports whether two commits are still usable.
func (b *bisection) areUsable(from, to int) bool {
	usable := b.usable()
	return slices.Contains(usable, from) && slices.Contains(usable, to)
}

// likeliestGap returns the two neighbouring usable commits that most probably have the step between them.
func likeliestGap(p posterior, usable []int) (from, to int) {
	from, to = usable[0], usable[1]
	for i := 2; i < len(usable); i++ {
		if p.mass(usable[i-1], usable[i]) > p.mass(from, to) {
			from, to = usable[i-1], usable[i]
		}
	}
	return from, to
}

// bestSplit returns the usable commit nearest to the median, or -1 if no run would tell much. If it
// can, it avoids a commit that prune would drop, and one that has a change which is later reverted:
// that change may be slow too, and would lead the search away from the one that lasted.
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

// insideGap returns a commit between two usable ones that is worth a try after all, or -1.
func (b *bisection) insideGap(from, to int) int {
	var untried []int
	for i := from + 1; i < to; i++ {
		if commit := b.line[i].Hash; !b.triedNow[commit] && b.mayRun(commit) {
			untried = append(untried, i)
		}
	}
	if len(untried) == 0 || b.gapProbesLeft == 0 {
		return -1
	}
	b.gapProbesLeft--
	return untried[len(untried)/2]
}
