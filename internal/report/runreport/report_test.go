package runreport_test

import (
	"encoding/json"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/runreport"
	"github.com/perfprune/perfprune/internal/testkit/reporttest"
)

const logLine = "a line of the log"

// quietResult has the text wherever text from outside can be.
func quietResult(text string) *job.Result {
	commits := reporttest.Commits(text, 3)
	key := measure.Key{Name: text, Unit: text}
	r := &job.Result{
		Frame: reporttest.Frame(text), Subject: commits[0], SubjectRuns: true, Top: commits[0], Reference: commits[2],
		Measured: commits, Names: map[measure.Key]string{key: text}, Program: text, Threshold: 0.05, Warnings: []string{text},
		Comparison: []measure.Comparison{{
			Metric: text, Unit: text, Before: 100, After: 101, Delta: 0.01, Low: -0.02, High: 0.043, CountBefore: 3, CountAfter: 3, Verdict: measure.Same,
		}},
	}
	r.PR = 0
	for i, c := range commits {
		r.Runs = append(r.Runs, measure.Run{Commit: c.Hash.String(), Metrics: []measure.Metric{{Name: text, Unit: text, Value: float64(i)}}})
	}
	return r
}

// busyResult has a head that fails, and n findings of each kind in each state.
func busyResult(text string, n int) *job.Result {
	r := quietResult(text)
	commits, head := r.Measured, r.Subject.Hash
	r.SubjectRuns, r.Failures = false, []job.Failure{{Commit: r.Subject, Reason: text, Log: text, Tail: logLine + "\n" + text}}
	metric := finding.Metric{Key: measure.Key{Name: text, Unit: text}, Size: 1, Comparison: measure.Comparison{
		Metric: text, Unit: text, After: 2, Delta: math.Inf(1), Low: math.Inf(-1), High: math.Inf(1), CountBefore: 3, CountAfter: 4, Verdict: measure.Worse,
	}}
	for range n {
		for _, f := range []finding.Finding{
			{Kind: finding.Regression, ConfirmedAt: head, Culprit: &commits[1]},
			{Kind: finding.Regression},
			{Kind: finding.Regression, ConfirmedAt: commits[1].Hash, Unfinished: true},
			{Kind: finding.Regression, ConfirmedAt: head, Culprit: &commits[1], Accepted: true},
			{Kind: finding.Regression, ConfirmedAt: head, Culprit: &commits[1], FixedAt: head, FixedBy: &commits[0]},
			{Kind: finding.Improvement, ConfirmedAt: head, Culprit: &commits[1]},
			{Kind: finding.Failure, ConfirmedAt: head, Culprit: &commits[0]},
		} {
			f.Suspects, f.Before, f.After, f.To = commits[:2], commits[2].Hash, head, commits[1].Hash
			if f.Kind != finding.Failure {
				f.Metrics = []finding.Metric{metric}
			}
			r.Findings = append(r.Findings, &f)
		}
	}
	return r
}

// render returns the report in each form.
func render(t *testing.T, r *job.Result) (text, markdown, html, data string) {
	t.Helper()
	var out [3]strings.Builder
	for _, err := range []error{runreport.Text(&out[0], r, report.Style{}), runreport.HTML(&out[1], r, "https://github.com"), runreport.JSON(&out[2], r)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return out[0].String(), runreport.Markdown(r, "https://github.com", 1<<20), out[1].String(), out[2].String()
}

func TestOutsideTextStaysText(t *testing.T) {
	tagsOf := func(page string) string {
		return strings.Join(regexp.MustCompile(`</?\w+`).FindAllString(page, -1), "")
	}
	_, markdown, html, _ := render(t, busyResult("harmless", 1))
	wantMarkdown, _ := reporttest.Skeleton(t, markdown)
	wantHTML := tagsOf(html)
	for _, hostile := range append(reporttest.HostileTexts, `"><script>alert(1)</script>`) {
		text, markdown, html, data := render(t, busyResult(hostile, 1))
		for _, out := range []string{text, html, data} {
			reporttest.CheckTerminalSafe(t, out, 0)
		}
		if tags, visible := reporttest.Skeleton(t, markdown); tags != wantMarkdown || reporttest.LiveText.MatchString(visible) {
			t.Errorf("markup got through in Markdown for %.40q: %q", hostile, reporttest.LiveText.FindString(visible))
		}
		if tagsOf(html) != wantHTML || !json.Valid([]byte(data)) {
			t.Errorf("HTML or JSON is broken by %.40q", hostile)
		}
	}
}

func TestOnlyTextShowsALog(t *testing.T) {
	text, markdown, html, data := render(t, busyResult("x", 1))
	if !strings.Contains(text, logLine) || strings.Contains(markdown+html+data, logLine) {
		t.Errorf("text:\n%s", text)
	}
}

func TestEveryFormSaysTheSame(t *testing.T) {
	for _, c := range []struct {
		result  *job.Result
		phrases []string
	}{
		{quietResult("x"), []string{"No new regression", "A slowdown of up to 4.3% could have been missed"}},
		{busyResult("x", 1), []string{
			"Head has no result, 1 new regression, 1 unconfirmed slowdown, 1 open regression, 1 fixed regression, 1 accepted regression, 1 improvement",
			"Confirmed by 4 runs of it and 3 of its parent", "no commit is blamed", "perfprune run --store", "Fixed by",
		}},
	} {
		text, markdown, html, _ := render(t, c.result)
		for _, out := range []string{text, markdown, html} {
			for _, phrase := range c.phrases {
				if !strings.Contains(strings.Join(strings.Fields(out), " "), phrase) {
					t.Errorf("no %q in:\n%s", phrase, out)
				}
			}
		}
	}
}

func TestHeadlines(t *testing.T) {
	for want, change := range map[string]func(*job.Result){
		"No new regression, 1 metric unclear":         func(r *job.Result) { r.Comparison[0].Verdict = measure.Unclear },
		"Nothing to compare head with":                func(r *job.Result) { r.Comparison, r.Reference = nil, r.Subject },
		"Nothing was compared with head, out of time": func(r *job.Result) { r.Comparison, r.Reference.Hash, r.OutOfTime = nil, history.Hash{}, true },
		"No metric got worse":                         func(r *job.Result) { r.PR = 7 },
		"1 metric got worse, which is accepted":       func(r *job.Result) { r.PR, r.Accepted, r.Comparison[0].Verdict = 7, true, measure.Worse },
		"Nothing was compared with the pull request":  func(r *job.Result) { r.PR, r.Comparison = 7, nil },
	} {
		r := quietResult("x")
		change(r)
		if got := runreport.Headline(r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMarkdownFitsAComment(t *testing.T) {
	r := busyResult(strings.Repeat("宽", 60), 100)
	for _, limit := range []int{65536, 4000} {
		if out := runreport.Markdown(r, "https://github.com", limit); len(out) > limit || !strings.Contains(out, "100 new regressions") {
			t.Errorf("%d bytes for a limit of %d:\n%.300s", len(out), limit, out)
		}
	}
}

func TestACommandCannotLeaveItsBlock(t *testing.T) {
	want, _ := reporttest.Skeleton(t, runreport.ShellBlock("true"))
	for _, hostile := range append(reporttest.HostileTexts, "x\n```\n@octocat") {
		if tags, visible := reporttest.Skeleton(t, runreport.ShellBlock(hostile)); tags != want || strings.TrimSpace(visible) != "" {
			t.Errorf("%.40q gives %s and %.40q", hostile, tags, visible)
		}
	}
}
