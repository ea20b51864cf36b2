package githubapi

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	maxAttempts = 6
	firstWait   = 500 * time.Millisecond
	// maxWaiting bounds the waits of one request together. A runner is paid for by the minute.
	maxWaiting = 5 * time.Minute
)

// setback is a failure that may pass.
type setback struct {
	cause   error
	wait    time.Duration // the least that the server asked for
	limited bool          // a rate limit, so the request had no effect
	slow    bool          // a timeout, which a smaller request may avoid
	blind   bool          // a limit with no time given, so waits must grow from wait
}

func (s *setback) Error() string { return s.cause.Error() }

func asSetback(err error) (*setback, bool) {
	var s *setback
	return s, errors.As(err, &s)
}

// retrier counts the tries and the waiting of one operation.
type retrier struct {
	config Config
	failed int
	waited time.Duration
}

// pause waits before another try and returns nil, or returns the error to give up with, which
// is never a setback.
func (r *retrier) pause(ctx context.Context, err error) error {
	s, ok := asSetback(err)
	if !ok {
		return err
	}
	backoff := firstWait << r.failed
	wait := max(s.wait, backoff+rand.N(backoff/2))
	if s.blind {
		wait = s.wait << r.failed
	}
	r.failed++
	r.waited += wait
	switch {
	case s.limited && (r.waited > maxWaiting || r.failed == maxAttempts):
		return fmt.Errorf("%w; try again in %s, or %s", s.cause, wait.Round(time.Second), r.higherLimit())
	case r.waited > maxWaiting:
		return fmt.Errorf("%w, and asks for a wait of %s; try again then", s.cause, wait.Round(time.Second))
	case r.failed == maxAttempts:
		return fmt.Errorf("%w; gave up after %d tries: check the network and the status of %s", s.cause, r.failed, r.config.ServerURL)
	}
	r.config.Notify(fmt.Sprintf("%v; trying again in %s", s.cause, wait.Round(100*time.Millisecond)))
	return r.config.Sleep(ctx, wait)
}

func (r *retrier) higherLimit() string {
	if r.config.Token == nil {
		return howToGetToken
	}
	return "use a token with a limit of its own"
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

type handBackKey struct{}

// handBack makes the transport return the setbacks that mine accepts instead of retrying them.
func handBack(ctx context.Context, mine func(*setback) bool) context.Context {
	return context.WithValue(ctx, handBackKey{}, mine)
}

func isHandedBack(ctx context.Context, err error) bool {
	mine, set := ctx.Value(handBackKey{}).(func(*setback) bool)
	s, ok := asSetback(err)
	return set && ok && mine(s)
}
