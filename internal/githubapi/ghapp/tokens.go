package ghapp

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/google/go-github/v66/github"
	"golang.org/x/oauth2"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/usage"
)

// Scope is what a token gives access to: one repository of one installation.
type Scope struct {
	Installation int64
	Repository   string // "owner/name"
	RepositoryID int64  // preferred if set, since it survives a rename
}

// Tokens supplies the token of one Scope, and replaces it when it is about to expire. It is a
// transport.NewTokenSource, and is safe for concurrent use.
type Tokens struct {
	app   *App
	scope Scope

	mu       sync.Mutex
	token    *oauth2.Token
	issued   time.Time
	accepted bool
}

// Tokens returns the token source of a scope. All callers share it, until it is discarded.
func (a *App) Tokens(scope Scope) *Tokens {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.tokens[scope] == nil {
		a.tokens[scope] = &Tokens{app: a, scope: scope}
	}
	return a.tokens[scope]
}

// Discard removes this source from the App's cache, so that the next call of App.Tokens gets a new
// token. Use it if the token may have been revoked or lack a new permission. If another caller has
// already replaced the source, the newer one stays.
func (t *Tokens) Discard() {
	t.app.mu.Lock()
	defer t.app.mu.Unlock()
	if t.app.tokens[t.scope] == t {
		delete(t.app.tokens, t.scope)
	}
}

// Token implements oauth2.TokenSource.
func (t *Tokens) Token() (*oauth2.Token, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.token != nil && time.Until(t.token.Expiry) > tokenMargin {
		return t.token, nil
	}
	token, err := t.app.createToken(t.scope)
	if err != nil {
		return nil, err
	}
	t.token, t.issued, t.accepted = token, time.Now(), false
	return token, nil
}

// RefusalRetries returns how many times to retry a request that GitHub refused, as it may not know a
// new token yet. That is about 20 seconds' worth until the token has first been accepted, about 2
// seconds' worth after that, and none once the token is 10 seconds old.
func (t *Tokens) RefusalRetries() int {
	const newFor = 10 * time.Second
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case time.Since(t.issued) > newFor:
		return 0
	case t.accepted:
		return 2
	}
	return 5
}

// Accepted implements transport.NewTokenSource.
func (t *Tokens) Accepted() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.accepted = true
}

// createToken asks GitHub for an installation token that covers only the scope's repository.
func (a *App) createToken(scope Scope) (*oauth2.Token, error) {
	options := github.InstallationTokenOptions{RepositoryIDs: []int64{scope.RepositoryID}}
	if scope.RepositoryID == 0 {
		_, name, _ := strings.Cut(scope.Repository, "/")
		options = github.InstallationTokenOptions{Repositories: []string{name}}
	}
	what := fmt.Sprintf("sign in to installation %d", scope.Installation)
	token, _, err := a.rest.Apps.CreateInstallationToken(context.Background(), scope.Installation, &options)
	if githubapi.HasStatus(err, http.StatusUnprocessableEntity) {
		return nil, usage.Errorf("cannot %s: it does not cover %s; add that repository in the installation's settings", what, scope.Repository)
	}
	if err != nil {
		return nil, a.explain(what, err)
	}
	return &oauth2.Token{AccessToken: token.GetToken(), Expiry: token.GetExpiresAt().Time}, nil
}
