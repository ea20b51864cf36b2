package remote_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// editedRepo has commits that each edit one file, three folders down. It returns them oldest first.
func editedRepo(t *testing.T, count int) (*testkit.Repo, []history.Hash) {
	repo := testkit.NewRepo(t)
	repo.Commit("Start")
	var hashes []history.Hash
	for i := range count {
		hashes = append(hashes, repo.Commit("Edit", testkit.Write(fmt.Sprintf("a/b%d/c/file", i%7), fmt.Sprint(i))))
	}
	return repo, hashes
}

func commitsOf(t *testing.T, source history.Source, hashes []history.Hash) []*history.Commit {
	commits := make([]*history.Commit, len(hashes))
	for i := len(hashes) - 1; i >= 0; i-- {
		commits[i] = apitest.Must(source.Commit(t.Context(), hashes[i]))(t)
	}
	return commits
}

func TestExpectedCommitsAndBlobsAreReadInBatches(t *testing.T) {
	repo, hashes := editedRepo(t, 90)
	for name, test := range map[string]struct {
		options      fakegithub.Options
		mostRequests int
	}{
		"a quick server": {mostRequests: 6}, // commits, four levels of trees, blobs
		"a slow server":  {fakegithub.Options{MaxObjects: 150}, 40},
	} {
		f := apitest.Serve(t, repo, test.options)
		source := historyOf(f)
		commits := commitsOf(t, source, hashes)
		source.ExpectChanges(commits)
		files := make([]history.File, len(commits))
		for i := range commits {
			i = (i + 40) % len(commits) // not the order that was announced
			changes := apitest.Must(source.Changes(t.Context(), commits[i]))(t)
			if len(changes) != 1 || changes[0].Path != fmt.Sprintf("a/b%d/c/file", i%7) {
				t.Fatalf("%s: commit %d changes %v", name, i, changes)
			}
			files[i] = changes[0].New
		}
		source.ExpectBlobs(files)
		for i, file := range files {
			if got := apitest.Must(source.Blob(t.Context(), file.Hash))(t); string(got) != fmt.Sprint(i) {
				t.Errorf("%s: commit %d wrote %q", name, i, got)
			}
		}
		if got := f.Count(""); got > test.mostRequests {
			t.Errorf("%s: %d requests, want at most %d", name, got, test.mostRequests)
		}
	}
}

func TestContentsStopAtTheBudget(t *testing.T) {
	repo, hashes := editedRepo(t, 30)
	for want, test := range map[string]struct{ spentByOthers, mostRequests int }{
		"budget of 50 API points": {0, 50},
		"less than 10%":           {65, 91},
	} {
		f := apitest.Serve(t, repo, fakegithub.Options{})
		f.SetRateLimit(100, time.Hour)
		for range test.spentByOthers {
			apitest.Must(f.Client().CanWrite(t.Context(), "someone"))(t)
		}
		source := historyOf(f)
		commits := commitsOf(t, source, hashes)
		var last error
		for _, c := range commits { // one at a time, which is the dearest way
			_, last = source.Changes(t.Context(), c)
		}
		_, blobErr := source.Blob(t.Context(), revParse(repo, "main:a/b0/c/file"))
		if !errors.Is(last, history.ErrNoContent) || !errors.Is(blobErr, history.ErrNoContent) || f.Count("") > test.mostRequests {
			t.Errorf("after %d requests: %v; %v", f.Count(""), last, blobErr)
		}
		if len(f.Notices) != 1 || !strings.Contains(f.Notices[0], want) {
			t.Errorf("notices %q, want one with %q", f.Notices, want)
		}
		// What was read stays known, and a mistyped --path can still be caught.
		apitest.Must(source.Changes(t.Context(), commits[0]))(t)
		apitest.Must(source.Files(t.Context(), []history.FileRef{{Commit: repo.Tip(), Path: "a"}}))(t)
	}
}

func TestAWalkStopsBeforeTheAllowanceIsSpent(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many requests or commits")
	}
	repo := importHistory(t, 7000, 0)
	for _, test := range []struct{ allowance, spentByOthers int }{{25, 0}, {200, 186}} {
		f := apitest.Serve(t, repo, fakegithub.Options{})
		f.SetRateLimit(test.allowance, time.Hour)
		for range test.spentByOthers {
			apitest.Must(f.Client().CanWrite(t.Context(), "someone"))(t)
		}
		source := historyOf(f)
		c, err := source.Commit(t.Context(), revParse(repo, "main"))
		for err == nil && len(c.Parents) > 0 {
			c, err = source.Commit(t.Context(), c.Parents[0])
		}
		apitest.WantError(t, err, fmt.Sprintf("allowance of %d points", test.allowance), "full clone")
		_, err = source.Files(t.Context(), []history.FileRef{{Commit: revParse(repo, "main"), Path: "a"}})
		if !errors.Is(err, history.ErrNoContent) {
			t.Errorf("a path that cannot be looked up must only prove nothing, but: %v", err)
		}
	}
}
