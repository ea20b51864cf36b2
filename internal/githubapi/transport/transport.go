// Package transport is the HTTP layer under the GitHub client. It adds the token, recognises
// failures that may pass, and retries them within bounds. It knows nothing of repositories, and
// imports only usage.
package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"

	"github.com/perfprune/perfprune/internal/usage"
)

// maxReply bounds the memory that one reply of the API takes.
const maxReply = 64 << 20

// HowToGetToken is the advice in messages about a missing or unusable token.
const HowToGetToken = "set GH_TOKEN or GITHUB_TOKEN, for example to the output of `gh auth token`"

// ErrReplyTooLarge is returned for a reply that is too large to hold in memory.
var ErrReplyTooLarge = fmt.Errorf("GitHub's reply is larger than %d MiB", maxReply>>20)

var errBrokenToken = usage.Errorf("the token has a space, a line break or a non-ASCII character in it; %s", HowToGetToken)

// network keeps enough idle connections for a server's workers; the default keeps two.
var network = func() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConnsPerHost = 32
	return t
}()

// Options say how to authenticate, wait and report. All but Token must be set.
type Options struct {
	Token     oauth2.TokenSource // nil for anonymous use
	Notify    func(message string)
	Sleep     func(ctx context.Context, d time.Duration) error
	Timeout   time.Duration // of one attempt, or of a silence in a download
	ServerURL string        // for messages
}

// Transport authenticates and retries requests to the API. It reads each reply whole, so that
// it can also retry one that breaks off, and a GraphQL failure that comes with status 200.
type Transport struct {
	options      Options
	api, graphQL *url.URL
	meter        meter
}

// New returns a Transport that talks only to the hosts of the two addresses.
func New(options Options, api, graphQL *url.URL) *Transport {
	return &Transport{options: options, api: api, graphQL: graphQL}
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	if !sameOrigin(req.URL, t.api) && !sameOrigin(req.URL, t.graphQL) {
		return nil, fmt.Errorf("the server redirects to %s, which is not the configured API; check GITHUB_API_URL", OneLine(req.URL.Host))
	}
	backoff := NewBackoff(t.options)
	refusalRetries := sync.OnceValue(t.refusalRetries) // asked at the first refusal, when there is a token
	for {
		resp, refused, err := t.attempt(req)
		switch {
		case refused && backoff.failed < refusalRetries():
			err = &TemporaryError{Cause: errors.New("GitHub may not know a new token yet")}
		case err == nil:
			return resp, nil
		case req.Context().Err() != nil:
			return nil, req.Context().Err()
		case callerHandles(req.Context(), err):
			return nil, err
		}
		if err := backoff.Wait(req.Context(), err); err != nil {
			return nil, err
		}
	}
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && SamePort(a, b)
}

// SamePort compares the ports of two addresses. A scheme's default port counts as none.
func SamePort(a, b *url.URL) bool { return nonDefaultPort(a) == nonDefaultPort(b) }

func nonDefaultPort(u *url.URL) string {
	if port := u.Port(); u.Scheme+port != "https443" && u.Scheme+port != "http80" {
		return port
	}
	return ""
}

func (t *Transport) refusalRetries() int { return t.options.Token.(NewTokenSource).RefusalRetries() }

// attempt sends a request once. It sets refused, and returns the reply as well, if the token is
// from a NewTokenSource and GitHub may not know it yet.
func (t *Transport) attempt(original *http.Request) (_ *http.Response, refused bool, _ error) {
	ctx, cancel := context.WithTimeout(original.Context(), t.options.Timeout)
	defer cancel()
	var sent atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	req, err := t.copyWithToken(ctx, original)
	if err != nil {
		return nil, false, err
	}
	isQuery, limit := req.URL.Path == t.graphQL.Path, replyLimit(ctx)
	resp, body, err := fetch(req, limit)
	t.meter.record(resp, isQuery)
	if err != nil {
		// GitHub may reset the stream of a query that takes too long.
		return nil, false, networkError(req.URL.Host, err, isQuery && sent.Load())
	}
	if len(body) > limit {
		return nil, false, ErrReplyTooLarge
	}
	if err := checkStatus(resp, body); err != nil {
		return nil, false, err
	}
	if isQuery && resp.StatusCode == http.StatusOK {
		if err := checkQueryReply(resp.Header, body); err != nil {
			return nil, false, err
		}
	}
	// With this header and a spent limit, go-github would refuse the next call instead of letting it wait.
	resp.Header.Del("X-RateLimit-Reset")
	resp.Body, resp.Request = io.NopCloser(bytes.NewReader(body)), original
	if tokens, ok := t.options.Token.(NewTokenSource); ok {
		refused = isRefusal(resp.StatusCode, body, isQuery)
		if !refused && !isQuery {
			tokens.Accepted()
		}
	}
	return resp, refused, nil
}

type replyLimitKey struct{}

// WithReplyLimit returns a context whose requests fail with ErrReplyTooLarge at a lower limit.
func WithReplyLimit(ctx context.Context, bytes int) context.Context {
	return context.WithValue(ctx, replyLimitKey{}, bytes)
}

func replyLimit(ctx context.Context) int {
	limit, _ := ctx.Value(replyLimitKey{}).(int)
	return cmp.Or(limit, maxReply)
}

// fetch sends a request and reads its reply, up to one byte more than limit.
func fetch(req *http.Request, limit int) (*http.Response, []byte, error) {
	resp, err := network.RoundTrip(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, int64(limit)+1))
	return resp, body, err
}

func (t *Transport) copyWithToken(ctx context.Context, original *http.Request) (*http.Request, error) {
	req := original.Clone(ctx)
	if original.GetBody != nil {
		body, err := original.GetBody()
		if err != nil {
			return nil, err
		}
		req.Body = body
	}
	if t.options.Token == nil {
		return req, nil
	}
	token, err := t.options.Token.Token()
	if err != nil {
		return nil, fmt.Errorf("cannot get a token: %w", err)
	}
	if strings.ContainsFunc(token.AccessToken, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errBrokenToken
	}
	token.SetAuthHeader(req)
	return req, nil
}
