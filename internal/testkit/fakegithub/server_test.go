package fakegithub

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/testkit"
)

func start(t *testing.T, options Options) *Server {
	repo := testkit.NewRepo(t)
	repo.Commit("Start")
	s := New(t, repo.Dir, options)
	s.AddIssue(Issue{Number: 1})
	return s
}

// request sends a method and a path, such as "GET /user", and returns the status and the body.
func request(t *testing.T, s *Server, token, line, body string) (int, string) {
	t.Helper()
	method, path, _ := strings.Cut(line, " ")
	req := must(http.NewRequestWithContext(t.Context(), method, s.URL+path, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body)))
}

func TestSurprises(t *testing.T) {
	s := start(t, Options{Enterprise: true})
	run := s.AddRun(Run{Jobs: []Job{{Log: "log"}}})
	query := func(fields string) string {
		return string(encode(Object{"query": `{ repository(owner: "octo", name: "perf") { ` + fields + " } }"}))
	}
	const deep = "history(first: 100) { nodes { parents(first: 100) { nodes { parents(first: 100) { totalCount } } } } }"
	for _, test := range []struct{ request, body, want string }{
		{"GET /repos/octo/perf/issues/1", "", "no route"},
		{"POST /api/v3/graphql", query("id"), "no route"},
		{"POST /api/graphql", query("invented"), "Cannot query field"},
		{"POST /api/graphql", query(`refs(refPrefix: "refs/tags/", first: 101) { totalCount }`), "first must be 1 to 100"},
		{"POST /api/graphql", query(`object(expression: "HEAD") { ... on Commit { ` + deep + " } }"), "1010100 nodes"},
		{"POST /api/v3/repos/octo/perf/issues/1/comments", `{"text": "x"}`, "unknown field"},
		// Go's client keeps the token on a redirect to another port of the same host.
		{fmt.Sprintf("GET /api/v3/repos/octo/perf/actions/runs/%d/logs", run.ID), "", "a token followed a redirect"},
	} {
		request(t, s, Token, test.request, test.body)
		if got := fmt.Sprint(s.takeViolations()); !strings.Contains(got, test.want) {
			t.Errorf("%s %s: got %s, want %q", test.request, test.body, got, test.want)
		}
	}
}

func TestWhoMayComment(t *testing.T) {
	s := start(t, Options{})
	s.AddToken("pulls-only", Identity{Login: "app[bot]", Lacks: []string{"issues"}})
	s.recognize(func(token string) (Identity, bool) { return Identity{Login: "app[bot]"}, token == "jwt" })
	for token, want := range map[string]int{Token: 201, "jwt": 201, ReadOnlyToken: 403, "pulls-only": 403, "wrong": 401, "": 401} {
		if got, _ := request(t, s, token, "POST /repos/octo/perf/issues/1/comments", `{"body": "x"}`); got != want {
			t.Errorf("token %q: %d, want %d", token, got, want)
		}
	}
	if got := len(s.Comments(1)); got != 2 {
		t.Errorf("%d comments", got)
	}
}

func TestFaultsComeBeforeOrAfterTheEffect(t *testing.T) {
	s := start(t, Options{})
	s.Inject(Fault{Route: "POST */comments", Skip: 1, Times: 2})
	s.Inject(Fault{Route: "POST */comments", Skip: 1, Times: 1, After: true, Status: 502})
	var got []string
	for range 5 {
		status, _ := request(t, s, Token, "POST /repos/octo/perf/issues/1/comments", `{"body": "x"}`)
		got = append(got, fmt.Sprint(status, len(s.Comments(1))))
	}
	if want := []string{"201 1", "500 1", "500 1", "502 2", "201 3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFaultsAtARateAreSeeded(t *testing.T) {
	failures := func(seed uint64) (failed []int) {
		s := start(t, Options{Seed: seed})
		s.Inject(Fault{Rate: 0.2})
		for i := range 100 {
			if status, _ := request(t, s, Token, "GET /repos/octo/perf/issues/1", ""); status != http.StatusOK {
				failed = append(failed, i)
			}
		}
		return failed
	}
	if got := failures(1); len(got) < 10 || len(got) > 30 || !slices.Equal(got, failures(1)) || slices.Equal(got, failures(2)) {
		t.Errorf("seed 1 fails requests %v", got)
	}
}

func TestRateLimit(t *testing.T) {
	s := start(t, Options{})
	s.SetRateLimit(1, time.Hour)
	first, _ := request(t, s, UserToken, "GET /user", "")
	second, _ := request(t, s, UserToken, "GET /user", "")
	third, body := request(t, s, UserToken, "POST /graphql", `{"query": "{ viewer { login } }"}`)
	if first != 200 || second != 403 || third != 200 || !strings.Contains(body, "RATE_LIMITED") {
		t.Error(first, second, third, body)
	}
}
