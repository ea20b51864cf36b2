package webhook

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/bot"
)

const (
	// requestTimeout is as long as GitHub waits for an answer.
	requestTimeout = 10 * time.Second

	commentEvent = "issue_comment"
)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /webhook", s.receive)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, "ok") })
	return mux
}

func answer(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintln(w, text)
}

func (s *Server) receive(w http.ResponseWriter, req *http.Request) {
	guid := fmt.Sprintf("%.64s", req.Header.Get("X-GitHub-Delivery"))
	status, text := s.accept(w.Header(), req, guid)
	level := slog.LevelInfo
	if status >= http.StatusBadRequest {
		level = slog.LevelWarn
	}
	s.log.Log(req.Context(), level, "delivery", "delivery", guid, "status", status, "answer", text)
	answer(w, status, text)
}

// accept checks a delivery's signature and payload, queues its command, and returns the HTTP status
// and text to answer with. It makes no request to GitHub, so it is quick.
func (s *Server) accept(reply http.Header, req *http.Request, guid string) (status int, text string) {
	signature := req.Header.Get(github.SHA256SignatureHeader)
	if !strings.HasPrefix(signature, "sha256=") { // ValidateSignature would also accept SHA-1
		return http.StatusUnauthorized, "X-Hub-Signature-256 is missing; give the App a webhook secret"
	}
	payload, release, err := s.readPayload(req)
	switch {
	case errors.Is(err, errPayloadTooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, errTooManyPayloads):
		return http.StatusServiceUnavailable, err.Error()
	case err != nil:
		return http.StatusBadRequest, "the payload broke off"
	}
	defer release()
	switch {
	case github.ValidateSignature(signature, payload, s.secret) != nil:
		return http.StatusUnauthorized, "the signature is wrong; PERFPRUNE_WEBHOOK_SECRET must be the App's webhook secret"
	case req.Header.Get("X-GitHub-Event") != commentEvent:
		return http.StatusOK, "ignored: not " + commentEvent
	}
	event, err := parseEvent(payload)
	switch {
	case err != nil:
		return http.StatusBadRequest, err.Error()
	case event == nil:
		s.settled.add(guid)
		return http.StatusOK, "ignored: no command"
	}
	queued := s.queue.add(command{*event, guid})
	if !queued {
		reply.Set("Retry-After", "60")
		return http.StatusServiceUnavailable, "the queue is full or draining; the command will be recovered from the App's deliveries"
	}
	return http.StatusAccepted, "queued"
}

func parseEvent(payload []byte) (*bot.Event, error) {
	event, err := bot.ParseEvent(payload)
	if event != nil && event.Installation == 0 {
		return nil, errors.New("the event names no installation; use a GitHub App's webhook, not a repository's")
	}
	return event, err
}
