package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func deliveryOf(t *testing.T, guid string, event fakegithub.Object) fakegithub.Delivery {
	payload, err := json.Marshal(event)
	if err != nil {
		t.Fatal(err)
	}
	return fakegithub.Delivery{GUID: guid, Event: commentEvent, Payload: payload}
}

// padded returns the delivery of a comment, with about size bytes of a field that nothing reads.
func (s *site) padded(c fakegithub.Comment, size int) fakegithub.Delivery {
	event := s.CommentEvent(c)
	event["aaa"] = strings.Repeat("x", size)
	return deliveryOf(s.t, fmt.Sprint("guid-", c.ID), event)
}

func TestTheLargestPayloadIsDeliveredOrRecovered(t *testing.T) {
	size := maxPayloadBytes - 20_000
	if testing.Short() {
		size = 3 << 20
	}
	s := newSite(t, 2)
	missed, sent := s.comment(1, "/perfprune help"), s.comment(2, "/perfprune help")
	s.app.Record(s.padded(missed, size))
	if status := s.app.Send(s.start().webhook, s.padded(sent, size)); status != http.StatusAccepted {
		t.Fatalf("the delivery got %d", status)
	}
	s.awaitClosing(missed, "rocket")
	s.awaitClosing(sent, "rocket")
}

func TestLargePayloadsTakeTurnsAndSmallOnesDoNotWait(t *testing.T) {
	server, err := newSite(t, 0).newServer()
	if err != nil {
		t.Fatal(err)
	}
	// A request's length is hidden from the server, as in a chunked upload.
	request := func(size int) *http.Request {
		return httptest.NewRequest(http.MethodPost, "/webhook", io.MultiReader(strings.NewReader(strings.Repeat("x", size))))
	}
	if _, _, err := server.readPayload(request(maxPayloadBytes + 1)); !errors.Is(err, errPayloadTooLarge) {
		t.Errorf("a payload over the limit gave %v", err)
	}
	var release func()
	for _, size := range []int{smallPayloadBytes + 1, smallPayloadBytes, 2 * smallPayloadBytes} {
		var payload []byte
		payload, release, err = server.readPayload(request(size))
		if err != nil || len(payload) != size {
			t.Fatalf("%d of %d bytes, %v", len(payload), size, err)
		}
	}
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := server.readPayload(request(smallPayloadBytes + 1).WithContext(impatient)); !errors.Is(err, errTooManyPayloads) {
		t.Errorf("a third large payload gave %v", err)
	}
	if _, _, err := server.readPayload(request(10).WithContext(impatient)); err != nil {
		t.Errorf("a small payload gave %v", err)
	}
	release()
	if _, _, err := server.readPayload(request(smallPayloadBytes + 1)); err != nil {
		t.Errorf("after a release, a large payload gave %v", err)
	}
}
