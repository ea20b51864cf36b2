package search

import (
	"math"
	"slices"
	"strconv"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/stats/sequential"
)

// point is one metric's value in one run.
type point struct {
	run    int // its index in the bench's log
	commit history.Hash
	value  float64
}

// series is one metric's values in one job.
//
// Statistics work on scores. A score is the logarithm of the value, so that a difference is a ratio.
// If any value is zero or negative, it is instead the value as a fraction of the largest one. Either
// way it is negated where higher is better, so that a higher score is always worse.
type series struct {
	direction measure.Direction
	counted   bool // see isCounted
	points    []point

	earlier     [][]float64 // scores of earlier jobs, a slice for each job and commit
	earlierRuns int

	linear   bool // some value is zero or negative, so scores are not logarithms
	largest  float64
	decimals int // the most that any value has
}

func (s *series) add(p point) {
	s.points = append(s.points, p)
	s.linear = s.linear || p.value <= 0
	s.largest = max(s.largest, math.Abs(p.value))
	for s.decimals < mostDecimals && !isWhole(p.value*math.Pow10(s.decimals)) {
		s.decimals++
	}
}

// mostDecimals is finer than any tool prints, even for a nanosecond given in seconds.
const mostDecimals = 20

// isWhole allows for the error of binary fractions.
func isWhole(v float64) bool {
	return math.Abs(v-math.Round(v)) <= 1e-12*math.Abs(v)
}

// addEarlierScores keeps an earlier job's scores, grouped by commit, for estimating noise. It
// ignores commits with a single run, and stops once it has about 40 runs.
func (s *series) addEarlierScores(groups [][]float64) {
	const enoughRuns = 40
	for _, group := range groups {
		if len(group) > 1 && s.earlierRuns < enoughRuns {
			s.earlier = append(s.earlier, group)
			s.earlierRuns += len(group)
		}
	}
}

func (s *series) sign() float64 {
	if s.direction == measure.Higher {
		return -1
	}
	return 1
}

func (s *series) score(value float64) float64 {
	switch {
	case !s.linear:
		return s.sign() * math.Log(value)
	case value == 0:
		return 0
	}
	return s.sign() * value / s.largest
}

// value is the inverse of score. It rounds away the error of the logarithm.
func (s *series) value(score float64) float64 {
	value := math.Exp(s.sign() * score)
	if s.linear {
		value = s.sign() * score * s.largest
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 12, 64), 64)
	return rounded + 0 // adding zero turns -0 into 0
}

// scores returns a commit's scores, from the runs whose index in the bench's log is since or later.
func (s *series) scores(commit history.Hash, since int) []float64 {
	var scores []float64
	for _, p := range s.points {
		if p.commit == commit && p.run >= since {
			scores = append(scores, s.score(p.value))
		}
	}
	return scores
}

// groups returns this job's scores, in one slice for each commit.
func (s *series) groups() [][]float64 {
	var groups [][]float64
	var commits []history.Hash
	for _, p := range s.points {
		i := slices.Index(commits, p.commit)
		if i < 0 {
			i = len(groups)
			commits, groups = append(commits, p.commit), append(groups, make([]float64, 0, 4))
		}
		groups[i] = append(groups[i], s.score(p.value))
	}
	return groups
}

func (s *series) noise(threshold float64) sequential.Noise {
	return sequential.EstimateNoise(s.groups(), s.earlier, threshold)
}

// difference estimates how much worse after is than before, from the runs whose index is since or
// later. It reports false if either commit has no such run with this metric.
func (s *series) difference(before, after history.Hash, since int, noise sequential.Noise) (sequential.Difference, bool) {
	a, b := s.scores(before, since), s.scores(after, since)
	if len(a) == 0 || len(b) == 0 {
		return sequential.Difference{}, false
	}
	lastDigit, middle := math.Pow10(-s.decimals), s.largest
	if !s.linear {
		middle = math.Exp(s.sign() * (a[0] + b[0]) / 2)
	}
	resolution := lastDigit / max(middle, lastDigit)
	if s.counted { // an average count can flip between two values too, but far more rarely than a rounded time
		resolution /= 2
	}
	return sequential.Compare(a, b, noise, resolution), true
}

// isCounted reports whether a unit counts things, as allocations or bytes do, rather than timing them.
func isCounted(unit string) bool {
	dimension := measure.DimensionOf(unit)
	return dimension.Of != measure.Seconds && dimension.Per != measure.Seconds
}

// toComparison converts a difference in scores to a table row in the metric's own unit, with the
// relative change and its 95% interval. It leaves the name and the verdict empty.
func (s *series) toComparison(key measure.Key, d sequential.Difference) measure.Comparison {
	c := measure.Comparison{
		Unit: key.Unit, Direction: s.direction, Before: s.value(d.Before), After: s.value(d.After),
		CountBefore: d.RunsBefore, CountAfter: d.RunsAfter, Low: math.Inf(-1), High: math.Inf(1),
	}
	relative := func(difference float64) float64 {
		if difference == 0 {
			return 0
		}
		return (s.value(d.Before+difference) - c.Before) / math.Abs(c.Before)
	}
	c.Delta = relative(d.Mean)
	if low, high := d.Interval(); !math.IsInf(low, 0) {
		c.Low, c.High = min(relative(low), relative(high)), max(relative(low), relative(high))
	}
	return c
}
