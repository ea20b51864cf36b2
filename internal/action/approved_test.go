package action

import (
	"fmt"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// pushToFork adds a commit on top of parent to the fork's pull request, as its author can at any
// time. GitHub has not made the new test merge yet.
func (p *project) pushToFork(parent history.Hash) history.Hash {
	p.repo.Branch("pushed", parent)
	head := p.repo.Commit("Code that no one approved (#6)")
	p.repo.Switch("main")
	p.repo.SetRef("refs/pull/6/head", head)
	p.github.AddPull(fakegithub.Pull{Number: forkPR, Branch: "patch-1", Fork: "stranger/perf", Head: head})
	return head
}

func TestPushAfterTheEventIsNotQueued(t *testing.T) {
	testkit.SkipIfShort(t)
	for _, checkout := range []string{"no", "default", "whole", "the new head"} {
		for _, forced := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s checkout, forced push %v", checkout, forced), func(t *testing.T) {
				p := newProject(t)
				e, approved := p.onPull("pull_request", forkPR), p.heads[forkPR]
				if checkout != "no" {
					p.checkOut(e, checkout != "default")
				}
				parent := approved
				if forced {
					parent = p.recent[0]
				}
				pushed := p.pushToFork(parent)
				inputs := with{"budget": "none"}
				if checkout == "the new head" {
					testkit.Git(t, p.workspace, "fetch", "--quiet", p.repo.Dir, "+refs/pull/6/head:refs/pull/6/head")
					testkit.Git(t, p.workspace, "checkout", "--quiet", pushed.String())
					inputs["repo"] = "."
				}
				want := append([]history.Hash{approved}, p.recent...)
				p.run(e, inputs).wantQueue(want...)

				inputs["keep"], inputs["listing"] = "#6", p.write("commits.txt", p.listing(pushed, approved))
				p.run(e, inputs).wantQueue(want...)

				inputs["listing"] = p.write("pulls.txt", "#6\n")
				p.run(e, inputs).wantQueue(approved)
				inputs["pr"] = "false"
				p.run(e, inputs).wantQueue(approved)
			})
		}
	}
}

func TestBaseChangedAfterTheEventIsNotQueued(t *testing.T) {
	for _, name := range []string{"pull_request", "pull_request_target", "pull_request_review"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			e, head := p.onPull(name, forkPR), p.heads[forkPR]
			p.github.AddPull(fakegithub.Pull{Number: forkPR, Branch: "patch-1", Fork: "stranger/perf", Head: head, Base: "topic"})
			want := p.recent
			if name == "pull_request" {
				want = append([]history.Hash{head}, want...)
			}
			p.run(e, with{"budget": "none"}).wantQueue(want...)
		})
	}
}

func TestEventsWithSecretsReportOnTheEventsCommit(t *testing.T) {
	p := newProject(t)
	e := p.onPull("pull_request_target", forkPR)
	p.pushToFork(p.heads[forkPR])
	o := p.run(e, nil)
	o.wantQueue(p.recent...)
	wantText(t, o.log, p.heads[forkPR].Short())
}

func TestTestMergeIsNullOrMadeAgain(t *testing.T) {
	for _, madeAgain := range []bool{false, true} {
		t.Run(fmt.Sprint("made again ", madeAgain), func(t *testing.T) {
			p := newProject(t)
			e, head, old := p.onPull("pull_request", ownPR), p.heads[ownPR], p.testMerges[ownPR]
			e.payload["pull_request"].(fakegithub.Object)["merge_commit_sha"] = nil
			pull := fakegithub.Pull{Number: ownPR, Branch: "topic", Head: head}
			if madeAgain {
				p.repo.Branch("scratch", p.recent[0])
				pull.TestMerge = p.repo.Merge("topic", fmt.Sprintf("Merge %s into %s", head, p.recent[0]))
			}
			p.github.AddPull(pull)
			inputs := with{"budget": "none", "listing": p.write("commits.txt", p.listing(old))}
			p.run(e, inputs).wantQueue(append([]history.Hash{head}, p.recent...)...)

			// Here no event names the old merge, so it has to be recognised by its form.
			o := p.run(p.afterRun("pull_request", p.github.Repository, "topic", head, p.listing(old)), nil)
			o.wantQueue(p.recent...)
			wantText(t, o.log, "1 under-test")

			e.sha = history.Hash{1} // GitHub no longer has the event's merge
			p.run(e, with{"budget": "none"}).wantQueue(append([]history.Hash{head}, p.recent...)...)
		})
	}
}

func TestMergeAfterTheEventLeavesItsCommitUnderTest(t *testing.T) {
	p := newProject(t)
	e, head := p.onPull("pull_request", ownPR), p.heads[ownPR]
	landed := p.repo.Commit("Work on topic (#5)")
	p.github.AddPull(fakegithub.Pull{Number: ownPR, Branch: "topic", Head: head, Landed: landed})
	p.run(e, with{"budget": "none"}).wantQueue(append([]history.Hash{head, landed}, p.recent...)...)

	closed := p.onPull("pull_request", ownPR)
	closed.ref, closed.sha = "refs/heads/main", landed
	p.run(closed, with{"budget": "none"}).wantQueue(append([]history.Hash{landed}, p.recent...)...)
}
