// Package webhook runs the bot as a GitHub App. It has no database: after a crash or an outage, it
// recovers lost commands from GitHub's list of the App's deliveries. It may import bot and the
// packages below that.
package webhook

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/githubapi/ghapp"
	"github.com/perfprune/perfprune/internal/usage"
)

// limits bound a Server's work.
type limits struct {
	workers, capacity int
	// A failing command is tried this many times. The wait doubles from firstWait up to longestWait.
	tries                  int
	firstWait, longestWait time.Duration
	commandTimeout         time.Duration
	sweepInterval          time.Duration
	// headStart is the longest that new commands wait, after startup, for older ones to be recovered.
	headStart time.Duration
}

// With usualLimits the retries span more than an hour, by when an exhausted rate limit has reset.
var usualLimits = limits{
	workers: 8, capacity: 1000, tries: 24, firstWait: time.Second, longestWait: 5 * time.Minute,
	commandTimeout: 15 * time.Minute, sweepInterval: time.Minute, headStart: time.Minute,
}

// Server answers an App's webhook.
type Server struct {
	env    app.Env
	app    *ghapp.App
	secret []byte
	log    *slog.Logger
	limits limits

	largePayloads chan struct{} // a semaphore

	queue   *queue
	settled settled
	login   atomic.Pointer[string]
}

// New reads the App's settings from the environment. It makes no request.
func New(getenv func(string) string, log *slog.Logger) (*Server, error) {
	secret := strings.TrimRight(getenv("PERFPRUNE_WEBHOOK_SECRET"), "\r\n") // a secret from a file often ends in a newline
	if strings.TrimSpace(secret) == "" {
		return nil, usage.Errorf("PERFPRUNE_WEBHOOK_SECRET is not set, so anyone could send commands; set it to the App's webhook secret")
	}
	id, err := strconv.ParseInt(strings.TrimSpace(getenv("PERFPRUNE_APP_ID")), 10, 64)
	if err != nil || id <= 0 {
		return nil, usage.Errorf("PERFPRUNE_APP_ID must be the number that the App's settings page calls its App ID")
	}
	key, err := readKey(getenv("PERFPRUNE_APP_KEY_FILE"))
	if err != nil {
		return nil, err
	}
	s := &Server{env: app.NewEnv(getenv, nil), secret: []byte(secret), log: log, limits: usualLimits, largePayloads: make(chan struct{}, largePayloads)}
	s.env.GitHub.Token = nil // ignore GH_TOKEN: each command gets its installation's token
	s.env.GitHub.Notify = func(message string) { log.Info("waiting for GitHub", "reason", message) }
	s.app, err = ghapp.New(s.env.GitHub, id, key)
	return s, err
}

// readKey reads the App's private key. Its error leaves out the path, which may be the key itself, set
// by mistake.
func readKey(path string) ([]byte, error) {
	key, err := os.ReadFile(path)
	if err != nil {
		return nil, usage.Errorf("PERFPRUNE_APP_KEY_FILE must be the path of the App's private key, a readable .pem file: %v", errors.Unwrap(err))
	}
	return key, nil
}

// Serve answers webhook requests, and recovers missed ones, until ctx ends, the listener fails, or
// GitHub rejects the App's credentials at startup. It then finishes the queued commands. It returns
// nil if ctx ended.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	s.queue = newQueue(s.limits.capacity, s.limits.workers, s.try)
	web := &http.Server{
		Handler: s.routes(), ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn), MaxHeaderBytes: 32 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, IdleTimeout: 2 * time.Minute,
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.log.Info("listening", "address", listener.Addr().String())
	go func() { stop(web.Serve(listener)) }()
	stop(s.keepSweeping(running))

	s.log.Info("draining", "queued", s.queue.size())
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	s.queue.stop()
	if web.Shutdown(grace) != nil {
		web.Close()
	}
	s.queue.wait()
	s.log.Info("stopped")
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(running)
}
