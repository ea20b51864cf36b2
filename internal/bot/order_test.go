package bot

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestLateCommandLeavesANewerReport(t *testing.T) {
	p := newProject(t)
	late := p.post(logIssue, fakegithub.Maintainer, "/perfprune --baseline none")
	report := p.say(logIssue, "/perfprune --max-age 14d", Done)
	wantText(t, p.handle(late, Done).Markdown, fmt.Sprintf("#issuecomment-%d) has set the report", late.Comment+1))
	if p.own(logIssue)[0].Body != report {
		t.Error("the older command changed the report")
	}
}

func TestLateCommandIsNotOvertakenByOnesThatSetNothing(t *testing.T) {
	p := newProject(t)
	late := p.post(logIssue, fakegithub.Maintainer, "/perfprune")
	p.say(logIssue, "/perfprune help", Done)
	p.say(logIssue, "/perfprune --baseline v9", Refused)
	p.handle(p.post(logIssue, "stranger", "/perfprune"), Denied)
	p.post(logIssue, fakegithub.Maintainer, "/perfprune --budget 1")
	wantText(t, p.handle(late, Done).Markdown, ofTheIssue)
}

func TestCommandWaitsForAnEarlierOne(t *testing.T) {
	p := newProject(t)
	p.bot.Patience = 10 * time.Second
	first := p.post(plainIssue, fakegithub.Maintainer, "/perfprune\n"+fenced(p.lines(5, 1)))
	second := p.post(plainIssue, fakegithub.Maintainer, "/perfprune --baseline none")
	p.interrupt(first)
	before := p.Count("GET */reactions")
	finished := make(chan Outcome)
	go func() {
		outcome, _ := p.bot.Handle(t.Context(), second)
		finished <- outcome
	}()
	p.awaitLooks(before + 2) // its own, and then the first's
	p.handle(first, Done)
	wantText(t, (<-finished).Markdown, "2 of 2 commits kept")
}

func TestCommandStartsOverIfAnEarlierOneStartsLate(t *testing.T) {
	p := newProject(t)
	first := p.post(plainIssue, fakegithub.Maintainer, "/perfprune\n"+fenced(p.lines(5, 1)))
	second := p.post(plainIssue, fakegithub.Maintainer, "/perfprune --baseline none")
	eager, finished := p.bot, make(chan Outcome)
	eager.Patience = 10 * time.Second
	var once sync.Once
	begun := make(chan int)
	eager.Env.Stage = func(string) { // the second has chosen history
		once.Do(func() {
			p.interrupt(first)
			begun <- p.Count("GET */reactions")
		})
	}
	go func() {
		outcome, _ := eager.Handle(t.Context(), second)
		finished <- outcome
	}()
	p.awaitLooks(<-begun + 1)
	p.handle(first, Done)
	wantText(t, (<-finished).Markdown, "2 of 2 commits kept")
}

// awaitLooks returns when reactions have been read that often.
func (p *project) awaitLooks(n int) {
	for deadline := time.Now().Add(time.Minute); p.Count("GET */reactions") < n; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatal("the command did not look at the earlier one")
		}
	}
}

func TestUnfinishedCommandDoesNotHoldUpTheThread(t *testing.T) {
	p := newProject(t)
	p.bot.Patience = 20 * time.Millisecond
	p.interrupt(p.post(plainIssue, fakegithub.Maintainer, "/perfprune"))
	wantText(t, p.say(plainIssue, "/perfprune", Done), ofHistory)
}

// interrupt leaves a command started, and not finished.
func (p *project) interrupt(e Event) {
	p.Inject(fakegithub.Fault{Route: "GET */contents/*"})
	defer p.ClearFaults()
	if _, err := p.bot.Handle(p.t.Context(), e); err == nil {
		p.t.Fatal("the outage had no effect")
	}
	p.wantReactions(e, started)
}
