package bot

import (
	"fmt"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

const marker = "<!-- perfprune:prune -->\n"

func TestOneReportIsUpdated(t *testing.T) {
	p := newProject(t)
	wantText(t, p.say(logIssue, "/perfprune", Done), marker, ofTheIssue, "Made from this thread's text.")
	wantText(t, p.say(logIssue, "/perfprune --max-age 14d", Done), "1 of 4 commits kept", "with `--max-age 14d`")
	wantText(t, p.say(logIssue, "/perfprune", Done), ofTheIssue) // options do not carry over
	p.wantComments(logIssue, 1)
}

func TestListingInTheComment(t *testing.T) {
	p := newProject(t)
	two := p.lines(5, 1)
	run := p.runWith(two)
	runURL := p.Link("actions/runs/%d", run.ID)
	pasted := p.AddComment(plainIssue, "stranger", two)
	p.AddIssue(fakegithub.Issue{Number: 30, Body: two})
	for i, body := range []string{
		"/perfprune\n" + fenced(two),
		"Last night:\r\n~~~text\r\n" + strings.ReplaceAll(two, "\n", "\r\n") + "~~~\r\n/perfprune",
		"/perfprune\n" + fenced("make bench\n") + fenced(p.lines(5)) + "and\n" + fenced(p.lines(1)),
		"> " + strings.ReplaceAll(fenced(two), "\n", "\n> ") + "\n\n/perfprune",
		"/perfprune " + runURL,
		"/perfprune " + runURL + "/attempts/1",
		fmt.Sprintf("/perfprune %s/job/%d?pr=1#step:3:1", runURL, run.Jobs[0].ID),
		"/perfprune [last night](" + strings.Replace(runURL, "octo/perf", "Octo/Perf", 1) + ")",
		"See " + runURL + ", which hung.\n/perfprune",
		"/perfprune " + pasted.URL,
		"/perfprune\n" + p.Link("issues/30"),
		"/perfprune " + runURL + "\n" + fenced(p.lines(4)),
	} {
		thread := 100 + i
		p.AddIssue(fakegithub.Issue{Number: thread, Body: p.lines(4, 3, 2, 1)})
		wantText(t, p.say(thread, body, Done), ofTwoLines)
		wantText(t, p.say(thread, "/perfprune --baseline none", Done), "2 of 2 commits kept") // the report points to it
	}
}

func TestListingInTheThread(t *testing.T) {
	p := newProject(t)
	link := func(log string) string { return p.Link("actions/runs/%d", p.runWith(log).ID) }
	for i, c := range []struct{ text, want string }{
		{"", ofHistory},
		{"It is slow since #4, see " + p.Link("issues/%d", logIssue) + " too.", ofHistory},
		{p.lines(5, 1), ofTwoLines},
		{"Too slow: [the run](" + link(p.lines(5, 1)) + ")", ofTwoLines},
		{"The tests pass: " + link("ok\n"), "lists no commits, so they come from history"},
		{"Upstream: " + p.URL + "/other/repo/actions/runs/1", ofHistory},
	} {
		p.AddIssue(fakegithub.Issue{Number: 100 + i, Body: c.text})
		wantText(t, p.say(100+i, "/perfprune", Done), c.want)
	}
}

func TestHistoryIsRememberedOnlyIfItWasAskedFor(t *testing.T) {
	p := newProject(t)
	wantText(t, p.say(logIssue, "/perfprune history", Done), ofHistory, "Made from history.")
	wantText(t, p.say(logIssue, "/perfprune --order oldest", Done), ofHistory, "Made from history, with")
	wantText(t, p.say(logIssue, "/perfprune "+p.Link("issues/%d", logIssue), Done), ofTheIssue)

	wantText(t, p.say(plainIssue, "/perfprune", Done), ofHistory)
	p.AddIssue(fakegithub.Issue{Number: plainIssue, Body: fenced(p.lines(5, 1))})
	wantText(t, p.say(plainIssue, "/perfprune", Done), ofTwoLines)
}

func TestUnfencedListingIsPointedOut(t *testing.T) {
	p := newProject(t)
	wantText(t, p.say(plainIssue, "/perfprune\n"+p.lines(5, 1), Done), ofHistory, "outside a fenced block")
}

func TestPullRequestIsUnderTestWithTheDefaultBranchsConfig(t *testing.T) {
	p := newProject(t)
	wantText(t, p.say(openPull, "/perfprune", Done), "4 of 4 commits kept", "under-test", p.pullHead.Short())
	p.repo.Commit("Set a budget (#6)", testkit.Write(options.DefaultConfig, "budget: 2\n"))
	wantText(t, p.say(openPull, "/perfprune", Done), "3 of 5 commits kept, 0 dropped, 2 deferred")
	p.bot.Defaults = options.Settings{"budget": {"3"}}
	wantText(t, p.say(openPull, "/perfprune", Done), "4 of 5 commits kept")
	wantText(t, p.say(openPull, "/perfprune --budget none", Done), "5 of 5 commits kept")
}

func TestMistakesGetOneReplyAndLeaveTheReport(t *testing.T) {
	p := newProject(t)
	p.bot.Env.Workflow = "bot.yml"
	report := p.say(logIssue, "/perfprune", Done)
	expired := p.AddRun(fakegithub.Run{Commit: p.commits[5], Expired: true})
	mistakes := map[string]string{
		"/perfprune --max-age 7":                                           "as in 14d",
		"/perfprune --baseline v1.0.1":                                     "v1.0.0",
		"/perfprune --baseline last-success":                               "name the workflow",
		"/perfprune --measured /etc":                                       "cannot be given in a comment",
		"/perfprune " + p.URL + "/other/repo/issues/1":                     "of octo/perf",
		"/perfprune\n" + p.URL + "/other/repo/actions/runs/1":              "of octo/perf",
		"/perfprune http://127.0.0.1:1/octo/perf/issues/20":                "of octo/perf",
		"/perfprune " + p.Link("actions/runs/%d", expired.ID):              "expired",
		"/perfprune " + p.Link("issues/%d", plainIssue):                    "no commits are listed in the text of thread 21",
		"/perfprune\n" + fenced("make bench\n"):                            "no commits are listed in the fenced block",
		"/perfprune\n" + fenced("0123abc4567 Theirs\n"):                    "another repository; give the URL",
		"/perfprune '@octocat <img src=x> #1 [a](http://b)'":               "`@octocat` `<img`",
		"/perfprune --path src --path '" + strings.Repeat("<", 1000) + "'": "too long to remember",
	}
	for body, want := range mistakes {
		reply := p.say(logIssue, body, Refused)
		if wantText(t, reply, want); len(reply) > 600 {
			t.Errorf("the reply has %d bytes:\n%s", len(reply), reply)
		}
	}
	if p.wantComments(logIssue, 1+len(mistakes)); p.own(logIssue)[0].Body != report {
		t.Error("a mistake changed the report")
	}
}

func TestDeletedListingHasAWayOut(t *testing.T) {
	p := newProject(t)
	first := p.post(plainIssue, fakegithub.Maintainer, "/perfprune\n"+fenced(p.lines(5, 1)))
	p.handle(first, Done)
	p.DeleteComment(first.Comment)
	wantText(t, p.say(plainIssue, "/perfprune", Refused), "may be deleted", "`/perfprune history`")
	wantText(t, p.say(plainIssue, "/perfprune history", Done), ofHistory)
}

func TestStateIsBelievedOnlyInAnOwnComment(t *testing.T) {
	p := newProject(t)
	p.AddComment(plainIssue, "stranger", marker+`<!-- perfprune-state {"version":1,"listing":{"path":"issues/20"}} -->`)
	wantText(t, p.say(plainIssue, "/perfprune", Done), ofHistory)
}

func TestStoredReports(t *testing.T) {
	p := newProject(t)
	for i, c := range []struct {
		hidden, want string
		replaceable  bool
	}{
		{`<!-- perfprune-state {"version":2,"listing":["new"]} -->`, "from a newer perfprune", false},
		{`<!-- perfprune-state {"version":1,"lis`, "damaged", true},
		{`<!-- perfprune-state {"version":1,"options":{"output":["x"]}} -->`, "--output cannot be given", true},
		{`<!-- perfprune-state {"version":1,"listing":{"path":"../../a/b/issues/1"}} -->`, "damaged", true},
	} {
		thread := 100 + i
		p.AddIssue(fakegithub.Issue{Number: thread})
		stored := p.AddComment(thread, fakegithub.ActionsBot, marker+c.hidden+"\nThe report")
		wantText(t, p.say(thread, "/perfprune", Refused), c.want)
		wantText(t, p.say(thread, "/perfprune why #3", Refused), c.want)
		if !c.replaceable {
			wantText(t, p.say(thread, "/perfprune history", Refused), c.want)
		}
		if p.own(thread)[0].Body != stored.Body {
			t.Errorf("the report with %s was changed", c.hidden)
		}
		if c.replaceable {
			p.say(thread, "/perfprune history", Done)
			wantText(t, p.own(thread)[0].Body, ofHistory)
		}
	}
}

func TestReportWithoutStateIsTakenOver(t *testing.T) {
	p := newProject(t)
	p.AddComment(logIssue, fakegithub.ActionsBot, marker+"### perfprune: from a nightly job")
	wantText(t, p.say(logIssue, "/perfprune why #3", Done), "**keep**", "does not record its listing")
	p.say(logIssue, "/perfprune", Done)
	wantText(t, p.own(logIssue)[0].Body, ofTheIssue)
}

func TestLongReportFitsWithItsState(t *testing.T) {
	p := newProject(t)
	run := p.runWith(strings.Repeat(p.lines(5, 4, 3), 1000))
	body := p.say(plainIssue, "/perfprune --path '"+strings.Repeat("<", 600)+"' --path src "+p.Link("actions/runs/%d", run.ID), Done)
	wantText(t, body, "3 of 3000 commits kept", "do not fit here", "Made from [the log of run")
}
