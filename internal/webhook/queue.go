package webhook

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/perfprune/perfprune/internal/bot"
)

// command is a comment and the GUID of the delivery that announced it.
type command struct {
	bot.Event
	delivery string
}

type thread struct {
	repository string
	number     int
}

// queue runs each thread's commands one at a time, oldest comment first, and different threads
// concurrently. It runs nothing until open is called.
type queue struct {
	// try is told how often the command has failed. It returns how long to wait before another
	// try, or zero if there should be none.
	try      func(c command, failures int) time.Duration
	capacity int
	workers  chan struct{} // a semaphore

	// open lets commands start, and stop refuses new ones. Each closes its channel below.
	open, stop       func()
	opened, stopping chan struct{}
	running          sync.WaitGroup

	mu    sync.Mutex
	lanes map[thread][]command // each thread's commands, including the running one
	count int
}

func newQueue(capacity, workers int, try func(command, int) time.Duration) *queue {
	q := &queue{
		try: try, capacity: capacity, workers: make(chan struct{}, workers),
		opened: make(chan struct{}), stopping: make(chan struct{}), lanes: map[thread][]command{},
	}
	q.open = sync.OnceFunc(func() { close(q.opened) })
	q.stop = sync.OnceFunc(func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		close(q.stopping)
		q.open()
	})
	return q
}

// add queues a command, and reports whether it is now in the queue. It returns false if the queue is
// full or stopping. A comment that is already queued is not added again.
func (q *queue) add(c command) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	key := thread{c.Repository, c.Thread}
	lane, active := q.lanes[key]
	at, queued := slices.BinarySearchFunc(lane, c, byComment)
	if queued || q.count == q.capacity || q.isStopping() {
		return queued
	}
	q.lanes[key] = slices.Insert(lane, at, c)
	q.count++
	if !active {
		q.running.Go(func() { q.runLane(key) })
	}
	return true
}

func byComment(a, b command) int { return cmp.Compare(a.Comment, b.Comment) }

func (q *queue) size() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.count
}

// has reports whether a delivery's command is waiting or running.
func (q *queue) has(delivery string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, lane := range q.lanes {
		if slices.ContainsFunc(lane, func(c command) bool { return c.delivery == delivery }) {
			return true
		}
	}
	return false
}

// wait blocks until every lane has ended. Call it after stop.
func (q *queue) wait() { q.running.Wait() }

func (q *queue) isStopping() bool {
	select {
	case <-q.stopping:
		return true
	default:
		return false
	}
}

// runLane runs a thread's commands until none is left. It frees its worker while it waits to retry.
// Once the queue is stopping, a failure leaves the remaining commands to the next start, to keep their order.
func (q *queue) runLane(key thread) {
	<-q.opened
	failures := map[int64]int{}
	for {
		q.workers <- struct{}{}
		c := q.first(key)
		pause := q.try(c, failures[c.Comment])
		<-q.workers
		switch {
		case pause == 0:
			left := q.remove(key, c)
			if left == 0 {
				return
			}
		case q.isStopping():
			return
		default:
			failures[c.Comment]++
			select {
			case <-q.stopping:
			case <-time.After(pause):
			}
		}
	}
}

func (q *queue) first(key thread) command {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.lanes[key][0]
}

// remove takes a command out of its lane, and returns how many commands the lane has left.
func (q *queue) remove(key thread, c command) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lanes[key] = slices.DeleteFunc(q.lanes[key], func(other command) bool { return other.Comment == c.Comment })
	q.count--
	if len(q.lanes[key]) == 0 {
		delete(q.lanes, key)
	}
	return len(q.lanes[key])
}
