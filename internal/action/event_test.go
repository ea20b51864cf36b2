package action

import (
	"path/filepath"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestAMissingPayloadIsNoObstacleWhereTheVariablesSayEnough(t *testing.T) {
	for _, name := range []string{"schedule", "workflow_dispatch with an issue", "push that lands a pull request", "push to the branch of a pull request"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			s := scenarios[name](p)
			inputs := with{"GITHUB_EVENT_PATH": filepath.Join(t.TempDir(), "event.json")}
			for input, value := range s.inputs {
				inputs[input] = value
			}
			o := p.run(s.event, inputs)
			o.wantStatus(0)
			o.wantQueue(s.queue...)
			p.wantComment(o, s.thread)
		})
	}
}

func TestWithoutAPayloadTheDefaultBranchIsNotTakenForATopic(t *testing.T) {
	p := newProject(t)
	p.github.AddPull(fakegithub.Pull{Number: 8, Branch: "main", Base: "topic", Head: p.recent[1]})
	o := p.run(p.push("main", p.recent[1]), with{"GITHUB_EVENT_PATH": "missing.json"})
	o.wantQueue(p.recent[1:]...)
	p.wantComment(o, 0)
}

func TestAMissingPayloadIsRefusedWhereTrustDependsOnIt(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"pull_request", "pull_request_target", "pull_request_review", "workflow_run", "merge_group", "issue_comment", "deployment"} {
		for _, path := range []string{"missing.json", ""} {
			o := p.run(p.onPull(name, forkPR), with{"GITHUB_EVENT_PATH": path})
			o.wantStatus(2)
			wantText(t, o.log, "GITHUB_EVENT_PATH names no file", name, "toJSON(github.event)")
			o.wantOutputs(with{"listing": ""})
		}
	}
	if n := p.github.Count(""); n != 0 {
		t.Errorf("%d requests were made", n)
	}
}
