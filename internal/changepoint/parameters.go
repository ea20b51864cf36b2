package changepoint

// This file has the parameters of the method. Costs, penalties and evidence are natural logarithms of
// likelihood ratios. Each parameter says how it was chosen:
//
//   - Conventional: a usual value in statistics.
//   - Flat: the figures in docs/detection.md barely move over the range given.
//   - Tuned: a round value near the best on the development sets, with what goes wrong at other values.
//   - Judged: a decision about what users want, which no data set settles.

// Used throughout.
const (
	// minPoints is the fewest points from which a slope, a noise distribution or a correlation is
	// estimated. Judged.
	minPoints = 12
	// nearbyPoints is how many points on each side of a step are used to judge it, and how many commits
	// share one choice of peers. Flat from 100 to 128.
	nearbyPoints = 128
	// levelTolerance is how near a value must be to one of a jump's two levels to count as at that
	// level, as a fraction of the jump. Judged.
	levelTolerance = 1.0 / 3
	// strongEvidence is what shows that a run of outliers is not chance, or that a pattern of switching
	// has changed. Tuned: at 7, switches of machine pass for steps.
	strongEvidence = 8
	// longestBurst is the most points in a row that may be a burst of outliers. Judged.
	longestBurst = 3
)

// The noise model.
const (
	// usualNoise is the prior noise scale of a series without repeats. Judged.
	usualNoise = 0.02
	// usualRunNoise is the prior noise between runs, on top of what the repeats within a run show. Judged.
	usualRunNoise = 0.01
	// priorScaleWeight is how many residuals the prior scale counts for. Judged.
	priorScaleWeight = 3
	// noiseDegrees is the degrees of freedom of the t distribution that is the prior shape. Flat from 2 to 5.
	noiseDegrees = 2
	// priorShapeWeight is how many residuals the prior shape counts for. Flat from 5 to 20.
	priorShapeWeight = 10
	// kernelWidth is the half-width of the density's triangular kernel, in bins. Tuned: at 8, real
	// histories have more false steps.
	kernelWidth = 11
	// maxPointCost caps the cost of one point. It is under the step penalty, so that no single outlier
	// can pay for a step. Tuned: at 4, real steps are missed.
	maxPointCost = 8
	// outlierDistance is where outliers start, in noise scales. Flat from 4.5 to 6.
	outlierDistance = 6
	// varianceChange is the squared z-score at which the size of the noise has changed. Tuned: at 20,
	// real histories have more false steps.
	varianceChange = 30
	// chanceCorrelation is how many standard errors are subtracted from the autocorrelation. Flat from
	// 0.75 to 1.5; at 0, real steps are missed.
	chanceCorrelation = 1.5
)

// Segmentation.
const (
	// stepPenalty, plus the logarithm of the number of points, is how much a step must lower the cost.
	// Tuned: at 5.5 real steps are missed, and at 3 false ones increase.
	stepPenalty = 4.5
	// slopePenalty is the penalty of a slope, as a fraction of a step's. Tuned: at 0.5 slopes hide real
	// steps, and from 0.8 drift passes for steps.
	slopePenalty = 0.7
	// fitRounds bounds how often segments and noise are estimated in turn. Tuned: with fewer, correlated
	// noise gives more false steps.
	fitRounds = 4
	// mixedFactor scales the G-test of mixedEvidence, which ignores how far from a level each point
	// lies. Flat from 1.6 to 2; at 1, real steps are missed.
	mixedFactor = 1.6
	// hugeJump is the factor from which the newest points need only half of strongEvidence. Judged:
	// missing a doubling for a night costs more than a needless request for another run.
	hugeJump = 1.8
	// credibility is the probability that a step's positions add up to. Conventional.
	credibility = 0.99
)

// Short series, such as those of a bisection. The tests' simulated bisections check these.
const (
	// shortSeries is the most points of such a series.
	shortSeries = 40
	// groupDistance is how many standard deviations must lie between the means of two groups.
	groupDistance = 4.5
	// secondStepNoise is the least prior noise scale once the series has a step, since a second one is rarer.
	secondStepNoise = 0.045
	// minUntestedChange is the smallest change to report between two points with too few repeats for
	// a test. Judged.
	minUntestedChange = 0.10
)

// The machine effect.
const (
	// peerCandidates is how far apart in the input two peers may be, which keeps the time linear in
	// the number of metrics. Judged.
	peerCandidates = 100
	// maxPeers is how many peers a metric has at most. Flat from 5 to 9; at 15, more planted slowdowns
	// are missed.
	maxPeers = 9
	// minPeers is how many it needs. Tuned: at 1, unrelated metrics pair up by chance.
	minPeers = 2
	// peerScore is the z-score that a peer's correlation must have. Flat from 4.5 to 5.5; at 3.5,
	// unrelated metrics become peers and add noise.
	peerScore = 4.5
	// clipQuantile is where differences are winsorized for that correlation. Conventional.
	clipQuantile = 0.9
	// adjustmentRounds is how often the effect is estimated. Tuned: 1 gives more false steps
	// on planted slowdowns, and 3 about as many as 2.
	adjustmentRounds = 2
	// adjustedPenalty is added to the step penalty once the effect is subtracted, since the effect is
	// only an estimate. Flat from 4.5 to 6.5; at 0, real histories have more false steps.
	adjustedPenalty = 6
	// positionTolerance is how many points apart two estimates of one step may lie. Flat from 3 to 6.
	positionTolerance = 3
	// machineSwitches is the fewest switches between levels that show a pool of machines. Judged: a
	// regression, its revert and its reapplication make three.
	machineSwitches = 4
	// longestStreak is the longest mean stay on one kind of machine. One stay may be twice as long.
	// Tuned: at 45, real changes that were undone and redone pass for switches.
	longestStreak = 30
	// jobScore is the z-score that a step or drift needs among linked jobs. Judged.
	jobScore = 3.5
)

// The gate, for m metrics.
const (
	// fewMetrics is the number of metrics up to which every step can trip the gate. Tuned with exactPower.
	fewMetrics = 4
	// exactPower sets the p-value that Fisher's exact test must reach, (fewMetrics/m)^exactPower. It would
	// be 1 for independent runs and one look at the data. Tuned: at 2.5, 300 quiet metrics give red nights.
	exactPower = 3
	// falseAlarmRate is the significance level for a step's size, before Bonferroni's correction. Conventional.
	falseAlarmRate = 0.05
	// nightlyAlarmRate replaces it for confirming a step, since a nightly gate looks again every night.
	// Tuned: at 0.05, half as many nights again have an alarm that later vanishes.
	nightlyAlarmRate = 0.001
	// sizeTestDegrees is the degrees of freedom of the t-test of a step's size. Judged: the noise of
	// hosted runners has tails about this heavy.
	sizeTestDegrees = 3
)
