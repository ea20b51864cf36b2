package githubapi_test

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

// read opens a link with a client of another repository, as a link names its own.
func (f *fixture) read(address string) (string, error) {
	client := must(githubapi.New(f.config, "octo/other"))(f.t)
	listing, err := client.OpenListing(f.t.Context(), must(f.config.ParseLink(address))(f.t))
	if err != nil {
		return "", err
	}
	defer listing.Close()
	text, err := io.ReadAll(listing)
	return string(text), err
}

func TestTextsNeedNoToken(t *testing.T) {
	f := serveSmall(t)
	f.useToken("")
	f.AddPull(fake.Pull{Number: 3, Reviews: map[int64]string{4: "the review"}, LineComments: map[int64]string{5: "the line"}})
	for address, want := range map[string]string{
		f.Link("issues/1"): "the issue", f.Link("pull/2"): "the pull request", f.Link("pull/3"): "",
		f.Link("pull/3#pullrequestreview-4"): "the review", f.Link("pull/3/files#r5"): "the line",
		f.AddComment(1, "someone", "the comment").URL: "the comment",
	} {
		if got := must(f.read(address))(t); got != want {
			t.Errorf("%s is %q, want %q", address, got, want)
		}
	}
}

// The fake fails the test if a token reaches its storage.
func TestLogsOfRunsAttemptsAndJobs(t *testing.T) {
	f := serve(t, testkit.NewRepo(t), fake.Options{Enterprise: true, Private: true})
	f.AddRun(fake.Run{ID: 7, Jobs: []fake.Job{{ID: 8, Log: "first"}}})
	f.AddRun(fake.Run{ID: 7, Attempt: 2, Jobs: []fake.Job{{Log: "second"}}})
	if got := must(f.read(f.Link("actions/runs/7/job/8")))(t); got != "first" {
		t.Errorf("the job's log is %q", got)
	}
	for path, want := range map[string]string{"7": "second", "7/attempts/1": "first"} {
		packed := must(f.read(f.Link("actions/runs/%s", path)))(t)
		archive := must(zip.NewReader(strings.NewReader(packed), int64(len(packed))))(t)
		if got := must(fs.ReadFile(archive, "0_benchmark.txt"))(t); string(got) != want {
			t.Errorf("run %s has %q", path, got)
		}
	}
}

func TestABrokenDownloadGoesOn(t *testing.T) {
	var log strings.Builder
	for i := range 50_000 {
		fmt.Fprintln(&log, i)
	}
	f := serveSmall(t)
	f.AddRun(fake.Run{Jobs: []fake.Job{{ID: 8, Log: log.String()}}})
	for _, failure := range []fake.Failure{fake.Status, fake.CutOff, fake.Status, fake.CutOff} {
		f.Inject(fake.Fault{Route: fake.StorageRoute, Times: 1, Failure: failure})
	}
	if got := must(f.read(f.Link("runs/8")))(t); got != log.String() || len(f.waits) != 4 {
		t.Errorf("%d of %d bytes after waits of %v", len(got), log.Len(), f.waits)
	}
}

func TestALogThatCannotBeFinishedIsAnError(t *testing.T) {
	for _, failure := range []fake.Failure{fake.CutOff, fake.Drop, fake.Hang} {
		f := serveSmall(t)
		f.AddRun(fake.Run{Jobs: []fake.Job{{ID: 8, Log: "a whole log"}}})
		if f.Inject(fake.Fault{Route: fake.StorageRoute, Failure: failure}); failure == fake.Hang {
			f.config.Timeout = 100 * time.Millisecond
		}
		_, err := f.read(f.Link("runs/8"))
		if wantError(t, err, "log of job 8", "6 tries"); strings.Contains(fmt.Sprint(err, f.notices), "sig=") {
			t.Errorf("the signature is shown: %v %q", err, f.notices)
		}
	}
}

func TestLogsThatAreNotThere(t *testing.T) {
	f := serveSmall(t)
	f.AddRun(fake.Run{ID: 1, Running: true})
	f.AddRun(fake.Run{ID: 2, Expired: true})
	for _, test := range []struct{ token, path, want string }{
		{fake.Token, "actions/runs/1", "only once its job has ended"},
		{fake.Token, "actions/runs/2", "expired"},
		{fake.Token, "issues/1#issuecomment-5", "comment 5"},
		{"", "actions/runs/2", "token is needed"},
	} {
		f.useToken(test.token)
		_, err := f.read(f.Link("%s", test.path))
		if wantError(t, err, test.want); !usage.Is(err) {
			t.Errorf("%s: not a usage error", test.path)
		}
	}
}

func TestSuccessfulRuns(t *testing.T) {
	repo := testkit.NewRepo(t)
	commit := repo.Commit("Start")
	f := serve(t, repo, fake.Options{})
	nightly := f.AddWorkflow("nightly.yml", "Nightly benchmarks")
	for i := range 101 {
		f.AddRun(fake.Run{Workflow: "nightly.yml", Commit: commit, Number: i + 1, Event: []string{"schedule", "push"}[i%2]})
	}
	f.AddRun(fake.Run{Workflow: "nightly.yml", Commit: commit, Conclusion: "failure"})
	f.AddRun(fake.Run{Workflow: "lint.yml", Commit: commit})
	for _, name := range []string{"nightly.yml", ".github/workflows/nightly.yml", "nightly benchmarks", fmt.Sprint(nightly.ID)} {
		runs := must(f.client().SuccessfulRuns(t.Context(), name))(t)
		if len(runs) != 101 || runs[0] != (history.Run{Number: 101, Commit: commit, Time: testkit.Epoch}) {
			t.Errorf("%s: %v", name, runs)
		}
	}
	f.AddWorkflow("a.yml", "Twin")
	f.AddWorkflow("b.yml", "Twin")
	for name, want := range map[string]string{"nightly.yaml": "did you mean nightly.yml", "Twin": "use a.yml or b.yml", "zzz": "try nightly.yml, lint.yml"} {
		_, err := f.client().SuccessfulRuns(t.Context(), name)
		if wantError(t, err, want); !usage.Is(err) {
			t.Errorf("%s: not a usage error", name)
		}
	}
}
