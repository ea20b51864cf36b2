package githubapi_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// fixture is a client of a fake GitHub. Its waits are recorded and take no time.
type fixture struct {
	*fakegithub.Server
	t      *testing.T
	config githubapi.Config

	mu      sync.Mutex
	waits   []time.Duration
	notices []string
}

func serve(t *testing.T, repo *testkit.Repo, options fakegithub.Options) *fixture {
	f := &fixture{Server: fakegithub.New(t, repo.Dir, options), t: t}
	f.config = githubapi.ConfigFromEnv(f.Getenv)
	f.config.Sleep = func(_ context.Context, d time.Duration) error {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.waits = append(f.waits, d)
		return nil
	}
	f.config.Notify = func(message string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.notices = append(f.notices, message)
	}
	return f
}

// serveSmall serves one commit, issue 1 and pull request 2.
func serveSmall(t *testing.T) *fixture {
	repo := testkit.NewRepo(t)
	head := repo.Commit("Start")
	f := serve(t, repo, fakegithub.Options{})
	f.AddIssue(fakegithub.Issue{Number: 1, Body: "the issue"})
	f.AddPull(fakegithub.Pull{Number: 2, Body: "the pull request", Head: head})
	return f
}

func (f *fixture) client() *githubapi.Client {
	return must(githubapi.New(f.config, f.Repository))(f.t)
}

func (f *fixture) history() history.Remote { return f.client().History() }

func (f *fixture) useToken(token string) {
	f.config.Token = nil
	if token != "" {
		f.config.Token = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})
	}
}

func (f *fixture) wantRequests(route string, want int) {
	f.t.Helper()
	if got := f.Count(route); got != want {
		f.t.Errorf("%d requests to %q, want %d", got, route, want)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(err.Error(), p) }) {
		t.Errorf("got error %v, want one with %q", err, phrases)
	}
}

func revParse(repo *testkit.Repo, revision string) history.Hash {
	hash, _ := history.ParseHash(repo.Git("rev-parse", "--verify", revision))
	return hash
}
