package bot

import (
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

func (p *project) useToken(token string) {
	p.bot.Env.GitHub.Token = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})
}

func TestOnlyWritersCauseWork(t *testing.T) {
	p := newProject(t)
	for _, role := range []string{"none", "read", "triage"} {
		p.SetRole("visitor", role)
		e := p.post(logIssue, "visitor", "/perfprune")
		before := p.Count("")
		p.handle(e, Denied)
		if p.wantReactions(e, denied); p.Count("")-before != 4 {
			t.Errorf("want requests for the login, the reactions, the permission and the reaction; got %v", p.Requests()[before:])
		}
	}
	p.wantComments(logIssue, 0)
	for _, role := range []string{"write", "maintain", "admin"} {
		p.SetRole("visitor", role)
		p.handle(p.post(logIssue, "visitor", "/perfprune"), Done)
	}
}

func TestFailedPermissionCheckIsANo(t *testing.T) {
	p := newProject(t)
	for _, status := range []int{http.StatusForbidden, http.StatusNotFound} {
		p.Inject(fakegithub.Fault{Route: "*/permission", Status: status, Times: 1})
		e := p.post(logIssue, fakegithub.Maintainer, "/perfprune")
		p.handle(e, Denied)
		p.wantReactions(e, denied)
	}
	p.Inject(fakegithub.Fault{Route: "*/permission"})
	e := p.post(logIssue, fakegithub.Maintainer, "/perfprune")
	if _, err := p.bot.Handle(t.Context(), e); err == nil || IsPermanent(err) {
		t.Errorf("an outage gave %v", err)
	}
	p.wantReactions(e)
	p.wantComments(logIssue, 0)
	p.ClearFaults()
	p.handle(e, Done)
}

func TestEventsWithoutACommand(t *testing.T) {
	p := newProject(t)
	event := func(action, author, body string) []byte {
		o := p.CommentEvent(p.AddComment(logIssue, author, body))
		o["action"] = action
		payload, _ := json.Marshal(o)
		return payload
	}
	for _, payload := range [][]byte{
		event("edited", fakegithub.Maintainer, "/perfprune"),
		event("deleted", fakegithub.Maintainer, "/perfprune"),
		event("created", "other[bot]", "/perfprune"),
		event("created", fakegithub.Maintainer, "Thanks!"),
		event("created", fakegithub.Maintainer, marker+"/perfprune"), // its own, with a person's token
	} {
		if e, err := ParseEvent(payload); e != nil || err != nil {
			t.Errorf("got %v, %v", e, err)
		}
	}
	for _, payload := range []string{"", "[]", `{"action":"created","comment":{"body":"/perfprune"}}`} {
		if _, err := ParseEvent([]byte(payload)); !usage.Is(err) {
			t.Errorf("ParseEvent(%q) gave %v", payload, err)
		}
	}
	if p.handle(p.post(logIssue, fakegithub.Maintainer, "Try `/perfprune`."), Ignored); p.Count("") != 0 {
		t.Errorf("a mention caused %v", p.Requests())
	}
}

func TestOwnerOfTheTokenMayCommand(t *testing.T) {
	p := newProject(t)
	p.useToken(fakegithub.UserToken)
	wantText(t, p.say(logIssue, "/perfprune", Done), ofTheIssue)
}

func TestHelpNamesEveryOption(t *testing.T) {
	p := newProject(t)
	reply := p.say(plainIssue, "/perfprune help", Done)
	wantText(t, reply, append(optionNames(), "`/perfprune why #2619`", "| `--max-age AGE` |")...)
	if lines := parseDocument(reply).commandLines(); len(lines) > 0 {
		t.Errorf("the help holds the commands %q", lines)
	}
}

func TestDeletedCommandIsDropped(t *testing.T) {
	p := newProject(t)
	e := p.post(logIssue, fakegithub.Maintainer, "/perfprune")
	p.DeleteComment(e.Comment)
	p.handle(e, Ignored)
	p.wantComments(logIssue, 0)
}

func TestMissingPermissionsAreNamed(t *testing.T) {
	p := newProject(t)
	p.AddToken("no-actions", fakegithub.Identity{Login: fakegithub.ActionsBot, Lacks: []string{"actions"}})
	p.useToken("no-actions")
	wantText(t, p.say(plainIssue, "/perfprune "+p.Link("actions/runs/%d", p.runWith(p.lines(5)).ID), Refused), "actions: read")
	p.useToken(fakegithub.ReadOnlyToken)
	_, err := p.bot.Handle(t.Context(), p.post(logIssue, fakegithub.Maintainer, "/perfprune"))
	if !errors.Is(err, githubapi.ErrForbidden) || !strings.Contains(err.Error(), "issues: write") {
		t.Errorf("a read-only token gave %v", err)
	}
}

// An outage from the nth request on is also what a crash at that point leaves behind.
func TestCommandSurvivesAnOutageAtEveryRequest(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many requests or commits")
	}
	for _, c := range []struct {
		body, want string
		status     Status
		closing    string
	}{
		{"/perfprune", ofTheIssue, Done, done},
		{"/perfprune help", "| Option |", Done, done},
		{"/perfprune why #5", "If it were listed", Done, done},
		{"/perfprune --baseline v9", "v9", Refused, failed},
	} {
		t.Run(c.body, func(t *testing.T) {
			p := newProject(t)
			text := p.lines(4, 3, 2, 1)
			for thread, hit := 0, true; hit; thread++ {
				p.AddIssue(fakegithub.Issue{Number: 100 + thread, Body: text})
				e := p.post(100+thread, fakegithub.Maintainer, c.body)
				p.Inject(fakegithub.Fault{Skip: thread / 2, After: thread%2 == 1, Status: http.StatusServiceUnavailable})
				_, err := p.bot.Handle(t.Context(), e)
				p.ClearFaults()
				if hit = err != nil; hit && IsPermanent(err) {
					t.Fatalf("an outage was taken for permanent: %v", err)
				}
				if !slices.ContainsFunc(p.reactions(e), isClosing) {
					p.handle(e, c.status)
				}
				p.handle(e, Repeated)
				p.wantReactions(e, started, c.closing)
				p.wantComments(e.Thread, 1)
				wantText(t, p.own(e.Thread)[0].Body, c.want)
			}
		})
	}
}

func TestAbandonRepliesAndCloses(t *testing.T) {
	p := newProject(t)
	e := p.post(logIssue, fakegithub.Maintainer, "/perfprune")
	for _, want := range []Status{Refused, Repeated} {
		if outcome, err := p.bot.Abandon(t.Context(), e, errors.New("GitHub answered 422")); err != nil || outcome.Status != want {
			t.Fatalf("got %v, %v; want %s", outcome, err, want)
		}
	}
	p.wantReactions(e, failed)
	p.wantComments(logIssue, 1)
	wantText(t, p.own(logIssue)[0].Body, "GitHub answered 422", "post it again")
}
