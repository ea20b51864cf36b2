package runreport

import (
	"html"
	"strings"

	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
)

// Markdown returns the report in at most limit bytes. Server is GitHub's web address. It never
// quotes a log, since nothing masks secrets in a comment.
func Markdown(r *job.Result, server string, limit int) string {
	return report.FitMarkdown(server, r.Repository, limit, func(p *report.Page) {
		p.Printf("### perfprune: %s", Headline(r))
		all := sections(r)
		shown := all[:min(len(all), p.Rows)]
		for _, s := range shown {
			if s.folded {
				// A pull request's number is left out, as GitHub would link it there and notify the author.
				summary, _, _ := strings.Cut(s.title, " (#")
				p.Folded(html.EscapeString(summary), func() { writeMarkdownSection(p, s) })
				continue
			}
			p.Printf("\n#### %s", report.Prose(s.title))
			writeMarkdownSection(p, s)
		}
		if len(shown) < len(all) {
			p.Printf("\n%d more findings do not fit here. The JSON report has them all.", len(all)-len(shown))
		}
		for _, note := range notices(r) {
			p.Printf("\n%s", report.Prose(note))
		}
		switch {
		case len(r.Comparison) == 0:
		case r.PR != 0:
			comparison.Markdown(p, r.Comparison)
		default:
			p.Folded(html.EscapeString(comparisonTitle(r)), func() { comparison.Markdown(p, r.Comparison) })
		}
		p.Facts(facts(r))
		p.Warnings(r.Warnings)
	})
}

func writeMarkdownSection(p *report.Page, s section) {
	p.FoldedTable(report.CommitHeader, len(s.Suspects), mostListed, "suspect", func(i int) []string { return p.CommitCells(s.Suspects[i]) })
	if len(s.rows) > 0 {
		comparison.Markdown(p, s.rows)
	}
	if len(s.remarks) > 0 {
		p.Printf("\n%s", report.Prose(strings.Join(s.remarks, " ")))
	}
	if s.repeat != "" && p.Rows > 0 {
		p.Printf("\nTo repeat the comparison:\n\n%s", ShellBlock(s.repeat))
	}
}

// ShellBlock returns a command as a fenced block of Markdown, which nothing in the command can end.
func ShellBlock(command string) string {
	fence := "```"
	for strings.Contains(command, fence) {
		fence += "`"
	}
	return fence + "sh\n" + report.PlainLines(command) + "\n" + fence
}
