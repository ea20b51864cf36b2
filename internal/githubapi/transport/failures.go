package transport

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// TemporaryError is a failure that is worth retrying.
type TemporaryError struct {
	Cause       error
	RateLimited bool // the request had no effect
	TimedOut    bool // a smaller request may succeed

	wait        time.Duration // the least time to wait before the next attempt
	waitGuessed bool          // the server named no time, so wait doubles with each attempt
}

func (e *TemporaryError) Error() string { return e.Cause.Error() }

// AsTemporary returns the TemporaryError that err wraps, or nil.
func AsTemporary(err error) *TemporaryError {
	temporary, _ := errors.AsType[*TemporaryError](err)
	return temporary
}

// networkError describes a failed connection as a TemporaryError, unless the server's certificate is
// not trusted. With mayBeTimeout, a broken connection counts as a timeout too.
func networkError(host string, err error, mayBeTimeout bool) error {
	err = WithoutURL(err)
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return fmt.Errorf("%s is not trusted: %w; install the system's CA certificates, or name the server's in SSL_CERT_FILE", host, err)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return &TemporaryError{Cause: fmt.Errorf("%s did not answer in time", host), TimedOut: true}
	}
	return &TemporaryError{Cause: fmt.Errorf("the connection to %s failed: %w", host, err), TimedOut: mayBeTimeout}
}

// checkStatus returns a TemporaryError if the reply's status is worth another attempt.
func checkStatus(resp *http.Response, body []byte) error {
	switch code := resp.StatusCode; {
	case code == http.StatusTooManyRequests, code == http.StatusForbidden && isRateLimit(resp.Header, body):
		return rateLimitError(resp.Header)
	case code >= 500 && code != http.StatusNotImplemented, code == http.StatusRequestTimeout:
		wait, _ := retryAfter(resp.Header)
		fromGateway := code == http.StatusBadGateway || code == http.StatusGatewayTimeout
		return &TemporaryError{Cause: fmt.Errorf("GitHub answered %d %s", code, http.StatusText(code)), wait: wait, TimedOut: fromGateway && wait == 0}
	}
	return nil
}

var (
	rateLimitText = regexp.MustCompile(`(?i)rate.?limit|abuse detection`)
	timeoutText   = regexp.MustCompile(`(?i)timed?[ _]?out|something went wrong`)
	timeoutType   = regexp.MustCompile(`^(RESOURCE_LIMITS_EXCEEDED|MAX_NODE_LIMIT_EXCEEDED|SERVICE_UNAVAILABLE|TIMED?_?OUT)$`)
)

// checkQueryReply returns a TemporaryError for a timeout or a rate limit that GraphQL reports
// with status 200. The caller deals with all other errors, and with a reply that is not JSON.
func checkQueryReply(header http.Header, body []byte) error {
	var reply struct {
		Data    json.RawMessage
		Errors  []struct{ Type, Message string }
		Message string // of an error in the REST API's form
	}
	timedOut := &TemporaryError{Cause: errors.New("GitHub could not finish a query in time"), TimedOut: true}
	body = bytes.TrimSpace(body)
	err := json.Unmarshal(body, &reply)
	isCutOff := errors.As(err, new(*json.SyntaxError)) && (len(body) == 0 || body[0] == '{')
	switch {
	case rateLimitText.MatchString(reply.Message):
		return rateLimitError(header)
	case isCutOff, string(reply.Data) == "null" && len(reply.Errors) == 0, timeoutText.MatchString(reply.Message):
		return timedOut
	}
	for _, e := range reply.Errors {
		switch {
		case e.Type == "NOT_FOUND": // its message quotes a name, which can hold any words
		case rateLimitText.MatchString(e.Type + " " + e.Message):
			return rateLimitError(header)
		case timeoutType.MatchString(e.Type), e.Type == "" && timeoutText.MatchString(e.Message):
			return timedOut
		}
	}
	return nil
}

func isRateLimit(header http.Header, body []byte) bool {
	return header.Get("Retry-After") != "" || header.Get("X-RateLimit-Remaining") == "0" || rateLimitText.Match(body)
}

// rateLimitError sets the wait as GitHub advises: Retry-After, else until a spent limit is
// reset, else a minute.
func rateLimitError(header http.Header) error {
	e := &TemporaryError{Cause: errors.New("GitHub's rate limit is reached"), RateLimited: true}
	wait, given := retryAfter(header)
	reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	switch {
	case given:
		e.wait = wait
	case err == nil && header.Get("X-RateLimit-Remaining") == "0":
		e.wait = until(header, time.Unix(reset+1, 0))
	default:
		e.wait, e.waitGuessed = time.Minute, true
	}
	return e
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

// until returns the time left by the server's clock, since a runner's clock may be wrong.
func until(header http.Header, then time.Time) time.Duration {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(then.Sub(now), 0), 24*time.Hour)
}

// WithoutURL drops the address from an HTTP client's error, because a log's address holds a signature.
func WithoutURL(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err
	}
	return err
}

// OneLine makes text from a server safe to put in a message: one short line, with no control characters.
func OneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	return fmt.Sprintf("%.300s", strings.Join(words, " "))
}
