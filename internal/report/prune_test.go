package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/window"
)

var hostileTexts = []string{
	"a | b \\| c \\\\| d \\",
	"`code` ``more`` ` @octocat #12 GH-12 other/project#3 :tada:",
	"__init__ [link](https://evil.example) ![i](x) <img src=x> </details> <!-- www.evil.example a@evil.example $x$ &lt;",
	"\x1b[2J\x1b]0;title\a\r\n::error::x\u009b \u202eflipped \xff ##[error]x ###[group]",
	"::stop-commands::x",
	strings.Repeat("宽", 500) + strings.Repeat("\u0301", 5000),
	strings.Repeat("` ", 300) + strings.Repeat("`", 300),
}

// resultOf has the text in every place that text from outside can reach.
func resultOf(text string, commits int) *prune.Result {
	now := time.Date(2025, 9, 19, 0, 0, 0, 0, time.UTC)
	r := &prune.Result{Warnings: []string{text}, Frame: window.Frame{
		Repository: "octo/perf", Now: now, Head: history.Ref{Name: text},
		Baseline: &window.Baseline{Ref: history.Ref{Name: text}, MergedAt: now, How: text},
	}}
	for i := range commits {
		s := window.Summary{Hash: history.Hash{1, byte(i), byte(i >> 8)}, Subject: text, PR: 100000 + i, MergedAt: now.AddDate(0, 0, -i)}
		r.Unlisted = append(r.Unlisted, s)
		r.Commits = append(r.Commits, prune.Commit{Summary: s, Reason: meanings[i%len(meanings)].reason, Detail: text, Related: s.Hash, Queued: true})
	}
	return r
}

func checkTerminalSafe(t *testing.T, out string, width int) {
	t.Helper()
	for line := range strings.SplitSeq(out, "\n") {
		obeyed := strings.Contains(line, "##[") || strings.HasPrefix(strings.TrimSpace(line), "::")
		if obeyed || strings.ContainsAny(line, "\x1b\r\a\u009b\u202e") || width > 0 && uniseg.StringWidth(line) > width {
			t.Errorf("unsafe or too wide: %q", line)
		}
	}
}

func TestTextAndQueueStayText(t *testing.T) {
	for _, text := range hostileTexts {
		r := resultOf(text, len(meanings))
		var report, queue bytes.Buffer
		if PruneText(&report, r, Style{Verbose: true}) != nil || Listing(&queue, r.Queue()) != nil {
			t.Fatal("cannot write to a buffer")
		}
		checkTerminalSafe(t, report.String(), 80)
		checkTerminalSafe(t, queue.String(), 0)
		if lines := strings.Count(queue.String(), "\n"); lines != len(meanings) {
			t.Errorf("the queue has %d lines for %d commits", lines, len(meanings))
		}
	}
}

func TestColorOnlyAddsEscapes(t *testing.T) {
	var plain, colored bytes.Buffer
	r := resultOf("Tune it", len(meanings))
	if PruneText(&plain, r, Style{}) != nil || PruneText(&colored, r, Style{Color: true}) != nil {
		t.Fatal("cannot write to a buffer")
	}
	stripped := regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(colored.String(), "")
	if stripped == colored.String() || stripped != plain.String() {
		t.Errorf("with colour:\n%s\nwithout:\n%s", &colored, &plain)
	}
}

func TestJSONKeepsValuesButNotWorkflowCommands(t *testing.T) {
	const subject = "###[error]\\##[x] <b>"
	var out bytes.Buffer
	var got struct{ Commits []struct{ Subject string } }
	if err := PruneJSON(&out, resultOf(subject, 1)); err != nil {
		t.Fatal(err)
	}
	checkTerminalSafe(t, out.String(), 0)
	if err := json.Unmarshal(out.Bytes(), &got); err != nil || got.Commits[0].Subject != subject {
		t.Errorf("got %+v and error %v", got, err)
	}
}

var (
	ownLinkOrCode = regexp.MustCompile(`<a href="https://(redirect\.)?github\.com/octo/perf/[^"]*">.*?</a>|<code>[^<]*</code>`)
	anyTag        = regexp.MustCompile(`<[^>]*>`)
	liveText      = regexp.MustCompile(`@\w|#\d|(?i:gh-\d)|:\w+:|\$`)
)

// skeleton renders Markdown, and returns its tags and its text outside code and our own links.
func skeleton(t *testing.T, markdown string) (tags, text string) {
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	rest := ownLinkOrCode.ReplaceAllString(out.String(), " ")
	return strings.Join(anyTag.FindAllString(rest, -1), ""), anyTag.ReplaceAllString(rest, " ")
}

func FuzzMarkdownStaysText(f *testing.F) {
	for _, text := range hostileTexts {
		f.Add(text)
	}
	f.Add("1. a")
	f.Fuzz(func(t *testing.T, text string) {
		if Prose(text) == "" {
			return // nothing is shown, and an empty list item has other tags than a full one
		}
		render := func(text string) string { return PruneMarkdown(resultOf(text, 3), "https://github.com", 65536) }
		wantTags, _ := skeleton(t, render("harmless"))
		tags, visible := skeleton(t, render(text))
		if tags != wantTags || liveText.MatchString(visible) {
			t.Errorf("markup got through:\n%s", render(text))
		}
	})
}

func TestMarkdownFitsWithExactTotals(t *testing.T) {
	r := resultOf(strings.Repeat("宽", 100), 3000)
	out := PruneMarkdown(r, "https://github.com", 65536)
	for _, want := range []string{"1200 of 3000 commits kept, 1600 dropped, 200 deferred", "200 dropped: reverted", "3000 not queued", "more do not fit"} {
		if !strings.Contains(out, want) {
			t.Errorf("the report does not say %q", want)
		}
	}
	if len(out) > 65536 || len(out) < 65536/2 {
		t.Errorf("the report has %d bytes", len(out))
	}
}

func TestEnterpriseServerGetsNoPullLinks(t *testing.T) {
	if out := PruneMarkdown(resultOf("x", 1), "https://git.example.com", 65536); strings.Contains(out, "/pull/") || !strings.Contains(out, "`#100000`") {
		t.Error(out)
	}
}

func TestMatrixStaysWithinGitHubsLimit(t *testing.T) {
	for _, size := range []int{0, 1, 256, 257, 1000} {
		queue := resultOf("x", size).Queue()
		var out bytes.Buffer
		var got struct{ Include []struct{ PR int } }
		if err := Matrix(&out, queue); err != nil || json.Unmarshal(out.Bytes(), &got) != nil || got.Include == nil {
			t.Fatalf("%d commits gave %s and error %v", size, &out, err)
		}
		distinct := map[int]bool{}
		for _, job := range got.Include {
			distinct[job.PR] = true
		}
		hasEnds := size == 0 || distinct[queue[0].PR] && distinct[queue[size-1].PR]
		if warned := fmt.Sprint(MatrixWarning(queue)) != "[]"; len(distinct) != min(size, 256) || !hasEnds || warned != (size > 256) {
			t.Errorf("%d commits gave %d jobs; ends: %v, warned: %v", size, len(distinct), hasEnds, warned)
		}
	}
}
