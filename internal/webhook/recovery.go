package webhook

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/perfprune/perfprune/internal/bot"
	"github.com/perfprune/perfprune/internal/githubapi/ghapp"
)

const (
	// retention is how long GitHub keeps deliveries.
	retention = 3 * 24 * time.Hour
	// overlap is how far each sweep reaches back into the previous one. It allows for deliveries
	// that appear late in the list, and for clocks that differ.
	overlap = 15 * time.Minute
)

// settled is the set of deliveries that need no more work. It is only a cache, which saves requests.
type settled struct {
	mu    sync.Mutex
	times map[string]time.Time
}

func (s *settled) add(delivery string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.times == nil {
		s.times = map[string]time.Time{}
	}
	s.times[delivery] = time.Now()
}

func (s *settled) has(delivery string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.times[delivery].IsZero()
}

func (s *settled) forgetBefore(limit time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.times, func(_ string, at time.Time) bool { return at.Before(limit) })
}

// keepSweeping calls sweep at intervals until ctx ends, since GitHub never sends a delivery again by
// itself. It opens the queue after the first sweep, or sooner if that takes long. It logs failures,
// and returns an error only if GitHub rejects the App's credentials in the first sweep.
func (s *Server) keepSweeping(ctx context.Context) error {
	defer time.AfterFunc(s.limits.headStart, s.queue.open).Stop()
	since := time.Now().Add(-retention)
	for first := true; ; first = false {
		next, err := s.sweep(ctx, since)
		switch {
		case first && errors.Is(err, ghapp.ErrRejected):
			return err
		case err == nil:
			since = next
		case ctx.Err() == nil:
			s.log.Error("recovery failed", "error", err)
		}
		s.queue.open()
		s.settled.forgetBefore(since.Add(-overlap))
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(s.limits.sweepInterval):
		}
	}
}

// sweep queues the unfinished commands that were delivered since a time, oldest first. It
// returns the time from which the next sweep must read.
func (s *Server) sweep(ctx context.Context, since time.Time) (next time.Time, err error) {
	next = time.Now().Add(-overlap)
	deliveries, err := s.app.Deliveries(ctx, since)
	if err != nil {
		return since, err
	}
	open := s.unsettled(deliveries)
	found := s.examineAll(ctx, slices.DeleteFunc(slices.Clone(open), func(d ghapp.Delivery) bool { return s.queue.has(d.GUID) }))
	if ctx.Err() != nil {
		return since, ctx.Err()
	}
	slices.SortFunc(found, byComment)
	for _, c := range found {
		queued := s.queue.add(c)
		if !queued {
			break
		}
		s.logFor(c).Info("command recovered")
	}
	for _, d := range s.unsettled(open) {
		if d.Time.Before(next) {
			next = d.Time
		}
	}
	return next, nil
}

// unsettled returns one delivery for each new comment that may need work.
func (s *Server) unsettled(deliveries []ghapp.Delivery) (open []ghapp.Delivery) {
	seen := map[string]bool{}
	for _, d := range deliveries {
		if d.Event == commentEvent && d.Action == "created" && !seen[d.GUID] && !s.settled.has(d.GUID) {
			open, seen[d.GUID] = append(open, d), true
		}
	}
	return open
}

// examineAll examines deliveries concurrently, and returns their unfinished commands.
func (s *Server) examineAll(ctx context.Context, deliveries []ghapp.Delivery) (found []command) {
	var mu sync.Mutex
	var readers sync.WaitGroup
	slots := make(chan struct{}, s.limits.workers)
	for _, d := range deliveries {
		slots <- struct{}{}
		readers.Go(func() {
			defer func() { <-slots }()
			c, err := s.examine(ctx, d)
			if err != nil && ctx.Err() == nil {
				s.log.Warn("delivery not recovered", "delivery", d.GUID, "error", err)
			}
			if c != nil {
				mu.Lock()
				defer mu.Unlock()
				found = append(found, *c)
			}
		})
	}
	readers.Wait()
	return found
}

// examine fetches a delivery's payload, and returns its command if that may be unfinished. If the
// command is finished, or the payload has none or can never be read, it marks the delivery as settled
// and returns nil. After a temporary error the delivery is left for the next sweep.
func (s *Server) examine(ctx context.Context, d ghapp.Delivery) (*command, error) {
	payload, err := s.app.Payload(ctx, d.ID)
	if err != nil && (!bot.IsPermanent(err) || errors.Is(err, ghapp.ErrRejected)) {
		return nil, err
	}
	var event *bot.Event
	if err == nil {
		event, err = parseEvent(payload)
	}
	if event != nil {
		if c := (command{*event, d.GUID}); !s.isFinished(ctx, c) {
			return &c, nil
		}
	}
	s.settled.add(d.GUID)
	return nil, err
}

// isFinished reports whether a command's comment has a closing reaction or is gone. It returns false
// on any error, which is safe because the bot checks again before it acts.
func (s *Server) isFinished(ctx context.Context, c command) bool {
	b, err := s.botFor(ctx, c)
	if err != nil {
		return false
	}
	finished, err := b.IsFinished(ctx, c.Event)
	return finished && err == nil
}
