package action

import (
	"context"
	"fmt"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/history"
)

// findPull calls ask with a client for the workflow's repository, and returns the pull request
// number that it finds, or 0. A failure is only a warning: with no pull request, head is a commit
// that someone with write access chose, which is safe.
func (s *step) findPull(in inputs, ask func(*githubapi.Client) (int, error)) (number int) {
	if s.isAboutOtherRepository(in) {
		return 0
	}
	client, err := githubapi.New(s.env.GitHub, s.env.Repository)
	if err == nil {
		number, err = ask(client)
	}
	if err != nil {
		s.warn(fmt.Sprintf("going on without a pull request: %v", err))
	}
	return number
}

// landedPull returns the pull request that merged a commit into its branch, or 0.
func landedPull(ctx context.Context, client *githubapi.Client, head githubapi.Head) (int, error) {
	source := remote.New(client)
	numbers, err := source.PullNumbers(ctx, []history.Hash{head.Commit})
	if err != nil || numbers[head.Commit] == 0 {
		return 0, err
	}
	pull, err := source.PullRequest(ctx, numbers[head.Commit])
	if err != nil || pull.Base.Name != head.Branch {
		return 0, err
	}
	return pull.Number, nil
}

// pullOfRun returns the pull request whose newest commit the finished run tested. If there is none,
// it warns and returns 0. The event's own list is not enough, since it omits pull requests from
// forks, and may include some that target a fork.
func (s *step) pullOfRun(ctx context.Context, client *githubapi.Client, head githubapi.Head) (int, error) {
	for _, pull := range s.event.WorkflowRun.PullRequests {
		if pull.GetBase().GetRepo().GetID() == s.event.Repository.ID && hashOf(pull.GetHead().GetSHA()) == head.Commit {
			return pull.GetNumber(), nil
		}
	}
	number, err := client.PullForHead(ctx, head)
	if err == nil && number == 0 {
		s.warn(fmt.Sprintf("no pull request ends at %s: it was closed, or a later push has a run of its own", head.Commit.Short()))
	}
	return number, err
}

// hashOf parses a commit hash. It returns the zero Hash, which no commit has, for any other text.
func hashOf(sha string) history.Hash {
	hash, _ := history.ParseHash(sha)
	return hash
}

// defaultBranch returns the repository's default branch, and asks GitHub if the event has no
// payload. It returns "" if that fails; the search for the pull request then reports the failure.
func (s *step) defaultBranch(ctx context.Context) string {
	if s.event.payload != nil {
		return s.event.Repository.DefaultBranch
	}
	client, err := githubapi.New(s.env.GitHub, s.env.Repository)
	if err != nil {
		return ""
	}
	head, _ := remote.New(client).Lookup(ctx, "HEAD")
	return head.Name
}
