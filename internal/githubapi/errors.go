package githubapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/githubapi/transport"
	"github.com/perfprune/perfprune/internal/usage"
)

var (
	// ErrForbidden is wrapped when the token lacks a permission. The message names it.
	ErrForbidden = errors.New("permission denied")
	// ErrNoToken is wrapped when GitHub offers something only to those who sign in.
	ErrNoToken = errors.New("a GitHub token is needed")
)

// Task describes a request, for its error messages.
type Task struct {
	What       string // completes "cannot …"
	Permission string // as in a workflow's permissions block
}

// RequireToken fails if the client has no token, for tasks that GitHub refuses without one.
func (c *Client) RequireToken(t Task) error {
	if c.config.Token != nil {
		return nil
	}
	return usage.Errorf("cannot %s: %w; %s", t.What, ErrNoToken, transport.HowToGetToken)
}

// Explain turns a request's error into a message with the task, the cause and what to do. A rejected
// token, a 404 and a 410 become usage errors, and a missing permission wraps ErrForbidden. It returns
// nil for nil.
func (c *Client) Explain(t Task, err error) error {
	if err == nil {
		return nil
	}
	var refusal *github.ErrorResponse
	if !errors.As(err, &refusal) {
		return fmt.Errorf("cannot %s: %w", t.What, transport.WithoutURL(err))
	}
	switch code := refusal.Response.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden && c.config.Token == nil:
		return cmp.Or(c.RequireToken(t), usage.Errorf("cannot %s: %s rejected the token, which may have expired or be for another server; %s",
			t.What, c.config.ServerURL, transport.HowToGetToken))
	case code == http.StatusForbidden:
		return forbidden(t, refusal.Message)
	case code == http.StatusNotFound:
		return c.NotFound(t)
	case code == http.StatusGone:
		return usage.Errorf("cannot %s: it has expired or was deleted; use a newer one, or a saved copy", t.What)
	default:
		return fmt.Errorf("cannot %s: GitHub answered %d: %s", t.What, code, describe(refusal))
	}
}

func forbidden(t Task, message string) error {
	return fmt.Errorf("cannot %s: %w (%s); the token needs the permission %s", t.What, ErrForbidden, transport.OneLine(message), t.Permission)
}

// NotFound returns the error for a 404, which is also GitHub's answer for what the caller may not see.
func (c *Client) NotFound(t Task) error {
	private := "the token needs access to it, with " + t.Permission
	if c.config.Token == nil {
		private = transport.HowToGetToken
	}
	return usage.Errorf("cannot %s: %s does not have it; check the spelling, and if the repository is private, %s", t.What, c.config.ServerURL, private)
}

func describe(refusal *github.ErrorResponse) string {
	parts := []string{cmp.Or(refusal.Message, http.StatusText(refusal.Response.StatusCode))}
	for _, detail := range refusal.Errors {
		parts = append(parts, cmp.Or(detail.Message, detail.Field+" "+detail.Code))
	}
	return transport.OneLine(strings.Join(parts, ": "))
}

// HasStatus reports whether the server refused a request with that code.
func HasStatus(err error, code int) bool {
	var refusal *github.ErrorResponse
	return errors.As(err, &refusal) && refusal.Response.StatusCode == code
}

// IsTooLarge reports whether a request failed because its answer would be too large.
func IsTooLarge(err error) bool {
	var refusal *github.ErrorResponse
	return errors.Is(err, transport.ErrReplyTooLarge) || errors.As(err, &refusal) &&
		slices.ContainsFunc(refusal.Errors, func(e github.Error) bool { return e.Code == "too_large" })
}
