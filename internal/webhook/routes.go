package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/bot"
)

const (
	// maxPayloadBytes is ample for the longest issue and the longest comment together.
	maxPayloadBytes = 2 << 20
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
	status, text := s.accept(w, req, guid)
	level := slog.LevelInfo
	if status >= http.StatusBadRequest {
		level = slog.LevelWarn
	}
	s.log.Log(req.Context(), level, "delivery", "delivery", guid, "status", status, "answer", text)
	answer(w, status, text)
}

// accept asks GitHub nothing, so that the answer is at once.
func (s *Server) accept(w http.ResponseWriter, req *http.Request, guid string) (status int, text string) {
	signature, ok := strings.CutPrefix(req.Header.Get("X-Hub-Signature-256"), "sha256=")
	if !ok {
		return http.StatusUnauthorized, "X-Hub-Signature-256 is missing; give the App a webhook secret"
	}
	payload, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxPayloadBytes))
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the payload is over the limit of %d MiB", maxPayloadBytes>>20)
	case err != nil:
		return http.StatusBadRequest, "the payload broke off"
	case !isSigned(payload, signature, s.secret):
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
	case !s.queue.add(command{*event, guid}):
		w.Header().Set("Retry-After", "60")
		return http.StatusServiceUnavailable, "the queue is full or draining; the command will be recovered from the App's deliveries"
	}
	return http.StatusAccepted, "queued"
}

func isSigned(payload []byte, signature string, secret []byte) bool {
	mac := hmac.New(sha256.New, secret)
	mac.Write(payload)
	given, err := hex.DecodeString(signature)
	return err == nil && hmac.Equal(given, mac.Sum(nil))
}

func parseEvent(payload []byte) (*bot.Event, error) {
	event, err := bot.ParseEvent(payload)
	if event != nil && event.Installation == 0 {
		return nil, errors.New("the event names no installation; use a GitHub App's webhook, not a repository's")
	}
	return event, err
}
