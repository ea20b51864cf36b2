package remote

import (
	"cmp"
	"fmt"

	"github.com/perfprune/perfprune/internal/githubapi/transport"
	"github.com/perfprune/perfprune/internal/history"
)

// All workflows of a repository share one hourly allowance, so no run may spend all of it.
// Contents only serve proofs, and a run that lacks them keeps more commits, so they are cut off
// first. Commits decide the window itself, so those are read for longer.
const (
	workflowAllowance = 1000 // of a workflow's token; assumed where GitHub states no limit
	contentsPercent   = 50
	totalPercent      = 90
	// A run that has cost more than smallRun points leaves a reserve to other workflows. It stops
	// reading contents at reservePercent, and commits at half of that.
	reservePercent = 10
	smallRun       = 20
)

var errBudgetSpent = fmt.Errorf("%w: %w", history.ErrNoContent, history.ErrBudget)

// spent estimates the run's cost in GraphQL points: one for each request, and by GitHub's
// formula one more for each 100 commits, since each comes with a list of parents.
func (s *source) spent() int {
	return s.client.Usage().Requests - s.earlierRequests + len(s.commits)/100
}

// checkContentsBudget returns errBudgetSpent if no more requests may be made for trees or blobs. The
// first time, it also tells the user why.
func (s *source) checkContentsBudget() error {
	usage, spent := s.client.Usage(), s.spent()
	budget := cmp.Or(usage.GraphQL.Limit, workflowAllowance) * contentsPercent / 100
	var reason string
	switch {
	case spent >= budget:
		reason = fmt.Sprintf("this run has spent its budget of %d API points", budget)
	case spent > smallRun && (isBelow(reservePercent, usage.GraphQL) || isBelow(reservePercent, usage.REST)):
		reason = fmt.Sprintf("less than %d%% of the token's hourly allowance is left", reservePercent)
	default:
		return nil
	}
	if !s.toldOfBudget {
		s.toldOfBudget = true
		s.client.Notify(reason + ", so no more files are read, and what is not proved yet is kept")
	}
	return errBudgetSpent
}

func isBelow(percent int, a transport.Allowance) bool { return a.Remaining < a.Limit*percent/100 }

// checkTotalBudget returns an error that wraps history.ErrBudget if no more requests may be made even
// for commits or paths. It never does if GitHub has stated no limit.
func (s *source) checkTotalBudget() error {
	allowance, spent := s.client.Usage().GraphQL, s.spent()
	isSpent := spent >= allowance.Limit*totalPercent/100 || isBelow(reservePercent/2, allowance)
	if allowance.Limit == 0 || spent < smallRun || !isSpent {
		return nil
	}
	return fmt.Errorf("cannot %s beyond %d commits: %w of %d points; use a full clone, or a newer baseline",
		s.reading().What, len(s.commits), history.ErrBudget, allowance.Limit)
}
