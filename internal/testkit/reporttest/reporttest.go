// Package reporttest checks that text from outside stays text in a report. It imports only
// history and window.
package reporttest

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
)

// HostileTexts would act as markup, an escape sequence or a workflow command if not escaped.
var HostileTexts = []string{
	"a | b \\| c \\\\| d \\",
	"`code` ``more`` ` @octocat #12 GH-12 other/project#3 :tada:",
	"__init__ [link](https://evil.example) ![i](x) <img src=x> </details> <!-- www.evil.example a@evil.example $x$ &lt;",
	"\x1b[2J\x1b]0;title\a\r\n::error::x\u009b \u202eflipped \xff ##[error]x ###[group]",
	"::stop-commands::x",
	strings.Repeat("宽", 500) + strings.Repeat("\u0301", 5000),
	strings.Repeat("` ", 300) + strings.Repeat("`", 300),
}

// CheckTerminalSafe fails if a terminal or a runner would obey the output, or if a line is wider
// than width, unless that is 0.
func CheckTerminalSafe(t *testing.T, out string, width int) {
	t.Helper()
	for line := range strings.SplitSeq(out, "\n") {
		obeyed := strings.Contains(line, "##[") || strings.HasPrefix(strings.TrimSpace(line), "::")
		if obeyed || strings.ContainsAny(line, "\x1b\r\a\x7f\u009b\u202e") || width > 0 && uniseg.StringWidth(line) > width {
			t.Errorf("unsafe or too wide: %q", line)
		}
	}
}

var (
	ownLinkOrCode = regexp.MustCompile(`<a href="https://(redirect\.)?github\.com/octo/perf/[^"]*">.*?</a>|<code[^>]*>[^<]*</code>`)
	anyTag        = regexp.MustCompile(`<[^>]*>`)
	// LiveText matches what GitHub turns into a mention, a link, an emoji or a formula.
	LiveText = regexp.MustCompile(`@\w|#\d|(?i:gh-\d)|:\w+:|\$`)
)

// Skeleton renders Markdown, and returns its tags and its text outside code and our own links.
func Skeleton(t *testing.T, markdown string) (tags, text string) {
	var out bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	rest := ownLinkOrCode.ReplaceAllString(out.String(), " ")
	return strings.Join(anyTag.FindAllString(rest, -1), ""), anyTag.ReplaceAllString(rest, " ")
}

// Frame returns a window's frame that has the text wherever text from outside can be.
func Frame(text string) window.Frame {
	now := time.Date(2025, 9, 19, 0, 0, 0, 0, time.UTC)
	return window.Frame{
		Repository: "octo/perf", Now: now, Head: history.Ref{Name: text},
		Baseline: &window.Baseline{Ref: history.Ref{Name: text}, MergedAt: now, How: text},
	}
}

// Commits returns n commits that have the text as their subject, one for each day before Frame's.
func Commits(text string, n int) (commits []window.Summary) {
	for i := range n {
		commits = append(commits, window.Summary{
			Hash: history.Hash{1, byte(i), byte(i >> 8)}, Subject: text, PR: 100000 + i, MergedAt: Frame("").Now.AddDate(0, 0, -i),
		})
	}
	return commits
}
