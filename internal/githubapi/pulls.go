package githubapi

import (
	"context"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/history"
)

// ReadingPulls is the Task of any request that reads pull requests.
func (c *Client) ReadingPulls() Task {
	return Task{"read the pull requests of " + c.Repository(), "pull-requests: read"}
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
	// The endpoint for a commit's pull requests cannot be used, as it leaves out those from forks.
	options := github.PullRequestListOptions{State: "all", Head: owner + ":" + head.Branch}
	if head.Branch == "" {
		options = github.PullRequestListOptions{State: "open"}
	}
	pulls, err := everyPage(func(page github.ListOptions) ([]*github.PullRequest, *github.Response, error) {
		options.ListOptions = page
		return c.rest.PullRequests.List(ctx, c.owner, c.name, &options)
	})
	if err != nil {
		return 0, c.Explain(c.ReadingPulls(), err)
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
