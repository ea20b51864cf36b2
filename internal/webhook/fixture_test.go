package webhook

import (
	"context"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// site is a fake GitHub with the App installed on the example repository.
type site struct {
	*fakegithub.Server
	t       *testing.T
	app     *fakegithub.App
	env     map[string]string
	listing string
	log     syncedText
}

// newSite opens issues 1 to threads, each with a listing as its text.
func newSite(t *testing.T, threads int) *site {
	repo := testkit.Example(t)
	s := &site{Server: fakegithub.New(t, repo.Dir, fakegithub.Options{}), t: t, listing: repo.Git("log", "--first-parent", "--format=%H %s")}
	s.app = s.AddApp()
	s.env = map[string]string{
		"GITHUB_API_URL": s.APIURL, "PERFPRUNE_APP_ID": strconv.Itoa(fakegithub.AppID),
		"PERFPRUNE_APP_KEY_FILE": filepath.Join(t.TempDir(), "app.pem"), "PERFPRUNE_WEBHOOK_SECRET": fakegithub.WebhookSecret,
	}
	if err := os.WriteFile(s.env["PERFPRUNE_APP_KEY_FILE"], s.app.KeyPEM, 0o600); err != nil {
		t.Fatal(err)
	}
	for thread := range threads {
		s.AddIssue(fakegithub.Issue{Number: thread + 1, Body: s.listing})
	}
	return s
}

func (s *site) newServer() (*Server, error) {
	return New(func(name string) string { return s.env[name] }, slog.New(slog.NewJSONHandler(&s.log, nil)))
}

// instance is a running Server.
type instance struct {
	*Server
	url, webhook string
	// signal does what SIGTERM does, and wait returns what Serve does.
	signal func()
	wait   func() error
}

// start runs a server whose waits take next to no time, and which sweeps only at its start.
func (s *site) start(changes ...func(*Server)) instance {
	server, err := s.newServer()
	if err != nil {
		s.t.Fatal(err)
	}
	server.env.GitHub.Sleep = func(context.Context, time.Duration) error { return nil }
	server.limits.firstWait, server.limits.longestWait, server.limits.tries = time.Millisecond, 10*time.Millisecond, 10_000
	for _, change := range changes {
		change(server)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(ctx, listener) }()
	url := "http://" + listener.Addr().String()
	i := instance{server, url, url + "/webhook", cancel, sync.OnceValue(func() error { return <-ended })}
	s.t.Cleanup(func() { _ = i.drain() })
	return i
}

func (i instance) drain() error {
	i.signal()
	return i.wait()
}

func sweepOften(s *Server) { s.limits.sweepInterval = 10 * time.Millisecond }

func (s *site) comment(thread int, body string) fakegithub.Comment {
	return s.AddComment(thread, fakegithub.Maintainer, body)
}

func (s *site) send(i instance, c fakegithub.Comment, want int) fakegithub.Comment {
	s.t.Helper()
	if status := s.app.Send(i.webhook, s.app.Announce(c)); status != want {
		s.t.Fatalf("the delivery of %q got %d, want %d", c.Body, status, want)
	}
	return c
}

// closing returns a comment's closing reactions, joined.
func (s *site) closing(c fakegithub.Comment) (joined string) {
	for _, current := range s.Comments(c.Thread) {
		for _, r := range current.Reactions {
			if current.ID == c.ID && r.Content != "eyes" {
				joined += r.Content
			}
		}
	}
	return joined
}

func (s *site) awaitClosing(c fakegithub.Comment, want string) {
	s.t.Helper()
	s.await("the end of "+c.Body, func() bool { return s.closing(c) != "" })
	if got := s.closing(c); got != want {
		s.t.Fatalf("%q was closed with %s, want %s; the log:\n%s", c.Body, got, want, &s.log)
	}
}

func (s *site) await(what string, reached func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting for %s; the log:\n%.5000s", what, &s.log)
		}
	}
}

func (s *site) awaitLog(part string) {
	s.t.Helper()
	s.await(part, func() bool { return strings.Contains(s.log.String(), part) })
}

// own returns the App's comments on a thread.
func (s *site) own(thread int) []fakegithub.Comment {
	return slices.DeleteFunc(s.Comments(thread), func(c fakegithub.Comment) bool { return c.Author != fakegithub.AppLogin })
}

func (s *site) wantOnly(part string) {
	s.t.Helper()
	if own := s.own(1); len(own) != 1 || !strings.Contains(own[0].Body, part) {
		s.t.Errorf("want one comment with %q on #1, got %v", part, own)
	}
}

type syncedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *syncedText) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *syncedText) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}
