package changepoint

// This file has the parameters of the method. Costs, penalties and evidence are in nats: natural
// logarithms of likelihood ratios. Each parameter says how it was chosen:
//
//   - Conventional: a usual value in statistics, which was not varied.
//   - Flat: the figures in docs/detection.md barely move over the range given.
//   - Tuned: a round value near the best on the development sets, with what goes wrong beside it.
//   - Judged: a decision about what users want, which no data set settles.

// The noise model.
const (
	// usualNoise is assumed of a single value until the series shows otherwise. Judged.
	usualNoise = 0.02
	// usualRunNoise is assumed between runs, on top of what the repeats within a run show. Judged.
	usualRunNoise = 0.01
	// guessWeight is how many observations that assumption counts for. Judged.
	guessWeight = 3
	// tailFreedom is the degrees of freedom of the prior. Flat from 2 to 5, and a little better at 2.
	tailFreedom = 2
	// priorWeight is how many residuals the t distribution counts for in the density. Flat from 5 to 30.
	priorWeight = 10
	// kernelWidth is the half-width of the density's triangular kernel, in bins. Flat from 6 to 16.
	kernelWidth = 11
	// maxPointCost caps the evidence of one point, however far out it lies. Flat from 6 to 12.
	maxPointCost = 8
	// outlierDistance is where outliers start, in noise scales. Flat from 4 to 6.
	outlierDistance = 6
	// varianceChange is the squared z-score at which the size of the noise has changed. Flat from 20 to 50.
	varianceChange = 30
	// chanceCorrelation is how many standard errors of autocorrelation are ignored. Tuned: at 0 real
	// steps are missed, and at 2.5 correlated noise passes for steps.
	chanceCorrelation = 1.5
	// fewPoints is the fewest points from which a slope, a noise distribution or a correlation is
	// estimated. Judged.
	fewPoints = 12
	// memory is how many points on each side of a step bear on its level, position and evidence. Judged.
	memory = 128
)

// Segmentation. Among n points, a step must lower the cost by ln(max(n, shortSeries)) + stepPenalty.
const (
	// stepPenalty is tuned: from 6 real steps are missed, and under 4 false ones increase.
	stepPenalty = 4.5
	// slopePenalty is the price of a slope, as a fraction of a step's. Tuned: at 0.5 slopes swallow real
	// steps, and at 1 drift passes for steps.
	slopePenalty = 0.7
	// fitRounds bounds how often segments and noise are estimated in turn. Tuned: with 2, correlated
	// noise gives twice the false steps.
	fitRounds = 4
	// mixedAllowance is how much more the values of mixed points say than which level each is at.
	// Flat from 1.3 to 2.
	mixedAllowance = 1.6
	// hugeJump is the factor from which the newest points need only half that surprise. Judged: missing
	// a doubling for a night costs more than a needless request for another run.
	hugeJump = 1.8
	// levelTolerance is the share of a jump within which a value is at one of its two levels. Judged.
	levelTolerance = 1.0 / 3
	// credibility is the probability that a step's positions add up to. Conventional.
	credibility = 0.99
)

// Short series, as a bisection leaves them. The simulated bisections of the tests check them.
const (
	// shortSeries is the most points of such a series.
	shortSeries = 40
	// cleanDistance is how many standard deviations must lie between the means of two groups.
	cleanDistance = 4.5
	// furtherNoise replaces a smaller assumed noise once the series has a step, since a second one is rarer.
	furtherNoise = 0.045
	// plainChange between two single values is reported with nothing known of the noise. Judged.
	plainChange = 0.10
)

// The machine effect.
const (
	// peerCandidates is how far apart in the input two peers may be, which keeps the time linear in
	// the number of metrics. Judged.
	peerCandidates = 100
	// maxPeers is how many peers a metric has at most. Flat from 5 to 15.
	maxPeers = 9
	// minPeers is how many it needs. Flat from 1 to 3.
	minPeers = 2
	// peerScore is the z-score that a peer's correlation must have. Tuned: at 3, unrelated metrics
	// become peers and add noise.
	peerScore = 4.5
	// clipQuantile is where differences are winsorized for that correlation. Conventional.
	clipQuantile = 0.9
	// adjustmentRounds is how often the effect is estimated. Tuned: 1 gives more false steps
	// on planted slowdowns, and 3 about as many as 2.
	adjustmentRounds = 2
	// adjustedPenalty is added to the step penalty of adjusted values, whose adjustment is itself
	// uncertain. Tuned: at 0, more false steps appear in real histories; flat from 4.5 to 6.5.
	adjustedPenalty = 6
	// sameStep is how many points apart two boundaries are still one step. Flat from 3 to 6.
	sameStep = 3
	// machineSwitches is the fewest switches between two levels, or two named machines, that show
	// a pool of machines. A regression, its revert and its reapplication make three. Judged.
	machineSwitches = 4
	// longestStreak is the longest mean stay at one level that still counts as switching. Tuned:
	// at 40, real changes that were undone and redone pass for switches.
	longestStreak = 30
	// strongEvidence is the evidence that the pattern of switching itself changed. Tuned: at 6, switches
	// pass for steps; at 10, real shared steps are found later.
	strongEvidence = 8
	// jobScore is the z-score that a step or drift needs among linked jobs. Judged.
	jobScore = 3.5
)

// The gate. With m metrics, a step needs an exact test's p-value under (fewMetrics/m)^exactPower.
const (
	// falseAlarmRate is the Bonferroni bound for a test that goes by a step's size. Conventional.
	falseAlarmRate = 0.05
	// nightlyAlarmRate replaces it for confirming a step, since a nightly gate looks again every night.
	// Tuned on replayed histories: at 0.05, a third more nights have an alarm that vanishes later.
	nightlyAlarmRate = 0.001
	// fewMetrics is the number of metrics up to which every step can trip the gate. Tuned with exactPower.
	fewMetrics = 4
	// exactPower would be 1 for independent runs and one look at the data. Tuned: near 2, 300 quiet
	// metrics in real noise give red nights.
	exactPower = 3
	// sizeFreedom is the degrees of freedom of the t distribution by which a step's size is judged. Judged: the noise of
	// hosted runners has tails about this heavy.
	sizeFreedom = 3
	// confirmingPoints is the longest run of points that may be a burst of outliers. Judged.
	confirmingPoints = 3
)
