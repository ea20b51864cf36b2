// Package fakegithub serves a git repository on loopback as GitHub would, for tests: REST and
// GraphQL, with paging, caps, permissions, rate limits and faults. A request that it does not
// expect fails the test. With the build tag "conformance", so does a request or a reply that
// GitHub's published descriptions do not allow. It imports history and testkit.
package fakegithub

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
)

// Options shape a Server. The zero value is a public repository "octo/perf".
type Options struct {
	Repository string
	Private    bool
	Enterprise bool   // the API is under /api/v3 and /api/graphql
	Seed       uint64 // of the faults that have a Rate
	// MaxObjects makes a GraphQL query time out if its answer has more objects. Zero is no limit.
	MaxObjects int
	// Timeout is how such a query fails. The default is status 502.
	Timeout Failure
	// NoSuffixes leaves revision expressions with ~ or ^ unresolved.
	NoSuffixes bool
	// ExpressionErrors answers an unresolved expression with an error, and not only with null.
	ExpressionErrors bool
	// MaxTreeEntries silently truncates larger trees. Zero is no limit.
	MaxTreeEntries int
	// OnRequest, if set, is called after each request to the API, possibly concurrently.
	OnRequest func(Request)
}

// Server is a running fake. Its methods are safe for concurrent use.
type Server struct {
	URL, APIURL, GraphQLURL string
	Repository              string

	options      Options
	git          *repository
	api, storage *httptest.Server

	mu          sync.Mutex
	routes      []route
	tokens      map[string]Identity
	recognizers []func(token string) (Identity, bool)
	permissions map[string]string
	issues      map[int]*Issue
	pulls       map[int]*Pull
	comments    map[int64]*Comment
	threads     map[int][]*Comment
	labels      map[int][]string
	workflows   []Workflow
	runs        []Run
	downloads   map[string][]byte
	lastID      int64
	faults      []*Fault
	random      *rand.Rand
	limit       rateLimit
	requests    []Request
	violations  []error
}

// Request is one that the API has answered.
type Request struct {
	Route  string // such as "POST /graphql" or "GET /repos/{owner}/{repo}/issues/{issue_number}"
	URI    string
	Body   string
	Login  string // empty if anonymous
	Status int    // zero if the connection was dropped
}

// New starts a Server for the git repository in dir. It stops when the test ends, and fails
// the test if a client did something unexpected.
func New(t testing.TB, dir string, options Options) *Server {
	t.Helper()
	testkit.SkipIfShort(t) // the server runs git for each request
	s, err := Start(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Errorf("fake GitHub: %v", err)
		}
	})
	return s
}

// Start is New for use outside a test.
func Start(dir string, options Options) (*Server, error) {
	git, err := openRepository(dir)
	if err != nil {
		return nil, err
	}
	s := &Server{
		Repository: cmp.Or(options.Repository, "octo/perf"), options: options, git: git,
		tokens: standardTokens(), permissions: map[string]string{Maintainer: "write"},
		issues: map[int]*Issue{}, pulls: map[int]*Pull{}, comments: map[int64]*Comment{}, threads: map[int][]*Comment{},
		labels: map[int][]string{}, downloads: map[string][]byte{}, lastID: 3_000_000_000, random: rand.New(rand.NewPCG(options.Seed, 0)),
	}
	s.api = httptest.NewUnstartedServer(http.HandlerFunc(s.serveGitOrAPI))
	s.storage = httptest.NewServer(s.storageHandler())
	s.URL = "http://" + s.api.Listener.Addr().String()
	s.APIURL, s.GraphQLURL = s.URL, s.URL+"/graphql"
	if options.Enterprise {
		s.APIURL, s.GraphQLURL = s.URL+"/api/v3", s.URL+"/api/graphql"
	}
	for _, add := range []func(){s.addGraphQLRoute, s.addContentRoutes, s.addThreadRoutes, s.addPullRoutes, s.addPeopleRoutes, s.addActionRoutes} {
		add()
	}
	s.api.Start()
	return s, nil
}

// Close stops the Server and returns the violations that it has seen.
func (s *Server) Close() error {
	s.api.CloseClientConnections()
	s.api.Close()
	s.storage.CloseClientConnections()
	s.storage.Close()
	return errors.Join(append(s.takeViolations(), s.git.close())...)
}

// Env returns the variables, as NAME=VALUE, that point a program at the Server with Token.
func (s *Server) Env() []string {
	return []string{
		"GITHUB_API_URL=" + s.APIURL, "GITHUB_GRAPHQL_URL=" + s.GraphQLURL, "GITHUB_SERVER_URL=" + s.URL,
		"GITHUB_REPOSITORY=" + s.Repository, "GITHUB_TOKEN=" + Token,
	}
}

// Getenv looks a name up in Env.
func (s *Server) Getenv(name string) string {
	for _, variable := range s.Env() {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// Link returns the web address of a path in the repository, such as "issues/7".
func (s *Server) Link(format string, args ...any) string {
	return s.URL + "/" + s.Repository + "/" + fmt.Sprintf(format, args...)
}

// Requests returns the requests to the API so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count returns the number of requests whose Route matches pattern, as in Fault.
func (s *Server) Count(pattern string) (n int) {
	for _, request := range s.Requests() {
		if matches(pattern, request.Route) {
			n++
		}
	}
	return n
}

// takeViolations returns and forgets what would fail the test, for tests that expect it.
func (s *Server) takeViolations() []error {
	s.mu.Lock()
	defer s.mu.Unlock()
	violations := s.violations
	s.violations = nil
	return violations
}

// violation records something that no correct client does. It fails the test.
func (s *Server) violation(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.violations = append(s.violations, fmt.Errorf(format, args...))
}

// nextID must be called with s.mu held. Ids are above 32 bits, as real ones are.
func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}
