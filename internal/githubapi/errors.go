package githubapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/usage"
)

var (
	// ErrForbidden is wrapped when the token lacks a permission. The message names it.
	ErrForbidden = errors.New("permission denied")
	// ErrNoToken is wrapped when GitHub offers something only to those who sign in.
	ErrNoToken = errors.New("a GitHub token is needed")
)

const howToGetToken = "set GH_TOKEN or GITHUB_TOKEN, for example to the output of `gh auth token`"

var errBrokenToken = usage.Errorf("the token has a space, a line break or a foreign character in it; %s", howToGetToken)

// task words a request for its error messages.
type task struct {
	what       string // completes "cannot …"
	permission string // as in a workflow's permissions block
}

func (c *Client) needToken(t task) error {
	if c.config.Token != nil {
		return nil
	}
	return usage.Errorf("cannot %s: %w; %s", t.what, ErrNoToken, howToGetToken)
}

// explain turns a request's error into one that names the cause and the way out.
func (c *Client) explain(t task, err error) error {
	if err == nil {
		return nil
	}
	var refusal *github.ErrorResponse
	if !errors.As(err, &refusal) {
		return fmt.Errorf("cannot %s: %w", t.what, withoutURL(err))
	}
	switch code := refusal.Response.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden && c.config.Token == nil:
		return cmp.Or(c.needToken(t), usage.Errorf("cannot %s: %s rejected the token, which may have expired or be for another server; %s",
			t.what, c.config.ServerURL, howToGetToken))
	case code == http.StatusForbidden:
		return forbidden(t, refusal.Message)
	case code == http.StatusNotFound:
		return c.notFound(t)
	case code == http.StatusGone:
		return usage.Errorf("cannot %s: it has expired or was deleted; use a newer one, or a saved copy", t.what)
	default:
		return fmt.Errorf("cannot %s: GitHub answered %d: %s", t.what, code, describe(refusal))
	}
}

func forbidden(t task, message string) error {
	return fmt.Errorf("cannot %s: %w (%s); the token needs the permission %s", t.what, ErrForbidden, oneLine(message), t.permission)
}

// notFound words a 404, which is also GitHub's answer for what the caller may not see.
func (c *Client) notFound(t task) error {
	private := "the token needs access to it, with " + t.permission
	if c.config.Token == nil {
		private = howToGetToken
	}
	return usage.Errorf("cannot %s: %s does not have it; check the spelling, and if the repository is private, %s", t.what, c.config.ServerURL, private)
}

func describe(refusal *github.ErrorResponse) string {
	parts := []string{cmp.Or(refusal.Message, http.StatusText(refusal.Response.StatusCode))}
	for _, detail := range refusal.Errors {
		parts = append(parts, cmp.Or(detail.Message, detail.Field+" "+detail.Code))
	}
	return oneLine(strings.Join(parts, ": "))
}

// hasStatus reports whether the server refused a request with that code.
func hasStatus(err error, code int) bool {
	var refusal *github.ErrorResponse
	return errors.As(err, &refusal) && refusal.Response.StatusCode == code
}

func isTooLarge(err error) bool {
	var refusal *github.ErrorResponse
	return errors.Is(err, errReplyTooLarge) || errors.As(err, &refusal) &&
		slices.ContainsFunc(refusal.Errors, func(e github.Error) bool { return e.Code == "too_large" })
}

// withoutURL drops the address from an HTTP client's error. That of a log holds a signature.
func withoutURL(err error) error {
	var withURL *url.Error
	if errors.As(err, &withURL) {
		return withURL.Err
	}
	return err
}

// oneLine makes a server's text safe to print.
func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return fmt.Sprintf("%.300s", strings.Join(words, " "))
}
