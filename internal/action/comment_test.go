package action

import (
	"slices"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func (p *project) onComment(thread int, author, body string) trigger {
	return p.onMain("issue_comment", p.github.CommentEvent(p.github.AddComment(thread, author, body)))
}

// wantAnswer checks a thread that had one comment: its reactions, and the bot's answer if there is to be one.
func (p *project) wantAnswer(thread int, answer string, reactions ...string) {
	p.t.Helper()
	comments := p.github.Comments(thread)
	var got []string
	for _, reaction := range comments[0].Reactions {
		got = append(got, reaction.Content)
	}
	if !slices.Equal(got, reactions) || len(comments) != 1+min(len(answer), 1) {
		p.t.Fatalf("want the reactions %q and the answer %q, got %+v", reactions, answer, comments)
	}
	wantText(p.t, comments[len(comments)-1].Body, answer)
}

func TestBotAnswersAndQueuesNothing(t *testing.T) {
	p := newProject(t)
	e := p.onComment(forkPR, fakegithub.Maintainer, "/perfprune --keep '#6'")
	p.checkOut(p.onPull("pull_request", forkPR), false) // its config file must not count
	o := p.run(e, nil)
	o.wantStatus(0)
	p.wantAnswer(forkPR, "4 of 4 commits kept", "eyes", "rocket")
	wantText(t, o.summary, "4 of 4 commits kept")
	if o.wantOutputs(with{"comment-url": p.github.Comments(forkPR)[1].URL}); len(o.outputs) != 1 {
		t.Errorf("the outputs are %v", o.outputs)
	}
}

func TestBotTakesInputsAsDefaults(t *testing.T) {
	p := newProject(t)
	p.run(p.onComment(issue, fakegithub.Maintainer, "/perfprune --budget 1"), with{"budget": "2", "skip": "#3", "comment-key": "bot"}).wantStatus(0)
	p.wantAnswer(issue, "1 of 3 commits kept, 1 dropped, 1 deferred", "eyes", "rocket")
	wantText(t, p.github.Comments(issue)[1].Body, "<!-- perfprune:bot -->")
}

func TestBotRefusesInputsThatItWouldIgnore(t *testing.T) {
	p := newProject(t)
	e := p.onComment(issue, fakegithub.Maintainer, "/perfprune")
	for name, value := range (with{"command": "attribute", "listing": "log", "measured": "results", "comment": "false", "github": "a/b"}) {
		o := p.run(e, with{name: value})
		o.wantStatus(2)
		wantText(t, o.log, name, "no meaning on issue_comment")
	}
	p.wantAnswer(issue, "")
}

func TestBotJobSucceedsWhateverIsSaid(t *testing.T) {
	for _, c := range []struct {
		author, body, summary, answer string
		reactions                     []string
	}{
		{fakegithub.Maintainer, "Thanks", "not a person's new comment with a command", "", nil},
		{"stranger", "/perfprune", "only people with write access", "", []string{"-1"}},
		{fakegithub.Maintainer, "/perfprune '##[error]x'", "is not a command", "is not a command", []string{"eyes", "confused"}},
	} {
		p := newProject(t)
		o := p.run(p.onComment(issue, c.author, c.body), nil)
		o.wantStatus(0)
		wantText(t, o.summary, c.summary)
		if p.wantAnswer(issue, c.answer, c.reactions...); strings.Contains(o.log, "##[") {
			t.Errorf("the log has a workflow command: %s", o.log)
		}
	}
}

func TestBotJobFailsUntilARerunFinishes(t *testing.T) {
	p := newProject(t)
	e := p.onComment(issue, fakegithub.Maintainer, "/perfprune")
	p.github.Inject(fakegithub.Fault{Route: "GET */contents/*", Status: 422, Times: 1})
	o := p.run(e, nil)
	o.wantStatus(3)
	wantText(t, o.log, "re-run")
	p.wantAnswer(issue, "", "eyes")
	p.run(e, nil).wantStatus(0)
	wantText(t, p.run(e, nil).summary, "already been carried out")
	p.wantAnswer(issue, "3 of 3 commits kept", "eyes", "rocket")
}
