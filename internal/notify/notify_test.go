package notify

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/window"
)

const pulls = 9

// project has the merged pull requests 1 to 9.
type project struct {
	*fakegithub.Server
	t      *testing.T
	nights int
	saved  int
}

func newProject(t *testing.T) *project {
	t.Parallel()
	repo := testkit.NewRepo(t)
	commit := repo.Commit("Start")
	p := &project{Server: fakegithub.New(t, repo.Dir, fakegithub.Options{}), t: t}
	for number := 1; number <= pulls; number++ {
		p.AddPull(fakegithub.Pull{Number: number, Head: commit, Landed: commit})
	}
	return p
}

func regression(pr int) *finding.Finding {
	culprit := window.Summary{Hash: history.Hash{0xc0, byte(pr)}, PR: pr, Subject: "Check every key, @everyone"}
	return &finding.Finding{
		Kind: finding.Regression, Benchmark: "b1", Culprit: &culprit, Before: history.Hash{0xb0}, After: culprit.Hash, ConfirmedAt: history.Hash{1},
		Metrics: []finding.Metric{{Comparison: measure.Comparison{
			Metric: "BenchmarkPut", Unit: "ns/op", Before: 100, After: 118, Delta: 0.18, Low: 0.14, High: 0.21, CountBefore: 3, CountAfter: 4, Verdict: measure.Worse,
		}}},
	}
}

// night runs a job at a new head.
func (p *project) night(findings ...*finding.Finding) Result {
	p.t.Helper()
	p.nights++
	config := githubapi.ConfigFromEnv(p.Getenv)
	config.Sleep = func(context.Context, time.Duration) error { return nil }
	client, err := githubapi.New(config, p.Repository)
	if err != nil {
		p.t.Fatal(err)
	}
	result, err := Notifier{
		Client: client, Server: p.URL, JobURL: fmt.Sprint(p.URL, "/runs/", p.nights), Key: "run", Head: history.Hash{byte(p.nights)},
		RepeatCommand: func(before, after history.Hash) string { return "compare ``` " + before.Short() + " " + after.Short() },
		Save: func(changed ...*finding.Finding) error {
			p.saved += len(changed)
			return nil
		},
	}.Notify(p.t.Context(), findings)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

// wantCounts checks the number of comments on each pull request, given as one digit for each.
func (p *project) wantCounts(want string) {
	p.t.Helper()
	var got string
	for number := 1; number <= pulls; number++ {
		got += fmt.Sprint(len(p.Comments(number)))
	}
	if got != want {
		p.t.Fatalf("the pull requests have %s comments, want %s", got, want)
	}
}

func (p *project) wantText(thread int, parts ...string) {
	p.t.Helper()
	body := p.Comments(thread)[0].Body
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(body, absent) == negated {
			p.t.Errorf("want %q in:\n%s", part, body)
		}
	}
}

func TestOneCommentFollowsAFinding(t *testing.T) {
	p := newProject(t)
	f := regression(2)
	p.night(f)
	p.wantText(2, "<!-- perfprune:culprit:run:b1 -->\n", "BenchmarkPut", "+18.0%", "+14.0% to +21.0%", "4 runs of it and 3 of its parent",
		"````sh\ncompare ``` b0", "/runs/1)", "perf-accepted", "/perfprune accept", "`Check every key, @everyone`")

	requests := len(p.Requests())
	p.night(f)
	if len(p.Requests()) != requests || p.saved != 1 {
		t.Errorf("a night with no news made %d requests and %d saves", len(p.Requests())-requests, p.saved-1)
	}
	f.Accepted = true
	p.night(f)
	p.wantText(2, "is accepted", "+18.0%", "/runs/1)", "!/perfprune accept")
	f.Accepted = false
	p.night(f)
	p.wantText(2, "caused a performance regression")
	f.FixedAt, f.FixedBy = history.Hash{5}, &window.Summary{Hash: history.Hash{0xf1}, PR: 7, Subject: "Cache the keys"}
	p.night(f)
	p.wantText(2, "is fixed", "#7", "Cache the keys", "/runs/1)")
	p.wantCounts("010000000")
}

func TestWhoIsTold(t *testing.T) {
	p := newProject(t)
	f := map[int]*finding.Finding{}
	var all []*finding.Finding
	for number := range pulls + 1 { // the first has no pull request
		f[number] = regression(number)
		all = append(all, f[number])
	}
	f[1].Culprit, f[1].Suspects = nil, []window.Summary{*f[1].Culprit}
	f[2].ConfirmedAt = history.Hash{}
	f[3].Kind = finding.Improvement
	f[4].Accepted = true
	f[5].FixedAt = history.Hash{1}
	f[6].Withdrawn = true
	f[7].Kind, f[7].Metrics = finding.Failure, nil
	f[8].Culprit.PR = 9
	if got := p.night(all...); len(got.URLs) != 2 || got.Warnings != nil {
		t.Errorf("got %+v", got)
	}
	p.wantCounts("000000101")
	p.wantText(7, "broke the benchmark", "!perf-accepted")
	p.wantText(9, "c008", "c009")
}

func TestALaterJobPostsWhatOneCouldNot(t *testing.T) {
	p := newProject(t)
	var all []*finding.Finding
	for number := 1; number <= 7; number++ {
		all = append(all, regression(number))
	}
	p.Inject(fakegithub.Fault{Route: "POST */comments", Status: 403})
	if got := p.night(all...); len(got.Warnings) != len(all) || !strings.Contains(got.Warnings[0], "pull-requests: write") {
		t.Errorf("got %+v", got)
	}
	p.ClearFaults()
	p.Inject(fakegithub.Fault{Route: "POST */comments", Status: 502})
	if got := p.night(all...); len(got.Warnings) != maxFailures {
		t.Errorf("got %+v", got)
	}
	p.ClearFaults()
	if got := p.night(all...); len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "#2, #1") {
		t.Errorf("got %+v", got)
	}
	p.wantCounts("001111100")
	p.night(all...)
	p.wantCounts("111111100")
}

func TestAJobThatLostItsStorePostsNoDouble(t *testing.T) {
	p := newProject(t)
	p.night(regression(1))
	p.night(regression(1))
	accepted := regression(1)
	accepted.Accepted = true
	p.night(accepted)
	p.wantCounts("100000000")
	p.wantText(1, "is accepted")
}

func TestADeletedCommentStaysDeleted(t *testing.T) {
	p := newProject(t)
	f := regression(1)
	p.night(f)
	p.DeleteComment(p.Comments(1)[0].ID)
	p.night(f)
	f.FixedAt = history.Hash{3}
	p.night(f)
	p.wantCounts("000000000")
}

func TestManyMetricsFitInAComment(t *testing.T) {
	p := newProject(t)
	f := regression(1)
	for range 5000 {
		f.Metrics = append(f.Metrics, f.Metrics[0])
	}
	p.night(f, f, f, f, f, f, f)
	p.wantText(1, "more do not fit", "2 more findings", "/perfprune accept")
}

func TestACommentIsRetracted(t *testing.T) {
	p := newProject(t)
	improved, withdrawn := regression(1), regression(2)
	p.night(improved, withdrawn)
	improved.Kind, withdrawn.Withdrawn = finding.Improvement, true
	p.night(improved, withdrawn)
	p.wantText(1, "no regression after all", "as an improvement", "!perf-accepted")
	p.wantText(2, "no regression after all", "found no difference", "!+18.0%")

	improved.Kind = finding.Regression
	p.night(improved, withdrawn)
	p.wantText(1, "caused a performance regression", "/runs/1)")
	p.wantCounts("110000000")
}

func TestASecondCulpritJoinsThePullRequestsComment(t *testing.T) {
	p := newProject(t)
	first, second := regression(1), regression(2)
	second.Culprit.PR = 1
	p.night(first)
	first.FixedAt = history.Hash{2}
	p.night(first, second)
	p.wantCounts("100000000")
	p.wantText(1, "caused a performance regression", "c002", "**Fixed.**", "/runs/2)")
}

func TestANumberThatIsNoPullRequestIsNotTold(t *testing.T) {
	p := newProject(t)
	p.AddIssue(fakegithub.Issue{Number: 20})
	all := []*finding.Finding{regression(1), regression(20), regression(21), regression(22), regression(23)}
	if got := p.night(all...); len(got.Warnings) != 4 || !strings.Contains(got.Warnings[3], "#20, which is no pull request") || len(p.Comments(20)) > 0 {
		t.Errorf("got %+v, and the issue has %v", got, p.Comments(20))
	}
	p.wantCounts("100000000")
	if got := p.night(all...); got.Warnings != nil {
		t.Errorf("the next night warns of %v", got.Warnings)
	}
}

func TestEditsDoNotCountAsPosts(t *testing.T) {
	p := newProject(t)
	var all []*finding.Finding
	for number := 1; number <= pulls; number++ {
		all = append(all, regression(number))
	}
	p.night(all[4:]...)
	for _, f := range all[4:] {
		f.Notified = finding.Accepted // and the label has since been removed
	}
	p.night(all...)
	p.wantCounts("111111111")
}
