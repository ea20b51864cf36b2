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

// runDocumented runs a workflow of docs/workflows, with a token that has only the permissions
// that the file names.
func (p *project) runDocumented(e trigger, file string, standIns map[string]string) workflowRun {
	workflow := readFile(p.t, filepath.Join("../../docs/workflows", file))
	who := fakegithub.Identity{Login: fakegithub.ActionsBot, ReadOnly: !strings.Contains(workflow, ": write\n")}
	for _, permission := range []string{"actions", "contents", "issues", "pull-requests"} {
		if !strings.Contains(workflow, "  "+permission+": ") {
			who.Lacks = append(who.Lacks, permission)
		}
	}
	p.github.AddToken("token-of-"+file, who)
	return p.act(e, workflow, "token-of-"+file, standIns)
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

// wantBenchmarked checks the commits that have been noted in $SAVED/ran, in any order.
func (r workflowRun) wantBenchmarked(t *testing.T, commits ...history.Hash) {
	t.Helper()
	var want []string
	for _, hash := range commits {
		want = append(want, hash.String())
	}
	got := strings.Fields(readFile(t, filepath.Join(r.saved, "ran")))
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("benchmarked %v, want %v; the log:\n%s", got, want, r.log)
	}
}

// benchScript reads its standard input, as many a benchmark does. The file "slow" slows it down.
const benchScript = `#!/bin/sh
[ -t 0 ] || cat >/dev/null
git rev-parse HEAD >>"$SAVED/ran"
if [ -f slow ]; then tens=20; else tens=10; fi
for ones in 0 1 2 0 1 2 0 1; do echo "BenchmarkPut 1000 $tens$ones ns/op"; done
`

// commitBenchScript adds the script to the checkout's newest commit only, as a team would.
func (p *project) commitBenchScript() {
	testkit.Git(p.t, p.workspace, "add", p.write("bench.sh", benchScript))
	testkit.Git(p.t, p.workspace, "commit", "--quiet", "--message", "Add a benchmark")
}

func TestActNightlyWorkflow(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e := p.onMain("schedule", nil)
	p.checkOut(e, true)
	p.write("list-commits.sh", "#!/bin/sh\ngit log --oneline $GITHUB_SHA\n")
	p.commitBenchScript()
	run := p.runDocumented(e, "nightly.yml", nil)
	run.wantSuccess(t)
	run.wantBenchmarked(t, p.recent...)
}

func TestActMatrixWorkflow(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("bench.sh", "#!/bin/sh\ncat checked-out >>\"$SAVED/ran\"\n")
	checkout := map[string]string{"actions/checkout@v6": standIn(t, `rm bench.sh; echo "${{ inputs.ref }}" >checked-out`, ".")}
	run := p.runDocumented(p.onMain("schedule", nil), "matrix.yml", checkout)
	run.wantSuccess(t)
	if strings.Contains(run.log, "bench.sh") { // act would run an empty matrix once
		t.Errorf("the guard let an empty matrix pass:\n%s", run.log)
	}

	p.repo.Clock = time.Now().Add(-24 * time.Hour)
	code := []history.Hash{p.repo.Commit("Shard the cache"), p.repo.Commit("Pool the buffers")}
	e := p.onMain("schedule", nil)
	e.sha = p.repo.Commit("Reword", testkit.Write("docs/guide.txt", "text"))
	run = p.runDocumented(e, "matrix.yml", checkout)
	run.wantSuccess(t)
	run.wantBenchmarked(t, code...)
}

func TestActPullRequestAndForkWorkflows(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for range 3 {
		p.repo.Commit("One too many for the budget")
	}
	first := p.runDocumented(p.onPull("pull_request", forkPR), "pull-request.yml", nil)
	first.wantSuccess(t)
	p.wantComment(outcome{t: t, log: first.log}, 0)

	e := p.afterRun("pull_request", "stranger/perf", "patch-1", p.heads[forkPR], first.log)
	second := p.runDocumented(e, "forks.yml", nil)
	p.runDocumented(p.onPull("pull_request", ownPR), "pull-request.yml", nil).wantSuccess(t)
	for _, thread := range []int{forkPR, ownPR} {
		comments := p.github.Comments(thread)
		if len(comments) != 1 {
			t.Fatalf("#%d has %d comments; the log:\n%s", thread, len(comments), second.log)
		}
		wantText(t, comments[0].Body, "under-test", "6 of 7 commits kept", "1 deferred")
	}
}

func TestActAttributeWorkflow(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	culprit := p.repo.Commit("Check every key (#8)", testkit.Write("slow", ""))
	later := []history.Hash{p.repo.Commit("Rename a field (#9)"), p.repo.Commit("Add a test (#10)")}
	e := p.onMain("schedule", nil)
	e.sha = later[1]
	p.checkOut(e, true)
	p.commitBenchScript()
	run := p.runDocumented(e, "attribute.yml", map[string]string{"actions/cache@v4": standIn(t, ":", "restore", "save")})
	run.wantBenchmarked(t, slices.Concat(p.old[:1], p.recent, later, []history.Hash{culprit})...)
	_, finding, _ := strings.Cut(run.summary, "--fail-on-regression")
	if wantText(t, finding, "BenchmarkPut", "Check every key"); !run.failed || strings.Contains(finding, "Rename a field") {
		t.Errorf("the workflow must fail, and blame one commit:\n%s", run.log)
	}
}
