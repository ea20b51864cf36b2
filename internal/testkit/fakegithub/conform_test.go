//go:build conformance

package fakegithub

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestEveryRouteIsOneOfGitHubs(t *testing.T) {
	for _, r := range start(t, Options{}).routes {
		if _, err := loadOperation(r.pattern); err != nil && r.pattern != graphQLRoute {
			t.Error(err)
		}
	}
}

func TestRESTThatGitHubDoesNotAllowFailsTheTest(t *testing.T) {
	s := start(t, Options{})
	s.addRoute("GET /invented", "", func(*apiCall) apiReply { return success(Object{}) })
	s.addRoute("GET /users/{username}", "", func(*apiCall) apiReply { return success(Object{"login": "incomplete"}) })
	s.addRoute("GET /emojis", "", func(*apiCall) apiReply { return apiReply{Status: http.StatusCreated, Body: Object{}} })
	for _, test := range []struct{ request, body, want string }{
		{"GET /invented", "", "no operation"},
		{"GET /users/someone", "", "response body doesn't match"},
		{"GET /emojis", "", "status is not supported"},
		{"GET /repos/octo/perf/issues/1/comments?sort=created", "", `no query parameter "sort"`},
		{"GET /repos/octo/perf/pulls?state=merged", "", `parameter "state"`},
		{"POST /repos/octo/perf/issues/1/comments", "{}", `"body" is missing`},
	} {
		request(t, s, Token, test.request, test.body)
		if got := fmt.Sprint(s.takeViolations()); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s, want %q", test.request, got, test.want)
		}
	}
}

func TestGraphQLThatGitHubDoesNotAllowIsRefused(t *testing.T) {
	const object = `{ repository(owner: "o", name: "r") { object(expression: "HEAD") { ... on Tree { oid } } } }`
	for _, test := range []struct{ query, data, want string }{
		{"{ viewer { login } }", `{"viewer": {"login": "x"}}`, "<nil>"},
		{"{ viewer { invented } }", `null`, `Cannot query field "invented"`},
		{"{ viewer { login } }", `{"viewer": {"login": null}}`, "is no String!"},
		{"{ viewer { login } }", `{"viewer": {"login": 7}}`, "is no String!"},
		{"{ viewer { login } }", `{"viewer": {"login": "x", "more": 1}}`, "has the fields"},
		{"{ viewer { login } }", `null`, "is no Query!"},
		{"{ viewer { databaseId } }", `{"viewer": {"databaseId": 1.5}}`, "is no Int"},
		{`{ node(id: "x") { ... on Commit { changedFiles } } }`, `{"node": {"changedFiles": 1}}`, "is deprecated"},
		{object, `{"repository": {"object": {"oid": "abc"}}}`, "is no GitObjectID!"},
	} {
		call := &apiCall{Request: httptest.NewRequest(http.MethodPost, "/graphql", nil), Payload: encode(Object{"query": test.query})}
		err := conform(exchange{route: graphQLRoute, call: call, reply: success(nil), body: []byte(`{"data": ` + test.data + "}")})
		if !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s answered with %s: got %v, want %q", test.query, test.data, err, test.want)
		}
	}
}
