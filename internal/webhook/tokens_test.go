package webhook

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestANewTokenThatIsRefusedIsTriedAgain(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound} {
		for name, lag := range map[string]func(*site){
			"at first":              func(s *site) { s.app.RefuseNewTokens(status, 5) },
			"by a server that lags": func(s *site) { s.Inject(fakegithub.Fault{Route: "GET */permission", Status: status, Times: 2}) },
		} {
			t.Run(fmt.Sprint(status, " ", name), func(t *testing.T) {
				t.Parallel()
				s := newSite(t, 1)
				lag(s)
				s.awaitClosing(s.send(s.start(), s.comment(1, "/perfprune"), http.StatusAccepted), "rocket")
				if n := s.Count("POST */access_tokens"); n != 1 || strings.Contains(s.log.String(), "command failed") {
					t.Errorf("%d tokens were made; the log:\n%s", n, &s.log)
				}
			})
		}
	}
}

func TestATokenCoversOnlyTheCommandsRepository(t *testing.T) {
	s := newSite(t, 1)
	i := s.start()
	s.awaitClosing(s.send(i, s.comment(1, "/perfprune help"), http.StatusAccepted), "rocket")
	want := fmt.Sprintf(`{"repository_ids":[%d]}`, s.RepositoryJSON(s.Repository)["id"])
	for _, r := range s.Requests() {
		if strings.HasSuffix(r.Route, "/access_tokens") && strings.TrimSpace(r.Body) != want {
			t.Errorf("the token was asked for with %s, want %s", r.Body, want)
		}
	}

	event := s.CommentEvent(s.comment(1, "/perfprune help"))
	event["repository"] = s.RepositoryJSON("octo/other")
	s.app.Send(i.webhook, deliveryOf(t, "other", event))
	s.awaitLog("it does not cover octo/other")
}
