package weblink_test

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi/weblink"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

func read(f *apitest.Fixture, address string) (string, error) {
	listing, err := weblink.Open(f.T.Context(), f.Config, apitest.Must(weblink.Parse(f.Config, address))(f.T))
	if err != nil {
		return "", err
	}
	defer listing.Close()
	text, err := io.ReadAll(listing)
	return string(text), err
}

func TestTextsNeedNoToken(t *testing.T) {
	f := apitest.ServeSmall(t)
	f.UseToken("")
	f.AddPull(fake.Pull{Number: 3, Reviews: map[int64]string{4: "the review"}, LineComments: map[int64]string{5: "the line"}})
	for address, want := range map[string]string{
		f.Link("issues/1"): "the issue", f.Link("pull/2"): "the pull request", f.Link("pull/3"): "",
		f.Link("pull/3#pullrequestreview-4"): "the review", f.Link("pull/3/files#r5"): "the line",
		f.AddComment(1, "someone", "the comment").URL: "the comment",
	} {
		if got := apitest.Must(read(f, address))(t); got != want {
			t.Errorf("%s is %q, want %q", address, got, want)
		}
	}
}

// The fake fails the test if a token reaches its storage.
func TestLogsOfRunsAttemptsAndJobs(t *testing.T) {
	f := apitest.Serve(t, testkit.NewRepo(t), fake.Options{Enterprise: true, Private: true})
	f.AddRun(fake.Run{ID: 7, Jobs: []fake.Job{{ID: 8, Log: "first"}}})
	f.AddRun(fake.Run{ID: 7, Attempt: 2, Jobs: []fake.Job{{Log: "second"}}})
	if got := apitest.Must(read(f, f.Link("actions/runs/7/job/8")))(t); got != "first" {
		t.Errorf("the job's log is %q", got)
	}
	for path, want := range map[string]string{"7": "second", "7/attempts/1": "first"} {
		packed := apitest.Must(read(f, f.Link("actions/runs/%s", path)))(t)
		archive := apitest.Must(zip.NewReader(strings.NewReader(packed), int64(len(packed))))(t)
		if got := apitest.Must(fs.ReadFile(archive, "0_benchmark.txt"))(t); string(got) != want {
			t.Errorf("run %s has %q", path, got)
		}
	}
}

func TestABrokenDownloadGoesOn(t *testing.T) {
	var log strings.Builder
	for i := range 50_000 {
		fmt.Fprintln(&log, i)
	}
	f := apitest.ServeSmall(t)
	f.AddRun(fake.Run{Jobs: []fake.Job{{ID: 8, Log: log.String()}}})
	for _, failure := range []fake.Failure{fake.Status, fake.CutOff, fake.Status, fake.CutOff} {
		f.Inject(fake.Fault{Route: fake.StorageRoute, Times: 1, Failure: failure})
	}
	if got := apitest.Must(read(f, f.Link("runs/8")))(t); got != log.String() || len(f.Waits) != 4 {
		t.Errorf("%d of %d bytes after waits of %v", len(got), log.Len(), f.Waits)
	}
}

func TestALogThatCannotBeFinishedIsAnError(t *testing.T) {
	for _, failure := range []fake.Failure{fake.CutOff, fake.Drop, fake.Hang} {
		f := apitest.ServeSmall(t)
		f.AddRun(fake.Run{Jobs: []fake.Job{{ID: 8, Log: "a whole log"}}})
		if f.Inject(fake.Fault{Route: fake.StorageRoute, Failure: failure}); failure == fake.Hang {
			f.Config.Timeout = 100 * time.Millisecond
		}
		_, err := read(f, f.Link("runs/8"))
		if apitest.WantError(t, err, "log of job 8", "6 tries"); strings.Contains(fmt.Sprint(err, f.Notices), "sig=") {
			t.Errorf("the signature is shown: %v %q", err, f.Notices)
		}
	}
}

func TestLogsThatAreNotThere(t *testing.T) {
	f := apitest.ServeSmall(t)
	f.AddRun(fake.Run{ID: 1, Running: true})
	f.AddRun(fake.Run{ID: 2, Expired: true})
	for _, test := range []struct{ token, path, want string }{
		{fake.Token, "actions/runs/1", "only once its job has ended"},
		{fake.Token, "actions/runs/2", "expired"},
		{fake.Token, "issues/1#issuecomment-5", "comment 5"},
		{"", "actions/runs/2", "token is needed"},
	} {
		f.UseToken(test.token)
		_, err := read(f, f.Link("%s", test.path))
		if apitest.WantError(t, err, test.want); !usage.Is(err) {
			t.Errorf("%s: not a usage error", test.path)
		}
	}
}
