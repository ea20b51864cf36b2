package action

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// checkOutFork does what actions/checkout does when it is given a fork whose main is the pull request.
func (p *project) checkOutFork() {
	p.checkOut(p.onPull("pull_request", forkPR), true)
	head := p.heads[forkPR].String()
	testkit.Git(p.t, p.workspace, "remote", "set-url", "origin", p.github.URL+"/stranger/perf")
	testkit.Git(p.t, p.workspace, "update-ref", "refs/remotes/origin/main", head)
	testkit.Git(p.t, p.workspace, "update-ref", "-d", "refs/remotes/pull/6/merge")
	testkit.Git(p.t, p.workspace, "checkout", "--quiet", "-B", "main", head)
}

// afterReplacedRun returns the workflow_run event of a fork's commit at which no pull request ends.
func (p *project) afterReplacedRun() trigger {
	head := p.heads[forkPR]
	p.github.AddPull(fakegithub.Pull{Number: forkPR, Branch: "patch-1", Fork: "stranger/perf", Head: p.testMerges[forkPR]})
	return p.afterRun("pull_request", "stranger/perf", "patch-1", head, p.listing(head))
}

func TestCheckoutOfAForkQueuesNoneOfItsCode(t *testing.T) {
	testkit.SkipIfShort(t)
	for name, step := range map[string]func(p *project) outcome{
		"pull_request_target": func(p *project) outcome {
			return p.run(p.onPull("pull_request_target", forkPR), with{"pr": "false"})
		},
		"workflow_run with repo":    func(p *project) outcome { return p.run(p.afterReplacedRun(), with{"repo": "."}) },
		"status with repo":          func(p *project) outcome { return p.run(p.onMain("status", nil), with{"repo": ".", "source": "auto"}) },
		"workflow_run without repo": func(p *project) outcome { return p.run(p.afterReplacedRun(), nil) },
		"another repository": func(p *project) outcome {
			return p.run(p.onPull("pull_request_target", forkPR), with{"GITHUB_REPOSITORY": "octo/benchmarks", "github": p.github.Repository})
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.checkOutFork()
			step(p).wantQueue(p.recent...)
		})
	}
}

func TestSubjectDoesNotLandAPullRequest(t *testing.T) {
	p := newProject(t)
	p.repo.Switch("topic")
	head := p.repo.Commit("Finish the work (#5)")
	p.repo.Switch("main")
	p.github.AddPull(fakegithub.Pull{Number: ownPR, Branch: "topic", Head: head})
	e := p.push("topic", head)
	p.checkOut(e, true)
	p.run(e, nil).wantQueue(p.recent...)
}

func TestInputsCannotMakeUnmergedCodeHead(t *testing.T) {
	p := newProject(t)
	head := p.heads[forkPR]
	target := p.onPull("pull_request_target", forkPR)
	refused := []outcome{
		p.run(target, with{"head": head.String()}),
		p.run(target, with{"head": "refs/pull/6/head", "pr": "false"}),
		p.run(target, with{"head": head.String(), "command": "attribute", "results": p.results()}),
		p.run(p.afterRun("pull_request", "stranger/perf", "patch-1", head, p.listing(head)), with{"head": head.Short()}),
	}
	p.run(target, with{"head": p.recent[1].String(), "pr": "false"}).wantQueue(p.recent[1:]...)
	p.checkOutFork()
	for _, o := range append(refused, p.run(target, with{"source": "git", "pr": "false"})) {
		o.wantStatus(2)
		o.wantOutputs(with{"listing": "", "matrix": ""})
		wantText(t, o.log, "only a pull_request event may queue")
	}
}

func TestIgnoredRepoIsToldAndSourceGitReadsIt(t *testing.T) {
	p := newProject(t)
	e := p.afterReplacedRun()
	p.checkOutFork()
	wantText(t, p.run(e, with{"repo": "."}).summary, "[!WARNING]", "source: git")

	before := p.github.Count("POST /graphql")
	p.run(e, with{"repo": ".", "source": "git"}).wantQueue(p.recent...)
	if n := p.github.Count("POST /graphql") - before; n != 0 {
		t.Errorf("%d queries about history", n)
	}
}

func TestBaseBranchMayShareItsNameWithATag(t *testing.T) {
	p := newProject(t)
	p.repo.SetRef("refs/tags/main", p.old[1])
	o := p.run(p.onPull("pull_request_target", forkPR), with{"pr": "false"})
	o.wantQueue(p.recent...)
	wantText(t, o.log, "Head      main (")
}

func TestBaseIsNotTakenFromAStaleCheckout(t *testing.T) {
	p := newProject(t)
	e := p.onPull("pull_request", ownPR)
	p.checkOut(e, true)
	testkit.Git(t, p.workspace, "update-ref", "refs/remotes/origin/main", p.recent[2].String())
	o := p.run(e, with{"pr": "false", "source": "git", "budget": "none"})
	o.wantQueue(p.recent...)
	wantText(t, o.log, "Head      main (")
}
