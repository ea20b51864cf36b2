//go:build soak

package webhook

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

const (
	soakThreads, soakRounds = 100, 10
	soakPace                = 100 * time.Millisecond // between commands
	soakDowntime            = 50                     // commands that are given while no server runs
	soakLimit               = 12 * time.Minute
)

// order is a command and what must become of it.
type order struct {
	fakegithub.Comment
	closing string
	replied bool
	budget  int // of the report that it sets, if it sets one
}

// TestSoak gives the real program 1,000 commands on 100 threads. A fifth are delivered twice, a
// tenth of all API calls fail, and halfway through the server is killed.
func TestSoak(t *testing.T) {
	s, random := newSite(t, soakThreads), rand.New(rand.NewPCG(1, 2))
	binary, address := build(t), freeAddress(t)
	s.failOneInTen()
	began, server := time.Now(), s.launch(binary, address)
	var orders []order
	answers := map[int]int{}
	var slowest time.Duration
	deliver := func(o order) {
		sent := time.Now()
		answers[s.app.Send("http://"+address+"/webhook", s.app.Announce(o.Comment))]++
		slowest = max(slowest, time.Since(sent))
	}
	for n, slot := range random.Perm(soakThreads * soakRounds) {
		switch half := soakThreads * soakRounds / 2; n {
		case half:
			_ = server.Process.Kill()
			t.Logf("killed (%v) with %d commands unfinished", server.Wait(), s.countOpen(orders))
		case half + soakDowntime:
			server = s.launch(binary, address)
		}
		orders = append(orders, s.order(slot%soakThreads+1, random))
		if deliver(orders[n]); random.IntN(5) == 0 {
			deliver(orders[max(0, n-random.IntN(30))])
		}
		time.Sleep(soakPace)
	}
	for s.countOpen(orders) > 0 && time.Since(began) < soakLimit {
		time.Sleep(time.Second)
	}
	took := time.Since(began)
	_ = server.Process.Signal(syscall.SIGTERM)
	if err := server.Wait(); err != nil {
		t.Errorf("after SIGTERM: %v", err)
	}
	s.audit(orders)
	failed := 0
	for _, r := range s.Requests() {
		if r.Status == 0 || r.Status >= http.StatusInternalServerError {
			failed++
		}
	}
	t.Logf("%d commands in %s; deliveries by status: %v, the slowest answered in %s", len(orders), took.Round(time.Second), answers, slowest.Round(time.Millisecond))
	t.Logf("%d API calls, of which %d failed; %d commands recovered", s.Count(""), failed, strings.Count(s.log.String(), "command recovered"))
	t.Logf("the second server: %s of CPU, peak memory %d (KiB on Linux)",
		(server.ProcessState.UserTime() + server.ProcessState.SystemTime()).Round(time.Second), server.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
}

// failOneInTen lets half of the failing calls have their effect first.
func (s *site) failOneInTen() {
	for n, fault := range []fakegithub.Fault{
		{Status: http.StatusInternalServerError}, {Status: http.StatusServiceUnavailable, After: true},
		{Failure: fakegithub.Drop}, {Failure: fakegithub.Drop, After: true},
	} {
		fault.Rate = 0.025 / (1 - 0.025*float64(n)) // of what the earlier faults let pass
		s.Inject(fault)
	}
}

func (s *site) order(thread int, random *rand.Rand) order {
	switch random.IntN(10) {
	case 0:
		return order{Comment: s.comment(thread, "/perfprune help"), closing: "rocket", replied: true}
	case 1:
		return order{Comment: s.comment(thread, "/perfprune why #114"), closing: "rocket", replied: true}
	case 2:
		return order{Comment: s.comment(thread, "/perfprune --max-age soon"), closing: "confused", replied: true}
	}
	budget := 1 + random.IntN(1000)
	return order{Comment: s.comment(thread, fmt.Sprint("/perfprune --budget ", budget)), closing: "rocket", budget: budget}
}

func (s *site) countOpen(orders []order) (open int) {
	for _, o := range orders {
		if s.closing(o.Comment) == "" {
			open++
		}
	}
	return open
}

// audit wants each command closed, each reply once, and on each thread one report, the newest command's.
func (s *site) audit(orders []order) {
	newest, overtaken := map[int]int{}, 0
	for _, o := range orders {
		if got := s.closing(o.Comment); got != o.closing {
			s.t.Errorf("%q on #%d was closed with %q, want %s", o.Body, o.Thread, got, o.closing)
		}
		switch replies := s.marked(o.Thread, fmt.Sprintf("reply:%d", o.ID)); {
		case !o.replied && len(replies) == 1 && strings.Contains(replies[0], "a later command"):
			overtaken++
		case len(replies) > 1 || o.replied != (len(replies) == 1):
			s.t.Errorf("%q on #%d has the replies %q", o.Body, o.Thread, replies)
		}
		if o.budget > 0 {
			newest[o.Thread] = o.budget
		}
	}
	for thread, budget := range newest {
		if reports := s.marked(thread, "prune"); len(reports) != 1 || !strings.Contains(reports[0], fmt.Sprintf("`--budget %d`", budget)) {
			s.t.Errorf("#%d has %d reports, want one with a budget of %d", thread, len(reports), budget)
		}
	}
	s.t.Logf("%d threads with a report; %d commands were overtaken by a later one", len(newest), overtaken)
}

func (s *site) marked(thread int, key string) (bodies []string) {
	for _, c := range s.own(thread) {
		if strings.HasPrefix(c.Body, "<!-- perfprune:"+key+" -->") {
			bodies = append(bodies, c.Body)
		}
	}
	return bodies
}

func build(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "perfprune")
	if out, err := exec.Command("go", "build", "-o", binary, "../../cmd/perfprune").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func (s *site) launch(binary, address string) *exec.Cmd {
	server := exec.CommandContext(s.t.Context(), binary, "serve", "--listen", address)
	server.Stderr = &s.log
	for name, value := range s.env {
		server.Env = append(server.Env, name+"="+value)
	}
	starts := strings.Count(s.log.String(), `"listening"`)
	if err := server.Start(); err != nil {
		s.t.Fatal(err)
	}
	s.await("the server", func() bool { return strings.Count(s.log.String(), `"listening"`) > starts })
	return server
}
