package branch

import (
	"context"
	"time"
)

const (
	// checkpointInterval bounds the work that is lost when a hosted runner disappears in mid-job.
	checkpointInterval = 10 * time.Minute
	// cancelledPushTimeout bounds the push of a job that has been cancelled.
	cancelledPushTimeout = 30 * time.Second
)

// KeepPushing arranges for results to reach the branch even if the job is cut short. It returns a
// function to call between runs, when a push disturbs no measurement, and one that makes the last
// push. Only that one reports a failure, since it retries what the others could not do.
func (b *Branch) KeepPushing(ctx context.Context, clock func() time.Time) (checkpoint func(), lastPush func() error) {
	// A cancelled Actions job is killed within ten seconds, which removing the checkouts may take.
	stop := context.AfterFunc(ctx, func() { _ = b.pushEvenIfCancelled(ctx) })
	pushed := clock()
	checkpoint = func() {
		if clock().Sub(pushed) >= checkpointInterval {
			_ = b.pushEvenIfCancelled(ctx)
			pushed = clock()
		}
	}
	return checkpoint, func() error {
		stop()
		return b.pushEvenIfCancelled(ctx)
	}
}

func (b *Branch) pushEvenIfCancelled(ctx context.Context) error {
	if ctx.Err() == nil {
		err := b.Push(ctx)
		if ctx.Err() == nil {
			return err
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelledPushTimeout)
	defer cancel()
	return b.Push(last)
}
