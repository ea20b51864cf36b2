package bot

import (
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
)

func TestWhy(t *testing.T) {
	p := newProject(t)
	wantText(t, p.say(logIssue, "/perfprune why #3", Done), "**keep** (recent)", "no report yet")
	report := p.say(logIssue, "/perfprune --max-age 14d", Done)
	for asked, want := range map[string]string{
		"#4":                                  "`#4`: **keep** (recent)",
		"#3?":                                 "`#3`: **drop** (too-old): merged 7 days before the cutoff",
		"3":                                   "`#3`: **drop** (too-old)",
		p.Link("pull/3"):                      "`#3`: **drop** (too-old)",
		strings.ToUpper(p.commits[3].Short()): "`: **drop** (too-old)",
		p.Link("commit/%s", p.commits[3]):     "`: **drop** (too-old)",
		"#5":                                  "not in the listing, so it is not queued. If it were listed: **keep** (recent)",
		p.commits[5].Short():                  "If it were listed: **keep** (recent)",
		"#22":                                 "If it were listed: **keep** (unmerged)",
	} {
		wantText(t, p.say(logIssue, "/perfprune why "+asked, Done), want, "options and time of [the report]")
	}
	for asked, want := range map[string]string{
		"#999": "no such commit or pull request", "1234567": "no such commit", "deadbeef": "no such commit",
		"": "why takes one", "abc": "why takes one", "#3 #4": "why takes one", p.URL + "/other/repo/pull/3": "why takes one",
	} {
		wantText(t, p.say(logIssue, "/perfprune why "+asked, Refused), want)
	}
	if p.own(logIssue)[1].Body != report {
		t.Error("a question changed the report")
	}
}

func TestWhySeesWhatTheReportSaw(t *testing.T) {
	p := newProject(t)
	wantText(t, p.say(plainIssue, "/perfprune --max-age 14d --budget 1", Done), "1 of 2 commits kept, 0 dropped, 1 deferred")
	p.now = p.now.AddDate(0, 2, 0)
	later := p.repo.Commit("Land later (#6)", testkit.Dated(p.now), testkit.Write("later", "x"))
	wantText(t, p.say(plainIssue, "/perfprune why #5", Done), "`#5`: **keep** (recent)")
	wantText(t, p.say(plainIssue, "/perfprune why #4", Done), "`#4`: **defer** (over-budget)")
	wantText(t, p.say(plainIssue, "/perfprune why #1", Done), "If it were listed: **drop** (too-old)")
	wantText(t, p.say(plainIssue, "/perfprune why "+later.Short(), Done), "not in the listing")
}

func TestWhyOnAPullRequest(t *testing.T) {
	p := newProject(t)
	p.say(openPull, "/perfprune\n"+fenced(p.lines(4, 4, 1)), Done)
	wantText(t, p.say(openPull, "/perfprune why #22", Done), "If it were listed: **keep** (under-test)")
	if reply := p.say(openPull, "/perfprune why #4", Done); strings.Contains(reply, "duplicate") {
		t.Errorf("the reply explains a repeat:\n%s", reply)
	}
}
