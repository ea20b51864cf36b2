package webhook

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func (s *site) miss(c fakegithub.Comment, ago time.Duration) fakegithub.Comment {
	d := s.app.Announce(c)
	d.Time = time.Now().Add(-ago)
	s.app.Record(d)
	return c
}

func TestStartRecoversMissedCommandsBeforeNewOnes(t *testing.T) {
	s := newSite(t, 2)
	expired := s.miss(s.comment(2, "/perfprune"), retention+time.Hour)
	s.miss(s.comment(1, "/perfprune history"), 48*time.Hour)
	pasted := s.miss(s.comment(1, "/perfprune\n```\n"+s.listing+"\n```"), time.Hour)
	s.DeleteComment(s.miss(s.comment(2, "/perfprune"), time.Hour).ID)
	for n := range 250 { // so that the commands are on the third page
		s.app.Record(fakegithub.Delivery{GUID: fmt.Sprint(n), Event: "ping", Payload: []byte("{}")})
	}
	i := s.start()
	s.awaitClosing(s.send(i, s.comment(1, "/perfprune --budget 2"), http.StatusAccepted), "rocket")
	s.wantOnly(fmt.Sprintf("Made from [comment %d]", pasted.ID))
	if err := i.drain(); err != nil || s.closing(expired) != "" || len(s.own(2)) > 0 {
		t.Errorf("got %v, and on #2 the comments %v", err, s.own(2))
	}
}

func TestRestartRepeatsNothing(t *testing.T) {
	s := newSite(t, 1)
	i := s.start()
	s.awaitClosing(s.send(i, s.comment(1, "/perfprune --bad"), http.StatusAccepted), "confused")
	s.send(i, s.comment(1, "Oh."), http.StatusOK)
	if err := i.drain(); err != nil {
		t.Fatal(err)
	}
	writes, reads, sweeps := s.Count("POST /repos/*"), s.Count("GET /app/hook/deliveries/*"), s.Count("GET /app/hook/deliveries")
	s.start(sweepOften)
	s.await("three sweeps", func() bool { return s.Count("GET /app/hook/deliveries") > sweeps+3 })
	if writes, reads = s.Count("POST /repos/*")-writes, s.Count("GET /app/hook/deliveries/*")-reads; writes != 0 || reads != 2 {
		t.Errorf("%d writes and %d payloads read, want 0 and 2", writes, reads)
	}
}

func TestOutageIsMadeGoodWithoutARestart(t *testing.T) {
	s := newSite(t, 1)
	old := s.miss(s.comment(1, "/perfprune"), 5*time.Hour)
	s.Inject(fakegithub.Fault{Route: "GET /app/hook/deliveries", Status: http.StatusUnprocessableEntity, Times: 2})
	s.Inject(fakegithub.Fault{Route: "GET /app/hook/deliveries/*", Status: http.StatusUnprocessableEntity, Times: 2})
	s.start(sweepOften)
	s.awaitClosing(old, "rocket")
	s.awaitClosing(s.miss(s.comment(1, "/perfprune help"), 0), "rocket")
}

func TestCommandOutlastingItsTriesIsFoundAgain(t *testing.T) {
	s := newSite(t, 1)
	s.Inject(fakegithub.Fault{Route: "* /repos/*"})
	c := s.miss(s.comment(1, "/perfprune"), 5*time.Hour)
	s.start(sweepOften, func(s *Server) { s.limits.tries = 2 })
	s.awaitLog("command left unfinished")
	s.ClearFaults()
	s.await("its end", func() bool { return s.closing(c) != "" })
	if own := s.own(1); len(own) != 1 {
		t.Errorf("want one comment, got %v", own)
	}
}
