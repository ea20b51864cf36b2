// Package prunereport shows the result of prune as text, Markdown and JSON. It may import report,
// prune and what is below them.
package prunereport

import (
	"fmt"
	"io"

	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/report"
)

// Text writes the report for a terminal. It leaves out the warnings, which the caller prints to
// standard error.
func Text(w io.Writer, r *prune.Result, style report.Style) error {
	t := terminal{report.NewTerminal(w, style)}
	t.Paragraph(report.Bold, 0, headline(r))
	t.Frame(r.Frame)
	for _, g := range groups(r, prune.Keep) {
		t.group("Kept", g)
	}
	t.notKept("Deferred", groups(r, prune.Defer))
	t.notKept("Dropped", groups(r, prune.Drop))
	if len(r.Unlisted) > 0 {
		t.Heading(fmt.Sprintf("Not queued: %d", len(r.Unlisted)))
		t.Paragraph(report.Faint, 2, unlistedMeaning)
	}
	if t.Verbose {
		for _, c := range r.Unlisted {
			t.Commit(c.Hash.String(), c)
		}
	}
	t.histogram(r)
	if !t.Verbose && len(r.Unlisted)+len(r.Commits) > r.Count(prune.Keep) {
		t.Printf("\n%s", t.Paint(report.Faint, "--verbose lists every commit."))
	}
	return t.Err()
}

type terminal struct{ *report.Terminal }

func (t terminal) group(verdict string, g group) {
	t.Heading(fmt.Sprintf("%s: %d %s (%s)", verdict, len(g.commits), g.reason, g.meaning))
	for _, c := range g.commits {
		t.Commit(c.SHA(), c.Summary)
		if needsDetail(c) {
			t.Paragraph(report.Faint, 14, c.Detail)
		}
	}
}

// notKept prints the dropped or deferred groups: every commit if the style is verbose, and
// otherwise only a count for each reason.
func (t terminal) notKept(verdict string, groups []group) {
	total := 0
	for _, g := range groups {
		total += len(g.commits)
		if t.Verbose {
			t.group(verdict, g)
		}
	}
	if t.Verbose || total == 0 {
		return
	}
	t.Heading(fmt.Sprintf("%s: %d", verdict, total))
	for _, g := range groups {
		t.Printf("  %*d %-12s %s", len(fmt.Sprint(total)), len(g.commits), g.reason, t.Paint(report.Faint, g.meaning))
	}
}
