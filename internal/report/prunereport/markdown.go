package prunereport

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/report"
)

// Markdown returns the report for a comment or a job summary. Tables are shortened so that it fits
// in limit bytes, and the totals stay exact. server is GitHub's base URL, for links.
func Markdown(r *prune.Result, server string, limit int) string {
	const unfoldedRows = 30
	kept, deferred, dropped := r.With(prune.Keep), groups(r, prune.Defer), groups(r, prune.Drop)
	return report.FitMarkdown(server, r.Repository, limit, func(base *report.Page) {
		p := page{base}
		p.Printf("### perfprune: %s", headline(r))
		p.Frame(r.Frame)
		p.Warnings(r.Warnings)
		p.verdictTable(kept[:min(unfoldedRows, len(kept))], keptReason)
		if len(kept) > unfoldedRows {
			p.Folded(fmt.Sprintf("%d more kept", len(kept)-unfoldedRows), func() { p.verdictTable(kept[unfoldedRows:], keptReason) })
		}
		p.foldedGroups("deferred", deferred)
		if len(r.Unlisted) > 0 {
			p.Folded(fmt.Sprintf("%d not queued (%s)", len(r.Unlisted), unlistedMeaning), func() {
				p.Table(report.CommitHeader, len(r.Unlisted), func(i int) []string { return p.CommitCells(r.Unlisted[i]) })
			})
		}
		p.foldedGroups("dropped", dropped)
	})
}

type page struct{ *report.Page }

func keptReason(c prune.Commit) string {
	if needsDetail(c) {
		return string(c.Reason) + ": " + report.Prose(c.Detail)
	}
	return string(c.Reason)
}

// foldedGroups writes each group as a table in a collapsed <details> section.
func (p page) foldedGroups(verdict string, groups []group) {
	for _, g := range groups {
		var why func(prune.Commit) string
		if slices.ContainsFunc(g.commits, needsDetail) {
			why = func(c prune.Commit) string { return report.Prose(c.Detail) }
		}
		p.Folded(fmt.Sprintf("%d %s: %s (%s)", len(g.commits), verdict, g.reason, g.meaning), func() { p.verdictTable(g.commits, why) })
	}
}

// verdictTable writes a table of commits. If why is not nil, it fills a last column, "Reason".
func (p page) verdictTable(commits []prune.Commit, why func(prune.Commit) string) {
	header := report.CommitHeader
	if why != nil {
		header = append(slices.Clip(header), "Reason")
	}
	p.Table(header, len(commits), func(i int) []string {
		c := commits[i]
		cells := p.CommitCells(c.Summary)
		if c.Hash.IsZero() { // the number may be another repository's
			cells[0], cells[1] = report.Code(report.PRLabel(c.PR)), report.Code(fmt.Sprintf("%.10s", cmp.Or(c.Listed, "-")))
		}
		if why != nil {
			cells = append(cells, why(c))
		}
		return cells
	})
}

// VerdictMarkdown returns a short report on one commit: its verdict and reason, and the baseline
// and head.
func VerdictMarkdown(r *prune.Result, c prune.Commit, server string) string {
	p := page{report.NewPage(server, r.Repository, 1)}
	p.Printf("**%s** (%s): %s.", c.Verdict(), c.Reason, report.Prose(c.Detail))
	p.verdictTable([]prune.Commit{c}, nil)
	p.Frame(r.Frame)
	return p.String()
}
