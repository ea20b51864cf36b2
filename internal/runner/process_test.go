package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/measure"
)

func TestHowARunEnds(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	for _, c := range []struct {
		config       Config
		status       measure.Status
		reason, tail string
	}{
		{Config{Script: "cat; echo read nothing"}, measure.Succeeded, "", "read nothing"},
		{Config{Script: "echo why >&2; exit 3"}, measure.Failed, "exit status 3", "why"},
		{Config{Script: "false\necho not reached"}, measure.Failed, "exit status 1", ""},
		{Config{Script: "exit 125"}, measure.Skipped, "exit status 125", ""},
		{Config{Script: "kill -9 $$"}, measure.Failed, "signal: killed", ""},
		{Config{Script: "true", Build: "echo no compiler; exit 2"}, measure.Failed, "exit status 2", "no compiler"},
		{Config{Script: "true", Build: "exit 125"}, measure.Skipped, "exit status 125", ""},
		{Config{Script: "true", Build: "sleep 600", Timeout: 50 * time.Millisecond}, measure.Failed, "timed out after 50ms", ""},
		{Config{Command: []string{"no-such-program"}}, measure.Failed, "exit status 127", "not found"},
		{Config{Command: []string{"echo", "$HOME", "a  b;"}}, measure.Succeeded, "", "$HOME a  b;"},
	} {
		got := run(t, p.open(c.config), p.commits[0])
		if got.Status != c.status || got.Reason != c.reason || !strings.HasSuffix(got.Tail, c.tail) {
			t.Errorf("%+v: got %+v", c.config, got)
		}
	}
}

// Jobs that share a store delete the logs of older jobs, one of which may still be running.
func TestAJobOutlivesItsLogFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	r := p.open(Config{Script: "echo measured"})
	expect(t, r, p.commits[0], "measured")
	if err := os.RemoveAll(r.config.LogDir); err != nil {
		t.Fatal(err)
	}
	expect(t, r, p.commits[0], "measured")
}

func TestNoProcessOutlivesARun(t *testing.T) {
	t.Parallel()
	const note = `echo $! $$ >>"$NOTES/pids"; `
	for name, c := range map[string]struct {
		script  string
		timeout time.Duration
		status  measure.Status
	}{
		"hangs":            {"sleep 600 & " + note + "wait", time.Second, measure.Failed},
		"ignores SIGTERM":  {"trap '' TERM; sleep 600 & " + note + "wait", time.Second, measure.Failed},
		"exits 0 on TERM":  {"trap 'exit 0' TERM; sleep 600 & " + note + "wait", time.Second, measure.Failed},
		"holds the output": {"sleep 600 & " + note, 0, measure.Succeeded},
		"leaves the group": {`setsid sh -c 'setsid sleep 600 & ` + note + `wait' & until [ -s "$NOTES/pids" ]; do sleep 0.01; done`, 0, measure.Succeeded},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name == "leaves the group" && runtime.GOOS != "linux" {
				t.Skip("only Linux adopts orphans")
			}
			if name == "ignores SIGTERM" && testing.Short() {
				t.Skip("waits for the grace period")
			}
			p := newProject(t, 1)
			got := run(t, p.open(Config{Script: c.script, Timeout: c.timeout}), p.commits[0])
			if got.Status != c.status {
				t.Errorf("got %+v", got)
			}
			if left := p.survivors(); left != nil {
				t.Errorf("still running: %v", left)
			}
		})
	}
}

func TestABuildsDaemonLivesUntilClose(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux adopts orphans")
	}
	p := newProject(t, 1)
	r := p.open(Config{Script: "true", Build: `setsid sh -c 'echo $$ >"$NOTES/pids"; exec sleep 600' >/dev/null 2>&1 &
		until [ -s "$NOTES/pids" ]; do sleep 0.01; done`})
	run(t, r, p.commits[0])
	during := p.survivors()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	if after := p.survivors(); len(during) != 1 || after != nil {
		t.Errorf("running during the job: %v; after it: %v", during, after)
	}
}

func TestCancelling(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	r := p.open(Config{Script: `sleep 600 & echo $! $$ >"$NOTES/pids"; touch "$NOTES/started"; wait`})
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		waitFor(t, "the run", func() bool { return exists(p.notes + "/started") })
		cancel()
	}()
	if _, err := r.Run(ctx, p.commits[0]); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if err := r.Close(); err != nil || p.survivors() != nil || p.scratchFolders() != nil {
		t.Errorf("Close: %v; left running: %v; left on disk: %v", err, p.survivors(), p.scratchFolders())
	}
}

// TestMain lets a test start a job in a process of its own.
func TestMain(m *testing.M) {
	encoded := os.Getenv("RUNNER_TEST_JOB")
	if encoded == "" {
		os.Exit(m.Run())
	}
	var config Config
	if err := json.Unmarshal([]byte(encoded), &config); err != nil {
		panic(err)
	}
	r, err := Open(context.Background(), config)
	if err == nil {
		_, err = r.Run(context.Background(), os.Args[1])
		r.Close()
	}
	fmt.Println(errors.Is(err, syscall.ENOSPC), err)
}

func (p *project) jobProcess(config Config, wrapper ...string) *exec.Cmd {
	encoded, _ := json.Marshal(p.complete(config))
	argv := append(wrapper, os.Args[0], p.commits[0]) //nolint:gocritic // wrapper is not used again
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(), "RUNNER_TEST_JOB="+string(encoded))
	return cmd
}

func TestAKilledJobIsCleanedUpAndALiveOneIsNot(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	job := p.jobProcess(Config{Script: `mkdir -p locked/in; chmod 500 locked; sleep 600 & echo $! $$ >"$NOTES/pids"; touch "$NOTES/started"; wait`})
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	waitFor(t, "the run", func() bool { return exists(p.notes + "/started") })
	p.open(Config{Script: "true"}).Close()
	if len(p.scratchFolders()) != 1 || len(p.survivors()) != 2 {
		t.Errorf("a live job has folders %v and processes %v", p.scratchFolders(), p.survivors())
	}

	_ = job.Process.Kill()
	_ = job.Wait()
	waitFor(t, "the watchdog", func() bool { return p.survivors() == nil })
	if len(p.scratchFolders()) != 1 {
		t.Fatal("the killed job left no folder to clean up")
	}
	p.open(Config{Script: "true"}).Close()
	if left := p.scratchFolders(); left != nil {
		t.Errorf("left on disk: %v", left)
	}
}

func TestAFullDiskIsNoCommitsFault(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	const mount = `mount -t tmpfs -o size=256k none "$0" && exec "$@"`
	if err := exec.Command("unshare", "-rm", "sh", "-c", mount, p.tmp, "true").Run(); err != nil {
		t.Skip("cannot mount a small file system:", err)
	}
	for name, config := range map[string]Config{
		"the build fills it, and tidies up":   {Script: "true", Build: "cat /dev/zero >big || { rm big; exit 1; }"},
		"the run fills it, and says nothing":  {Script: `cat /dev/zero >"$PERFPRUNE_OUTPUT/big" 2>/dev/null || true`},
		"the standard output does not fit in": {Script: "yes"},
	} {
		out, err := p.jobProcess(config, "unshare", "-rm", "sh", "-c", mount, p.tmp).CombinedOutput()
		if err != nil || !strings.HasPrefix(string(out), "true ") {
			t.Errorf("%s: %v: %s", name, err, out)
		}
	}
}

func TestAGigabyteOfOutput(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("prints a gigabyte")
	}
	p := newProject(t, 1)
	got := run(t, p.open(Config{Script: "echo first; head -c 1073741824 /dev/zero; echo; echo last"}), p.commits[0])
	const want = "first [perfprune left out 1073741825 bytes here] last"
	if !got.Truncated || wordsIn(t, got.Stdout) != want || wordsIn(t, got.Log) != want {
		t.Errorf("got %+v", got)
	}
}

func TestBoundedFileKeepsWholeLinesFromBothEnds(t *testing.T) {
	t.Parallel()
	const text = "one\ntwo\nthree\nfour\nfive\nsix\n"
	for kept, want := range map[int64]string{
		100: text, 28: text, 14: text,
		10: "one\ntwo\n[perfprune left out 11 bytes here]\nfive\nsix\n",
		7:  "one\n[perfprune left out 20 bytes here]\nsix\n",
	} {
		for chunk := 1; chunk <= len(text); chunk++ {
			file, err := createBounded(t.TempDir()+"/log", kept)
			if err != nil {
				t.Fatal(err)
			}
			for i := 0; i < len(text); i += chunk {
				fmt.Fprint(file, text[i:min(i+chunk, len(text))])
			}
			err = file.Close()
			if got, _ := os.ReadFile(file.path()); err != nil || string(got) != want {
				t.Fatalf("keeping %d in chunks of %d: %q, %v", kept, chunk, got, err)
			}
		}
	}
}

func TestEnvironment(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	const token = "ghs_0123456789abcdef"
	got := run(t, p.open(Config{
		Build: `env >"$NOTES/env"`, Script: `env; ls -A "$PERFPRUNE_OUTPUT"`, Repo: p.clone + "/sub",
		Environ: []string{"GH_TOKEN=" + token, "GITHUB_TOKEN=x", "INPUT_TOKEN=y", "REMOTE=https://me:" + token + "@host", "GITHUB_OUTPUT=/file", "GITHUB_SHA=kept"},
	}), p.commits[0])
	for _, env := range []string{wordsIn(t, got.Stdout), wordsIn(t, p.notes+"/env")} {
		for _, entry := range []string{"PERFPRUNE_COMMIT=" + p.commits[0], "PERFPRUNE_ROOT=" + p.clone + " ", "GITHUB_SHA=kept"} {
			if !strings.Contains(env+" ", entry) {
				t.Errorf("%s is missing from %s", entry, env)
			}
		}
		if strings.Contains(env, token) || strings.Contains(env, "_TOKEN") || strings.Contains(env, "GITHUB_OUTPUT") {
			t.Errorf("too much in %s", env)
		}
	}

	r := p.open(Config{Script: `ls -A "$PERFPRUNE_OUTPUT"; touch "$PERFPRUNE_OUTPUT/result"`})
	expect(t, r, p.commits[0], "")
	expect(t, r, p.commits[0], "")
	if !exists(run(t, r, p.commits[0]).OutputDir + "/result") {
		t.Error("the result file is not in OutputDir")
	}
}

func TestGitsSettingsInTheEnvironmentLoseOnlyTheToken(t *testing.T) {
	t.Parallel()
	p := newProject(t, 1)
	const token, replaced = "ghs_0123456789abcdef", "ghs_replaced_by_an_input"
	config := p.complete(Config{Script: `git config user.name; env | grep -e ghs_ -e Basic || true`})
	config.Environ = append(config.Environ, "GH_TOKEN="+replaced, "COPY="+replaced, "GH_TOKEN="+token, "GIT_CONFIG_COUNT=3",
		"GIT_CONFIG_KEY_0=url.http://me:"+token+"@127.0.0.1/.insteadOf", "GIT_CONFIG_VALUE_0=http://127.0.0.1/",
		"GIT_CONFIG_KEY_1=http.extraheader", "GIT_CONFIG_VALUE_1=Authorization: Basic "+basicCredentials(token),
		"GIT_CONFIG_KEY_2=user.name", "GIT_CONFIG_VALUE_2=kept")
	expect(t, p.open(config), p.commits[0], "kept")
}

func TestARunCannotReadTheJobsEnvironment(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	var unprivileged []string
	if os.Geteuid() == 0 {
		unprivileged = []string{"setpriv", "--bounding-set=-all", "--inh-caps=-all"}
		if err := exec.Command(unprivileged[0], append(unprivileged[1:], "true")...).Run(); err != nil {
			t.Skip("cannot give up root's privileges:", err)
		}
	}
	p := newProject(t, 1)
	out, err := p.jobProcess(Config{Script: `grep -c RUNNER_TEST_JOB /proc/$PPID/environ >"$NOTES/seen" 2>&1`}, unprivileged...).CombinedOutput()
	if seen := wordsIn(t, p.notes+"/seen"); err != nil || !strings.Contains(seen, "Permission denied") {
		t.Errorf("the run saw %q; the job: %v, %s", seen, err, out)
	}
}

func TestShortDuration(t *testing.T) {
	for _, text := range []string{"30m", "10s", "1h", "1h30m", "1m30s", "10h"} {
		if d, _ := time.ParseDuration(text); shortDuration(d) != text {
			t.Errorf("%s is written %s", text, shortDuration(d))
		}
	}
}
