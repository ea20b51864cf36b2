package bot

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// The threads of a project.
const (
	logIssue   = 20 // its text has a log of all commits but the newest
	plainIssue = 21
	openPull   = 22 // its one commit sets a budget of 1 in the config file
)

// What the reports on a project start with.
const (
	ofTheIssue = "2 of 4 commits kept, 2 dropped"
	ofHistory  = "3 of 3 commits kept, 0 dropped"
	ofTwoLines = "1 of 2 commits kept, 1 dropped"
)

// project is a repository on a fake GitHub. Its main has pull requests 1 to 5, ten days apart,
// and the tag v1.0.0 on the second.
type project struct {
	*fakegithub.Server
	t        *testing.T
	repo     *testkit.Repo
	bot      Bot
	now      time.Time
	commits  map[int]history.Hash
	pullHead history.Hash
}

func newProject(t *testing.T) *project {
	t.Parallel()
	r := testkit.NewRepo(t)
	p := &project{t: t, repo: r, commits: map[int]history.Hash{}}
	for i, subject := range []string{"Start (#1)", "Add the cache (#2)", "Tune the cache (#3)", "Batch the writes (#4)", "Pool buffers (#5)"} {
		r.Clock = testkit.Epoch.AddDate(0, 0, 10*i)
		p.commits[i+1] = r.Commit(subject)
	}
	r.SetRef("refs/tags/v1.0.0", p.commits[2])
	r.Branch("topic", r.Tip())
	p.pullHead = r.Commit("Try an arena", testkit.Write(".github/perfprune.yml", "budget: 1\n"))
	r.Switch("main")
	p.now = r.Clock.AddDate(0, 0, 1)

	p.Server = fakegithub.New(t, r.Dir, fakegithub.Options{})
	for number, hash := range p.commits {
		p.AddPull(fakegithub.Pull{Number: number, Head: hash, Landed: hash})
	}
	p.AddPull(fakegithub.Pull{Number: openPull, Head: p.pullHead, Body: "Fixes #21"})
	p.AddIssue(fakegithub.Issue{Number: logIssue, Body: "The queue is too long:\n\n" + fenced(p.lines(4, 3, 2, 1))})
	p.AddIssue(fakegithub.Issue{Number: plainIssue, Body: "It is slow."})
	p.bot.Env = app.NewEnv(p.Getenv, nil)
	p.bot.Env.Clock = func() time.Time { return p.now }
	p.bot.Env.GitHub.Sleep = func(context.Context, time.Duration) error { return nil }
	return p
}

// lines lists the commits of pull requests.
func (p *project) lines(numbers ...int) string {
	args := []string{"log", "--no-walk=unsorted", "--format=%H %s"}
	for _, number := range numbers {
		args = append(args, p.commits[number].String())
	}
	return p.repo.Git(args...) + "\n"
}

func fenced(text string) string { return "```\n" + text + "```\n" }

// runWith returns a finished run whose one job has that log.
func (p *project) runWith(log string) fakegithub.Run {
	return p.AddRun(fakegithub.Run{Commit: p.commits[5], Jobs: []fakegithub.Job{{Log: log}}})
}

// post adds a comment and returns its event, unhandled.
func (p *project) post(thread int, author, body string) Event {
	p.t.Helper()
	payload, _ := json.Marshal(p.CommentEvent(p.AddComment(thread, author, body)))
	event, err := ParseEvent(payload)
	if err != nil || event == nil {
		p.t.Fatalf("ParseEvent for %q = %v, %v", body, event, err)
	}
	return *event
}

func (p *project) handle(e Event, want Status) Outcome {
	p.t.Helper()
	outcome, err := p.bot.Handle(p.t.Context(), e)
	if err != nil || outcome.Status != want {
		p.t.Fatalf("%q ended as %q with error %v, want %q\n%s", e.Body, outcome.Status, err, want, outcome.Markdown)
	}
	return outcome
}

// say has the maintainer give a command, and returns the comment that the bot wrote for it.
func (p *project) say(thread int, body string, want Status) string {
	p.t.Helper()
	e := p.post(thread, fakegithub.Maintainer, body)
	outcome := p.handle(e, want)
	p.wantReactions(e, started, map[Status]string{Done: done, Refused: failed}[want])
	for _, c := range p.Comments(thread) {
		if c.URL == outcome.URL {
			return c.Body
		}
	}
	p.t.Fatalf("no comment is at %q", outcome.URL)
	return ""
}

// own returns the bot's comments on a thread.
func (p *project) own(thread int) []fakegithub.Comment {
	return slices.DeleteFunc(p.Comments(thread), func(c fakegithub.Comment) bool { return c.Author != fakegithub.ActionsBot })
}

func (p *project) wantComments(thread, want int) {
	p.t.Helper()
	if own := p.own(thread); len(own) != want {
		p.t.Fatalf("the bot has %d comments on #%d, want %d: %v", len(own), thread, want, own)
	}
}

func (p *project) reactions(e Event) (contents []string) {
	for _, c := range p.Comments(e.Thread) {
		for _, reaction := range c.Reactions {
			if c.ID == e.Comment {
				contents = append(contents, reaction.Content)
			}
		}
	}
	return contents
}

func (p *project) wantReactions(e Event, want ...string) {
	p.t.Helper()
	if got := p.reactions(e); !slices.Equal(got, want) {
		p.t.Errorf("%q has the reactions %q, want %q", e.Body, got, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
