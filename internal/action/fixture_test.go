package action

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// The threads of a project.
const (
	landedPR = 4 // its commit is the tip of main
	ownPR    = 5 // open, from the branch topic
	forkPR   = 6 // open, from a fork
	issue    = 7
)

// unknownEntry is a line for a listing whose commit no project has.
const unknownEntry = "2025-07-01T03:00:00.0000000Z 0123456789abcdef0123456789abcdef01234567 From nowhere (#99)\n"

// project is a repository on a fake GitHub. Its main has two old commits, the tag v1.0.0, and
// three recent commits.
type project struct {
	t      *testing.T
	repo   *testkit.Repo
	github *fakegithub.Server

	old, recent []history.Hash // newest first
	heads       map[int]history.Hash
	testMerges  map[int]history.Hash
	// workspace is the job's folder. It starts empty, as with no checkout.
	workspace string
	// ctx, if set, cancels steps.
	ctx context.Context
}

func newProject(t *testing.T) *project {
	r := testkit.NewRepo(t)
	p := &project{t: t, repo: r, workspace: t.TempDir(), heads: map[int]history.Hash{}, testMerges: map[int]history.Hash{}}
	first := r.Commit("Start (#1)")
	p.old = []history.Hash{r.Commit("Add the cache (#2)"), first}
	r.Tag("v1.0.0")
	for _, subject := range []string{"Tune the cache (#3)", "Mend a typo", "Batch the writes (#4)"} {
		p.recent = append([]history.Hash{r.Commit(subject)}, p.recent...)
	}
	p.github = fakegithub.New(t, r.Dir, fakegithub.Options{})
	p.github.AddIssue(fakegithub.Issue{Number: issue})
	p.github.AddPull(fakegithub.Pull{Number: landedPR, Branch: "batch", Head: p.recent[0], Landed: p.recent[0]})
	p.openPull(fakegithub.Pull{Number: ownPR, Branch: "topic"})
	p.openPull(fakegithub.Pull{Number: forkPR, Branch: "patch-1", Fork: "stranger/perf"})
	return p
}

// openPull adds a pull request whose one commit makes the changes or, by default, sets a budget of
// 1 in the config file.
func (p *project) openPull(pull fakegithub.Pull, changes ...testkit.Option) {
	if len(changes) == 0 {
		changes = []testkit.Option{testkit.Write(".github/perfprune.yml", "budget: 1\n")}
	}
	r := p.repo
	r.Branch(pull.Branch, p.recent[0])
	pull.Head = r.Commit("Work on "+pull.Branch, changes...)
	r.Branch("scratch", p.recent[0])
	pull.TestMerge = r.Merge(pull.Branch, fmt.Sprintf("Merge %s into %s", pull.Head, p.recent[0]))
	r.SetRef(fmt.Sprintf("refs/pull/%d/head", pull.Number), pull.Head)
	r.SetRef(fmt.Sprintf("refs/pull/%d/merge", pull.Number), pull.TestMerge)
	r.Switch("main")
	p.deleteBranch("scratch")
	if pull.Fork != "" {
		p.deleteBranch(pull.Branch)
	}
	p.heads[pull.Number], p.testMerges[pull.Number] = pull.Head, pull.TestMerge
	p.github.AddPull(pull)
}

func (p *project) deleteBranch(name string) {
	if err := os.Remove(filepath.Join(p.repo.Dir, "refs", "heads", name)); err != nil {
		p.t.Fatal(err)
	}
}

// checkOut does to the workspace what actions/checkout does, by default or with `fetch-depth: 0`.
func (p *project) checkOut(e trigger, whole bool) {
	git := func(args ...string) { testkit.Git(p.t, p.workspace, args...) }
	git("init", "--quiet", "--template=")
	git("remote", "add", "origin", p.github.URL+"/"+p.github.Repository)
	target := strings.NewReplacer("refs/heads/", "refs/remotes/origin/", "refs/pull/", "refs/remotes/pull/").Replace(e.ref)
	if whole {
		git("fetch", "--quiet", "--tags", p.repo.Dir, "+refs/heads/*:refs/remotes/origin/*", "+"+e.ref+":"+target)
	} else {
		git("fetch", "--quiet", "--no-tags", "--depth=1", "file://"+p.repo.Dir, "+"+e.sha.String()+":"+target)
	}
	if branch, ok := strings.CutPrefix(e.ref, "refs/heads/"); ok {
		git("checkout", "--quiet", "-B", branch, e.sha.String())
	} else {
		git("checkout", "--quiet", "--detach", e.sha.String())
	}
}

// write puts a file in the workspace, and returns its name.
func (p *project) write(name, content string) string {
	writeFile(p.t, filepath.Join(p.workspace, name), content)
	return name
}

// listing names commits, and then all of main, as a job's log does.
func (p *project) listing(first ...history.Hash) string {
	args := []string{"log", "--no-walk=unsorted", "--format=2025-07-01T03:00:00.0000000Z %H %s"}
	for _, hash := range slices.Concat(first, p.recent, p.old) {
		args = append(args, hash.String())
	}
	return p.repo.Git(args...) + "\n"
}

// results returns a folder in which the tip of main is half as fast as the baseline.
func (p *project) results() string {
	for hash, tens := range map[history.Hash]int{p.old[0]: 10, p.recent[0]: 20} {
		p.write("results/"+hash.String()+".txt", strings.Repeat(fmt.Sprintf("BenchmarkPut 1000 %d0 ns/op\nBenchmarkPut 1000 %[1]d1 ns/op\n", tens), 5))
	}
	return "results"
}

// trigger is an event as the runner presents it.
type trigger struct {
	name, ref string
	sha       history.Hash
	payload   fakegithub.Object
}

// onMain returns an event that runs on the tip of the default branch.
func (p *project) onMain(name string, payload fakegithub.Object) trigger {
	e := trigger{name, "refs/heads/main", p.recent[0], fakegithub.Object{"repository": p.github.RepositoryJSON(p.github.Repository)}}
	for key, value := range payload {
		e.payload[key] = value
	}
	return e
}

func (p *project) push(branch string, tip history.Hash) trigger {
	e := p.onMain("push", fakegithub.Object{"ref": "refs/heads/" + branch, "after": tip.String()})
	e.ref, e.sha = "refs/heads/"+branch, tip
	return e
}

// onPull returns an event of a pull request. All but pull_request_target run on its test merge.
func (p *project) onPull(name string, number int) trigger {
	e := p.onMain(name, fakegithub.Object{"action": "opened", "number": number, "pull_request": p.github.PullJSON(number)})
	if name != "pull_request_target" {
		e.ref, e.sha = fmt.Sprintf("refs/pull/%d/merge", number), p.testMerges[number]
	}
	return e
}

// afterRun returns the workflow_run event of a run, with that log, on a branch of a repository.
func (p *project) afterRun(event, repository, branch string, head history.Hash, log string) trigger {
	run := p.github.AddRun(fakegithub.Run{Event: event, Commit: head, Jobs: []fakegithub.Job{{Name: "queue", Log: log}}})
	return p.onMain("workflow_run", fakegithub.Object{"action": "completed", "workflow_run": fakegithub.Object{
		"id": run.ID, "run_attempt": run.Attempt, "event": event, "conclusion": "success", "pull_requests": []any{},
		"head_repository": p.github.RepositoryJSON(repository), "head_branch": branch, "head_sha": head.String(),
	}})
}

func (e trigger) payloadFile(t *testing.T) string {
	payload, err := json.Marshal(e.payload)
	if err != nil {
		t.Fatal(err)
	}
	return writeFile(t, filepath.Join(t.TempDir(), "event.json"), string(payload))
}

// with is a step's inputs.
type with map[string]string

// outcome is what a step leaves.
type outcome struct {
	t            *testing.T
	status       int
	log, summary string
	outputs      map[string]string
	queue        string // the file that the output listing names
}

func (o outcome) wantStatus(status int) {
	o.t.Helper()
	if o.status != status {
		o.t.Fatalf("exit status %d, want %d; the log:\n%s", o.status, status, o.log)
	}
}

// wantQueue checks that the listing, the matrix and the count all have those commits.
func (o outcome) wantQueue(commits ...history.Hash) {
	o.t.Helper()
	var matrix struct{ Include []struct{ SHA string } }
	if err := json.Unmarshal([]byte(o.outputs["matrix"]), &matrix); err != nil {
		o.t.Fatalf("the matrix %q: %v; the log:\n%s", o.outputs["matrix"], err, o.log)
	}
	var want, listed, spread []string
	for _, hash := range commits {
		want = append(want, hash.String())
	}
	for line := range strings.Lines(o.queue) {
		listed = append(listed, strings.Fields(line)[0])
	}
	for _, job := range matrix.Include {
		spread = append(spread, job.SHA)
	}
	if diff := cmp.Diff([][]string{want, want}, [][]string{listed, spread}); diff != "" {
		o.t.Errorf("the listing and the matrix (-want +got):\n%s\nthe log:\n%s", diff, o.log)
	}
	o.wantOutputs(with{"queued": fmt.Sprint(len(want))})
}

func (o outcome) wantOutputs(want with) {
	o.t.Helper()
	for name, value := range want {
		if o.outputs[name] != value {
			o.t.Errorf("the output %s is %q, want %q", name, o.outputs[name], value)
		}
	}
}

// wantComment checks that the project has one comment, on that thread, or none for thread 0.
func (p *project) wantComment(o outcome, thread int) {
	p.t.Helper()
	address := ""
	for _, number := range []int{landedPR, ownPR, forkPR, issue} {
		switch comments := p.github.Comments(number); {
		case number == thread && len(comments) == 1:
			address = comments[0].URL
		case number == thread || len(comments) > 0:
			p.t.Errorf("#%d has %d comments, and the report belongs on #%d; the log:\n%s", number, len(comments), thread, o.log)
		}
	}
	o.wantOutputs(with{"comment-url": address})
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
	return path
}

// readFile returns "" for a file that does not exist.
func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		t.Fatal(err)
	}
	return string(content)
}
