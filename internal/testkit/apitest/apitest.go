// Package apitest connects a githubapi client to the fake GitHub, for the tests of githubapi
// and of the packages that are built on it. It imports githubapi, fakegithub and testkit.
package apitest

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// Fixture is a fake GitHub and the Config of its clients. Their waits take no time.
type Fixture struct {
	*fakegithub.Server
	T      *testing.T
	Config githubapi.Config

	mu      sync.Mutex
	Waits   []time.Duration // that clients would have slept
	Notices []string        // that clients have given the user
}

// Serve serves a repository until the test ends.
func Serve(t *testing.T, repo *testkit.Repo, options fakegithub.Options) *Fixture {
	f := &Fixture{Server: fakegithub.New(t, repo.Dir, options), T: t}
	f.Config = githubapi.ConfigFromEnv(f.Getenv)
	f.Config.Sleep = func(_ context.Context, d time.Duration) error {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.Waits = append(f.Waits, d)
		return nil
	}
	f.Config.Notify = func(message string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.Notices = append(f.Notices, message)
	}
	return f
}

// ServeSmall serves one commit, issue 1 and pull request 2.
func ServeSmall(t *testing.T) *Fixture {
	repo := testkit.NewRepo(t)
	head := repo.Commit("Start")
	f := Serve(t, repo, fakegithub.Options{})
	f.AddIssue(fakegithub.Issue{Number: 1, Body: "the issue"})
	f.AddPull(fakegithub.Pull{Number: 2, Body: "the pull request", Head: head})
	return f
}

// Client returns a new client with the current Config.
func (f *Fixture) Client() *githubapi.Client {
	return Must(githubapi.New(f.Config, f.Repository))(f.T)
}

// UseToken sets the token of later clients. Empty means none.
func (f *Fixture) UseToken(token string) {
	f.Config.Token = nil
	if token != "" {
		f.Config.Token = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})
	}
}

// WantRequests checks how many requests a route has had, as Server.Count counts them.
func (f *Fixture) WantRequests(route string, want int) {
	f.T.Helper()
	if got := f.Count(route); got != want {
		f.T.Errorf("%d requests to %q, want %d", got, route, want)
	}
}

// Must ends the test on an error. Use it as Must(call())(t).
func Must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// WantError checks that err has each of the phrases.
func WantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	if err == nil || slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(err.Error(), p) }) {
		t.Errorf("got error %v, want one with %q", err, phrases)
	}
}
