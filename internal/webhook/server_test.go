package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi/ghapp"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

func TestSettingsAreChecked(t *testing.T) {
	s := newSite(t, 0)
	good := s.env
	for _, c := range []struct{ variable, value, want string }{
		{"PERFPRUNE_WEBHOOK_SECRET", "", "PERFPRUNE_WEBHOOK_SECRET"},
		{"PERFPRUNE_WEBHOOK_SECRET", " \n", "PERFPRUNE_WEBHOOK_SECRET"},
		{"PERFPRUNE_APP_ID", "my-app", "PERFPRUNE_APP_ID"},
		{"PERFPRUNE_APP_KEY_FILE", "", "PERFPRUNE_APP_KEY_FILE"},
		{"PERFPRUNE_APP_KEY_FILE", string(s.app.KeyPEM), "must be the path"},
		{"PERFPRUNE_APP_KEY_FILE", "server_test.go", "not an RSA private key"},
		{"GITHUB_API_URL", "example", "GITHUB_API_URL"},
	} {
		s.env = maps.Clone(good)
		s.env[c.variable] = c.value
		if _, err := s.newServer(); !usage.Is(err) || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "BEGIN") {
			t.Errorf("%s=%.20q gave %v", c.variable, c.value, err)
		}
	}
}

func TestUnknownAppEndsTheServer(t *testing.T) {
	s := newSite(t, 0)
	s.env["PERFPRUNE_APP_ID"] = "1"
	if err := s.start().wait(); !usage.Is(err) || !errors.Is(err, ghapp.ErrRejected) {
		t.Errorf("got %v", err)
	}
}

func TestRequests(t *testing.T) {
	s := newSite(t, 1)
	s.env["PERFPRUNE_WEBHOOK_SECRET"] = "It's a Secret to Everybody\n" // with the body and digest below, GitHub's own example
	const body, digest = "Hello, World!", "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	i := s.start()
	for _, c := range []struct {
		route, header, signature, event, body string
		want                                  int
	}{
		{"GET /healthz", "X", "", "", "", http.StatusOK},
		{"GET /webhook", "X", "", "", "", http.StatusMethodNotAllowed},
		{"GET /", "X", "", "", "", http.StatusNotFound},
		{"POST /webhook", "X-Hub-Signature-256", "sha256=" + digest, "ping", body, http.StatusOK},
		{"POST /webhook", "X-Hub-Signature-256", "sha256=" + digest, commentEvent, body, http.StatusBadRequest},
		{"POST /webhook", "X-Hub-Signature-256", "sha256=" + digest, "ping", body + " ", http.StatusUnauthorized},
		{"POST /webhook", "X-Hub-Signature-256", "sha256=" + digest[:32], "ping", body, http.StatusUnauthorized},
		{"POST /webhook", "X-Hub-Signature-256", "sha256=", "ping", body, http.StatusUnauthorized},
		{"POST /webhook", "X-Hub-Signature", "sha1=01dc10d0c83e72ed246219cdd91669667fe2ca59", "ping", body, http.StatusUnauthorized},
		{"POST /webhook", "X-Hub-Signature-256", "sha256=" + digest, "ping", strings.Repeat(" ", maxPayloadBytes+1), http.StatusRequestEntityTooLarge},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		req, _ := http.NewRequestWithContext(t.Context(), method, i.url+path, strings.NewReader(c.body))
		req.Header.Set(c.header, c.signature)
		req.Header.Set("X-GitHub-Event", c.event)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		if resp.Body.Close(); resp.StatusCode != c.want {
			t.Errorf("%s with %s %q and %.20q got %d, want %d", c.route, c.header, c.signature, c.body, resp.StatusCode, c.want)
		}
	}
}

func TestCommandIsAnsweredOnce(t *testing.T) {
	s := newSite(t, 1)
	i := s.start()
	c := s.send(i, s.comment(1, "/perfprune"), http.StatusAccepted)
	s.send(i, c, http.StatusAccepted)
	s.awaitClosing(c, "rocket")
	s.send(i, c, http.StatusAccepted)
	s.send(i, s.own(1)[0], http.StatusOK)
	s.send(i, s.comment(1, "Thanks"), http.StatusOK)
	s.awaitClosing(s.send(i, s.AddComment(1, "stranger", "/perfprune help"), http.StatusAccepted), "-1")
	if err := i.drain(); err != nil {
		t.Error(err)
	}
	s.wantOnly("commits kept")
	if n := s.Count("POST */access_tokens"); n != 1 {
		t.Errorf("%d tokens were made, want 1", n)
	}
	for line := range strings.Lines(s.log.String()) {
		var entry struct{ Msg, Delivery string }
		if err := json.Unmarshal([]byte(line), &entry); err != nil || strings.Contains(line, "fake-") ||
			strings.HasPrefix(entry.Msg, "command") && !strings.HasPrefix(entry.Delivery, "guid-") {
			t.Errorf("want JSON with the delivery and without a secret, got %s", line)
		}
	}
	s.awaitLog(fmt.Sprintf(`"msg":"command finished","delivery":"guid-%d"`, c.ID))
}

// gate holds up every command until it is opened.
func gate() (change func(*Server), open func()) {
	opened := make(chan struct{})
	return func(s *Server) {
		s.env.Clock = func() time.Time {
			<-opened
			return time.Now()
		}
	}, sync.OnceFunc(func() { close(opened) })
}

func TestFullQueueRefusesAndRecovers(t *testing.T) {
	s := newSite(t, 3)
	held, open := gate()
	defer open()
	i := s.start(held, sweepOften, func(s *Server) { s.limits.capacity = 2 })
	s.send(i, s.comment(1, "/perfprune"), http.StatusAccepted)
	s.send(i, s.comment(2, "/perfprune"), http.StatusAccepted)
	refused := s.send(i, s.comment(3, "/perfprune"), http.StatusServiceUnavailable)
	open()
	s.awaitClosing(refused, "rocket")
}

func TestSignalDrainsTheQueueInOrder(t *testing.T) {
	s := newSite(t, 1)
	held, open := gate()
	defer open()
	i := s.start(held)
	var commands []fakegithub.Comment
	for budget := range 4 {
		commands = append(commands, s.comment(1, fmt.Sprint("/perfprune --budget ", budget+1)))
	}
	for _, n := range []int{0, 3, 1, 2} { // GitHub promises no order
		s.send(i, commands[n], http.StatusAccepted)
	}
	i.signal()
	s.awaitLog("draining")
	open()
	if err := i.wait(); err != nil {
		t.Error(err)
	}
	for _, c := range commands {
		if s.closing(c) != "rocket" {
			t.Errorf("%q was not finished", c.Body)
		}
	}
	s.wantOnly("`--budget 4`")
}

func TestPanicCostsOneCommand(t *testing.T) {
	s := newSite(t, 1)
	var panicked atomic.Bool
	i := s.start(func(s *Server) {
		s.env.Clock = func() time.Time {
			if !panicked.Swap(true) {
				panic("broken clock")
			}
			return time.Now()
		}
	})
	s.awaitClosing(s.send(i, s.comment(1, "/perfprune"), http.StatusAccepted), "confused")
	s.wantOnly("has a bug")
	s.awaitLog("broken clock")
	s.awaitClosing(s.send(i, s.comment(1, "/perfprune"), http.StatusAccepted), "rocket")
}

func TestFailingCommandHoldsUpOnlyItsThread(t *testing.T) {
	s := newSite(t, 2)
	i := s.start(func(s *Server) { s.limits.workers = 1 })
	s.Inject(fakegithub.Fault{Route: "GET */contents/*"})
	failing := s.send(i, s.comment(1, "/perfprune"), http.StatusAccepted)
	behind := s.send(i, s.comment(1, "/perfprune help"), http.StatusAccepted)
	s.awaitLog("command failed")
	s.awaitClosing(s.send(i, s.comment(2, "/perfprune help"), http.StatusAccepted), "rocket")
	if err := i.drain(); err != nil || s.closing(failing)+s.closing(behind) != "" {
		t.Fatalf("got %v and the reactions %q and %q, want none", err, s.closing(failing), s.closing(behind))
	}
	s.ClearFaults()
	s.start()
	s.awaitClosing(failing, "rocket")
	s.awaitClosing(behind, "rocket")
}

func TestHopelessCommandGetsAReply(t *testing.T) {
	s := newSite(t, 1)
	i := s.start(func(s *Server) { s.limits.tries = 3 })
	s.Inject(fakegithub.Fault{Route: "GET */contents/*", Status: http.StatusUnprocessableEntity})
	s.awaitClosing(s.send(i, s.comment(1, "/perfprune"), http.StatusAccepted), "confused")
	s.wantOnly("GitHub answered 422")
}

func TestRevokedTokenIsReplaced(t *testing.T) {
	s := newSite(t, 1)
	i := s.start()
	s.awaitClosing(s.send(i, s.comment(1, "/perfprune"), http.StatusAccepted), "rocket")
	s.app.RevokeTokens()
	s.awaitClosing(s.send(i, s.comment(1, "/perfprune"), http.StatusAccepted), "rocket")
}

func TestRemovedInstallationIsGivenUp(t *testing.T) {
	s := newSite(t, 1)
	d := s.app.Announce(s.comment(1, "/perfprune"))
	d.Payload = []byte(strings.Replace(string(d.Payload), fmt.Sprintf(`"installation":{"id":%d}`, fakegithub.Installation), `"installation":{"id":1}`, 1))
	s.app.Record(d)
	s.start(sweepOften)
	s.awaitLog("command left unfinished")
	s.awaitLog("installed and not suspended")
}
