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

// KeepPushing makes results reach the branch even if the job is cut short. It pushes as soon as ctx
// is cancelled. Call checkpoint between runs, when a push disturbs no measurement; it pushes at
// most once in checkpointInterval. Call lastPush at the end. Only lastPush reports a failure, since
// it retries whatever the other pushes could not do.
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

// pushEvenIfCancelled pushes. If ctx ends before or during the push, it pushes once more, within
// cancelledPushTimeout.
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
