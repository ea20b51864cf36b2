package action

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// markerBenchmark has two metrics. The file slow-put or slow-get makes one of them 50% slower. It
// also tries to pass workflow commands to the runner.
const markerBenchmark = `#!/bin/sh
echo "::error::from the benchmark"; echo "  ::add-mask::1 ##[error]from the benchmark" >&2
[ -z "$SAVED" ] || echo "$PERFPRUNE_COMMIT" >>"$SAVED/ran"
[ ! -f broken ] || exit 1
if [ -f slow-put ]; then put=150; else put=100; fi
if [ -f slow-get ]; then get=60; else get=40; fi
echo "BenchmarkPut 1000 $put ns/op"
echo "BenchmarkGet 1000 $get ns/op"
`

// nightly has the inputs of docs/workflows/nightly.yml.
var nightly = with{"command": "run", "benchmark": "./bench.sh", "store": "branch:perf-results", "notify": "true", "fail-on-regression": "true"}

func (inputs with) and(more with) with {
	all := maps.Clone(inputs)
	maps.Copy(all, more)
	return all
}

// newBenchmarkedProject is a project whose main has bench.sh.
func newBenchmarkedProject(t *testing.T) *project {
	p := newProject(t)
	p.merge(10, "Add a benchmark", testkit.Write("bench.sh", markerBenchmark), testkit.Chmod("bench.sh", 0o100755))
	return p
}

// merge squashes a pull request into main.
func (p *project) merge(number int, title string, changes ...testkit.Option) history.Hash {
	commit := p.repo.Commit(fmt.Sprintf("%s (#%d)", title, number), changes...)
	p.recent = append([]history.Hash{commit}, p.recent...)
	p.github.AddPull(fakegithub.Pull{Number: number, Head: commit, Landed: commit})
	return commit
}

// propose opens a pull request, from a fork if one is named.
func (p *project) propose(number int, fork string, changes ...testkit.Option) {
	p.openPull(fakegithub.Pull{Number: number, Branch: fmt.Sprint("change-", number), Fork: fork}, changes...)
}

// onFreshMachine checks an event out in a new workspace.
func (p *project) onFreshMachine(e trigger) trigger {
	p.workspace = p.t.TempDir()
	p.checkOut(e, true)
	return e
}

func (p *project) night(inputs with) outcome {
	p.t.Helper()
	return p.run(p.onFreshMachine(p.onMain("schedule", nil)), inputs)
}

// botComments returns perfprune's comments on all threads, by thread.
func (p *project) botComments() map[int][]string {
	comments := map[int][]string{}
	for thread := range 50 {
		for _, c := range p.github.Comments(thread) {
			if c.Author == fakegithub.ActionsBot {
				comments[thread] = append(comments[thread], c.Body)
			}
		}
	}
	return comments
}

// wantOnlyComments checks that these threads have one comment each, with that text, and no other has any.
func (p *project) wantOnlyComments(want map[int]string) {
	p.t.Helper()
	got := p.botComments()
	if !maps.EqualFunc(got, want, func(bodies []string, text string) bool { return len(bodies) == 1 && strings.Contains(bodies[0], text) }) {
		p.t.Fatalf("want the comments %v, got %v", want, got)
	}
}

// liveThroughNights takes a nightly through a whole life. Night runs it on a fresh checkout.
func liveThroughNights(p *project, night func() (red bool, summary, log string)) {
	t := p.t
	expect := func(what string, wantRed bool, headline string, comments map[int]string) {
		t.Helper()
		red, summary, log := night()
		if red != wantRed || !strings.Contains(summary, headline) || strings.Contains(summary, "[!WARNING]") {
			t.Fatalf("%s: red is %v, and the summary is:\n%s\nthe log:\n%s", what, red, summary, log)
		}
		p.wantOnlyComments(comments)
	}
	const caused, accepted, fixed = "caused a performance regression", "regression is accepted", "regression is fixed"
	expect("a quiet night", false, "No new regression", nil)

	p.merge(11, "Rename a field")
	p.merge(12, "Check every key", testkit.Write("slow-put", ""))
	p.merge(13, "Add a test")
	expect("a slowdown", true, "1 new regression", map[int]string{12: caused})
	first := p.botComments()[12][0]
	wantText(t, first, "BenchmarkPut", "+50.0%", "/actions/runs/", "perfprune run ", "-- ./bench.sh", "perf-accepted")

	p.merge(14, "Mend a comment")
	expect("the next night", false, "No new regression, 1 open regression", map[int]string{12: first})

	p.repo.Tag("v1.1.0")
	p.merge(15, "Start on the next release")
	expect("after a release", false, "No new regression, 1 open regression", map[int]string{12: first})

	p.github.AddLabel(12, "perf-accepted")
	p.merge(16, "Mend another comment")
	expect("accepted", false, "No new regression, 1 accepted regression", map[int]string{12: accepted})

	p.merge(17, "Copy each value", testkit.Write("slow-get", ""))
	p.merge(18, "Add another test")
	expect("another slowdown", true, "1 new regression", map[int]string{12: accepted, 17: caused})

	p.merge(19, "Share the values", testkit.Remove("slow-get"))
	p.merge(20, "Reword")
	expect("fixed", false, "No new regression, 1 fixed regression", map[int]string{12: accepted, 17: fixed})
	wantText(t, p.botComments()[17][0], "#19", "Share the values")
}

func TestANightlysWholeLife(t *testing.T) {
	testkit.SkipIfShort(t)
	p := newBenchmarkedProject(t)
	liveThroughNights(p, func() (bool, string, string) {
		o := p.night(nightly.and(with{"GITHUB_RUN_ID": "77"}))
		return o.status != 0, o.summary, o.log
	})

	p.workspace = t.TempDir() // the other commands need no checkout
	e := p.onMain("schedule", nil)
	o := p.run(e, with{"command": "attribute", "results": "branch:perf-results", "baseline": "v1.0.0"})
	o.wantStatus(0)
	wantText(t, o.summary, "BenchmarkPut", "Check every key")
	unmeasured := p.merge(21, "Add a feature")
	p.run(p.onMain("schedule", nil), with{"measured": "branch:perf-results", "baseline": "#19"}).wantQueue(unmeasured)
	o = p.run(e, with{"measured": "branch:perf-result"})
	o.wantStatus(2)
	wantText(t, o.log, "origin has no branch perf-result")
}

func TestRunsOutputsAndAnnotations(t *testing.T) {
	p := newBenchmarkedProject(t)
	withPull := p.merge(11, "Check every key", testkit.Write("slow-put", ""))
	pushed := p.repo.Commit("Copy each value", testkit.Write("slow-get", ""))
	p.recent[0] = pushed
	o := p.night(nightly.and(with{"comment": "7", "build": "true " + fakegithub.Token + "\n\n[ -f bench.sh ] || true"}))
	o.wantStatus(1)
	o.wantOutputs(with{"regressions": "2", "listing": ""})
	wantText(t, o.outputs["culprits"], fmt.Sprintf(`{"sha":"%s","pr":11}`, withPull), fmt.Sprintf(`{"sha":"%s","pr":null}`, pushed))
	wantText(t, o.log, "\nrun 2: ", "::error title=perfprune::New regression in "+withPull.Short()+" Check every key (#11): BenchmarkPut +50.0%25")
	wantText(t, o.summary, "Copy each value")
	wantText(t, readFile(t, o.outputs["report"]), `"state": "new"`)
	p.wantOnlyComments(map[int]string{11: "--build 'true ***\n", issue: "Copy each value"})
}

func TestTheBenchmarkGetsNoTokenAndGivesNoCommand(t *testing.T) {
	testkit.SkipIfShort(t)
	p := newBenchmarkedProject(t)
	p.merge(11, "Break it", testkit.Write("broken", ""))
	env := filepath.Join(t.TempDir(), "env")
	for _, script := range []string{"./bench.sh", "./bench.sh; exit 1", "echo ::error::from the benchmark"} {
		o := p.night(nightly.and(with{"benchmark": script, "build": "env >" + env, "GH_TOKEN": "another-secret-token"}))
		if o.status == 0 || !strings.Contains(o.log, "from the benchmark") {
			t.Errorf("%s: status %d; the log:\n%s", script, o.status, o.log)
		}
		if command := regexp.MustCompile(`(?m)^\s*::(error|add-mask)::|##\[`).FindString(o.log); command != "" {
			t.Errorf("%s: the log has %q:\n%s", script, command, o.log)
		}
	}
	if seen := readFile(t, env); regexp.MustCompile(`-token|GITHUB_OUTPUT|STEP_SUMMARY`).MatchString(seen) || !strings.Contains(seen, "GITHUB_SHA") {
		t.Errorf("the build saw:\n%s", seen)
	}
	p.wantOnlyComments(map[int]string{11: "broke the benchmark"})
	if strings.Contains(p.botComments()[11][0], "from the benchmark") {
		t.Error("a comment quotes the log")
	}
}

func TestRunSaysWhatIsWrongWithTheCheckout(t *testing.T) {
	testkit.SkipIfShort(t)
	p := newBenchmarkedProject(t)
	p.propose(30, "")
	for _, e := range []trigger{p.onMain("schedule", nil), p.onPull("pull_request", 30)} {
		p.workspace = t.TempDir()
		p.checkOut(e, false)
		o := p.run(e, nightly)
		o.wantStatus(3)
		wantText(t, o.log, "`fetch-depth: 0`")
	}
	for key, value := range map[string]string{
		"http." + p.github.URL + "/.extraheader":      "AUTHORIZATION: basic eDp5",
		"includeIf.gitdir:/work/.git.path":            "/runner/temp/git-credentials-1.config",
		"url.http://me:secret@127.0.0.1:9/.insteadOf": "http://127.0.0.1:9/",
		"remote.mirror.pushurl":                       "http://ghp_secret@127.0.0.1:9/o/r",
		"remote.upstream.url":                         "http://me:secret@127.0.0.1:9/o/r",
	} {
		e := p.onFreshMachine(p.onMain("schedule", nil))
		testkit.Git(t, p.workspace, "config", key, value)
		wantText(t, p.run(e, nightly).summary, "persist-credentials: false")
	}
}

func TestARefusedPushFailsTheStepAfterTheReport(t *testing.T) {
	p := newBenchmarkedProject(t)
	o := p.night(nightly.and(with{"token": fakegithub.ReadOnlyToken}))
	o.wantStatus(3)
	wantText(t, o.summary, "No new regression", "contents: write", ".perfprune/branches/perf-results")
	if status := testkit.Git(t, p.workspace, "status", "--porcelain"); status != "" {
		t.Errorf("the checkout has changed: %s", status)
	}
	p.run(p.onMain("schedule", nil), nightly).wantStatus(0)
	if jobs := p.repo.Git("ls-tree", "--name-only", "perf-results:jobs"); strings.Count(jobs, ".json") != 2 {
		t.Errorf("the branch has %s", jobs)
	}
}

func TestACancelledJobPushesWhatItHas(t *testing.T) {
	p := newBenchmarkedProject(t)
	notes := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	p.ctx = ctx
	go func() {
		for _, err := os.Stat(notes + "/second"); err != nil && ctx.Err() == nil; _, err = os.Stat(notes + "/second") {
			time.Sleep(5 * time.Millisecond)
		}
		cancel()
	}()
	o := p.night(nightly.and(with{"benchmark": fmt.Sprintf("./bench.sh; cd %s; mkdir first || { touch second; sleep 600; }", notes)}))
	if o.status == 0 || p.repo.Git("grep", "-h", "-c", `"succeeded"`, "perf-results") != "1" {
		t.Errorf("status %d; the log:\n%s", o.status, o.log)
	}
}

func TestTheTokenIsNotSentToAnOriginOnAnotherServer(t *testing.T) {
	testkit.SkipIfShort(t)
	p := newBenchmarkedProject(t)
	elsewhere := fakegithub.New(t, p.repo.Dir, fakegithub.Options{Private: true}) // it would accept the token
	e := p.onFreshMachine(p.onMain("schedule", nil))
	testkit.Git(t, p.workspace, "remote", "set-url", "origin", elsewhere.URL+"/"+elsewhere.Repository)
	o := p.run(e, nightly)
	o.wantStatus(3)
	wantText(t, o.log, "authentication required")

	withCredentials := strings.Replace(elsewhere.URL, "://", "://me:"+fakegithub.UserToken+"@", 1)
	testkit.Git(t, p.workspace, "remote", "set-url", "origin", withCredentials+"/"+elsewhere.Repository)
	p.run(e, nightly).wantStatus(0)

	testkit.Git(t, p.workspace, "remote", "set-url", "origin", "git@127.0.0.1:"+p.github.Repository+".git")
	p.run(e, nightly).wantStatus(0)
}

func TestOnlyThePullRequestEventRunsUnmergedCode(t *testing.T) {
	testkit.SkipIfShort(t)
	p := newBenchmarkedProject(t)
	p.propose(30, "")
	saved := t.TempDir()
	inputs := with{"command": "run", "benchmark": "./bench.sh", "SAVED": saved}
	for _, c := range []struct {
		event trigger
		more  with
	}{
		{p.onPull("pull_request_target", 30), nil},
		{p.onPull("pull_request_target", 30), with{"source": "git"}},
		{p.onPull("pull_request_target", 30), with{"source": "git", "pr": "false", "head": p.heads[30].String()}},
		{p.onPull("pull_request_review", 30), nil},
		{p.afterRun("pull_request", p.github.Repository, "change-30", p.heads[30], ""), nil},
		{p.push("change-30", p.heads[30]), nil},
		{p.onMain("workflow_dispatch", nil), with{"pr": "30"}},
	} {
		p.onFreshMachine(c.event)
		testkit.Git(t, p.workspace, "fetch", "-q", p.repo.Dir, "refs/pull/30/head:refs/pull/30/head")
		o := p.run(c.event, inputs.and(c.more))
		if o.status != 2 || !strings.Contains(o.log, "pull_request event") || readFile(t, saved+"/ran") != "" {
			t.Errorf("%s with %v: status %d; the log:\n%s", c.event.name, c.more, o.status, o.log)
		}
	}

	p.run(p.onFreshMachine(p.push("main", p.recent[0])), inputs).wantStatus(0)
	p.wantOnlyComments(nil)
}

func TestAPullRequestsComparison(t *testing.T) {
	p := newBenchmarkedProject(t)
	p.propose(30, "", testkit.Write("slow-put", ""))
	e := p.onFreshMachine(p.onPull("pull_request", 30))
	o := p.run(e, nightly)
	o.wantStatus(1)
	o.wantOutputs(with{"regressions": "1", "culprits": "[]"})
	p.wantOnlyComments(map[int]string{30: "1 metric got worse\n"})
	wantText(t, p.botComments()[30][0], "BenchmarkPut", "+50.0%", "BenchmarkGet")

	p.github.AddLabel(30, "perf-accepted")
	o = p.run(e, nightly)
	o.wantStatus(0)
	o.wantOutputs(with{"regressions": "0"})
	p.wantOnlyComments(map[int]string{30: "which is accepted"})
}

func TestAHeadWithoutTheFixDoesNotUndoIt(t *testing.T) {
	testkit.SkipIfShort(t)
	p := newBenchmarkedProject(t)
	slow := p.merge(11, "Check every key", testkit.Write("slow-put", ""))
	earlier := p.onMain("schedule", nil)
	p.night(nightly).wantStatus(1)
	p.merge(12, "Check each key once", testkit.Remove("slow-put"))
	p.night(nightly).wantStatus(0)
	p.wantOnlyComments(map[int]string{11: "is fixed"})

	p.run(p.onFreshMachine(earlier), nightly) // someone re-runs the red job
	p.wantOnlyComments(map[int]string{11: "is fixed"})

	p.repo.Branch("rewritten", slow)
	rewritten := p.onMain("workflow_dispatch", nil)
	rewritten.ref, rewritten.sha = "refs/heads/rewritten", p.repo.Commit("Leave the fix out")
	p.repo.Switch("main")
	wantText(t, p.run(p.onFreshMachine(rewritten), nightly).summary, "1 open regression")
	p.wantOnlyComments(map[int]string{11: "caused a performance regression"})

	p.merge(13, "Reword")
	if summary := p.night(nightly).summary; strings.Contains(summary, "open regression") {
		t.Errorf("main has the fix, and the summary is:\n%s", summary)
	}
	p.wantOnlyComments(map[int]string{11: "is fixed"})
}

func TestACommentIsWithdrawnWhenMoreTurnsOutToBeBetter(t *testing.T) {
	testkit.SkipIfShort(t)
	p := newBenchmarkedProject(t)
	p.merge(11, "Batch more", testkit.Write("slow-put", ""))
	p.night(nightly).wantStatus(1)
	p.repo.Tag("v1.1.0")
	p.merge(12, "Reword")
	corrected := nightly.and(with{"higher-is-better": "BenchmarkPut"})
	p.github.Inject(fakegithub.Fault{Route: "PATCH *", Status: 403})
	wantText(t, p.night(corrected).summary, "#11", "next job")
	p.github.ClearFaults()
	p.night(corrected).wantStatus(0)
	p.wantOnlyComments(map[int]string{11: "no regression after all"})
}
