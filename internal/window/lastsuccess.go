package window

import (
	"context"
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// lastSuccess returns the nearest ancestor of head, head included, on which a workflow succeeded.
func (w *Window) lastSuccess(ctx context.Context, workflow string) (*Baseline, error) {
	runs, err := w.options.SuccessfulRuns(ctx, workflow)
	if err != nil {
		return nil, err
	}
	numbers := map[history.Hash]int{}
	oldest := w.Now
	for _, run := range runs {
		numbers[run.Commit] = max(numbers[run.Commit], run.Number)
		if run.Time.Before(oldest) {
			oldest = run.Time
		}
	}
	succeeded := func(c *history.Commit) bool { _, ok := numbers[c.Hash]; return ok }
	var last *history.Commit
	end, err := w.walkFirstParents(ctx, w.Head.Hash, func(c *history.Commit) bool {
		last = c
		return !succeeded(c) && c.Time.After(oldest.Add(-clockSlack))
	})
	if err != nil {
		return nil, err
	}
	// A merged branch may have had a later success than the first-parent line.
	since, _, err := w.Graph.Only(ctx, w.Head.Hash, last.Hash)
	if err != nil {
		return nil, err
	}
	lineage := w.Graph.Lineage(w.Head.Hash, w.Repository)
	for _, c := range slices.Backward(slices.Insert(since, 0, last)) {
		if succeeded(c) && (!succeeded(last) || lineage.IsAncestor(last.Hash, c.Hash)) {
			how := fmt.Sprintf("the last success of the workflow, run %d", numbers[c.Hash])
			return &Baseline{Ref: history.Ref{Name: c.Hash.Short(), Hash: c.Hash}, How: how}, nil
		}
	}
	if end == atShallowEdge {
		return nil, usage.Errorf("the last success is %w; %s", history.ErrBeyondEdge, history.Unshallow)
	}
	return nil, usage.Errorf("the workflow has not succeeded on any commit of %s; for its first run, %s", w.Head.Name, cutoffInstead)
}
