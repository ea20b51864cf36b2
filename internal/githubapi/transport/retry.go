package transport

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	maxAttempts = 6
	firstWait   = 500 * time.Millisecond
	// maxWaiting bounds the sum of one operation's waits, since a runner is paid for by the minute.
	maxWaiting = 5 * time.Minute
)

// Backoff spaces out the attempts of one operation, and decides when to give up.
type Backoff struct {
	options Options
	failed  int
	waited  time.Duration
}

// NewBackoff returns the Backoff for an operation that has not failed yet.
func NewBackoff(options Options) *Backoff { return &Backoff{options: options} }

// Wait is called after an attempt has failed with err. If another attempt should be made, it
// sleeps and returns nil. Otherwise it returns the final error, which is never a TemporaryError.
func (b *Backoff) Wait(ctx context.Context, err error) error {
	e := AsTemporary(err)
	if e == nil {
		return err
	}
	exponential := firstWait << b.failed
	wait := max(e.wait, exponential+rand.N(exponential/2))
	if e.waitGuessed {
		wait = e.wait << b.failed
	}
	b.failed++
	b.waited += wait
	switch {
	case e.RateLimited && (b.waited > maxWaiting || b.failed == maxAttempts):
		return fmt.Errorf("%w; try again in %s, or %s", e.Cause, wait.Round(time.Second), b.howToRaiseLimit())
	case b.waited > maxWaiting:
		return fmt.Errorf("%w, and asks for a wait of %s; try again then", e.Cause, wait.Round(time.Second))
	case b.failed == maxAttempts:
		return fmt.Errorf("%w; gave up after %d tries: check the network and the status of %s", e.Cause, b.failed, b.options.ServerURL)
	}
	b.options.Notify(fmt.Sprintf("%v; trying again in %s", e.Cause, wait.Round(100*time.Millisecond)))
	return b.options.Sleep(ctx, wait)
}

func (b *Backoff) howToRaiseLimit() string {
	if b.options.Token == nil {
		return HowToGetToken
	}
	return "use a token with a limit of its own"
}

// Sleep waits for d, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

type noRetryKey struct{}

// WithoutRetry returns a context whose requests are not retried after an error for which handles
// returns true. The caller gets that TemporaryError instead.
func WithoutRetry(ctx context.Context, handles func(*TemporaryError) bool) context.Context {
	return context.WithValue(ctx, noRetryKey{}, handles)
}

func callerHandles(ctx context.Context, err error) bool {
	handles, set := ctx.Value(noRetryKey{}).(func(*TemporaryError) bool)
	temporary := AsTemporary(err)
	return set && temporary != nil && handles(temporary)
}
