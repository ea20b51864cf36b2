package action

import (
	"context"
	"fmt"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/options"
)

// plan holds the defaults that the event gives to a request, and says how far the checkout can be
// trusted. Inputs override the defaults.
type plan struct {
	// start replaces GITHUB_SHA, where that is the wrong branch or holds unmerged code.
	start   string
	branch  string // that start is on, if it is known
	pr      int    // under test
	thread  int    // to comment on
	listing string
	// pull is the pull request as it was at the event. Commits pushed since are not under test.
	pull history.PullRequest
	// trustConfig says that the checkout's config file may be read.
	trustConfig bool
	// trustHistory says that the checkout's history may be read. Otherwise it may be a fork's, with
	// whatever branches, tags and subjects its owner chose.
	trustHistory bool
	// unmerged has commits of the event that must not become head.
	unmerged []history.Hash
}

// trustedPlan is for a checkout that holds only what the workflow may run.
var trustedPlan = plan{trustConfig: true, trustHistory: true}

// startAt makes a branch's tip the default head. The name origin/BRANCH works both in a checkout
// and through the API, and cannot be mistaken for a tag.
func (p *plan) startAt(branch string) {
	if branch != "" {
		p.start, p.branch = "origin/"+branch, branch
	}
}

// plan works out from the event which commit, thread and listing the step is about, and whether the
// checkout can be trusted.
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
	case maintainerEvents[e.name]:
		p = trustedPlan
	case e.branch != e.Repository.DefaultBranch: // other events, such as a deployment, may be for anyone's commit
		p.startAt(e.Repository.DefaultBranch)
	}
	if s.isAboutOtherRepository(in) {
		p = plan{listing: p.listing, trustConfig: p.trustConfig, trustHistory: p.trustHistory || in.settings["repo"] != nil}
	}
	if in.declined["listing"] {
		p.listing = ""
	}
	return p
}

// maintainerEvents are the events whose commit only someone with write access can choose.
var maintainerEvents = map[string]bool{
	"push": true, "schedule": true, "workflow_dispatch": true, "repository_dispatch": true, "release": true, "create": true,
}

// planPullRequest returns the plan for an event that names a pull request: that pull request is
// under test, and gets the comment. Only the pull_request event trusts the checkout. Other events
// may hold secrets, so they start at the base branch.
func planPullRequest(e event, in inputs) (p plan) {
	pull := e.PullRequest
	if e.name == "pull_request" {
		p = trustedPlan
	} else if pull.MergedAt == nil {
		p.unmerged = []history.Hash{hashOf(pull.GetHead().GetSHA()), hashOf(pull.GetMergeCommitSHA())}
	}
	p.pr, p.thread, p.pull = pull.GetNumber(), pull.GetNumber(), e.pull()
	switch base := pull.GetBase().GetRef(); {
	case !p.trustConfig:
		p.startAt(base)
	case in.declined["pr"] && pull.MergedAt == nil: // the test merge's parent, since origin/BRANCH may be stale
		p.start, p.branch = e.sha+"^", base
	}
	return p
}

// planWorkflowRun returns the plan for a workflow_run event. The finished run's log is the default
// listing, and the pull request that it ran for, if any, is under test and gets the comment. The
// checkout's config file is never trusted.
func (s *step) planWorkflowRun(ctx context.Context, in inputs) (p plan) {
	run := s.event.WorkflowRun
	head := githubapi.Head{Repository: run.GetHeadRepository().GetFullName(), Branch: run.GetHeadBranch(), Commit: hashOf(run.GetHeadSHA())}
	own := strings.EqualFold(head.Repository, s.env.Repository) && maintainerEvents[run.GetEvent()]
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
	p.trustConfig, p.trustHistory = false, own && p.pr == 0
	p.listing = fmt.Sprintf("%s/%s/actions/runs/%d", s.env.GitHub.Server(), s.env.Repository, run.GetID())
	if attempt := run.GetRunAttempt(); attempt > 0 {
		p.listing += fmt.Sprintf("/attempts/%d", attempt)
	}
	return p
}

// planPush returns the plan for a push, and may ask GitHub for its pull request. If the push merged
// one, that gets the comment but is not put under test, which would move head to it and exempt it
// from the budget. If the push is to the branch of an open pull request, that is under test, and
// the checkout is not trusted.
func (s *step) planPush(ctx context.Context, in inputs, head githubapi.Head) plan {
	p := trustedPlan
	mayBeTopic := head.Branch != "" && !in.declined["pr"] && (head.Branch != s.event.branch || !s.event.protected) &&
		head.Branch != s.defaultBranch(ctx)
	// With run, notify tells a merged pull request, and only if it is a culprit.
	wantsThread := !in.declined["comment"] && in.settings["comment"] == nil && in.command != options.Run
	if head.Branch == "" || !mayBeTopic && !wantsThread {
		return p
	}
	p.thread = s.findPull(in, func(c *githubapi.Client) (number int, err error) {
		number, err = landedPull(ctx, c, head)
		if err != nil || number != 0 || !mayBeTopic {
			return number, err
		}
		p.pr, err = c.PullForHead(ctx, head)
		return p.pr, err
	})
	if p.pr != 0 {
		pull := history.PullRequest{Number: p.pr, Head: head.Commit}
		return plan{pr: p.pr, thread: p.thread, pull: pull, unmerged: []history.Hash{head.Commit}}
	}
	if !wantsThread {
		p.thread = 0
	}
	return p
}

// isAboutOtherRepository reports whether the input github names another repository than the
// workflow's own.
func (s *step) isAboutOtherRepository(in inputs) bool {
	named := in.settings["github"]
	return named != nil && !strings.EqualFold(named[0], s.env.Repository)
}
