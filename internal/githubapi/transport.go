package githubapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// maxReply bounds the memory that one reply of the API takes.
const maxReply = 64 << 20

var errReplyTooLarge = fmt.Errorf("GitHub's reply is larger than %d MiB", maxReply>>20)

// network keeps enough connections for a server's workers; the default keeps two.
var network = func() http.RoundTripper {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConnsPerHost = 32
	return t
}()

// transport signs and retries requests. It reads each reply whole, so that one which breaks
// off is retried too, and so that GraphQL's failures behind a 200 are seen.
type transport struct {
	config       Config
	api, graphQL *url.URL
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Body != nil {
		defer req.Body.Close()
	}
	if !sameOrigin(req.URL, t.api) && !sameOrigin(req.URL, t.graphQL) {
		return nil, fmt.Errorf("the server redirects to %s, which is not the configured API; check GITHUB_API_URL", oneLine(req.URL.Host))
	}
	retry := retrier{config: t.config}
	for {
		resp, err := t.try(req)
		switch {
		case err == nil:
			return resp, nil
		case req.Context().Err() != nil:
			return nil, req.Context().Err()
		case isHandedBack(req.Context(), err):
			return nil, err
		}
		if err := retry.pause(req.Context(), err); err != nil {
			return nil, err
		}
	}
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && unusualPort(a) == unusualPort(b)
}

func (t *transport) try(original *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(original.Context(), t.config.Timeout)
	defer cancel()
	req, err := t.signedCopy(ctx, original)
	if err != nil {
		return nil, err
	}
	resp, err := network.RoundTrip(req)
	if err != nil {
		return nil, networkFailure(req.URL.Host, err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	if err != nil {
		return nil, networkFailure(req.URL.Host, err)
	}
	if len(body) > maxReply {
		return nil, errReplyTooLarge
	}
	if err := setbackIn(resp, body, req.URL.Path == t.graphQL.Path); err != nil {
		return nil, err
	}
	// Told of a spent limit, go-github would refuse the next call itself instead of letting it wait.
	resp.Header.Del("X-RateLimit-Reset")
	resp.Body, resp.Request = io.NopCloser(bytes.NewReader(body)), original
	return resp, nil
}

func (t *transport) signedCopy(ctx context.Context, original *http.Request) (req *http.Request, err error) {
	req = original.Clone(ctx)
	if original.GetBody != nil {
		if req.Body, err = original.GetBody(); err != nil {
			return nil, err
		}
	}
	if t.config.Token == nil {
		return req, nil
	}
	token, err := t.config.Token.Token()
	if err != nil {
		return nil, fmt.Errorf("no token could be had: %w", err)
	}
	if strings.ContainsFunc(token.AccessToken, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errBrokenToken
	}
	token.SetAuthHeader(req)
	return req, nil
}

func networkFailure(host string, err error) error {
	err = withoutURL(err)
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return fmt.Errorf("%s is not trusted: %w; install the system's CA certificates, or name the server's in SSL_CERT_FILE", host, err)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &setback{cause: fmt.Errorf("%s did not answer in time", host), slow: true}
	}
	return &setback{cause: fmt.Errorf("the connection to %s failed: %w", host, err)}
}

// setbackIn returns a setback if a reply is worth another try, and otherwise nil.
func setbackIn(resp *http.Response, body []byte, isGraphQL bool) error {
	switch code := resp.StatusCode; {
	case code == http.StatusTooManyRequests, code == http.StatusForbidden && isRateLimit(resp.Header, body):
		return rateLimit(resp.Header)
	case code >= 500 && code != http.StatusNotImplemented, code == http.StatusRequestTimeout:
		wait, _ := retryAfter(resp.Header)
		slow := code == http.StatusBadGateway || code == http.StatusGatewayTimeout
		return &setback{cause: fmt.Errorf("GitHub answered %d %s", code, http.StatusText(code)), wait: wait, slow: slow && wait == 0}
	case code == http.StatusOK && isGraphQL && bytes.Contains(body, []byte(`"errors"`)):
		return graphQLSetback(resp.Header, body)
	}
	return nil
}

func graphQLSetback(header http.Header, body []byte) error {
	var reply struct{ Errors []graphQLError }
	_ = json.Unmarshal(body, &reply) // the caller reports a reply that is not JSON
	for _, e := range reply.Errors {
		switch {
		case strings.HasPrefix(e.Type, "RATE_LIMIT"):
			return rateLimit(header)
		case e.isTimeout():
			return &setback{cause: errors.New("GitHub could not finish a query in time"), slow: true}
		}
	}
	return nil
}

func isRateLimit(header http.Header, body []byte) bool {
	body = bytes.ToLower(body)
	return header.Get("Retry-After") != "" || header.Get("X-RateLimit-Remaining") == "0" ||
		bytes.Contains(body, []byte("rate limit")) || bytes.Contains(body, []byte("abuse detection"))
}

// rateLimit follows GitHub's advice: Retry-After, else the reset of a spent limit, else a minute.
func rateLimit(header http.Header) *setback {
	s := &setback{cause: errors.New("GitHub's rate limit is reached"), limited: true}
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	if wait, given := retryAfter(header); given {
		s.wait = wait
	} else if err == nil && header.Get("X-RateLimit-Remaining") == "0" {
		s.wait = until(header, time.Unix(reset+1, 0))
	} else {
		s.wait, s.blind = time.Minute, true
	}
	return s
}

func retryAfter(header http.Header) (wait time.Duration, given bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := http.ParseTime(value); err == nil {
		return until(header, date), true
	}
	return 0, false
}

// until measures by the server's clock, since a runner's may be wrong.
func until(header http.Header, then time.Time) time.Duration {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(then.Sub(now), 0), 24*time.Hour)
}
