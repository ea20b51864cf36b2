//go:build act

package action

import (
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestActEvents(t *testing.T) {
	for name, build := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t)
			s := build(p)
			p.checkOut(s.event, false)
			s.check(p, p.runUnderAct(s.event, s.inputs))
		})
	}
}

func TestActLeavesOneCommentAfterTwoRuns(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	e := p.onPull("pull_request", ownPR)
	p.runUnderAct(e, nil).wantOutputs(with{"kept": "4"})
	o := p.runUnderAct(e, with{"skip": "#3\n" + p.recent[1].String() + "\n", "binary": mustGetenv(t, "PERFPRUNE_BINARY")})
	o.wantQueue(p.heads[ownPR], p.recent[0])
	p.wantComment(o, ownPR)
	wantText(t, p.github.Comments(ownPR)[0].Body, "2 dropped: skipped")
}

func TestActWarnsOfAReadOnlyToken(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	o := p.runUnderAct(p.onPull("pull_request", forkPR), with{"token": fakegithub.ReadOnlyToken})
	o.wantStatus(0)
	o.wantOutputs(with{"queued": "4"})
	wantText(t, o.log, "pull-requests: write")
}

func TestActFailsOnAGateAndKeepsTheOutputs(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	o := p.runUnderAct(p.onMain("schedule", nil), with{"listing": p.write("log", p.listing()+unknownEntry), "strict": "true"})
	o.wantStatus(1)
	o.wantQueue(p.recent...)
	wantText(t, o.summary, "1 unknown commit", "### perfprune")
}
