package action

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/githubapi"
)

// plan is what the event supplies to a request. The inputs win over it.
type plan struct {
	// start replaces GITHUB_SHA, where that is the wrong branch or holds unmerged code.
	start   string
	pr      int // under test
	thread  int // to comment on
	listing string
	// trusted says that the checkout's config file may be read.
	trusted bool
}

func (s *step) plan(ctx context.Context, in inputs) plan {
	e := s.event
	var p plan
	switch {
	case e.PullRequest != nil:
		p = planPullRequest(e, in)
	case e.name == "workflow_run" && e.WorkflowRun != nil:
		p = s.planWorkflowRun(ctx, in)
	case e.name == "push" && !e.Deleted:
		p = s.planPush(ctx, in, githubapi.Head{Repository: s.env.Repository, Branch: e.branch, Commit: hashOf(e.sha)})
	case e.name == "merge_group":
		p.start = strings.TrimPrefix(e.MergeGroup.GetBaseRef(), "refs/heads/")
	case byMaintainers[e.name]:
		p.trusted = true
	case e.branch != e.Repository.DefaultBranch: // a deployment, say, may be of anyone's commit
		p.start = e.Repository.DefaultBranch
	}
	if s.isElsewhere(in) {
		p = plan{listing: p.listing, trusted: p.trusted}
	}
	if in.declined["listing"] {
		p.listing = ""
	}
	return p
}

// byMaintainers are the events whose commit only someone with write access can choose.
var byMaintainers = map[string]bool{
	"push": true, "schedule": true, "workflow_dispatch": true, "repository_dispatch": true, "release": true, "create": true,
}

// planPullRequest serves every event that names a pull request. On those of a review,
// GITHUB_SHA is the test merge, as it is on pull_request.
func planPullRequest(e event, in inputs) plan {
	number := e.PullRequest.GetNumber()
	p := plan{pr: number, thread: number, trusted: e.name == "pull_request"}
	if !p.trusted || in.declined["pr"] {
		p.start = e.PullRequest.GetBase().GetRef()
	}
	return p
}

// planWorkflowRun reads the finished run's log, and finds the pull request as that run would.
func (s *step) planWorkflowRun(ctx context.Context, in inputs) (p plan) {
	run := s.event.WorkflowRun
	head := githubapi.Head{Repository: run.GetHeadRepository().GetFullName(), Branch: run.GetHeadBranch(), Commit: hashOf(run.GetHeadSHA())}
	own := strings.EqualFold(head.Repository, s.env.Repository) && byMaintainers[run.GetEvent()]
	switch {
	case strings.HasPrefix(run.GetEvent(), "pull_request"):
		p.pr = s.findPull(in, func(c *githubapi.Client) (int, error) { return s.pullOfRun(ctx, c, head) })
		p.thread = p.pr
	case own && run.GetEvent() == "push":
		p = s.planPush(ctx, in, head)
	}
	if own && p.pr == 0 && head.Branch != s.event.Repository.DefaultBranch {
		p.start = run.GetHeadSHA()
	}
	p.trusted = false
	p.listing = fmt.Sprintf("%s/%s/actions/runs/%d", s.env.GitHub.Server(), s.env.Repository, run.GetID())
	if attempt := run.GetRunAttempt(); attempt > 0 {
		p.listing += fmt.Sprintf("/attempts/%d", attempt)
	}
	return p
}

// planPush reports to the pull request that the push landed, but does not put it under test:
// that would move head to it, and exempt it from the budget. A push to the branch of an open
// pull request is a run for that one.
func (s *step) planPush(ctx context.Context, in inputs, head githubapi.Head) plan {
	p := plan{trusted: true}
	mayBeTopic := head.Branch != s.event.Repository.DefaultBranch && !in.declined["pr"] &&
		(head.Branch != s.event.branch || !s.event.protected)
	wantsThread := !in.declined["comment"] && in.settings["comment"] == nil
	if head.Branch == "" || !mayBeTopic && !wantsThread {
		return p
	}
	p.thread = s.findPull(in, func(c *githubapi.Client) (number int, err error) {
		if number, err = landedPull(ctx, c, head); err != nil || number != 0 || !mayBeTopic {
			return number, err
		}
		p.pr, err = c.PullForHead(ctx, head)
		return p.pr, err
	})
	p.trusted = p.pr == 0
	return p
}

// isElsewhere reports whether the step is about another repository than the event is.
func (s *step) isElsewhere(in inputs) bool {
	named := in.settings["github"]
	return named != nil && !strings.EqualFold(named[0], s.env.Repository)
}

// request joins the inputs and the plan.
func (s *step) request(in inputs, p plan) app.Request {
	settings := maps.Clone(in.settings)
	for name, number := range map[string]int{"pr": p.pr, "comment": p.thread} {
		if number != 0 && settings[name] == nil && !in.declined[name] {
			settings[name] = []string{strconv.Itoa(number)}
		}
	}
	start := p.start
	if settings["repo"] == nil && !s.isElsewhere(in) {
		start = cmp.Or(start, s.event.sha)
	}
	return app.Request{
		Command: in.command, Settings: settings, Start: start, NeedsQueue: true,
		DefaultBranchConfig: !p.trusted, OnlyMerged: s.event.name != "pull_request",
	}
}
