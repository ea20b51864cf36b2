package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/prune"
)

// PruneMarkdown returns the report for a comment or a job summary, in at most limit bytes.
// Tables are cut to fit, and the totals stay exact. Server is GitHub's web address.
func PruneMarkdown(r *prune.Result, server string, limit int) string {
	const unfoldedRows = 30
	kept, deferred, dropped := r.With(prune.Keep), groups(r, prune.Defer), groups(r, prune.Drop)
	return fit(server, r.Repository, limit, func(p *page) {
		p.printf("### perfprune: %s", pruneHeadline(r))
		p.frame(r.Frame)
		p.warnings(r.Warnings)
		p.verdictTable(kept[:min(unfoldedRows, len(kept))], keptReason)
		if len(kept) > unfoldedRows {
			p.folded(fmt.Sprintf("%d more kept", len(kept)-unfoldedRows), func() { p.verdictTable(kept[unfoldedRows:], keptReason) })
		}
		p.foldedGroups("deferred", deferred)
		if len(r.Unlisted) > 0 {
			p.folded(fmt.Sprintf("%d not queued (%s)", len(r.Unlisted), unlistedMeaning), func() {
				p.table(commitHeader, len(r.Unlisted), func(i int) []string { return p.commitCells(r.Unlisted[i]) })
			})
		}
		p.foldedGroups("dropped", dropped)
	})
}

func keptReason(c prune.Commit) string {
	if needsDetail(c) {
		return string(c.Reason) + ": " + Prose(c.Detail)
	}
	return string(c.Reason)
}

func (p *page) foldedGroups(verdict string, groups []group) {
	for _, g := range groups {
		var why func(prune.Commit) string
		if slices.ContainsFunc(g.commits, needsDetail) {
			why = func(c prune.Commit) string { return Prose(c.Detail) }
		}
		p.folded(fmt.Sprintf("%d %s: %s (%s)", len(g.commits), verdict, g.reason, g.meaning), func() { p.verdictTable(g.commits, why) })
	}
}

// verdictTable has a column for why, unless that is nil.
func (p *page) verdictTable(commits []prune.Commit, why func(prune.Commit) string) {
	header := commitHeader
	if why != nil {
		header = append(slices.Clip(header), "Reason")
	}
	p.table(header, len(commits), func(i int) []string {
		c := commits[i]
		cells := p.commitCells(c.Summary)
		if c.Hash.IsZero() { // the number may be another repository's
			cells[0], cells[1] = Code(prLabel(c.PR)), Code(fmt.Sprintf("%.10s", cmp.Or(c.Listed, "-")))
		}
		if why != nil {
			cells = append(cells, why(c))
		}
		return cells
	})
}

// VerdictMarkdown explains one verdict in a few lines.
func VerdictMarkdown(r *prune.Result, c prune.Commit, server string) string {
	p := &page{server: server, repository: r.Repository, rows: 1}
	p.printf("**%s** (%s): %s.", c.Verdict(), c.Reason, Prose(c.Detail))
	p.verdictTable([]prune.Commit{c}, nil)
	p.frame(r.Frame)
	return p.String()
}
