package transport

import (
	"net/http"
	"strconv"
	"sync"
)

// Usage is what a Transport has spent, and what GitHub last said of the token's hourly limits.
type Usage struct {
	Requests      int // attempts, failed ones included
	REST, GraphQL Allowance
}

// Allowance is one hourly limit. Limit is zero if GitHub has stated none.
type Allowance struct{ Limit, Remaining int }

type meter struct {
	mu    sync.Mutex
	usage Usage
}

// record counts an attempt. Its resp is nil if there was no reply.
func (m *meter) record(resp *http.Response, isQuery bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.usage.Requests++
	if resp == nil {
		return
	}
	limit, limitErr := strconv.Atoi(resp.Header.Get("X-RateLimit-Limit"))
	remaining, remainingErr := strconv.Atoi(resp.Header.Get("X-RateLimit-Remaining"))
	switch {
	case limitErr != nil || remainingErr != nil:
	case isQuery:
		m.usage.GraphQL = Allowance{limit, remaining}
	default:
		m.usage.REST = Allowance{limit, remaining}
	}
}

// Usage returns the counts so far.
func (t *Transport) Usage() Usage {
	t.meter.mu.Lock()
	defer t.meter.mu.Unlock()
	return t.meter.usage
}
