package action

import (
	"context"
	"fmt"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
)

// plan is what the event supplies to a request. The inputs win over it.
type plan struct {
	// start replaces GITHUB_SHA, where that is the wrong branch or holds unmerged code.
	start   string
	branch  string // that start is on, if it is known
	pr      int    // under test
	thread  int    // to comment on
	listing string
	// pull is the pull request as it was at the event. Commits pushed since are not under test.
	pull history.PullRequest
	// trusted says that the checkout's config file may be read.
	trusted bool
	// ownHistory says that the checkout's history may be read. Otherwise it may be a fork's, with
	// whatever branches, tags and subjects its owner chose.
	ownHistory bool
	// unmerged has commits of the event that must not become head.
	unmerged []history.Hash
}

// trustedPlan is for a checkout that holds only what the workflow may run.
var trustedPlan = plan{trusted: true, ownHistory: true}

// startAt names a branch as both a checkout and the API know it, and apart from a tag of that name.
func (p *plan) startAt(branch string) {
	if branch != "" {
		p.start, p.branch = "origin/"+branch, branch
	}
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
		p.startAt(strings.TrimPrefix(e.MergeGroup.GetBaseRef(), "refs/heads/"))
	case byMaintainers[e.name]:
		p = trustedPlan
	case e.branch != e.Repository.DefaultBranch: // a deployment, say, may be of anyone's commit
		p.startAt(e.Repository.DefaultBranch)
	}
	if s.isElsewhere(in) {
		p = plan{listing: p.listing, trusted: p.trusted, ownHistory: p.ownHistory || in.settings["repo"] != nil}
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
func planPullRequest(e event, in inputs) (p plan) {
	pull := e.PullRequest
	if e.name == "pull_request" {
		p = trustedPlan
	} else if pull.MergedAt == nil {
		p.unmerged = []history.Hash{hashOf(pull.GetHead().GetSHA()), hashOf(pull.GetMergeCommitSHA())}
	}
	p.pr, p.thread, p.pull = pull.GetNumber(), pull.GetNumber(), e.pull()
	switch base := pull.GetBase().GetRef(); {
	case !p.trusted:
		p.startAt(base)
	case in.declined["pr"] && pull.MergedAt == nil: // a reused checkout may have the branch as it once stood
		p.start, p.branch = e.sha+"^", base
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
		p.thread, p.unmerged = p.pr, []history.Hash{head.Commit}
		p.pull = history.PullRequest{Number: p.pr, Head: head.Commit}
	case own && run.GetEvent() == "push":
		p = s.planPush(ctx, in, head)
	}
	if own && p.pr == 0 && head.Branch != s.event.Repository.DefaultBranch {
		p.start = run.GetHeadSHA()
	}
	p.trusted, p.ownHistory = false, own && p.pr == 0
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
	p := trustedPlan
	mayBeTopic := head.Branch != "" && !in.declined["pr"] && (head.Branch != s.event.branch || !s.event.protected) &&
		head.Branch != s.defaultBranch(ctx)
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
	if p.pr != 0 {
		pull := history.PullRequest{Number: p.pr, Head: head.Commit}
		return plan{pr: p.pr, thread: p.thread, pull: pull, unmerged: []history.Hash{head.Commit}}
	}
	return p
}

// isElsewhere reports whether the step is about another repository than the event is.
func (s *step) isElsewhere(in inputs) bool {
	named := in.settings["github"]
	return named != nil && !strings.EqualFold(named[0], s.env.Repository)
}
