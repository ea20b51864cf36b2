package remote_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// The server fails every query above a size, so only asking for less can succeed.
func TestEveryFormOfTimeoutLeadsToASmallerQuery(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many requests or commits")
	}
	repo := importHistory(t, 120, 0)
	hashes := strings.Fields(repo.Git("rev-list", "main"))
	for _, hash := range hashes[:60] {
		commit, _ := history.ParseHash(hash)
		repo.SetRef("refs/tags/v"+hash, commit)
	}
	for name, failure := range map[string]fake.Failure{
		"502": fake.Status, "an error": fake.QueryTimeout, "an empty body": fake.EmptyBody, "null data": fake.NullData,
		"timedout": fake.TimedOut, "a reset": fake.Drop, "half a reply": fake.CutOff,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := apitest.Serve(t, repo, fake.Options{MaxObjects: 200, Timeout: failure})
			wantWholeWalk(t, repo, historyOf(f))
			for i, match := range apitest.Must(historyOf(f).Find(t.Context(), hashes))(t) {
				if match.Hash.String() != hashes[i] {
					t.Fatalf("%s was found as %s", hashes[i], match.Hash)
				}
			}
			if tags := apitest.Must(historyOf(f).Tags(t.Context(), func(string) bool { return true }))(t); len(tags) != 60 {
				t.Errorf("%d tags", len(tags))
			}
			if len(f.Waits) > 0 || len(f.Notices) == 0 {
				t.Errorf("waits %v, notices %q", f.Waits, f.Notices)
			}
		})
	}
}

// repoWithSharedPrefix has a commit whose first four digits are also those of a blob.
func repoWithSharedPrefix(t *testing.T) (*testkit.Repo, history.Hash) {
	repo := testkit.NewRepo(t)
	commit := repo.Commit("Start")
	for i := 0; ; i++ {
		if text := fmt.Sprint(i); history.HashObject("blob", []byte(text)).String()[:4] == commit.String()[:4] {
			repo.Commit("Add a blob", testkit.Write("twin", text))
			return repo, commit
		}
	}
}

// GitHub documents neither revision suffixes nor its answer to an ambiguous prefix.
func TestUndocumentedFormsHaveFallbacks(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many requests or commits")
	}
	long := importHistory(t, 450, 0)
	shared, commit := repoWithSharedPrefix(t)
	for _, options := range []fake.Options{{}, {NoSuffixes: true}, {ExpressionErrors: true}, {NoSuffixes: true, ExpressionErrors: true}} {
		wantWholeWalk(t, long, historyOf(apitest.Serve(t, long, options)))
		f := apitest.Serve(t, shared, options)
		matches := apitest.Must(historyOf(f).Find(t.Context(), []string{commit.String()[:4], "0000000"}))(t)
		if matches[0].Hash != commit || !matches[1].Hash.IsZero() || (f.Count("GET *") > 0) != options.NoSuffixes {
			t.Errorf("%+v: found %v with %d REST requests", options, matches, f.Count("GET *"))
		}
	}
}
