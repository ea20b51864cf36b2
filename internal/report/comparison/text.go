package comparison

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
)

var verdictColors = map[measure.Verdict]report.Color{
	measure.Worse: report.Red, measure.Better: report.Green, measure.Unclear: report.Yellow, measure.Same: report.Faint,
}

// Text writes the table for a terminal, and reports whether it left out rows that a verbose style
// would show. A name that is too long for its column gets a line of its own.
func Text(t *report.Terminal, rows []measure.Comparison) (cut bool) {
	shown, folded := fold(rows)
	if t.Verbose {
		shown, folded = slices.Concat(shown, folded), nil
	}
	if len(shown) > 0 {
		table := append([]cells{header}, report.Map(shown, cellsOf)...)
		widths := columnWidths(table)
		t.Printf("%s", t.Paint(report.Faint, widths.line(header)+string(header.Verdict)))
		for _, row := range table[1:] {
			if name := report.Plain(row.Metric); report.Clip(name, widths.metric) != name {
				t.Printf("  %s", report.ClipStart(name, report.LineWidth-2))
				row.Metric = ""
			}
			t.Printf("%s%s", widths.line(row), t.Paint(verdictColors[row.Verdict], string(row.Verdict)))
		}
	}
	if len(folded) > 0 {
		t.Paragraph(report.Faint, 2, foldedTitle(folded)+".")
	}
	if hint := hint(rows); hint != "" {
		t.Paragraph(report.Faint, 2, hint)
	}
	return len(folded) > 0
}

// widths are those of the columns before the verdict.
type widths struct{ metric, levels, change, interval int }

// columnWidths gives the figures the width that they need, and the metric names the rest of the
// line.
func columnWidths(table []cells) (w widths) {
	const fixed = 5*len("  ") + len("unclear")
	for _, row := range table {
		w.metric = max(w.metric, uniseg.StringWidth(report.Clip(report.Plain(row.Metric), report.LineWidth)))
		w.levels = max(w.levels, uniseg.StringWidth(row.Levels))
		w.change = max(w.change, uniseg.StringWidth(row.Change))
		w.interval = max(w.interval, uniseg.StringWidth(row.Interval))
	}
	room := report.LineWidth - fixed - w.change - w.interval
	w.levels = min(w.levels, room-len(header.Metric))
	w.metric = min(w.metric, room-w.levels)
	return w
}

// line returns a row's cells padded to their columns, without the verdict.
func (w widths) line(row cells) string {
	return "  " + strings.Join([]string{
		report.Pad(report.Plain(row.Metric), w.metric), report.Pad(report.Clip(row.Levels, w.levels), w.levels),
		alignRight(row.Change, w.change), report.Pad(row.Interval, w.interval),
	}, "  ") + "  "
}

func alignRight(text string, columns int) string {
	return strings.Repeat(" ", columns-uniseg.StringWidth(text)) + text
}
