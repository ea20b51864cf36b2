package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// AttributeMarkdown returns the report for a comment or a job summary, in at most limit bytes.
// Tables are cut to fit, and the totals stay exact. Server is GitHub's web address.
func AttributeMarkdown(r *attribute.Result, server string, limit int) string {
	stale := standingStale(r)
	return fit(server, r.Repository, limit, func(p *page) {
		p.printf("### perfprune: %s", attributeHeadline(r))
		full, brief := leadingFindings(r, min(mostFindings, p.rows))
		for _, f := range full {
			p.finding(f)
		}
		if len(brief) > 0 {
			p.folded("Also changed: "+words.Count(len(brief), "place"), func() { p.briefs(brief) })
		}
		if len(r.Drifts) > 0 {
			p.folded(fmt.Sprintf("%s: %d", driftTitle, len(r.Drifts)), func() { p.drifts(r.Drifts) })
		}
		if len(stale) > 0 {
			p.folded(staleTitle(len(stale)), func() { p.stale(stale) })
		}
		p.facts(attributeFacts(r))
		p.warnings(r.Warnings)
	})
}

var shiftHeader = []string{"Metric", "Trend", "Change", "Before → after"}

func shiftCells(s attribute.Shift, spark, state, figures string) []string {
	return []string{Code(clipStart(Plain(s.Metric), 120)), Code(spark), "**" + delta(s) + "** " + state, Code(figures)}
}

func changeCells(c attribute.Change) []string {
	before, after := changeSpark(c)
	return shiftCells(c.Shift, before+after, changeState(c), course(c.Shift, aftermath(c)))
}

// foldedTable shows the first few rows, and folds the others away.
func (p *page) foldedTable(header []string, n, unfolded int, noun string, row func(i int) []string) {
	if p.table(header, min(n, unfolded), row); n > unfolded {
		p.folded(words.Count(n-unfolded, "more "+noun), func() {
			p.table(header, n-unfolded, func(i int) []string { return row(unfolded + i) })
		})
	}
}

func (p *page) finding(f attribute.Finding) {
	p.printf("\n#### %s", findingTitle(f))
	p.foldedTable(shiftHeader, len(f.Changes), 2*mostChanges, "metric", func(i int) []string { return changeCells(f.Changes[i]) })
	for _, c := range f.Changes[:min(len(f.Changes), mostChanges, p.rows)] {
		if parts := partsMoved(c); parts != "" {
			p.printf("\n%s: %s", Code(c.Metric), Prose(parts))
		}
	}
	for _, c := range cautions(f) {
		p.printf("\n> [!IMPORTANT]\n> %s", Prose(c.Text))
		for _, detail := range c.Details[:min(len(c.Details), p.rows)] {
			p.printf("> - %s", Code(detail))
		}
	}
	p.suspects(f)
	if len(f.Cleared) > 0 {
		p.folded(fmt.Sprintf("%d cleared (each cancels out with its exact inverse)", len(f.Cleared)), func() {
			p.table(commitHeader, len(f.Cleared), func(i int) []string { return p.commitCells(f.Cleared[i].Summary) })
		})
	}
	p.next(f.Next)
	for _, remark := range remarks(f) {
		p.printf("\n%s", remark)
	}
}

func (p *page) suspects(f attribute.Finding) {
	if len(f.Suspects) == 0 {
		return
	}
	p.printf("\n**%s** (%s):", suspectsTitle(f), bounds(f, p.commitLink))
	header := commitHeader
	if slices.ContainsFunc(f.Suspects, func(s attribute.Suspect) bool { return suspectNote(s) != "" }) {
		header = append(slices.Clip(header), "Note")
	}
	p.foldedTable(header, len(f.Suspects), mostSuspects, "suspect", func(i int) []string {
		return append(p.commitCells(f.Suspects[i].Summary), suspectNote(f.Suspects[i]))[:len(header)]
	})
}

func (p *page) next(commits []window.Summary) {
	if len(commits) == 0 {
		return
	}
	shown := min(len(commits), mostSuspects)
	links := convert(commits[:shown], func(c window.Summary) string { return p.commitLink(c.Hash) })
	if shown < len(commits) {
		links = append(links, fmt.Sprintf("and %d more", len(commits)-shown))
	}
	p.printf("\n**Measure next:** %s", strings.Join(links, ", "))
}

func (p *page) briefs(findings []attribute.Finding) {
	p.table(append(slices.Clip(shiftHeader), "Merged", "Suspects"), len(findings), func(i int) []string {
		f := findings[i]
		cells, who := changeCells(f.Changes[0]), whoInBrief(f)
		if len(f.Changes) > 1 {
			cells[0] += fmt.Sprintf(" and %d more", len(f.Changes)-1)
		}
		if who == "" {
			who = p.commitLink(f.Suspects[0].Hash) + " " + Code(f.Suspects[0].Subject)
		}
		return append(cells, day(f.FirstBad.MergedAt), who)
	})
}

func (p *page) drifts(drifts []attribute.Drift) {
	p.table(shiftHeader, len(drifts), func(i int) []string {
		d := drifts[i]
		return shiftCells(d.Shift, driftSpark(d), shiftState(d.Shift), course(d.Shift, driftSpan(d)))
	})
}

func (p *page) stale(changes []attribute.Change) {
	p.printf("\n%s", staleMeaning)
	p.table(append(slices.Clip(shiftHeader), "Merged"), len(changes), func(i int) []string {
		return append(changeCells(changes[i]), day(changes[i].FirstBad.MergedAt))
	})
}
