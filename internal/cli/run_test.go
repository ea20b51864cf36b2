//go:build unix

package cli_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// printSpeed is a benchmark with no noise: it prints the number in the commit's file "speed".
const printSpeed = `echo "BenchmarkWork 1 $(cat speed) ns/op"`

// project is a repository whose commit n came from pull request n, with a clone to run in.
type project struct {
	t       *testing.T
	repo    *testkit.Repo
	commits []history.Hash
	// dir holds the clone, the scratch folder and the benchmark's own notes. Its name has a space.
	dir, clone string
}

func newProject(t *testing.T) *project {
	t.Helper()
	testkit.SkipIfShort(t)
	t.Parallel()
	p := &project{t: t, repo: testkit.NewRepo(t), dir: filepath.Join(t.TempDir(), "a project")}
	must(t, os.MkdirAll(filepath.Join(p.dir, "tmp"), 0o777))
	p.commits = append(p.commits, p.repo.Commit("Start", testkit.Write("speed", "1000.5"), testkit.Write("number", "0")))
	p.repo.Tag("v1.0.0")
	return p
}

// grow adds commits up to a number. Speeds has the new speed of those that change it.
func (p *project) grow(to int, speeds map[int]string) {
	for n := len(p.commits); n <= to; n++ {
		changes := []testkit.Option{testkit.Write("number", strconv.Itoa(n))}
		if speed, ok := speeds[n]; ok {
			changes = append(changes, testkit.Write("speed", speed))
		}
		p.commits = append(p.commits, p.repo.Commit(fmt.Sprintf("Change %d (#%[1]d)", n), changes...))
	}
	p.checkOut()
}

// checkOut makes a fresh clone, as a hosted runner does.
func (p *project) checkOut(flags ...string) {
	p.clone = filepath.Join(p.dir, "clone")
	must(p.t, os.RemoveAll(p.clone))
	testkit.Git(p.t, p.dir, slices.Concat([]string{"clone", "-q"}, flags, []string{"file://" + p.repo.Dir, p.clone})...)
}

func (p *project) command(script string, flags ...string) *exec.Cmd {
	args := slices.Concat([]string{"run", "--fail-on-regression", "--format=json", "--store", p.store()}, flags, []string{"--", "sh", "-c", script})
	cmd := exec.Command("perfprune", args...)
	cmd.Dir = p.clone
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + filepath.Join(p.dir, "tmp"), "NOTES=" + p.dir}, testkit.GitEnv...)
	return cmd
}

func (p *project) store() string { return filepath.Join(p.dir, "store") }

type runOutput struct {
	status         int
	stdout, stderr string
	Runs           int
	Reference      struct{ PR int }
	Findings       []struct {
		ID, Kind, State string
		Culprit         *struct{ PR int }
		Suspects        []struct{ PR int }
		FixedBy         *struct{ PR int } `json:"fixed_by"`
	}
	Comparison []struct{ Metric, Verdict string }
	Warnings   []string
}

// run runs one job, and checks that it left the clone as it was, and no scratch files.
func (p *project) run(script string, flags ...string) runOutput {
	p.t.Helper()
	before := p.cloneState()
	out := finish(p.t, p.command(script, flags...))
	if after := p.cloneState(); after != before {
		p.t.Errorf("the clone was\n%s\nand is now\n%s", before, after)
	}
	if left, _ := filepath.Glob(filepath.Join(p.dir, "tmp", "*", "*")); len(left) > 0 {
		p.t.Errorf("left behind: %q", left)
	}
	return out
}

func finish(t *testing.T, cmd *exec.Cmd) (out runOutput) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Error(err)
	}
	out.status, out.stdout, out.stderr = cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()
	if strings.HasPrefix(out.stdout, "{") {
		if err := json.Unmarshal(stdout.Bytes(), &out); err != nil {
			t.Error(err)
		}
	}
	return out
}

func (p *project) cloneState() string {
	return testkit.Git(p.t, p.clone, "status", "--porcelain", "--branch", "--ignored") +
		testkit.Git(p.t, p.clone, "for-each-ref") + testkit.Git(p.t, p.clone, "worktree", "list")
}

// expect checks the exit status, and the findings in the form "new regression #3".
func (out runOutput) expect(t *testing.T, status int, findings ...string) {
	t.Helper()
	var got []string
	for _, f := range out.Findings {
		line := f.State + " " + f.Kind
		if f.Culprit != nil {
			line += fmt.Sprint(" #", f.Culprit.PR)
		} else {
			line += fmt.Sprintf(" among #%d to #%d", f.Suspects[len(f.Suspects)-1].PR, f.Suspects[0].PR)
		}
		if f.FixedBy != nil {
			line += fmt.Sprint(" by #", f.FixedBy.PR)
		}
		got = append(got, line)
	}
	if diff := gocmp.Diff(findings, got); diff != "" || out.status != status {
		t.Errorf("exit status %d, want %d; findings (-want +got):\n%s\n%s", out.status, status, diff, out.stderr)
	}
}

func expectText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (p *project) storedRuns() (n int) {
	s, err := store.Open(p.store())
	must(p.t, err)
	for _, job := range s.Jobs {
		n += len(job.Attempts())
	}
	return n
}

func TestRunThroughALife(t *testing.T) {
	p := newProject(t)
	p.grow(4, nil)
	p.run(printSpeed).expect(t, 0)

	p.grow(12, map[int]string{7: "1200.5", 10: "1500.5"})
	out := p.run(printSpeed)
	out.expect(t, 1, "new regression #7", "new regression #10")
	if out.Reference.PR != 4 {
		t.Errorf("the reference is #%d, and not where the last job ended", out.Reference.PR)
	}
	again := p.run(printSpeed)
	again.expect(t, 1, "new regression #7", "new regression #10")
	if again.Runs != 1 || again.Findings[0].ID != out.Findings[0].ID {
		t.Errorf("the same head again: %+v", again)
	}

	p.repo.Tag("v1.1.0")
	p.grow(16, nil)
	p.run(printSpeed, "--accept", "#7").expect(t, 0, "open regression #10", "accepted regression #7")
	p.grow(20, map[int]string{18: "1200.5"})
	p.run(printSpeed).expect(t, 0, "fixed regression #10 by #18")
	p.grow(21, nil)
	p.run(printSpeed).expect(t, 0)

	measured := exec.Command("perfprune", "prune", "--measured", p.store(), "--baseline", "HEAD~2", "--format=listing")
	measured.Dir = p.clone
	if queue := finish(t, measured); queue.status != 0 || queue.stdout != "" {
		t.Errorf("prune --measured queues %q: %s", queue.stdout, queue.stderr)
	}
}

func TestRunRemembersForOneBenchmarkAndOneQuestion(t *testing.T) {
	p := newProject(t)
	p.grow(4, map[int]string{2: "1100.5"})
	p.run(printSpeed, "--threshold", "20%").expect(t, 0)
	p.run(printSpeed).expect(t, 1, "new regression #2")
	other := p.run(`echo "BenchmarkWork 1 7.5 ns/op"`)
	other.expect(t, 0)
	expectText(t, other.stderr, "1 open regression from another command")
}

func TestRunFollowsUpAKnownStepThatTheEndsContradict(t *testing.T) {
	p := newProject(t)
	p.grow(4, map[int]string{2: "1300.5"})
	p.run(printSpeed).expect(t, 1, "new regression #2")
	p.grow(8, map[int]string{6: "1000.5"})
	p.run(printSpeed, "--threshold=3%").expect(t, 0, "fixed regression #2 by #6") // from the edge again
}

func TestRunCreditsAFixThatWasRewritten(t *testing.T) {
	p := newProject(t)
	p.grow(4, map[int]string{2: "1300.5"})
	p.run(printSpeed).expect(t, 1, "new regression #2")
	p.grow(5, map[int]string{5: "1000.5"})
	p.run(printSpeed).expect(t, 0, "fixed regression #2 by #5")
	p.run(printSpeed, "--head=HEAD~2").expect(t, 0, "open regression #2")

	p.repo.Branch("main", p.commits[4])
	p.commits = p.commits[:5]
	p.grow(7, map[int]string{6: "1000.5"})
	p.run(printSpeed).expect(t, 0, "fixed regression #2 by #6")
}

func TestRunTakesTheUsersWordOnDirection(t *testing.T) {
	p := newProject(t)
	const script = `printf 'metric,value,unit\nscore,%s,points\n' $(cat speed)`
	p.grow(4, map[int]string{2: "700.5"})
	p.run(script, "--lower-is-better=score").expect(t, 0, "new improvement #2")
	p.run(script, "--higher-is-better=score").expect(t, 1, "new regression #2")
}

func TestRunLosesNothingToABadNight(t *testing.T) {
	const script = `[ -e "$NOTES/fail$(cat number)" ] && exit 1; [ -e "$NOTES/dead" ] && exit 1; [ -e "$NOTES/dying" ] && touch "$NOTES/dead"; ` + printSpeed
	note := func(p *project, name string) { must(t, os.WriteFile(filepath.Join(p.dir, name), nil, 0o666)) }
	t.Run("the machine breaks after one run", func(t *testing.T) {
		p := newProject(t)
		p.grow(8, map[int]string{3: "1300.5"})
		note(p, "dying")
		out := p.run(script)
		out.expect(t, 3)
		expectText(t, out.stderr, "has stopped running")
		must(t, errors.Join(os.Remove(filepath.Join(p.dir, "dying")), os.Remove(filepath.Join(p.dir, "dead"))))
		p.run(script).expect(t, 1, "new regression #3")
	})
	t.Run("only the reference fails", func(t *testing.T) {
		p := newProject(t)
		p.grow(2, nil)
		p.run(script).expect(t, 0)
		p.grow(6, map[int]string{3: "1300.5"})
		note(p, "fail2")
		p.run(script).expect(t, 1, "new regression among #2 to #3")
	})
	t.Run("the baseline fails", func(t *testing.T) {
		p := newProject(t)
		p.grow(3, map[int]string{1: "1300.5"})
		note(p, "fail0")
		expectText(t, p.run(script, "--format=text").stdout, "No new regression, 1 commit not compared")
	})
}

func TestRunTracesMetricsThatTheReferenceLacks(t *testing.T) {
	const script = `echo "BenchmarkOld 1 5.5 ns/op"; case $(cat number) in 0|1|9|10) ;; *) ` + printSpeed + `;; esac`
	p := newProject(t)
	p.grow(8, map[int]string{5: "1300.5"})
	p.run(script).expect(t, 1, "new regression #5")
	p.grow(10, nil)
	p.run(script).expect(t, 0, "open regression #5")
	p.grow(13, map[int]string{10: "2000.5", 11: "2000.5"})
	p.run(script).expect(t, 1, "new regression among #9 to #11", "open regression #5")
}

func TestRunReportsWhatAnInterruptedJobConfirmed(t *testing.T) {
	p := newProject(t)
	// The queue is measured last, and its commit 7 ends the job.
	const script = `[ $(cat number) = 7 ] && [ ! -e "$NOTES/once" ] && { touch "$NOTES/once"; kill $PPID; sleep 600; }; ` + printSpeed
	p.grow(8, map[int]string{2: "1300.5"})
	p.run(script, "--budget=8").expect(t, 130)
	p.grow(9, nil)
	p.run(script).expect(t, 1, "new regression #2")
	p.grow(10, nil)
	p.run(script).expect(t, 0, "open regression #2")
}

func TestRunNamesWhatBrokeAndWhatRepairedIt(t *testing.T) {
	p := newProject(t)
	const script = `n=$(cat number); if [ $n -ge 3 ] && [ $n -le 9 ]; then echo "secret $n" >&2; exit 1; fi; ` + printSpeed
	p.grow(6, map[int]string{5: "1300.5"})
	text := p.run(script, "--format=text")
	expectText(t, text.stdout, "Head has no result", "New failure at "+p.commits[3].Short()+" (#3)", "| secret 3")
	if markdown := p.run(script, "--format=markdown"); strings.Contains(markdown.stdout, "secret ") || markdown.status != 1 {
		t.Errorf("exit status %d:\n%s", markdown.status, markdown.stdout)
	}
	p.grow(8, nil)
	p.run(script).expect(t, 1, "open failure #3")
	p.grow(12, nil)
	p.run(script).expect(t, 1, "new regression among #3 to #10", "fixed failure #3 by #10")
}

func TestRunNeverPassesWithNothingMeasured(t *testing.T) {
	p := newProject(t)
	p.grow(3, nil)
	for _, c := range []struct {
		script, flag string
		status       int
		message      string
	}{
		{"echo no GPU >&2; exit 1", "", 3, "no GPU"},
		{printSpeed, "--build=exit 7", 3, "the build: exit status 7"},
		{"echo hello", "", 2, "--wall-time"},
		{printSpeed, "--metric=Other*", 2, "matches no metric"},
		{`[ $(cat number) = 3 ] && exit 125; ` + printSpeed, "", 1, "head has no result"},
		{printSpeed + " #", "--time-limit=1ns", 1, "no time to compare"},
	} {
		out := p.run(c.script, cmp.Or(c.flag, "--verbose"))
		out.expect(t, c.status)
		expectText(t, out.stderr, c.message)
	}
}

func TestRunExplainsCommonMistakes(t *testing.T) {
	p := newProject(t)
	p.grow(1, nil)
	expectText(t, p.run(`echo '{"latency": 1}' >"$PERFPRUNE_OUTPUT/r.json"`).stderr, "r.json: neither", `[{"name": "parse"`)
	expectText(t, p.run("bench.sh").stderr, "exit status 127 (a program was not found")
	expectText(t, p.run(printSpeed, "--accept", "3").stderr, "write '#3'")
	expectText(t, p.run(printSpeed, "go", "test", "-bench").stderr, "put -- before the benchmark command")
}

func TestRunWithMisbehavingBenchmarks(t *testing.T) {
	for name, c := range map[string]struct{ script, flag, finding string }{
		"hangs on one commit":    {`[ $(cat number) = 4 ] && sleep 600; ` + printSpeed, "--timeout=3s", "new regression #6"},
		"leaves a child":         {`sleep 600 & ` + printSpeed, "", "new regression #6"},
		"reads standard input":   {`cat; ` + printSpeed, "", "new regression #6"},
		"edits its checkout":     {printSpeed + `; echo 9999 > speed`, "", "new regression #6"},
		"deletes its checkout":   {printSpeed + `; rm -rf "$PWD"`, "", "new regression #6"},
		"fails one time in four": {`echo >> "$NOTES/n"; [ $(($(wc -l < "$NOTES/n") % 4)) = 0 ] && exit 1; ` + printSpeed, "", "new regression #6"},
		"has a new metric":       {printSpeed + `; [ $(cat number) -lt 3 ] || echo "BenchmarkNew 1 5 ns/op"`, "", "new regression #6"},
		"lacks it for a while":   {`case $(cat number) in 5|6) exit 0;; esac; ` + printSpeed, "", "new regression among #5 to #7"},
		"writes a file":          {printSpeed + ` > "$PERFPRUNE_OUTPUT/result.txt"`, "", "new regression #6"},
		"installs outside":       {`echo "BenchmarkWork 1 $(cat "$NOTES/speed") ns/op"`, `--build=cp speed "$NOTES"`, "new regression #6"},
		"cannot run old commits": {`[ $(cat number) -ge 2 ] && ` + printSpeed, "", "new regression #6"},
		"changes its unit":       {`v="$(cat speed) ns"; [ $(cat number) = 8 ] && v="1.2005 us"; echo "work  time:   [$v $v $v]"`, "", "new regression #6"},
		"is skipped by the user": {printSpeed, "--skip=#5", "new regression among #5 to #6"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.grow(8, map[int]string{6: "1200.5"})
			p.run(c.script, cmp.Or(c.flag, "--verbose")).expect(t, 1, c.finding)
		})
	}
}

func TestRunInsideAMergedBranch(t *testing.T) {
	p := newProject(t)
	p.grow(2, nil)
	p.repo.Branch("topic", p.commits[1])
	p.repo.Commit("Prepare")
	slow := p.repo.Commit("Slow down", testkit.Write("speed", "1400.5"))
	p.repo.Commit("Tidy")
	p.repo.Switch("main")
	p.commits = append(p.commits, p.repo.Merge("topic", "Merge pull request #3 from a/topic"))
	p.grow(5, nil)
	out := p.run(printSpeed, "--format=text")
	expectText(t, out.stdout, "New regression at "+slow.Short()+" (#3)", "The merge "+p.commits[3].Short()+" brought it in")
}

func TestRunMeasuresTheRecentEntriesOfAListing(t *testing.T) {
	p := newProject(t)
	p.grow(4, nil)
	p.repo.Tag("v1.1.0")
	p.grow(12, map[int]string{7: "1300.5", 10: "1000.5"})
	listing := filepath.Join(p.dir, "queue.txt")
	must(t, os.WriteFile(listing, fmt.Appendf(nil, "%s old\n%s recent\n", p.commits[2], p.commits[8]), 0o666))
	p.run(`[ $(cat number) -ge 4 ] || touch "$NOTES/stale"; `+printSpeed, listing).expect(t, 0, "fixed regression #7 by #10")
	if _, err := os.Stat(filepath.Join(p.dir, "stale")); err == nil {
		t.Error("a commit before the window was run")
	}
}

func TestRunComparesAPullRequestWithItsBase(t *testing.T) {
	p := newProject(t)
	p.grow(3, map[int]string{3: "5000.5"}) // after the fork point, so not the pull request's doing
	p.repo.Branch("topic", p.commits[2])
	p.repo.SetRef("refs/pull/50/head", p.repo.Commit("Slow down", testkit.Write("speed", "1300.5")))
	testkit.Git(t, p.clone, "fetch", "-q", "origin", "refs/pull/*:refs/pull/*")
	out := p.run(printSpeed, "--pr=50")
	out.expect(t, 1)
	if len(out.Comparison) != 1 || out.Comparison[0].Verdict != "worse" || out.Reference.PR != 2 {
		t.Errorf("got %+v", out)
	}
	p.run(printSpeed, "--pr=50", "--accept=#50").expect(t, 0)
	p.run(printSpeed).expect(t, 1, "new regression #3")
}

func TestRunInOtherClones(t *testing.T) {
	p := newProject(t)
	p.grow(8, map[int]string{6: "1200.5"})
	p.checkOut("--depth=2")
	shallow := p.run(printSpeed)
	shallow.expect(t, 3)
	expectText(t, shallow.stderr, "git fetch --unshallow")
	p.checkOut("--filter=blob:none")
	p.run(printSpeed).expect(t, 1, "new regression #6")
}

func TestTwoJobsShareAStore(t *testing.T) {
	p := newProject(t)
	p.grow(8, map[int]string{6: "1200.5"})
	outs := make(chan runOutput)
	for range 2 {
		go func() { outs <- finish(t, p.command(printSpeed)) }()
	}
	first, second := <-outs, <-outs
	first.expect(t, 1, "new regression #6")
	second.expect(t, 1, "new regression #6")
	if stored := p.storedRuns(); stored != first.Runs+second.Runs {
		t.Errorf("%d runs are stored, of %d and %d", stored, first.Runs, second.Runs)
	}
	p.run(printSpeed).expect(t, 1, "new regression #6")
}

// runWithReadOnlyToken runs a job whose store is a branch of a fake GitHub that it may not write to.
func runWithReadOnlyToken(t *testing.T, flags ...string) runOutput {
	p := newProject(t)
	p.grow(1, nil)
	server := fakegithub.New(t, p.repo.Dir, fakegithub.Options{})
	server.AddIssue(fakegithub.Issue{Number: 7})
	testkit.Git(t, p.clone, "remote", "set-url", "origin", server.URL+"/"+server.Repository)
	cmd := p.command(printSpeed, append(flags, "--store", "branch:results")...)
	cmd.Env = slices.Concat(cmd.Env, server.Env(), []string{"GH_TOKEN=" + fakegithub.ReadOnlyToken})
	out := finish(t, cmd)
	out.expect(t, 3)
	return out
}

func TestRunWarnsBeforeItsFirstRunThatItCannotPush(t *testing.T) {
	beforeFirstRun, _, _ := strings.Cut(runWithReadOnlyToken(t).stderr, "run 1:")
	expectText(t, beforeFirstRun, "warning: this job will not be able to push")
}

func TestAFailedCommentHidesNeitherTheReportNorAFailedPush(t *testing.T) {
	out := runWithReadOnlyToken(t, "--comment", "7")
	expectText(t, out.stderr, "#7", "cannot push the results", "They are still in")
	expectText(t, out.stdout, `"comparison"`)
}

func TestRunSurvivesSignals(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			p := newProject(t)
			p.grow(8, map[int]string{6: "1200.5"})
			// The sixth run leaves its process ID, and waits.
			const script = `echo >> "$NOTES/n"; if [ $(wc -l < "$NOTES/n") -eq 6 ]; then echo $$ > "$NOTES/new"; mv "$NOTES/new" "$NOTES/pid"; exec sleep 600; fi; ` + printSpeed
			cmd := p.command(script)
			must(t, cmd.Start())
			child := waitForPID(t, filepath.Join(p.dir, "pid"))
			must(t, cmd.Process.Signal(signal))
			_ = cmd.Wait() // its status is checked below
			alive := syscall.Kill(child, syscall.SIGKILL) == nil
			if signal != syscall.SIGKILL && (alive || cmd.ProcessState.ExitCode() != 130) {
				t.Errorf("exit status %d; the benchmark is alive: %v", cmd.ProcessState.ExitCode(), alive)
			}
			if stored := p.storedRuns(); stored != 5 {
				t.Errorf("%d of 5 finished runs are stored", stored)
			}
			p.run(script).expect(t, 1, "new regression #6")
		})
	}
}

func waitForPID(t *testing.T, path string) int {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if content, err := os.ReadFile(path); err == nil {
			pid, err := strconv.Atoi(strings.TrimSpace(string(content)))
			must(t, err)
			return pid
		}
	}
	t.Fatal("the benchmark did not start")
	return 0
}
