//go:build act

package action

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestActBotWorkflow(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.github.AddIssue(fakegithub.Issue{Number: issue, Body: p.listing()})
	p.runDocumented(p.onComment(issue, fakegithub.Maintainer, "/perfprune"), "bot.yml").wantSuccess(t)
	p.wantAnswer(issue, "3 of 5 commits kept", "eyes", "rocket")

	run := p.github.AddRun(fakegithub.Run{Commit: p.recent[0], Jobs: []fakegithub.Job{{Log: p.listing(p.heads[forkPR])}}})
	command := "Please:\n/perfprune " + p.github.Link("actions/runs/%d", run.ID)
	p.runDocumented(p.onComment(forkPR, fakegithub.Maintainer, command), "bot.yml")
	p.wantAnswer(forkPR, "4 of 6 commits kept", "eyes", "rocket")
}
