package finding_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/window"
)

func commit(n int) history.Hash { return history.Hash{byte(n), 1} }

// nights plays jobs on a line whose commit n came from pull request n.
type nights struct {
	t          *testing.T
	edge, head int
	all, shown []*finding.Finding
}

func (n *nights) position(hash history.Hash) int {
	if at := int(hash[0]); !hash.IsZero() && at >= n.edge && at <= n.head {
		return at - n.edge
	}
	return -1
}

// job runs one that finishes its searches, and checks what it reports.
func (n *nights) job(head int, changes []*finding.Finding, want ...string) {
	n.t.Helper()
	n.head = head
	for _, change := range changes {
		if change.ConfirmedAt == confirmed {
			change.ConfirmedAt = commit(head)
		}
	}
	n.all = finding.Update(n.all, finding.Observations{Head: commit(head), Changes: changes, Complete: true, HeadRuns: true, Threshold: 0.05, Position: n.position})
	n.shown = finding.Reported(n.all, nil, commit(head), n.position)
	var got []string
	for _, f := range n.shown {
		line := fmt.Sprintf("%s %s %d..%d", f.State(commit(head)), f.Kind, f.From[0], f.To[0])
		if f.FixedBy != nil {
			line += fmt.Sprint(" by ", f.FixedBy.PR)
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		n.t.Errorf("at %d (-want +got):\n%s", head, diff)
	}
}

var confirmed = history.Hash{255}

// step is a confirmed change of metrics by factors. It has a culprit if it is one commit wide.
func step(from, to int, factors map[string]float64) *finding.Finding {
	f := &finding.Finding{From: commit(from), To: commit(to), ConfirmedAt: confirmed, Unfinished: to > from+1}
	for name, factor := range factors {
		f.Metrics = append(f.Metrics, finding.Metric{Key: measure.Key{Name: name}, Comparison: measure.Comparison{Metric: name}, Size: math.Log(factor), StdErr: 0.01})
	}
	if f.Kind = finding.KindOf(f.Metrics); to == from+1 {
		f.Culprit = &window.Summary{Hash: commit(to), PR: to}
	}
	return f
}

type (
	steps   = []*finding.Finding
	factors = map[string]float64
)

func TestALife(t *testing.T) {
	n := &nights{t: t}
	n.job(10, steps{step(4, 5, factors{"a": 1.2, "b": 1.3})}, "new regression 4..5")
	n.job(10, nil, "new regression 4..5")
	n.job(20, steps{step(14, 15, factors{"a": 1 / 1.2})}, "open regression 4..5", "new improvement 14..15")
	n.edge = 20
	n.job(30, steps{step(24, 25, factors{"b": 1 / 1.1})}, "open regression 4..5", "new improvement 24..25")
	n.job(40, steps{step(34, 35, factors{"b": 1 / 1.17})}, "fixed regression 4..5 by 35")
	n.job(40, nil, "fixed regression 4..5 by 35")
	n.job(50, nil)
}

func TestAnImprovementFixesTheRegressionOfItsSize(t *testing.T) {
	n := &nights{t: t}
	n.job(10, steps{step(1, 2, factors{"a": 1.5}), step(4, 5, factors{"a": 1.15}), step(7, 8, factors{"a": 1.3})},
		"new regression 1..2", "new regression 4..5", "new regression 7..8")
	n.job(20, steps{step(11, 12, factors{"a": 1 / 1.14})}, "open regression 1..2", "open regression 7..8", "fixed regression 4..5 by 12")
	n.job(30, steps{step(21, 22, factors{"a": 0.4})}, "fixed regression 1..2 by 22", "fixed regression 7..8 by 22")
}

func TestAnEarlierImprovementFixesNothing(t *testing.T) {
	n := &nights{t: t}
	n.job(10, steps{step(7, 8, factors{"a": 1.3})}, "new regression 7..8")
	n.job(10, steps{step(1, 2, factors{"a": 1 / 1.3})}, "new regression 7..8", "new improvement 1..2")
}

func TestNarrowingKeepsTheID(t *testing.T) {
	n := &nights{t: t}
	unproved := step(0, 10, factors{"a": 1.2})
	unproved.ConfirmedAt = history.Hash{}
	n.job(10, steps{unproved}, "unconfirmed regression 0..10")
	id := n.shown[0].ID
	n.job(20, steps{step(2, 8, factors{"a": 1.2})}, "new regression 2..8")
	n.job(30, steps{step(4, 5, factors{"a": 1.2})}, "open regression 4..5")
	if f := n.shown[0]; f.ID != id || f.Culprit.PR != 5 || f.Unfinished || len(n.all) != 1 {
		t.Errorf("%d findings, and %+v, which was %s", len(n.all), f, id)
	}
}

func TestWhatIsNotSeenAgainIsWithdrawn(t *testing.T) {
	n := &nights{t: t}
	n.job(10, steps{step(0, 10, factors{"a": 1.2})}, "new regression 0..10")
	n.job(20, nil)
}

func TestAReleaseDoesNotWithdrawAConfirmedRange(t *testing.T) {
	n := &nights{t: t}
	n.job(10, steps{step(0, 10, factors{"a": 1.2})}, "new regression 0..10")
	n.edge = 5
	n.job(20, nil, "open regression 0..10")
}

func TestGate(t *testing.T) {
	head := commit(9)
	at := func(confirmedAt history.Hash, kind finding.Kind, accepted bool) steps {
		return steps{{Kind: kind, ConfirmedAt: confirmedAt, Accepted: accepted}}
	}
	for _, c := range []struct {
		facts finding.GateFacts
		want  string
	}{
		{finding.GateFacts{HeadRuns: true, Findings: at(head, finding.Regression, false)}, "1 new regression"},
		{finding.GateFacts{HeadRuns: true, Findings: at(head, finding.Regression, true)}, ""},
		{finding.GateFacts{HeadRuns: true, Findings: at(commit(3), finding.Regression, false), WorseRows: 1}, ""},
		{finding.GateFacts{HeadRuns: true, Findings: at(history.Hash{}, finding.Regression, false)}, ""},
		{finding.GateFacts{HeadRuns: true, Findings: at(head, finding.Improvement, false)}, ""},
		{finding.GateFacts{}, "head has no result"},
		{finding.GateFacts{HeadRuns: true, NoTimeToCompare: true}, "--time-limit left no time to compare head"},
		{finding.GateFacts{PR: 7, Accepted: true}, "pull request #7 has no result"},
		{finding.GateFacts{PR: 7, HeadRuns: true, WorseRows: 2}, "2 metrics got worse"},
		{finding.GateFacts{PR: 7, HeadRuns: true, WorseRows: 2, Accepted: true}, ""},
	} {
		c.facts.Head = head
		if got := finding.Gate(c.facts); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.facts, got, c.want)
		}
	}
}
