package attributereport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// Markdown returns the report for a comment or a job summary, in at most limit bytes.
// Tables are cut to fit, and the totals stay exact. Server is GitHub's web address.
func Markdown(r *attribute.Result, server string, limit int) string {
	stale := unrecoveredStale(r)
	return report.FitMarkdown(server, r.Repository, limit, func(base *report.Page) {
		p := page{base}
		p.Printf("### perfprune: %s", headline(r))
		for _, notice := range notices(r) {
			p.Printf("\n> [!IMPORTANT]\n> %s", report.Prose(notice))
		}
		full, brief := leadingFindings(r, min(mostFindings, p.Rows))
		for _, f := range full {
			p.finding(f)
		}
		if len(brief) > 0 {
			p.Folded("Also changed: "+words.Count(len(brief), "place"), func() { p.briefs(brief) })
		}
		if c := r.Comparison; c != nil {
			p.Printf("\n#### %s", comparisonTitle(c, p.CommitLink))
			comparison.Markdown(p.Page, c.Rows)
		}
		if len(r.Drifts) > 0 {
			p.Folded(fmt.Sprintf("%s: %d", driftTitle, len(r.Drifts)), func() { p.drifts(r.Drifts) })
		}
		if len(stale) > 0 {
			p.Folded(staleTitle(len(stale)), func() { p.stale(stale) })
		}
		p.Facts(facts(r))
		p.Warnings(r.Warnings)
	})
}

type page struct{ *report.Page }

var shiftHeader = []string{"Metric", "Trend", "Change", "Before → after"}

func shiftCells(s attribute.Shift, spark, state, figures string) []string {
	return []string{report.Code(report.ClipStart(report.Plain(s.Metric), 120)), report.Code(spark), "**" + delta(s) + "** " + state, report.Code(figures)}
}

func changeCells(c attribute.Change) []string {
	before, after := changeSpark(c)
	return shiftCells(c.Shift, before+after, changeState(c), levelsWithNote(c.Shift, latestLevel(c)))
}

func (p page) finding(f attribute.Finding) {
	p.Printf("\n#### %s", findingTitle(f))
	p.FoldedTable(shiftHeader, len(f.Changes), 2*mostChanges, "metric", func(i int) []string { return changeCells(f.Changes[i]) })
	for _, c := range f.Changes[:min(len(f.Changes), mostChanges, p.Rows)] {
		if parts := partsMoved(c); parts != "" {
			p.Printf("\n%s: %s", report.Code(c.Metric), report.Prose(parts))
		}
	}
	for _, c := range cautions(f) {
		p.Printf("\n> [!IMPORTANT]\n> %s", report.Prose(c.Text))
		for _, detail := range c.Details[:min(len(c.Details), p.Rows)] {
			p.Printf("> - %s", report.Code(detail))
		}
	}
	p.suspects(f)
	if len(f.Cleared) > 0 {
		p.Folded(fmt.Sprintf("%d cleared (each cancels out with its exact inverse)", len(f.Cleared)), func() {
			p.Table(report.CommitHeader, len(f.Cleared), func(i int) []string { return p.CommitCells(f.Cleared[i].Summary) })
		})
	}
	p.next(f.Next)
	for _, remark := range remarks(f) {
		p.Printf("\n%s", remark)
	}
}

func (p page) suspects(f attribute.Finding) {
	if len(f.Suspects) == 0 {
		return
	}
	p.Printf("\n**%s** (%s):", suspectsTitle(f), bounds(f, p.CommitLink))
	header := report.CommitHeader
	rows, noun := groupedSuspects(f)
	if hasNotes(rows) {
		header = append(slices.Clip(header), "Note")
	}
	p.FoldedTable(header, len(rows), mostSuspects, noun, func(i int) []string {
		return append(p.CommitCells(rows[i].Summary), rows[i].note)[:len(header)]
	})
}

func (p page) next(commits []window.Summary) {
	if len(commits) == 0 {
		return
	}
	shown := min(len(commits), mostSuspects)
	links := report.Map(commits[:shown], func(c window.Summary) string { return p.CommitLink(c.Hash) })
	if shown < len(commits) {
		links = append(links, fmt.Sprintf("and %d more", len(commits)-shown))
	}
	p.Printf("\n**Measure next:** %s", strings.Join(links, ", "))
}

// briefs writes the less important findings as a table, with one row for each.
func (p page) briefs(findings []attribute.Finding) {
	p.Table(append(slices.Clip(shiftHeader), "Merged", "Suspects"), len(findings), func(i int) []string {
		f := findings[i]
		cells, who := changeCells(f.Changes[0]), briefCause(f)
		if len(f.Changes) > 1 {
			cells[0] += fmt.Sprintf(" and %d more", len(f.Changes)-1)
		}
		if who == "" {
			who = p.CommitLink(f.Suspects[0].Hash) + " " + report.Code(f.Suspects[0].Subject)
		}
		return append(cells, report.Day(f.FirstBad.MergedAt), who)
	})
}

func (p page) drifts(drifts []attribute.Drift) {
	p.Table(shiftHeader, len(drifts), func(i int) []string {
		d := drifts[i]
		return shiftCells(d.Shift, driftSpark(d), shiftState(d.Shift), levelsWithNote(d.Shift, driftSpan(d)))
	})
}

func (p page) stale(changes []attribute.Change) {
	p.Printf("\n%s", staleMeaning)
	p.Table(append(slices.Clip(shiftHeader), "Merged"), len(changes), func(i int) []string {
		return append(changeCells(changes[i]), report.Day(changes[i].FirstBad.MergedAt))
	})
}
