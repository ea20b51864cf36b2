package webhook

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
)

const (
	// maxPayloadBytes is the most that GitHub sends.
	maxPayloadBytes = 25 << 20
	// A payload above smallPayloadBytes is large. Only largePayloads of those are in memory at
	// once, and the others wait their turn for at most largePayloadWait.
	smallPayloadBytes = 256 << 10
	largePayloads     = 2
	largePayloadWait  = requestTimeout * 8 / 10
)

var (
	errPayloadTooLarge = errors.New("the payload is over GitHub's own limit of 25 MiB")
	errTooManyPayloads = errors.New("too many large payloads at once; a command will be recovered from the App's deliveries")
)

// readPayload reads a request's body. Unless it fails, the caller must call release when it no
// longer needs the payload. A small payload never waits for large ones.
func (s *Server) readPayload(req *http.Request) (payload []byte, release func(), err error) {
	if req.ContentLength > maxPayloadBytes {
		return nil, nil, errPayloadTooLarge
	}
	start, err := io.ReadAll(io.LimitReader(req.Body, smallPayloadBytes+1))
	if err != nil || len(start) <= smallPayloadBytes {
		return start, func() {}, err
	}
	ctx, cancel := context.WithTimeout(req.Context(), largePayloadWait)
	defer cancel()
	select {
	case s.largePayloads <- struct{}{}:
	case <-ctx.Done():
		return nil, nil, errTooManyPayloads
	}
	release = func() { <-s.largePayloads }
	payload, err = readRest(req, start)
	if err != nil {
		release()
		return nil, nil, err
	}
	return payload, release, nil
}

// readRest returns the whole body, given its start. It allocates once, since a buffer that grows
// would take twice the memory.
func readRest(req *http.Request, start []byte) ([]byte, error) {
	size := req.ContentLength
	if size < 0 {
		size = maxPayloadBytes
	}
	buffer := bytes.NewBuffer(make([]byte, 0, size+1+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(io.MultiReader(bytes.NewReader(start), req.Body), maxPayloadBytes+1))
	if buffer.Len() > maxPayloadBytes {
		return nil, errPayloadTooLarge
	}
	return buffer.Bytes(), err
}
