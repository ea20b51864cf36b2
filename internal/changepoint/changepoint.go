// Package changepoint finds the steps and drifts in series of benchmark results. It looks at all
// metrics together, because the metrics of one run share a machine. docs/detection.md describes the
// method, and parameters.go has its parameters.
//
// The package knows nothing of git or files, and may import only arith.
package changepoint

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/perfprune/perfprune/internal/arith"
)

// Series is the results of one metric in order of ancestry, with gaps left out.
type Series struct {
	Points []Point
	// Commits numbers the commit of each point, in ascending order. All series use the same
	// numbers, so that points with equal numbers may come from one run.
	Commits []int
	// Machines names the kind of machine of each point, with "" for unknown. It may be nil.
	Machines []string
	// Runs has the runs behind the points, if their jobs are known.
	Runs []Run
	// Background says that the series only helps to estimate the machine effect on the others.
	// Its result is empty, and it does not count towards the bound on false alarms.
	Background bool
}

// Point is one measured commit. Its numbers must be finite: a failed run is no point.
type Point struct {
	Value   float64
	Samples []float64 // repeats, if any
	Count   int       // repeats behind Value
	Spread  float64   // their standard deviation when only a summary is known
	Rerun   bool      // the repeats are known to come from separate runs
}

// Run is one value behind a point. Runs of one job were made on one machine.
type Run struct {
	Point int // index in Series.Points
	Job   string
	Value float64
}

// Result is what one series shows. Its lists are oldest first, and their indexes refer to
// Series.Points.
type Result struct {
	Steps  []Step
	Drifts []Drift
	// Dismissed are the jumps that reach the threshold, but were not caused by the code.
	Dismissed []Dismissal
	// Noise is the typical deviation of a recent run, machine included, as a fraction of the level
	// and at most 1. It is 0 for fewer than three points.
	Noise float64
	// Undecided says why nothing can be told, and what would help. Mostly it is empty.
	Undecided string
}

// Step is a sudden change of level, up or down.
type Step struct {
	At            int        // the first point after the likeliest position
	Before, After float64    // the levels on either side, with the machine effect taken out
	Positions     []Position // the credible positions, likeliest first
	Recovered     bool       // the series later came back to the old level, or went beyond it
	// Shared says that the metrics which usually move with this one have the step too. A lasting
	// change of machine would look the same.
	Shared bool
	// Unconfirmed says that more runs are needed to rule out outliers, rounding or chance.
	Unconfirmed bool
	// Weak says that, among this many metrics, chance alone would too often give such a step.
	Weak bool
}

// Position is the gap between points At-1 and At, and the probability that a step lies in it.
type Position struct {
	At          int
	Probability float64
}

// Drift is a gradual change over the points From to To, both included. No one commit caused it.
type Drift struct {
	From, To      int
	Before, After float64
}

// Dismissal is a jump between points At-1 and At that is not reported as a step.
type Dismissal struct {
	At            int
	Before, After float64
	Cause         Cause
}

// Cause is what a dismissed jump was taken for.
type Cause int

// The causes of a dismissed jump.
const (
	SharedSwitch Cause = iota // several metrics switch back and forth together between two levels
	NamedMachine              // the results name another kind of machine, which explains the jump
	OtherJob                  // the two commits were measured in different jobs, and jobs differ that much
	Rounding                  // the value switches back and forth by one unit of its last digit
)

// Detect returns a result for each series. Threshold is the smallest relative change to report, as
// in 0.05. The only error is that of the context.
func Detect(ctx context.Context, all []Series, threshold float64) ([]Result, error) {
	metrics := 0
	for _, s := range all {
		if !s.Background {
			metrics++
		}
	}
	g := gate{metrics: float64(metrics)}

	// A series that needs no segmentation gets its result at once, and keeps a nil model.
	results, measured := make([]Result, len(all)), make([]*model, len(all))
	inParallel(ctx, len(all), func(i int) {
		s := all[i]
		switch {
		case slices.ContainsFunc(s.Points, Point.isNotFinite):
			results[i].Undecided = "a value is not a finite number; leave failed runs out"
			return
		case len(s.Points) < 2:
			results[i].Undecided = "fewer than two commits are measured; measure another to compare with"
			return
		}
		chain, linked := linkJobs(s)
		switch {
		case linked:
			results[i] = chain.result(threshold, g)
		case len(s.Points) == 2:
			results[i] = comparePair(s.Points[0], s.Points[1], threshold, g)
		default:
			measured[i] = fitModel(newTrace(s, threshold).withoutNamedMachines(), 0)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}

	peers := findPeers(ctx, measured)
	adjusted := measured
	for range adjustmentRounds {
		adjusted = peers.adjust(ctx, measured, adjusted)
	}
	inParallel(ctx, len(all), func(i int) {
		if measured[i] != nil {
			results[i] = peers.result(i, measured, adjusted, g)
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, s := range all {
		if s.Background {
			results[i] = Result{}
		}
	}
	return results, nil
}

// inParallel calls f for 0 to n-1 on all processors. It stops early if the context is done.
func inParallel(ctx context.Context, n int, f func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for ctx.Err() == nil {
				i := int(next.Add(1)) - 1
				if i >= n {
					return
				}
				f(i)
			}
		})
	}
	workers.Wait()
}

func (p Point) isNotFinite() bool {
	return !arith.Finite(p.Value) || slices.ContainsFunc(p.Samples, func(v float64) bool { return !arith.Finite(v) })
}
