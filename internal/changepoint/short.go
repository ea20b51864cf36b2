package changepoint

import (
	"fmt"
	"math"
	"slices"
)

const (
	// shortSeries is the most points that a bisection is expected to have. There,
	// one point may be all that a side of the step has.
	shortSeries = 40
	// firstDistance is how many standard deviations a short series' first step must span.
	firstDistance = 4.5
	// furtherDistance is the same for any other step, with the noise guessed at furtherNoise or more.
	furtherDistance, furtherNoise = 5.5, 0.035
	// emptyBand is the share of a clean step that no point lies in.
	emptyBand = 0.4
)

// splitShort cuts a short series wherever it falls cleanly into two groups,
// however few points they have.
func (s *series) splitShort(segments []segment) []segment {
	for len(s.x) <= shortSeries {
		i, at := s.cleanestCut(segments)
		if at == 0 {
			break
		}
		g := segments[i]
		segments = slices.Replace(segments, i, i+1, s.flat(span{g.from, at}), s.flat(span{at, g.to}))
	}
	return segments
}

// cleanestCut returns the segment and the index to cut it at, which is 0 if there is none.
func (s *series) cleanestCut(segments []segment) (index, at int) {
	best, guess := firstDistance, s.guess
	if len(segments) > 1 {
		best, guess = furtherDistance, max(guess, furtherNoise)
	}
	total := guessWeight * guess * guess
	for _, g := range segments {
		total += squares(s.x[g.from:g.to])
	}
	freedom := float64(len(s.x)-len(segments)-1) + guessWeight
	for i, g := range segments {
		for cut := g.from + 1; cut < g.to; cut++ {
			left, right := span{g.from, cut}, span{cut, g.to}
			if !s.separated(left, right) || s.spike(left) || s.spike(right) {
				continue
			}
			a, b := s.x[g.from:cut], s.x[cut:g.to]
			variance := (total - squares(s.x[g.from:g.to]) + squares(a) + squares(b)) / freedom
			if d := math.Abs(mean(a)-mean(b)) / math.Sqrt(variance); d > best {
				best, index, at = d, i, cut
			}
		}
	}
	return index, at
}

// spike reports whether p is one point above or below both its neighbours.
func (s *series) spike(p span) bool {
	i := p.from
	return p.len() == 1 && i > 0 && i+1 < len(s.x) && (s.x[i]-s.x[i-1])*(s.x[i+1]-s.x[i]) < 0
}

// separated reports whether a wide band with no point in it lies between two groups.
func (s *series) separated(left, right span) bool {
	a, b := s.x[left.from:left.to], s.x[right.from:right.to]
	gap := max(slices.Min(b)-slices.Max(a), slices.Min(a)-slices.Max(b))
	return gap > emptyBand*math.Abs(mean(a)-mean(b))
}

// doubt explains a lack of findings in a few points that do differ.
func (s *series) doubt() string {
	n := len(s.x)
	if n >= fewPoints || !reaches(s.values[0], s.values[n-1], s.threshold) {
		return ""
	}
	return fmt.Sprintf("%d commits are too few to tell a change of this size from noise; measure more commits, or take more samples at each", n)
}
