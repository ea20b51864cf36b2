// Package ghapp signs in to GitHub as an App: it gets the tokens of its installations, and
// reads its webhook deliveries. It imports githubapi.
package ghapp

import (
	"context"
	"crypto/rsa"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
	"github.com/google/go-github/v66/github"
	"golang.org/x/oauth2"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/transport"
	"github.com/perfprune/perfprune/internal/usage"
)

// App is a GitHub App, signed in as itself. It is safe for concurrent use.
type App struct {
	client *githubapi.Client // of no repository
	rest   *github.Client

	mu     sync.Mutex
	tokens map[Scope]*Tokens

	largePayload sync.Mutex // held while one is read
}

// ErrRejected is wrapped when GitHub does not take an App's ID and key.
var ErrRejected = errors.New("GitHub rejected the App's credentials")

// tokenMargin is how long before its expiry a token is replaced, since clocks differ.
const tokenMargin = 3 * time.Minute

// New takes an App's private key in PEM form. It makes no request, and ignores c's token.
func New(c githubapi.Config, id int64, keyPEM []byte) (*App, error) {
	key, err := jwt.ParseRSAPrivateKeyFromPEM(keyPEM)
	if err != nil {
		return nil, usage.Errorf("the App's key is not an RSA private key in PEM form; use the .pem file that its settings page generates")
	}
	c.Token = oauth2.ReuseTokenSourceWithExpiry(nil, tokenFunc(func() (*oauth2.Token, error) { return signJWT(id, key) }), tokenMargin)
	client, err := githubapi.New(c, "any/repository")
	if err != nil {
		return nil, err
	}
	rest, _, _ := client.REST()
	return &App{client: client, rest: rest, tokens: map[Scope]*Tokens{}}, nil
}

type tokenFunc func() (*oauth2.Token, error)

func (f tokenFunc) Token() (*oauth2.Token, error) { return f() }

// signJWT returns the token with which the App signs in as itself. It lasts eight minutes, as GitHub
// allows ten.
func signJWT(id int64, key *rsa.PrivateKey) (*oauth2.Token, error) {
	now := time.Now()
	expiry := now.Add(8 * time.Minute)
	signed, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: strconv.FormatInt(id, 10), IssuedAt: jwt.NewNumericDate(now.Add(-time.Minute)), ExpiresAt: jwt.NewNumericDate(expiry),
	}).SignedString(key)
	return &oauth2.Token{AccessToken: signed, Expiry: expiry}, err
}

// Delivery is one attempt to send an event to the App's webhook.
type Delivery struct {
	ID            int64
	GUID          string // the same for each attempt, and sent as X-GitHub-Delivery
	Event, Action string
	Time          time.Time
}

// Deliveries returns the attempts since a time, successful or not, newest first.
func (a *App) Deliveries(ctx context.Context, since time.Time) (deliveries []Delivery, err error) {
	for options := (github.ListCursorOptions{PerPage: githubapi.PageSize}); ; {
		page, resp, err := a.rest.Apps.ListHookDeliveries(ctx, &options)
		if err != nil {
			return nil, a.explain("list the App's deliveries", err)
		}
		before := len(deliveries)
		for _, d := range page {
			if at := d.GetDeliveredAt().Time; !at.Before(since) {
				deliveries = append(deliveries, Delivery{d.GetID(), d.GetGUID(), d.GetEvent(), d.GetAction(), at})
			}
		}
		if len(deliveries) == before || resp.Cursor == "" || resp.Cursor == options.Cursor {
			return deliveries, nil
		}
		options.Cursor = resp.Cursor
	}
}

// Payload returns what a delivery sent. That can be 25 MiB, and GitHub does not give the size in
// advance. To bound memory, a reply that turns out to be large is requested again, one at a time.
func (a *App) Payload(ctx context.Context, delivery int64) ([]byte, error) {
	d, _, err := a.rest.Apps.GetHookDelivery(transport.WithReplyLimit(ctx, 1<<20), delivery)
	if errors.Is(err, transport.ErrReplyTooLarge) {
		a.largePayload.Lock()
		defer a.largePayload.Unlock()
		d, _, err = a.rest.Apps.GetHookDelivery(ctx, delivery)
	}
	if err != nil {
		return nil, a.explain(fmt.Sprintf("read delivery %d", delivery), err)
	}
	if d.GetRequest() == nil || d.Request.RawPayload == nil {
		return nil, usage.Errorf("GitHub has no payload for delivery %d", delivery)
	}
	return *d.Request.RawPayload, nil
}

func (a *App) explain(what string, err error) error {
	switch {
	case githubapi.HasStatus(err, http.StatusUnauthorized):
		return usage.Errorf("cannot %s: %w; check its ID, its key and this machine's clock", what, ErrRejected)
	case githubapi.HasStatus(err, http.StatusNotFound), githubapi.HasStatus(err, http.StatusForbidden):
		return usage.Errorf("cannot %s: GitHub does not offer it; check the App's ID, and that it is installed and not suspended", what)
	}
	return a.client.Explain(githubapi.Task{What: what}, err)
}
