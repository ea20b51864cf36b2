//go:build act

package action

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// runDocumented runs a workflow of docs/workflows.
func (p *project) runDocumented(e trigger, file string) workflowRun {
	return p.runWorkflow(e, "../../docs/workflows/"+file, nil)
}

// runWorkflow runs a workflow unchanged, with a token that has only the permissions that it names.
func (p *project) runWorkflow(e trigger, file string, standIns map[string]string) workflowRun {
	workflow := readFile(p.t, file)
	who := fakegithub.Identity{Login: fakegithub.ActionsBot, ReadOnly: !strings.Contains(workflow, ": write")}
	for _, permission := range []string{"actions", "contents", "issues", "pull-requests"} {
		if !strings.Contains(workflow, "  "+permission+": ") {
			who.Lacks = append(who.Lacks, permission)
		}
	}
	token := "token-of-" + filepath.Base(file)
	p.github.AddToken(token, who)
	return p.act(e, workflow, token, standIns)
}

// standIn returns a repository with an action that runs a script in each of those folders.
func standIn(t *testing.T, script string, folders ...string) string {
	dir := t.TempDir()
	for _, folder := range folders {
		manifest := fmt.Sprintf("{inputs: {ref: {}}, runs: {using: composite, steps: [{shell: sh, run: %q}]}}\n", script)
		writeFile(t, filepath.Join(dir, folder, "action.yml"), manifest)
	}
	return dir
}

func (r workflowRun) wantSuccess(t *testing.T) {
	t.Helper()
	if r.failed || strings.Contains(r.summary, "[!WARNING]") {
		t.Fatalf("the workflow failed or warned:\n%s", r.log)
	}
}

// wantBenchmarked checks the commits that have been noted in $SAVED/ran, in any order and however often.
func (r workflowRun) wantBenchmarked(t *testing.T, commits ...history.Hash) {
	t.Helper()
	var want []string
	for _, hash := range commits {
		want = append(want, hash.String())
	}
	got := strings.Fields(readFile(t, filepath.Join(r.saved, "ran")))
	got = slices.Compact(slices.Sorted(slices.Values(got)))
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("benchmarked %v, want %v; the log:\n%s", got, want, r.log)
	}
}

func TestActNightlyWorkflow(t *testing.T) {
	t.Parallel()
	p := newBenchmarkedProject(t)
	liveThroughNights(p, func() (bool, string, string) {
		run := p.runDocumented(p.onFreshMachine(p.onMain("schedule", nil)), "nightly.yml")
		return run.failed, run.summary, run.log
	})
}

func TestActNightlyListingWorkflow(t *testing.T) {
	t.Parallel()
	p := newBenchmarkedProject(t)
	p.merge(11, "List the commits", testkit.Write("list-commits.sh", "#!/bin/sh\ngit log --oneline\n"), testkit.Chmod("list-commits.sh", 0o100755))
	run := p.runDocumented(p.onFreshMachine(p.onMain("schedule", nil)), "nightly-listing.yml")
	run.wantSuccess(t)
	run.wantBenchmarked(t, append(p.old[:1:1], p.recent...)...)
}

func TestActPullRequestWorkflow(t *testing.T) {
	t.Parallel()
	p := newBenchmarkedProject(t)
	p.propose(30, "", testkit.Write("slow-put", ""))
	run := p.runDocumented(p.onFreshMachine(p.onPull("pull_request", 30)), "pull-request.yml")
	run.wantBenchmarked(t, p.recent[0], p.testMerges[30])
	p.wantOnlyComments(map[int]string{30: "+50.0%"})
	if !run.failed {
		t.Errorf("a slower pull request passed:\n%s", run.log)
	}

	command := p.github.AddComment(30, fakegithub.Maintainer, "/perfprune accept")
	p.runDocumented(p.onMain("issue_comment", p.github.CommentEvent(command)), "bot.yml").wantSuccess(t)
	p.runDocumented(p.onFreshMachine(p.onPull("pull_request", 30)), "pull-request.yml").wantSuccess(t)
	wantText(t, p.botComments()[30][0], "which is accepted")
}

func TestActForkWorkflows(t *testing.T) {
	t.Parallel()
	p := newBenchmarkedProject(t)
	p.propose(30, "stranger/perf", testkit.Write("slow-put", ""))
	first := p.runDocumented(p.onFreshMachine(p.onPull("pull_request", 30)), "forks.yml")
	if !first.failed || strings.Contains(first.summary, "[!WARNING]") {
		t.Errorf("the workflow must fail, without a warning:\n%s", first.log)
	}
	p.wantOnlyComments(nil)

	p.workspace = t.TempDir()
	second := p.runDocumented(p.afterRun("pull_request", "stranger/perf", "change-30", p.heads[30], first.log), "forks-comment.yml")
	second.wantSuccess(t)
	second.wantBenchmarked(t)
	p.wantOnlyComments(map[int]string{30: "+50.0%"})
}

func TestActMatrixWorkflow(t *testing.T) {
	t.Parallel()
	p := newBenchmarkedProject(t)
	run := p.runDocumented(p.onFreshMachine(p.onMain("schedule", nil)), "matrix.yml")
	run.wantSuccess(t)
	run.wantBenchmarked(t)

	p.repo.Clock = time.Now().Add(-12 * time.Hour)
	p.merge(11, "Shard the cache")
	p.merge(12, "Check every key", testkit.Write("slow-put", ""))
	p.repo.Tag("v1.1.0")
	p.merge(13, "Reword", testkit.Write("docs/guide.txt", "text"))
	run = p.runDocumented(p.onFreshMachine(p.onMain("schedule", nil)), "matrix.yml")
	run.wantBenchmarked(t, p.recent[1:4]...)
	wantText(t, run.summary, "No new regression", "1 new regression", "Check every key")
	if !run.failed {
		t.Errorf("a slower commit passed:\n%s", run.log)
	}
}
