package remote

import (
	"cmp"
	"fmt"

	"github.com/perfprune/perfprune/internal/githubapi/transport"
	"github.com/perfprune/perfprune/internal/history"
)

// All workflows of a repository share one hourly allowance, so no run may spend all of it.
// Contents only serve proofs, and a run that lacks them keeps more commits, so they are cut off
// first. Without commits there is no answer at all, so those are read for longer.
const (
	workflowAllowance = 1000 // of a workflow's token; assumed where GitHub states no limit
	contentsPercent   = 50
	totalPercent      = 90
	// reservePercent of the allowance is left to other workflows, by any run that has cost
	// more than smallRun points.
	reservePercent = 10
	smallRun       = 20
)

var errBudgetSpent = fmt.Errorf("%w: this run has spent its share of GitHub's hourly allowance", history.ErrNoContent)

// spent estimates the run's cost in GraphQL points: one for each request, and by GitHub's
// formula one more for each 100 commits, since each comes with a list of parents.
func (s *source) spent() int {
	return s.client.Usage().Requests - s.earlierRequests + len(s.commits)/100
}

// checkContentsBudget fails if no more requests may be made for trees or blobs.
func (s *source) checkContentsBudget() error {
	usage, spent := s.client.Usage(), s.spent()
	budget := cmp.Or(usage.GraphQL.Limit, workflowAllowance) * contentsPercent / 100
	var reason string
	switch {
	case spent >= budget:
		reason = fmt.Sprintf("this run has spent its budget of %d API points", budget)
	case spent > smallRun && (isNearlySpent(usage.GraphQL) || isNearlySpent(usage.REST)):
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

func isNearlySpent(a transport.Allowance) bool { return a.Remaining < a.Limit*reservePercent/100 }

// checkTotalBudget fails if no more requests may be made at all.
func (s *source) checkTotalBudget() error {
	limit := s.client.Usage().GraphQL.Limit
	if limit == 0 || s.spent() < max(smallRun, limit*totalPercent/100) {
		return nil
	}
	return fmt.Errorf("cannot %s: stopped after %d commits, as more would spend the token's whole allowance of %d points an hour; "+
		"use a full clone, or a newer baseline", s.reading().What, len(s.commits), limit)
}
