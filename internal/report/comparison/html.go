package comparison

import (
	"fmt"
	"html"
	"html/template"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
)

// HTML returns the table as a fragment for a page made with report.HTMLTemplate.
func HTML(rows []measure.Comparison) template.HTML {
	var out strings.Builder
	shown, folded := fold(rows)
	writeHTMLTable(&out, shown)
	if len(folded) > 0 {
		fmt.Fprintf(&out, "\n<details><summary class=\"faint\">%s</summary>", foldedTitle(folded))
		writeHTMLTable(&out, folded)
		out.WriteString("</details>")
	}
	if hint := hint(rows); hint != "" {
		fmt.Fprintf(&out, "\n<p class=\"faint\">%s</p>", hint)
	}
	return template.HTML(out.String()) //nolint:gosec // writeHTMLTable escapes every cell
}

func writeHTMLTable(out *strings.Builder, rows []measure.Comparison) {
	if len(rows) == 0 {
		return
	}
	escaped := func(row cells) []any {
		return report.Map([]string{row.Metric, row.Levels, row.Change, row.Interval, string(row.Verdict)},
			func(cell string) any { return html.EscapeString(report.Plain(cell)) })
	}
	fmt.Fprintf(out, "\n<div class=\"scroll\"><table>\n<tr><th>%s</th><th>%s</th><th>%s</th><th>%s</th><th>%s</th></tr>", escaped(header)...)
	for _, row := range rows {
		fmt.Fprintf(out, "\n<tr><td><code>%s</code></td><td>%s</td><td>%s</td><td>%s</td><td class=\"%[5]s\">%[5]s</td></tr>", escaped(cellsOf(row))...)
	}
	out.WriteString("\n</table></div>")
}
