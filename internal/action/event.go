package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// event is what started the workflow. Its exported fields come from the JSON payload, and are zero
// if the payload lacks them.
type event struct {
	name    string
	payload []byte
	sha     string
	branch  string // empty for a tag or a pull request
	// protected says that the branch has protection rules.
	protected bool

	Repository struct {
		ID            int64  `json:"id"`
		DefaultBranch string `json:"default_branch"`
	} `json:"repository"`
	Deleted     bool                `json:"deleted"`
	PullRequest *github.PullRequest `json:"pull_request"`
	WorkflowRun *github.WorkflowRun `json:"workflow_run"`
	MergeGroup  *github.MergeGroup  `json:"merge_group"`
}

// readEvent reads the runner's variables and the event's payload. Some container jobs get no
// payload file. That is an error only for events whose variables do not say whose code is involved.
func readEvent(getenv func(string) string) (e event, err error) {
	e = event{name: getenv("GITHUB_EVENT_NAME"), sha: getenv("GITHUB_SHA"), protected: getenv("GITHUB_REF_PROTECTED") == "true"}
	if branch, ok := strings.CutPrefix(getenv("GITHUB_REF"), "refs/heads/"); ok {
		e.branch = branch
	}
	e.payload, err = os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	switch {
	case errors.Is(err, fs.ErrNotExist) && maintainerEvents[e.name]:
		return e, nil
	case errors.Is(err, fs.ErrNotExist):
		return e, usage.Errorf("GITHUB_EVENT_PATH names no file, as happens in some container jobs, and on %s only that file says "+
			"whose code or command this is and whether it may be trusted; run this step outside the container, "+
			"or write toJSON(github.event) to that path in an earlier step", e.name)
	case err == nil:
		err = json.Unmarshal(e.payload, &e)
	}
	if err != nil {
		return e, fmt.Errorf("reading the event from GITHUB_EVENT_PATH: %w", err)
	}
	return e, nil
}

// pull describes the event's pull request. While that is open, GITHUB_SHA is its test merge on
// every event that does not run on a branch. The payload's merge_commit_sha will not do for
// that, as it may be null or out of date.
func (e event) pull() history.PullRequest {
	pull := history.PullRequest{
		Number: e.PullRequest.GetNumber(),
		Head:   hashOf(e.PullRequest.GetHead().GetSHA()),
		Base:   history.Ref{Name: e.PullRequest.GetBase().GetRef()},
	}
	switch {
	case e.PullRequest.MergedAt != nil:
		pull.Landed = hashOf(e.PullRequest.GetMergeCommitSHA())
	case e.branch == "" && e.name != "pull_request_target":
		pull.TestMerge = hashOf(e.sha)
	}
	return pull
}
