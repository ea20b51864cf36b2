package search

import (
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/stats/sequential"
)

const (
	// droppedPrior is the prior weight of a commit that prune would drop. Any other has weight 1.
	droppedPrior = 0.01
	// refutedPrior scales the weight of a position whose confirmation failed. It is not zero,
	// because a confirmation can miss a faint step.
	refutedPrior = 0.02
	// A run is modelled as its level plus normal noise or, with a small probability, plus a
	// disturbance of about disturbanceSize. A run that is much better than its level is rarer still.
	disturbanceSize = 0.25
	luckyShare      = 0.1
	exactDisturbed  = 1e-5
	// driftAllowance widens the noise, because a bisection compares runs that were not made in turn.
	driftAllowance = 1.2
)

// posterior is the probability, for each commit of a line, that it is the one that changed the
// metric. That of the first commit is zero, as the step lies after it.
type posterior []float64

// priorWeight returns how likely a commit is to be the culprit, before any run is looked at.
func priorWeight(c Commit, refutations int) float64 {
	weight := math.Pow(refutedPrior, float64(refutations))
	if c.Dropped {
		weight *= droppedPrior
	}
	return weight
}

// locateStep returns the posterior probability of each position of a step, given all of a metric's
// runs on a line. Both ends must have runs. Size is the difference that was seen between the ends,
// and prior has a weight for each commit.
func locateStep(line Line, s *series, noise sequential.Noise, size float64, prior []float64) posterior {
	var scores []float64
	runsBefore := make([]int, len(line)) // of the commits before each
	for i, c := range line {
		runsBefore[i] = len(scores)
		scores = append(scores, s.scores(c.Hash, 0)...)
	}
	logLikelihoods := make([]float64, len(line))
	logLikelihoods[0] = math.Inf(-1)
	for i := 1; i < len(line); i++ {
		if n := runsBefore[i]; n == runsBefore[i-1] {
			logLikelihoods[i] = logLikelihoods[i-1]
		} else {
			logLikelihoods[i] = stepLogLikelihood(scores[:n], scores[n:], noise, size)
		}
	}
	p, best, total := make(posterior, len(line)), slices.Max(logLikelihoods), 0.0
	for i := 1; i < len(line); i++ {
		p[i] = prior[i] * math.Exp(logLikelihoods[i]-best)
		total += p[i]
	}
	for i := range p {
		p[i] /= total
	}
	return p
}

// stepLogLikelihood returns the log likelihood that a step lies between two sets of scores, with
// each set at its own mean. If the means differ by less than half of size, they are forced to be
// size apart, so that a position with no step gets a low likelihood.
func stepLogLikelihood(before, after []float64, noise sequential.Noise, size float64) float64 {
	first, second := noise.Level(before), noise.Level(after)
	fit := func(first, second float64) float64 {
		return levelLogLikelihood(before, first, noise, size) + levelLogLikelihood(after, second, noise, size)
	}
	if (second-first)/size < 0.5 {
		return max(fit(first, first+size), fit(second-size, second))
	}
	return fit(first, second)
}

// levelLogLikelihood returns the log likelihood of scores around a level. The model is a mixture:
// normal noise, and a wide Cauchy distribution for disturbed runs, which are seldom faster.
func levelLogLikelihood(scores []float64, level float64, noise sequential.Noise, size float64) float64 {
	const finest = 0.02 // of the step, for a metric with no noise
	deviation := max(driftAllowance*math.Sqrt(noise.Variance), finest*math.Abs(size))
	disturbed := noise.AllDisturbed(1)
	if noise.Exact() {
		disturbed = exactDisturbed
	}
	wide := max(disturbanceSize, math.Abs(size))
	sum := 0.0
	for _, score := range scores {
		residual, share := score-level, disturbed
		if residual < 0 {
			share *= luckyShare
		}
		normal := math.Exp(-residual*residual/(2*deviation*deviation)) / (deviation * math.Sqrt(2*math.Pi))
		cauchy := 2 / (math.Pi * wide * (1 + residual*residual/(wide*wide)))
		sum += math.Log((1-disturbed)*normal + share*cauchy)
	}
	return sum
}

// mass returns the probability that the step is at an index after from, up to and including to.
func (p posterior) mass(from, to int) (sum float64) {
	for _, share := range p[from+1 : to+1] {
		sum += share
	}
	return sum
}

// credibleRange returns the range of indexes that remains when less than the negligible probability
// is cut from each end. As in mass, the step lies after from.
func (p posterior) credibleRange(negligible float64) (from, to int) {
	from, to = 0, len(p)-1
	for tail := p[1]; tail < negligible; tail += p[from+1] {
		from++
	}
	for tail := p[to]; tail < negligible; tail += p[to] {
		to--
	}
	return from, to
}
