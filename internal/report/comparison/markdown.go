package comparison

import (
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
)

// Markdown adds the table to a page.
func Markdown(p *report.Page, rows []measure.Comparison) {
	shown, folded := fold(rows)
	markdownTable(p, shown)
	if len(folded) > 0 {
		p.Folded(foldedTitle(folded), func() { markdownTable(p, folded) })
	}
	if hint := hint(rows); hint != "" {
		p.Printf("\n%s", hint)
	}
}

func markdownTable(p *report.Page, rows []measure.Comparison) {
	p.Table([]string{header.Metric, header.Levels, header.Change, header.Interval, string(header.Verdict)}, len(rows), func(i int) []string {
		row := cellsOf(rows[i])
		change, verdict := row.Change, string(row.Verdict)
		if row.Verdict == measure.Worse || row.Verdict == measure.Better {
			change, verdict = "**"+change+"**", "**"+verdict+"**"
		}
		return []string{report.Code(report.ClipStart(report.Plain(row.Metric), 120)), report.Code(row.Levels), change, row.Interval, verdict}
	})
}
