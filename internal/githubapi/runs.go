package githubapi

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/githubapi/transport"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// measuringEvents are the events whose runs test the commit that they are recorded under. A run of
// issue_comment or pull_request_target is recorded under the default branch's tip, whatever it did.
var measuringEvents = []string{"push", "schedule", "workflow_dispatch", "repository_dispatch"}

// SuccessfulRuns returns a workflow's successful runs of a push, a schedule or a dispatch, newest first.
// The workflow is given by its file's name or path, its id or its display name.
func (c *Client) SuccessfulRuns(ctx context.Context, workflow string) ([]history.Run, error) {
	t := Task{"read the workflow runs of " + c.Repository(), "actions: read"}
	id, err := c.workflowID(ctx, t, workflow)
	if err != nil {
		return nil, err
	}
	total := 0
	listed, err := everyPage(func(page github.ListOptions) ([]*github.WorkflowRun, *github.Response, error) {
		options := &github.ListWorkflowRunsOptions{Status: "success", ExcludePullRequests: true, ListOptions: page}
		list, resp, err := c.rest.Actions.ListWorkflowRunsByID(ctx, c.owner, c.name, id, options)
		if err != nil {
			return nil, nil, err
		}
		total = max(total, list.GetTotalCount())
		return list.WorkflowRuns, resp, nil
	})
	if err != nil {
		return nil, c.Explain(t, err)
	}
	if total > len(listed) {
		c.config.Notify(fmt.Sprintf("GitHub lists only the newest %d of the %d successful runs of %q", len(listed), total, workflow))
	}
	var runs []history.Run
	for _, run := range listed {
		if commit, ok := history.ParseHash(run.GetHeadSHA()); ok && run.GetConclusion() == "success" && slices.Contains(measuringEvents, run.GetEvent()) {
			date := run.GetHeadCommit().GetTimestamp()
			if date.IsZero() {
				date = run.GetCreatedAt()
			}
			runs = append(runs, history.Run{Number: run.GetRunNumber(), Commit: commit, Time: date.UTC(), Started: run.GetCreatedAt().UTC()})
		}
	}
	return runs, nil
}

// workflowID finds a workflow by its file name, path or ID, or else by its title.
func (c *Client) workflowID(ctx context.Context, t Task, name string) (int64, error) {
	workflows, err := everyPage(func(page github.ListOptions) ([]*github.Workflow, *github.Response, error) {
		list, resp, err := c.rest.Actions.ListWorkflows(ctx, c.owner, c.name, &page)
		if err != nil {
			return nil, nil, err
		}
		return list.Workflows, resp, nil
	})
	if err != nil {
		return 0, c.Explain(t, err)
	}
	var files, titles, titled []string
	var id int64
	for _, w := range workflows {
		file := path.Base(w.GetPath())
		if name == file || path.Clean(name) == w.GetPath() || name == strconv.FormatInt(w.GetID(), 10) {
			return w.GetID(), nil
		}
		if strings.EqualFold(name, w.GetName()) {
			id, titled = w.GetID(), append(titled, transport.OneLine(file))
		}
		files, titles = append(files, transport.OneLine(file)), append(titles, transport.OneLine(w.GetName()))
	}
	switch {
	case len(titled) == 1:
		return id, nil
	case len(titled) > 1:
		return 0, usage.Errorf("several workflows are named %q; use %s", name, usage.Alternatives(titled))
	case len(files) == 0:
		return 0, usage.Errorf("%s has no workflow %q, nor any other", c.Repository(), name)
	}
	const shown = 10
	hint := cmp.Or(usage.DidYouMean(name, slices.Concat(files, titles)), "; try "+usage.Alternatives(files[:min(shown, len(files))]))
	return 0, usage.Errorf("%s has no workflow %q%s", c.Repository(), name, hint)
}
