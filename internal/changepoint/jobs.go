package changepoint

import (
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/arith"
)

// jobChain is a series whose jobs are linked by commits that two of them measured, as a price index
// is chain-linked. Every difference between neighbours is then free of the machine. But the errors of
// the links add up like a random walk, so the chain is judged by its differences, not by its levels.
type jobChain struct {
	axis
	x []float64 // the level of each point, as the first job of its group would have measured it
	// group is the same for points whose jobs are linked, directly or through others.
	group []int
	// runs is how many runs each point has in one job.
	runs     []float64
	points   []Point
	runNoise float64 // the standard deviation of a run within a job
	// jobSpread is the largest difference between two jobs on one commit.
	jobSpread float64
}

// cell is the runs of one commit in one job.
type cell struct {
	point int
	x     []float64
}

// linkJobs reports false if the series is better judged by its levels: if most neighbours are not
// linked, or if the jobs agree as well as the runs of one job do, as on a dedicated machine.
func linkJobs(s Series) (*jobChain, bool) {
	if len(s.Runs) == 0 {
		return nil, false
	}
	values := make([]float64, 0, len(s.Runs)+len(s.Points))
	for _, run := range s.Runs {
		values = append(values, run.Value)
	}
	for _, p := range s.Points {
		values = append(values, p.Value)
	}
	n := len(s.Points)
	c := &jobChain{axis: axisFor(values), x: make([]float64, n), group: make([]int, n), runs: make([]float64, n), points: s.Points}
	jobs := c.cellsByJob(s.Runs)
	c.runNoise = noiseWithinJobs(jobs)
	c.link(jobs)
	linked := 0
	for i := 1; i < n; i++ {
		linked += oneIf(c.group[i] == c.group[i-1])
	}
	return c, 2*linked >= n-1 && c.jobSpread > jobScore*c.runNoise*math.Sqrt(2/slices.Max(c.runs))
}

// cellsByJob returns the cells of each job, in order of their first runs. The runs of one point must be together.
func (c *jobChain) cellsByJob(runs []Run) (jobs [][]cell) {
	index := map[string]int{}
	for _, run := range runs {
		j, seen := index[run.Job]
		if !seen {
			j = len(jobs)
			index[run.Job], jobs = j, append(jobs, nil)
		}
		if len(jobs[j]) == 0 || jobs[j][len(jobs[j])-1].point != run.Point {
			jobs[j] = append(jobs[j], cell{point: run.Point})
		}
		last := &jobs[j][len(jobs[j])-1]
		last.x = append(last.x, c.transform(run.Value))
	}
	return jobs
}

// noiseWithinJobs estimates the standard deviation of a run from the differences between
// successive runs of one commit in one job.
func noiseWithinJobs(jobs [][]cell) float64 {
	var sizes []float64
	for _, cells := range jobs {
		for _, cell := range cells {
			for k := 1; k < len(cell.x); k++ {
				sizes = append(sizes, math.Abs(cell.x[k]-cell.x[k-1])/math.Sqrt2)
			}
		}
	}
	if len(sizes) == 0 {
		return usualRunNoise
	}
	return madToSigma * arith.Median(sizes)
}

// link sets the levels and groups by a breadth-first search from each job that is not yet linked.
// A job's offset is the median difference on the commits that already have a level.
func (c *jobChain) link(jobs [][]cell) {
	jobsAt := make([][]int, len(c.x))
	for j, cells := range jobs {
		for _, cell := range cells {
			jobsAt[cell.point] = append(jobsAt[cell.point], j)
		}
	}
	for i, p := range c.points { // a point without a job is a group by itself
		c.x[i], c.group[i], c.runs[i] = c.transform(p.Value), -1-i, 1
	}
	queued := make([]bool, len(jobs))
	firstSeen := make([]float64, len(c.x)) // each point as measured by the job that gave it its level
	for start := range jobs {
		if queued[start] {
			continue
		}
		queued[start] = true
		for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
			var differences []float64
			for _, cell := range jobs[queue[0]] {
				if c.group[cell.point] >= 0 {
					x := arith.Median(cell.x)
					differences = append(differences, x-c.x[cell.point])
					c.jobSpread = max(c.jobSpread, math.Abs(x-firstSeen[cell.point]))
				}
			}
			offset := 0.0
			if differences != nil {
				offset = arith.Median(differences)
			}
			for _, cell := range jobs[queue[0]] {
				i := cell.point
				if c.group[i] >= 0 {
					continue
				}
				firstSeen[i] = arith.Median(cell.x)
				c.x[i], c.group[i], c.runs[i] = firstSeen[i]-offset, start, float64(len(cell.x))
				for _, j := range jobsAt[i] {
					if !queued[j] {
						queued[j], queue = true, append(queue, j)
					}
				}
			}
		}
	}
}

// linkErrors returns the standard error of each point's difference from the one before. It is what
// the repeats imply or, if that is larger, the spread of the differences themselves.
func (c *jobChain) linkErrors(threshold float64) []float64 {
	var differences []float64
	for i := 1; i < len(c.x); i++ {
		if c.group[i] == c.group[i-1] {
			differences = append(differences, c.x[i]-c.x[i-1])
		}
	}
	least := noiseFloor(threshold)
	if len(differences) >= minPoints {
		centre := arith.Median(differences)
		for k := range differences {
			differences[k] = math.Abs(differences[k] - centre)
		}
		least = max(least, madToSigma*arith.Median(differences))
	}
	errors := make([]float64, len(c.x))
	for i := 1; i < len(c.x); i++ {
		errors[i] = max(least, c.runNoise*math.Sqrt(1/c.runs[i-1]+1/c.runs[i]))
	}
	return errors
}

// result reports each large and significant difference as a step, and looks for drift between those.
func (c *jobChain) result(threshold float64, g gate) Result {
	n := len(c.x)
	result := Result{Noise: c.relative(c.runNoise, c.x[n-1])}
	errors := c.linkErrors(threshold)
	// The path adds up the differences that may be the code's: it skips the dismissed ones.
	path := slices.Clone(c.x)
	from := 0
	for i := 1; i < n; i++ {
		jump := c.x[i] - c.x[i-1]
		isLinked := c.group[i] == c.group[i-1]
		if !isLinked {
			jump = c.transform(c.points[i].Value) - c.transform(c.points[i-1].Value)
		}
		path[i] = path[i-1] + jump
		before, after := c.invert(path[i-1]), c.invert(path[i])
		step := Step{At: i, Before: before, After: after, Positions: []Position{{At: i, Probability: 1}}}
		isLarge := reachesThreshold(before, after, threshold)
		switch {
		case isLinked && isLarge && math.Abs(jump) >= jobScore*errors[i]:
			step.Unconfirmed = min(c.runs[i-1], c.runs[i]) < 2
			step.Weak = !g.passesTTest(math.Abs(jump)/errors[i], minPoints, falseAlarmRate)
		case isLinked:
			continue
		case isLarge && math.Abs(jump) > c.jobSpread+math.Log1p(threshold):
			step.Unconfirmed = true
		default:
			path[i] = path[i-1]
			if isLarge {
				result.Dismissed = append(result.Dismissed, Dismissal{i, c.points[i-1].Value, c.points[i].Value, OtherJob})
			}
			continue
		}
		result.Steps = append(result.Steps, step)
		result.Drifts = append(result.Drifts, c.drifts(path, errors, span{from, i}, threshold)...)
		from = i
	}
	result.Drifts = append(result.Drifts, c.drifts(path, errors, span{from, n}, threshold)...)

	// Only a later step counts as a recovery, because the path itself wanders.
	for k := range result.Steps {
		step := &result.Steps[k]
		jump := path[step.At] - path[step.At-1]
		remaining := jump
		for _, later := range result.Steps[k+1:] {
			remaining += path[later.At] - path[later.At-1]
			step.Recovered = step.Recovered || !later.Unconfirmed && isUndone(jump, remaining, math.Log1p(threshold))
		}
	}
	return result
}

// drifts returns the stretch of p over which the differences add up most significantly, if their sum
// reaches the threshold, and likewise the drifts before and after it.
func (c *jobChain) drifts(path, errors []float64, p span, threshold float64) []Drift {
	var best Drift
	bestScore := jobScore * jobScore
	for from := p.from; from < p.to; from++ {
		variance := 0.0
		for to := from + 1; to < min(p.to, from+nearbyPoints); to++ {
			variance += square(errors[to])
			score := square(path[to]-path[from]) / variance
			if score > bestScore && reachesThreshold(c.invert(path[from]), c.invert(path[to]), threshold) {
				best, bestScore = Drift{from, to, c.invert(path[from]), c.invert(path[to])}, score
			}
		}
	}
	if best.To == 0 {
		return nil
	}
	return slices.Concat(c.drifts(path, errors, span{p.from, best.From + 1}, threshold), []Drift{best},
		c.drifts(path, errors, span{best.To, p.to}, threshold))
}
