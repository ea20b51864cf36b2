package fakegithub

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Failure is a way for a request to fail.
type Failure int

// The failures. A plain Status is the default.
const (
	Status         Failure = iota // answers with Fault.Status
	Drop                          // closes the connection
	Hang                          // stays silent until the client gives up
	CutOff                        // has its effect, and sends half of the reply
	PrimaryLimit                  // 403, or GraphQL's 200, with a reset after Fault.Wait
	SecondaryLimit                // 403, or Fault.Status, with Retry-After if Fault.Wait is set
	QueryTimeout                  // GraphQL's 200 with an error and no data
	EmptyBody                     // 200 with no body, as a query that times out can get
	NullData                      // GraphQL's 200 with neither data nor an error, likewise
	TimedOut                      // GraphQL's 200 with the error "timedout"
	UntypedLimit                  // GraphQL's 200 with a secondary limit that only its message identifies
)

// StorageRoute is the route of the second server, which logs are downloaded from.
const StorageRoute = "GET /storage"

// Fault makes requests fail. With neither Times nor Rate, it hits every one that it matches.
type Fault struct {
	// Route is a whole Request.Route, in which * is any text, such as "POST */comments".
	// Empty means every route.
	Route   string
	Skip    int     // how many to let pass first
	Times   int     // how many to hit before it ends
	Rate    float64 // the share to hit
	After   bool    // the request has its effect before it fails
	Failure Failure
	Status  int // 500 by default
	Wait    time.Duration
}

// Inject adds a fault. Of several, the first that hits a request decides.
func (s *Server) Inject(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &fault)
}

// ClearFaults ends all faults.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

func matches(pattern, route string) bool {
	return pattern == "" || regexp.MustCompile("^"+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, ".*")+"$").MatchString(route)
}

func (s *Server) nextFault(route string) *Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, f := range s.faults {
		switch {
		case !matches(f.Route, route):
		case f.Skip > 0:
			f.Skip--
		case f.Rate == 0 || s.random.Float64() < f.Rate:
			if f.Times == 1 {
				s.faults = slices.Delete(s.faults, i, i+1)
			}
			f.Times = max(f.Times-1, 0)
			hit := *f
			return &hit
		}
	}
	return nil
}

// reply returns the fault's answer. Its status is zero if nothing is to be sent.
func (f *Fault) reply(route string) (reply apiReply) {
	switch f.Failure {
	case Drop, Hang:
		return apiReply{}
	case PrimaryLimit:
		return primaryLimit(route, limitHeader(5000, 0, time.Now().Add(f.Wait)))
	case QueryTimeout:
		return success(Object{"data": nil, "errors": []Object{{"message": timeoutMessage}}})
	case EmptyBody:
		return success(nil)
	case NullData:
		return success(Object{"data": nil})
	case TimedOut:
		return success(Object{"data": nil, "errors": []Object{{"message": "timedout"}}})
	case UntypedLimit:
		reply = success(Object{"errors": []Object{{"message": secondaryLimitMessage}}})
	case SecondaryLimit:
		reply = refusal(cmp.Or(f.Status, http.StatusForbidden), secondaryLimitMessage)
	default:
		status := cmp.Or(f.Status, http.StatusInternalServerError)
		reply = refusal(status, http.StatusText(status))
	}
	if f.Wait > 0 {
		reply.Header = http.Header{"Retry-After": {strconv.Itoa(int(f.Wait.Seconds()))}}
	}
	return reply
}

const (
	timeoutMessage        = "Something went wrong while executing your query. This may be the result of a timeout."
	secondaryLimitMessage = "You have exceeded a secondary rate limit."
)

// send writes a reply, unless the fault is one of the connection.
func send(w http.ResponseWriter, req *http.Request, status int, body []byte, fault *Fault) {
	if fault != nil && fault.Failure == Hang {
		<-req.Context().Done()
	}
	if status == 0 {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	if fault != nil && fault.Failure == CutOff {
		body = body[:len(body)/2]
	}
	_, _ = w.Write(body) // a client may leave
}

type rateLimit struct {
	requests, used int
	window         time.Duration
	reset          time.Time
}

// SetRateLimit allows so many requests in each window of time, the first of which starts now.
// Zero, as at the start, is no limit.
func (s *Server) SetRateLimit(requests int, window time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limit = rateLimit{requests: requests, window: window}
}

func (s *Server) spend() (header http.Header, spent bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l := &s.limit
	if l.requests == 0 {
		return http.Header{}, false
	}
	if now := time.Now(); now.After(l.reset) {
		l.used, l.reset = 0, now.Add(l.window)
	}
	l.used++
	return limitHeader(l.requests, max(l.requests-l.used, 0), l.reset), l.used > l.requests
}

func limitHeader(limit, remaining int, reset time.Time) http.Header {
	header := http.Header{}
	header.Set("X-RateLimit-Limit", strconv.Itoa(limit))
	header.Set("X-RateLimit-Remaining", strconv.Itoa(remaining))
	header.Set("X-RateLimit-Reset", strconv.FormatInt(reset.Unix(), 10))
	return header
}

func primaryLimit(route string, header http.Header) apiReply {
	const message = "API rate limit exceeded"
	reply := refusal(http.StatusForbidden, message)
	if route == graphQLRoute {
		reply = success(Object{"errors": []Object{{"type": "RATE_LIMITED", "message": message}}})
	}
	reply.Header = header
	return reply
}

// newTokenRefusal is the answer to a token that the server does not know yet.
func newTokenRefusal(route string, status int) apiReply {
	if kind := map[int]string{http.StatusForbidden: "FORBIDDEN", http.StatusNotFound: "NOT_FOUND"}[status]; route == graphQLRoute && kind != "" {
		return success(Object{"data": nil, "errors": []Object{{"type": kind, "message": http.StatusText(status)}}})
	}
	return refusal(status, http.StatusText(status))
}
