package prunereport

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/testkit/reporttest"
)

// resultOf has the text in every place that text from outside can reach.
func resultOf(text string, commits int) *prune.Result {
	r := &prune.Result{Warnings: []string{text}, Frame: reporttest.Frame(text), Unlisted: reporttest.Commits(text, commits)}
	for i, s := range r.Unlisted {
		r.Commits = append(r.Commits, prune.Commit{Summary: s, Reason: reasonDescriptions[i%len(reasonDescriptions)].reason, Detail: text, Related: s.Hash, Queued: true})
	}
	return r
}

func TestTextAndQueueStayText(t *testing.T) {
	for _, text := range reporttest.HostileTexts {
		r := resultOf(text, len(reasonDescriptions))
		var out, queue bytes.Buffer
		if Text(&out, r, report.Style{Verbose: true}) != nil || report.Listing(&queue, r.Queue()) != nil {
			t.Fatal("cannot write to a buffer")
		}
		reporttest.CheckTerminalSafe(t, out.String(), 80)
		reporttest.CheckTerminalSafe(t, queue.String(), 0)
		if lines := strings.Count(queue.String(), "\n"); lines != len(reasonDescriptions) {
			t.Errorf("the queue has %d lines for %d commits", lines, len(reasonDescriptions))
		}
	}
}

func TestColorOnlyAddsEscapes(t *testing.T) {
	var plain, colored bytes.Buffer
	r := resultOf("Tune it", len(reasonDescriptions))
	if Text(&plain, r, report.Style{}) != nil || Text(&colored, r, report.Style{Color: true}) != nil {
		t.Fatal("cannot write to a buffer")
	}
	stripped := regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(colored.String(), "")
	if stripped == colored.String() || stripped != plain.String() {
		t.Errorf("with colour:\n%s\nwithout:\n%s", &colored, &plain)
	}
}

func TestJSONKeepsValuesButEscapesControlsAndWorkflowCommands(t *testing.T) {
	const subject = "###[error]\\##[x] <b> \x7f\u009b2J \u202eflipped\u2066 é宽"
	var out bytes.Buffer
	var got struct{ Commits []struct{ Subject string } }
	if err := JSON(&out, resultOf(subject, 1)); err != nil {
		t.Fatal(err)
	}
	reporttest.CheckTerminalSafe(t, out.String(), 0)
	if err := json.Unmarshal(out.Bytes(), &got); err != nil || got.Commits[0].Subject != subject {
		t.Errorf("got %+v and error %v", got, err)
	}
}

func FuzzMarkdownStaysText(f *testing.F) {
	for _, text := range reporttest.HostileTexts {
		f.Add(text)
	}
	f.Add("1. a")
	f.Fuzz(func(t *testing.T, text string) {
		if report.Prose(text) == "" {
			return // nothing is shown, and an empty list item has other tags than a full one
		}
		render := func(text string) string { return Markdown(resultOf(text, 3), "https://github.com", 65536) }
		wantTags, _ := reporttest.Skeleton(t, render("harmless"))
		tags, visible := reporttest.Skeleton(t, render(text))
		if tags != wantTags || reporttest.LiveText.MatchString(visible) {
			t.Errorf("markup got through:\n%s", render(text))
		}
	})
}

func TestMarkdownFitsWithExactTotals(t *testing.T) {
	r := resultOf(strings.Repeat("宽", 100), 3200)
	out := Markdown(r, "https://github.com", 65536)
	for _, want := range []string{"1400 of 3200 commits kept, 1600 dropped, 200 deferred", "200 dropped: reverted", "3200 not queued", "more do not fit"} {
		if !strings.Contains(out, want) {
			t.Errorf("the report does not say %q", want)
		}
	}
	if len(out) > 65536 || len(out) < 65536/2 {
		t.Errorf("the report has %d bytes", len(out))
	}
}

func TestEnterpriseServerGetsNoPullLinks(t *testing.T) {
	if out := Markdown(resultOf("x", 1), "https://git.example.com", 65536); strings.Contains(out, "/pull/") || !strings.Contains(out, "`#100000`") {
		t.Error(out)
	}
}

func TestMatrixStaysWithinGitHubsLimit(t *testing.T) {
	for _, size := range []int{0, 1, 256, 257, 1000} {
		queue := resultOf("x", size).Queue()
		var out bytes.Buffer
		var got struct{ Include []struct{ PR int } }
		if err := report.Matrix(&out, queue); err != nil || json.Unmarshal(out.Bytes(), &got) != nil || got.Include == nil {
			t.Fatalf("%d commits gave %s and error %v", size, &out, err)
		}
		distinct := map[int]bool{}
		for _, job := range got.Include {
			distinct[job.PR] = true
		}
		hasEnds := size == 0 || distinct[queue[0].PR] && distinct[queue[size-1].PR]
		if warned := fmt.Sprint(report.MatrixWarning(queue)) != "[]"; len(distinct) != min(size, 256) || !hasEnds || warned != (size > 256) {
			t.Errorf("%d commits gave %d jobs; ends: %v, warned: %v", size, len(distinct), hasEnds, warned)
		}
	}
}
