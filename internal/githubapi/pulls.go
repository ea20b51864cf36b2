package githubapi

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/history"
)

func (c *Client) readingPulls() task {
	return task{"read the pull requests of " + c.Repository(), "pull-requests: read"}
}

func (s *source) PullRequest(ctx context.Context, number int) (history.PullRequest, error) {
	type answer struct {
		HeadRefOid, BaseRefOid            oid
		BaseRefName                       string
		BaseRef                           refNode
		Merged                            bool
		MergeCommit, PotentialMergeCommit struct{ Oid oid }
	}
	missing := fmt.Errorf("pull request #%d is %w in %s", number, history.ErrNotFound, s.client.Repository())
	if number < 1 || number > math.MaxInt32 {
		return history.PullRequest{}, missing
	}
	var q query
	q.add(`pullRequest(number: %s) { headRefOid baseRefOid baseRefName baseRef { target { ...commit } }
		merged mergeCommit { oid } potentialMergeCommit { oid } }`, q.variable("Int!", number))
	answers, err := ask[answer](ctx, s.client, s.client.readingPulls(), &q)
	if err != nil {
		return history.PullRequest{}, err
	}
	a := answers[0]
	if a == nil {
		return history.PullRequest{}, missing
	}
	pull := history.PullRequest{Number: number, Head: a.HeadRefOid.hash(), TestMerge: a.PotentialMergeCommit.Oid.hash()}
	if a.Merged {
		pull.Landed = a.MergeCommit.Oid.hash()
	}
	// baseRefOid is where the branch once stood. It serves only if the branch has been deleted.
	pull.Base = history.Ref{Name: a.BaseRefName, Hash: a.BaseRefOid.hash()}
	tip, err := s.peel(ctx, a.BaseRef.Target)
	if tip != nil {
		pull.Base.Hash = tip.Hash
	}
	return pull, err
}

type associatedPull struct {
	Number      int
	MergedAt    time.Time
	MergeCommit struct{ Oid oid }
	Repository  struct{ ID string }
}

// pullsOfCommit has the repository's id, since its name may have changed.
type pullsOfCommit struct {
	Repository             struct{ ID string }
	AssociatedPullRequests connection[associatedPull]
}

func addPullsOfCommit(q *query, commit history.Hash, size int, after *string) {
	q.add(`object(oid: %s) { ... on Commit { repository { id } associatedPullRequests(first: %d, after: %s) {
		%s nodes { number mergedAt mergeCommit { oid } repository { id } } } } }`, q.hash(commit), size, q.variable("String", after), pageInfo)
}

func (s *source) PullNumbers(ctx context.Context, commits []history.Hash) (map[history.Hash]int, error) {
	const usualMost = 5
	answers, err := askEach[pullsOfCommit](ctx, s.client, s.client.readingPulls(), commits, pageSize, func(q *query, commit history.Hash) {
		addPullsOfCommit(q, commit, usualMost, nil)
	})
	if err != nil {
		return nil, err
	}
	numbers := map[history.Hash]int{}
	for i, a := range answers {
		if a == nil {
			continue
		}
		pulls := a.AssociatedPullRequests.Nodes
		if a.AssociatedPullRequests.PageInfo.HasNextPage {
			if pulls, err = s.allPullsOf(ctx, commits[i]); err != nil {
				return nil, err
			}
		}
		pulls = slices.DeleteFunc(pulls, func(p associatedPull) bool { return p.MergedAt.IsZero() || p.Repository != a.Repository })
		if len(pulls) > 0 {
			numbers[commits[i]] = bringer(commits[i], pulls).Number
		}
	}
	return numbers, nil
}

// bringer picks, of merged pull requests, the one that landed as the commit, else the first.
func bringer(commit history.Hash, pulls []associatedPull) associatedPull {
	if i := slices.IndexFunc(pulls, func(p associatedPull) bool { return p.MergeCommit.Oid.hash() == commit }); i >= 0 {
		return pulls[i]
	}
	return slices.MinFunc(pulls, func(a, b associatedPull) int { return a.MergedAt.Compare(b.MergedAt) })
}

func (s *source) allPullsOf(ctx context.Context, commit history.Hash) ([]associatedPull, error) {
	return everyNode(func(after *string) (*connection[associatedPull], error) {
		var q query
		addPullsOfCommit(&q, commit, pageSize, after)
		answers, err := ask[pullsOfCommit](ctx, s.client, s.client.readingPulls(), &q)
		if err != nil || answers[0] == nil {
			return nil, err
		}
		return &answers[0].AssociatedPullRequests, nil
	})
}

// Head is the tip of a branch that may have a pull request, as a workflow_run event gives it.
type Head struct {
	Repository string // "owner/name", of the fork if it is one
	Branch     string
	Commit     history.Hash
}

// PullForHead returns the number of the open, or else the merged, pull request whose newest
// commit is head. It returns 0 if there is none, as when a later push has replaced that commit.
func (c *Client) PullForHead(ctx context.Context, head Head) (int, error) {
	owner, _, _ := strings.Cut(head.Repository, "/")
	// The list of a commit's pull requests does not serve: it leaves out those from forks.
	options := github.PullRequestListOptions{State: "all", Head: owner + ":" + head.Branch}
	if head.Branch == "" {
		options = github.PullRequestListOptions{State: "open"}
	}
	pulls, err := everyPage(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		options.ListOptions = page
		return c.rest.PullRequests.List(ctx, c.owner, c.name, &options)
	})
	if err != nil {
		return 0, c.explain(c.readingPulls(), err)
	}
	merged := 0
	for _, pull := range pulls {
		switch {
		case pull.GetHead().GetSHA() != head.Commit.String(), !strings.EqualFold(pull.GetHead().GetRepo().GetFullName(), head.Repository):
		case pull.GetState() == "open":
			return pull.GetNumber(), nil
		case pull.MergedAt != nil:
			merged = max(merged, pull.GetNumber())
		}
	}
	return merged, nil
}
