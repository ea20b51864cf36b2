//go:build act

package action

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
)

// runReleased runs a workflow that an earlier release documented. Users have copied those, so they
// must keep working, and the files in testdata/released must not be edited.
func (p *project) runReleased(e trigger, file string, standIns map[string]string) workflowRun {
	return p.runWorkflow(e, "testdata/released/"+file, standIns)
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

func TestActReleasedNightlyWorkflow(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e := p.onMain("schedule", nil)
	p.checkOut(e, true)
	p.write("list-commits.sh", "#!/bin/sh\ngit log --oneline $GITHUB_SHA\n")
	p.commitBenchScript()
	run := p.runReleased(e, "nightly.yml", nil)
	run.wantSuccess(t)
	run.wantBenchmarked(t, p.recent...)
}

func TestActReleasedMatrixWorkflow(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("bench.sh", "#!/bin/sh\ncat checked-out >>\"$SAVED/ran\"\n")
	checkout := map[string]string{"actions/checkout@v6": standIn(t, `rm bench.sh; echo "${{ inputs.ref }}" >checked-out`, ".")}
	run := p.runReleased(p.onMain("schedule", nil), "matrix.yml", checkout)
	run.wantSuccess(t)
	if strings.Contains(run.log, "bench.sh") { // act would run an empty matrix once
		t.Errorf("the guard let an empty matrix pass:\n%s", run.log)
	}

	p.repo.Clock = time.Now().Add(-24 * time.Hour)
	code := []history.Hash{p.repo.Commit("Shard the cache"), p.repo.Commit("Pool the buffers")}
	e := p.onMain("schedule", nil)
	e.sha = p.repo.Commit("Reword", testkit.Write("docs/guide.txt", "text"))
	run = p.runReleased(e, "matrix.yml", checkout)
	run.wantSuccess(t)
	run.wantBenchmarked(t, code...)
}

func TestActReleasedPullRequestAndForkWorkflows(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for range 3 {
		p.repo.Commit("One too many for the budget")
	}
	first := p.runReleased(p.onPull("pull_request", forkPR), "pull-request.yml", nil)
	first.wantSuccess(t)
	p.wantComment(outcome{t: t, log: first.log}, 0)

	e := p.afterRun("pull_request", "stranger/perf", "patch-1", p.heads[forkPR], first.log)
	second := p.runReleased(e, "forks.yml", nil)
	p.runReleased(p.onPull("pull_request", ownPR), "pull-request.yml", nil).wantSuccess(t)
	for _, thread := range []int{forkPR, ownPR} {
		comments := p.github.Comments(thread)
		if len(comments) != 1 {
			t.Fatalf("#%d has %d comments; the log:\n%s", thread, len(comments), second.log)
		}
		wantText(t, comments[0].Body, "under-test", "6 of 7 commits kept", "1 deferred")
	}
}

func TestActReleasedAttributeWorkflow(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	culprit := p.repo.Commit("Check every key (#8)", testkit.Write("slow", ""))
	later := []history.Hash{p.repo.Commit("Rename a field (#9)"), p.repo.Commit("Add a test (#10)")}
	e := p.onMain("schedule", nil)
	e.sha = later[1]
	p.checkOut(e, true)
	p.commitBenchScript()
	run := p.runReleased(e, "attribute.yml", map[string]string{"actions/cache@v4": standIn(t, ":", "restore", "save")})
	run.wantBenchmarked(t, slices.Concat(p.old[:1], p.recent, later, []history.Hash{culprit})...)
	_, finding, _ := strings.Cut(run.summary, "--fail-on-regression")
	if wantText(t, finding, "BenchmarkPut", "Check every key"); !run.failed || strings.Contains(finding, "Rename a field") {
		t.Errorf("the workflow must fail, and blame one commit:\n%s", run.log)
	}
}
