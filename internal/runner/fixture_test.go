package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/testkit"
)

// project is a repository whose commit N has N in the file "number", and a user's clone of it.
// Every folder has a space in its path.
type project struct {
	t       testing.TB
	origin  *testkit.Repo
	commits []string
	clone   string
	tmp     string // TMPDIR
	notes   string // $NOTES, a folder in which scripts leave evidence
}

func newProject(t testing.TB, commits int, cloneFlags ...string) *project {
	t.Helper()
	top, err := realPath(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &project{t: t, origin: testkit.NewRepo(t), clone: top + "/my clone", tmp: top + "/my tmp", notes: top + "/my notes"}
	for n := range commits {
		hash := p.origin.Commit("Change", testkit.Write("number", strconv.Itoa(n)+"\n"), testkit.Write(".gitignore", "/build\n"),
			testkit.Write("bench.sh", "echo committed script\n"), testkit.Chmod("bench.sh", 0o100755), testkit.Write("sub/file", ""))
		p.commits = append(p.commits, hash.String())
	}
	p.origin.Git("config", "uploadpack.allowFilter", "true")
	testkit.Git(t, top, slices.Concat([]string{"clone", "-q"}, cloneFlags, []string{"file://" + p.origin.Dir, p.clone})...)
	write(t, p.tmp+"/.keep", "")
	write(t, p.notes+"/.keep", "")
	return p
}

// complete fills in the parts of a Config that most tests share.
func (p *project) complete(config Config) Config {
	if config.Repo == "" {
		config.Repo = p.clone
	}
	if config.StartDir == "" {
		config.StartDir = p.clone
	}
	if config.LogDir == "" {
		config.LogDir = p.notes + "/logs"
	}
	config.Environ = slices.Concat([]string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + p.tmp, "NOTES=" + p.notes}, testkit.GitEnv, config.Environ)
	return config
}

func (p *project) open(config Config) *Runner {
	p.t.Helper()
	r, err := Open(p.t.Context(), p.complete(config))
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(func() { r.Close() })
	return r
}

// run prepares and runs a commit, as a job does.
func run(t testing.TB, r *Runner, commit string) Outcome {
	t.Helper()
	outcome, err := r.Prepare(t.Context(), commit)
	if err == nil && outcome.Status == measure.Succeeded {
		outcome, err = r.Run(t.Context(), commit)
	}
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

// expect runs a commit, and checks that it succeeds and prints these words.
func expect(t testing.TB, r *Runner, commit, want string) {
	t.Helper()
	outcome := run(t, r, commit)
	if outcome.Status != measure.Succeeded {
		t.Fatalf("%s: %s\n%s", outcome.Status, outcome.Reason, outcome.Tail)
	}
	if got := wordsIn(t, outcome.Stdout); got != want {
		t.Fatalf("printed %q, want %q", got, want)
	}
}

func wordsIn(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(string(data)), " ")
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o777); err != nil {
		t.Fatal(err)
	}
}

func waitFor(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting for %s", what)
			return
		}
	}
}

// survivors returns those processes listed in $NOTES/pids that are still running.
func (p *project) survivors() (pids []int) {
	p.t.Helper()
	for word := range strings.FieldsSeq(wordsIn(p.t, p.notes+"/pids")) {
		pid, _ := strconv.Atoi(word)
		stat, _ := os.ReadFile("/proc/" + word + "/stat")
		if syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ") {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (p *project) scratchFolders() []string {
	folders, _ := filepath.Glob(p.tmp + "/" + scratchPrefix + "*")
	return folders
}
