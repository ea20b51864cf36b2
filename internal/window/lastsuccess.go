package window

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// staleSuccess is the age from which the last success gets a warning.
const staleSuccess = 14 * 24 * time.Hour

// lastSuccess returns the nearest ancestor of head, head included, on which a workflow succeeded. It
// is a usage error if there is none.
func (f baselineFinder) lastSuccess(ctx context.Context, workflow string) (choice, error) {
	runs, err := f.options.SuccessfulRuns(ctx, workflow)
	if err != nil {
		return choice{}, err
	}
	newestRun := map[history.Hash]history.Run{}
	oldest := f.options.Now
	for _, run := range runs {
		if run.Number >= newestRun[run.Commit].Number {
			newestRun[run.Commit] = run
		}
		if run.Time.Before(oldest) {
			oldest = run.Time
		}
	}
	succeeded := func(c *history.Commit) bool { _, ok := newestRun[c.Hash]; return ok }
	var last *history.Commit
	end, err := f.walkFirstParents(ctx, f.head.Hash, func(c *history.Commit) bool {
		last = c
		return !succeeded(c) && c.Time.After(oldest.Add(-clockSkew))
	})
	if err != nil {
		return choice{}, err
	}
	// A merged branch may have had a later success than the first-parent line.
	since, _, err := f.graph.Only(ctx, f.head.Hash, last.Hash)
	if err != nil {
		return choice{}, err
	}
	lineage := f.lineage(f.head.Hash)
	for _, c := range slices.Backward(slices.Insert(since, 0, last)) {
		if succeeded(c) && (!succeeded(last) || lineage.IsAncestor(last.Hash, c.Hash)) {
			return f.baselineAtRun(newestRun[c.Hash]), nil
		}
	}
	if end == atShallowBoundary {
		return choice{}, usage.Errorf("the last success is %w; %s", history.ErrShallow, history.Unshallow)
	}
	return choice{}, usage.Errorf("the workflow has not succeeded on any commit of %s in a run started by a push, a schedule or a dispatch; "+
		"for its first run, %s", f.head.Name, cutoffInstead)
}

// baselineAtRun makes a run's commit the baseline, with a warning if the run is two weeks old or more.
func (f baselineFinder) baselineAtRun(run history.Run) choice {
	c := choice{name: run.Commit.Short(), commit: run.Commit, how: fmt.Sprintf("the last success of the workflow, run %d", run.Number)}
	if age := f.options.Now.Sub(run.Started); !run.Started.IsZero() && age >= staleSuccess {
		c.warnings = []string{fmt.Sprintf("the last success, run %d, is %s old; check whether the workflow has been failing or is disabled, "+
			"or add --max-age to bound the queue", run.Number, words.Span(age))}
	}
	return c
}
