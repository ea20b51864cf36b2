package attributereport

import (
	"bytes"
	"encoding/json"
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/testkit/reporttest"
	"github.com/perfprune/perfprune/internal/window"
)

// attributionOf has the text in every place that text from outside can reach, and lists of that size.
func attributionOf(text string, size int) *attribute.Result {
	commits := reporttest.Commits(text, size)
	commit := commits[0]
	shift := attribute.Shift{Metric: text, Unit: text, Before: 100, After: 130, Worse: true}
	change := attribute.Change{Shift: shift, Parts: []attribute.Shift{shift}, At: 30, To: 50, Latest: 110}
	for i := range 60 {
		change.Points = append(change.Points, attribute.Point{
			PointCommit: &attribute.PointCommit{Hash: commit.Hash, MergedAt: commit.MergedAt, Recent: i > 20}, Value: float64(100 + i/30*30),
		})
	}
	change.Blame = attribute.Blame{LastGood: commit, FirstBad: commit, Suspects: []attribute.Suspect{{Summary: commit}}}
	r := &attribute.Result{Frame: reporttest.Frame(text), Warnings: []string{text}, Unmeasured: &commit, Measured: 60, Recent: 39, Metrics: size}
	crowded := attribute.Finding{Blame: attribute.Blame{LastGood: commit, FirstBad: commit, Next: commits, Older: 2}}
	for _, c := range commits {
		crowded.Changes = append(crowded.Changes, change)
		crowded.Suspects = append(crowded.Suspects, attribute.Suspect{Summary: c, OffPath: true})
		crowded.Cleared = append(crowded.Cleared, attribute.Cleared{Summary: c})
		crowded.Environment = append(crowded.Environment, snapshot.Difference{Fact: text, Before: text, After: text})
		crowded.Faults, crowded.Workload = crowded.Environment, crowded.Environment
		r.Findings = append(r.Findings, attribute.Finding{Changes: []attribute.Change{change}, Blame: change.Blame})
		r.Stale = append(r.Stale, change)
		r.Drifts = append(r.Drifts, attribute.Drift{Shift: shift, First: c, Last: c, Points: change.Points, From: 5, To: 55})
	}
	r.FailedRun = &attribute.FailedRun{File: text}
	r.Dismissed = []attribute.Dismissal{{Shift: shift, First: commit, Cause: attribute.Rounding}}
	r.Comparison = &attribute.Comparison{Behind: 3, Rows: []measure.Comparison{
		{Metric: text, Unit: text, Before: 100, After: 130, Delta: 0.3, Low: 0.2, High: 0.4, CountBefore: 5, CountAfter: 5, Verdict: measure.Worse},
	}}
	r.Findings[0], r.Unclear = crowded, &attribute.Unclear{Shift: shift}
	return r
}

func textOf(t *testing.T, r *attribute.Result, style report.Style) string {
	var out bytes.Buffer
	if err := Text(&out, r, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func htmlOf(t *testing.T, r *attribute.Result) string {
	var out bytes.Buffer
	if err := HTML(&out, r, "https://github.com"); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAttributionStaysText(t *testing.T) {
	const size = 2
	markdown := func(text string) string {
		return Markdown(attributionOf(text, size), "https://github.com", 1<<20)
	}
	tagName := regexp.MustCompile(`</?\w+`)
	wantMarkdown, _ := reporttest.Skeleton(t, markdown("harmless"))
	wantHTML := strings.Join(tagName.FindAllString(htmlOf(t, attributionOf("harmless", size)), -1), "")
	for _, text := range append(reporttest.HostileTexts, `"><script>alert(1)</script>`) {
		r := attributionOf(text, size)
		reporttest.CheckTerminalSafe(t, textOf(t, r, report.Style{}), 80)
		reporttest.CheckTerminalSafe(t, textOf(t, r, report.Style{Verbose: true}), 80)
		if tags, visible := reporttest.Skeleton(t, markdown(text)); tags != wantMarkdown || reporttest.LiveText.MatchString(visible) {
			t.Errorf("markup got through in Markdown for %.40q", text)
		}
		page := htmlOf(t, r)
		reporttest.CheckTerminalSafe(t, page, 0)
		if strings.Join(tagName.FindAllString(page, -1), "") != wantHTML {
			t.Errorf("markup got through in HTML for %.40q", text)
		}
	}
}

func TestCautionsComeBeforeAnyName(t *testing.T) {
	r := attributionOf("x", 2)
	r.Unmeasured = nil
	name := r.Findings[0].Suspects[0].Hash.Short()
	for format, out := range map[string]string{"text": textOf(t, r, report.Style{}), "Markdown": Markdown(r, "", 65536), "HTML": htmlOf(t, r)} {
		first, _, named := strings.Cut(out, name)
		for _, caution := range []string{"3 commits behind", "The newest run", "The workload changed", "The environment changed", "The machine was busy or faulty", "No suspect changes anything under", "The cause may be older"} {
			if !named || !strings.Contains(first, caution) {
				t.Errorf("%s does not say %q before it names a suspect", format, caution)
			}
		}
	}
}

func TestAttributionFitsAComment(t *testing.T) {
	r := attributionOf(strings.Repeat("宽", 60), 300)
	for _, limit := range []int{65536, 4000} {
		out := Markdown(r, "https://github.com", limit)
		if len(out) > limit || !strings.Contains(out, "599 regressions") || !strings.Contains(out, "300 regressions not recovered") {
			t.Errorf("%d bytes for a limit of %d, starting %.80q", len(out), limit, out)
		}
	}
}

func TestPageLoadsNothingAndMarksWindowAndStep(t *testing.T) {
	page := htmlOf(t, attributionOf("x", 1))
	if loads := regexp.MustCompile(`<script|<link|src=|url\(|@import|NaN|ZgotmplZ`).FindString(page); loads != "" {
		t.Errorf("the page has %q", loads)
	}
	// Of 60 points, those from the 22nd on are recent, and the step lies between the middle two.
	for _, mark := range []string{`<rect class="window" x="35.00" width="65.00"`, `<rect class="step" x="49.17" width="1.67"`} {
		if !strings.Contains(page, mark) {
			t.Errorf("the page lacks %s", mark)
		}
	}
}

func TestFigures(t *testing.T) {
	for want, s := range map[string]attribute.Shift{
		"+17.5% 101 ms → 119 ms":           {Unit: "ms", Before: 101.2, After: 118.9},
		"×1200 34.2 µs → 41 ms":            {Unit: "ns/iter", Before: 34200, After: 41.04e6},
		"÷20 20000 req/s → 1000 req/s":     {Unit: "req/s", Before: 20000, After: 1000},
		"from 0 0 allocs/op → 2 allocs/op": {Unit: "allocs/op", After: 2},
		"+0.1% 1 → 1.001":                  {Before: 1, After: 1.001},
		"-50% -2 → -3":                     {Before: -2, After: -3},
	} {
		if got := delta(s) + " " + levels(s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAChangeFromZeroHasNoPercentage(t *testing.T) {
	r := attributionOf("x", 1)
	r.Findings[0].Changes[0].Before = 0
	r.Stale[0].Before, r.Stale[0].After = math.SmallestNonzeroFloat64, math.MaxFloat64
	var out bytes.Buffer
	if err := JSON(&out, r); err != nil || !json.Valid(out.Bytes()) || strings.Count(out.String(), `"delta_pct": null`) != 2 {
		t.Errorf("got error %v and %s", err, &out)
	}
}

func TestNoResultsAreNoAllClear(t *testing.T) {
	for want, r := range map[string]attribute.Result{
		"Nothing to tell: no run has results":                  {},
		"Nothing to tell: no commit in the window has results": {Metrics: 2, Measured: 9},
		"Too few results to tell":                              {Metrics: 2, Undecided: 2, Measured: 1, Recent: 1},
		"No regression found (too few results for 1 metric)":   {Metrics: 2, Undecided: 1, Measured: 9, Recent: 1},
		"No regression": {Metrics: 2, Measured: 9, Recent: 1, Frame: window.Frame{PR: 7}},
	} {
		if got := headline(&r); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
