package action

import (
	"slices"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// scenario is an event, and what the action must make of it.
type scenario struct {
	event  trigger
	inputs with
	queue  []history.Hash
	thread int
	kept   string
}

// scenarios also run under act. Where a pull request's budget of 1 is obeyed, the queue shows it.
var scenarios = map[string]func(p *project) scenario{
	"schedule": func(p *project) scenario {
		return scenario{p.onMain("schedule", nil), with{"listing": p.write("nightly.log", p.listing())}, p.recent, 0, "3"}
	},
	"workflow_dispatch with an issue": func(p *project) scenario {
		return scenario{p.onMain("workflow_dispatch", nil), with{"comment": "7"}, p.recent, issue, "3"}
	},
	"workflow_dispatch for a pull request": func(p *project) scenario {
		return scenario{p.onMain("workflow_dispatch", nil), with{"pr": "6"}, p.recent, 0, "4"}
	},
	"schedule that keeps an unmerged commit": func(p *project) scenario {
		inputs := with{"listing": p.write("nightly.log", p.listing(p.heads[forkPR])), "keep": "#6"}
		return scenario{p.onMain("schedule", nil), inputs, p.recent, 0, "4"}
	},
	"pull_request": func(p *project) scenario {
		queue := slices.Insert(slices.Clone(p.recent), 0, p.heads[ownPR])
		return scenario{p.onPull("pull_request", ownPR), with{"budget": "none"}, queue, ownPR, "4"}
	},
	"pull_request with nothing from the event": func(p *project) scenario {
		return scenario{p.onPull("pull_request", ownPR), with{"pr": "false", "comment": "False", "budget": "none"}, p.recent, 0, "3"}
	},
	"pull_request_target": func(p *project) scenario {
		return scenario{p.onPull("pull_request_target", forkPR), nil, p.recent, forkPR, "4"}
	},
	"pull_request_review": func(p *project) scenario {
		return scenario{p.onPull("pull_request_review", forkPR), nil, p.recent, forkPR, "4"}
	},
	"push that lands a pull request": func(p *project) scenario {
		return scenario{p.push("main", p.recent[0]), nil, p.recent, landedPR, "3"}
	},
	"direct push": func(p *project) scenario {
		return scenario{p.push("main", p.recent[1]), nil, p.recent[1:], 0, "2"}
	},
	"push to the branch of a pull request": func(p *project) scenario {
		return scenario{p.push("topic", p.heads[ownPR]), nil, p.recent, ownPR, "4"}
	},
	"push of a new branch at a landed commit": func(p *project) scenario {
		p.repo.SetRef("refs/heads/release", p.recent[0])
		return scenario{p.push("release", p.recent[0]), nil, p.recent, 0, "3"}
	},
	"workflow_run of a fork": func(p *project) scenario {
		head := p.heads[forkPR]
		return scenario{p.afterRun("pull_request", "stranger/perf", "patch-1", head, p.listing(head)), nil, p.recent, forkPR, "4"}
	},
	"workflow_run of a fork that has moved on": func(p *project) scenario {
		return scenario{p.afterReplacedRun(), nil, p.recent, 0, "4"}
	},
	"workflow_run of a push": func(p *project) scenario {
		return scenario{p.afterRun("push", p.github.Repository, "main", p.recent[0], p.listing()), nil, p.recent, landedPR, "3"}
	},
	"workflow_run of a nightly on a release branch": func(p *project) scenario {
		p.repo.Branch("release", p.old[0])
		fix := p.repo.Commit("Mend the release")
		e := p.afterRun("schedule", p.github.Repository, "release", fix, "no list here")
		return scenario{e, with{"listing": "false"}, []history.Hash{fix}, 0, "1"}
	},
	"merge_group": func(p *project) scenario {
		const ref = "refs/heads/gh-readonly-queue/main/pr-6"
		p.repo.SetRef(ref, p.testMerges[forkPR])
		e := p.onMain("merge_group", fakegithub.Object{"merge_group": fakegithub.Object{"base_ref": "refs/heads/main", "head_ref": ref}})
		e.ref, e.sha = ref, p.testMerges[forkPR]
		return scenario{e, nil, p.recent, 0, "3"}
	},
	"deployment of a pull request": func(p *project) scenario {
		e := p.onMain("deployment_status", nil)
		e.ref, e.sha = "refs/heads/topic", p.heads[ownPR]
		return scenario{e, nil, p.recent, 0, "3"}
	},
}

func (s scenario) check(p *project, o outcome) {
	p.t.Helper()
	o.wantStatus(0)
	o.wantQueue(s.queue...)
	o.wantOutputs(with{"kept": s.kept, "deferred": "0", "baseline": p.old[0].String()})
	p.wantComment(o, s.thread)
	wantText(p.t, o.summary, "### perfprune")
	wantText(p.t, o.log, "Kept: ")
}

func TestEvents(t *testing.T) {
	testkit.SkipIfShort(t)
	for name, build := range scenarios {
		for _, checkout := range []string{"no", "default", "whole"} {
			t.Run(name+", "+checkout+" checkout", func(t *testing.T) {
				p := newProject(t)
				s := build(p)
				if checkout != "no" {
					p.checkOut(s.event, checkout == "whole")
				}
				s.check(p, p.run(s.event, s.inputs))
			})
		}
	}
}

func TestPullRequestObeysItsOwnConfig(t *testing.T) {
	p := newProject(t)
	e := p.onPull("pull_request", forkPR)
	p.checkOut(e, false)
	o := p.run(e, nil)
	o.wantQueue(p.heads[forkPR], p.recent[0])
	o.wantOutputs(with{"deferred": "2"})
}

func TestWholeCheckoutNeedsNoAPI(t *testing.T) {
	p := newProject(t)
	e := p.onPull("pull_request", forkPR)
	p.checkOut(e, true)
	p.run(e, with{"comment": "false", "budget": "none"}).wantQueue(append([]history.Hash{p.heads[forkPR]}, p.recent...)...)
	p.run(p.push("main", p.recent[0]), with{"comment": "false", "budget": "none"}).wantQueue(p.recent...)
	if requests := p.github.Requests(); len(requests) > 0 {
		t.Errorf("requests: %v", requests)
	}
}

func TestPushToProtectedBranchIsNoRunForItsPullRequest(t *testing.T) {
	p := newProject(t)
	for _, inputs := range []with{{"GITHUB_REF_PROTECTED": "true"}, {"pr": "false"}} {
		o := p.run(p.push("topic", p.heads[ownPR]), inputs)
		o.wantQueue(append([]history.Hash{p.heads[ownPR]}, p.recent...)...)
		p.wantComment(o, 0)
	}
}

func TestPushGoesOnWhenPullRequestsCannotBeRead(t *testing.T) {
	p := newProject(t)
	p.github.AddToken("narrow", fakegithub.Identity{Login: fakegithub.ActionsBot, Lacks: []string{"pull-requests"}})
	e := p.push("main", p.recent[0])
	p.checkOut(e, true)
	o := p.run(e, with{"token": "narrow"})
	o.wantStatus(0)
	o.wantQueue(p.recent...)
	wantText(t, o.log, "::warning", "pull-requests: read")
}

func TestWorkflowRunTakesOnlyThisRepositorysPullRequest(t *testing.T) {
	p := newProject(t)
	head := p.heads[ownPR]
	e := p.afterRun("pull_request", p.github.Repository, "topic", head, p.listing(head))
	toFork := fakegithub.Object{"number": issue, "head": fakegithub.Object{"sha": head.String()}, "base": fakegithub.Object{"repo": fakegithub.Object{"id": -1}}}
	e.payload["workflow_run"].(fakegithub.Object)["pull_requests"] = []any{toFork, p.github.PullJSON(ownPR)}
	p.wantComment(p.run(e, nil), ownPR)
	if n := p.github.Count("GET */pulls"); n != 0 {
		t.Errorf("%d searches for a pull request that the event names", n)
	}
}

func TestLastSuccessDefaultsToTheRunningWorkflow(t *testing.T) {
	p := newProject(t)
	p.github.AddRun(fakegithub.Run{Workflow: "perf.yml", Commit: p.recent[1]})
	p.run(p.onMain("schedule", nil), with{"baseline": "last-success"}).wantQueue(p.recent[0])

	o := p.run(p.afterRun("schedule", p.github.Repository, "main", p.recent[0], p.listing()), with{"baseline": "last-success"})
	o.wantStatus(2)
	wantText(t, o.log, "name the workflow")
}

func TestHeadIsTheEventsCommitUnlessRepoIsGiven(t *testing.T) {
	p := newProject(t)
	p.checkOut(p.push("main", p.recent[2]), true) // as a benchmark loop leaves it
	p.run(p.onMain("schedule", nil), nil).wantQueue(p.recent...)
	p.run(p.onMain("schedule", nil), with{"repo": "."}).wantQueue(p.recent[2])
}

func TestEventOfAnotherRepositorySuppliesNothing(t *testing.T) {
	p := newProject(t)
	e := p.onPull("pull_request", ownPR)
	o := p.run(e, with{"GITHUB_REPOSITORY": "octo/benchmarks", "github": p.github.Repository})
	o.wantQueue(p.recent...)
	p.wantComment(o, 0)
}
