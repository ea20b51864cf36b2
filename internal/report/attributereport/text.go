// Package attributereport shows the result of attribute as text, Markdown, HTML and JSON. The
// wording that they share is in words.go. It may import report, attribute and what is below them.
package attributereport

import (
	"fmt"
	"io"
	"math"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// Text writes the report for a person. Warnings are not part of it.
func Text(w io.Writer, r *attribute.Result, style report.Style) error {
	t := &terminal{Terminal: report.NewTerminal(w, style)}
	t.Paragraph(report.Bold, 0, headline(r))
	for _, notice := range notices(r) {
		t.Printf("")
		t.Paragraph(report.Yellow, 0, notice)
	}
	full, brief := r.Findings, []attribute.Finding(nil)
	if !t.Verbose {
		full, brief = leadingFindings(r, mostFindings)
	}
	for _, f := range full {
		t.finding(f)
	}
	t.briefs(brief)
	if c := r.Comparison; c != nil {
		t.Heading(comparisonTitle(c, history.Hash.Short))
		t.cut = comparison.Text(t.Terminal, c.Rows) || t.cut
	}
	t.drifts(r.Drifts)
	t.stale(unrecoveredStale(r))
	t.Facts(facts(r))
	if t.cut {
		t.Printf("\n%s", t.Paint(report.Faint, "--verbose shows everything."))
	}
	return t.Err()
}

type terminal struct {
	*report.Terminal
	cut bool // something was left out
}

// writeSome writes the first most elements of a list, and then a line such as "and 3 more commits",
// which sets t.cut. It writes them all if the style is verbose or only one would be left out.
func writeSome[T any](t *terminal, list []T, most int, noun string, write func(T)) {
	if t.Verbose || len(list) == most+1 {
		most = math.MaxInt
	}
	for _, element := range list[:min(most, len(list))] {
		write(element)
	}
	if len(list) > most {
		t.cut = true
		t.Paragraph(report.Faint, 2, "and "+words.Count(len(list)-most, "more "+noun))
	}
}

func (t *terminal) finding(f attribute.Finding) {
	t.Heading(findingTitle(f))
	writeSome(t, f.Changes, mostChanges, "metric", t.change)
	for _, c := range cautions(f) {
		t.Printf("")
		t.Paragraph(report.Yellow, 2, c.Text)
		for _, detail := range c.Details {
			t.Paragraph(report.NoColor, 4, detail)
		}
	}
	if title := suspectsTitle(f); title != "" {
		t.Subheading(title + " (" + bounds(f, history.Hash.Short) + "):")
		rows, noun := groupedSuspects(f)
		if t.Verbose {
			rows = eachSuspect(f)
		}
		t.cut = t.cut || len(rows) < len(f.Suspects)
		writeSome(t, rows, mostSuspects, noun, func(row suspectRow) { t.commitWithNote(row.Summary, row.note) })
	}
	if len(f.Cleared) > 0 {
		t.Subheading("Cleared, as each cancels out with its exact inverse:")
		writeSome(t, f.Cleared, mostSuspects, "commit", func(c attribute.Cleared) { t.commitWithNote(c.Summary, "") })
	}
	if len(f.Next) > 0 {
		t.Subheading("Measure next:")
		writeSome(t, f.Next, mostSuspects, "commit", func(c window.Summary) { t.commitWithNote(c, "") })
	}
	for _, remark := range remarks(f) {
		t.Paragraph(report.Faint, 2, remark)
	}
}

// commitWithNote writes a commit's line, with the note before the subject.
func (t *terminal) commitWithNote(c window.Summary, note string) {
	if note != "" {
		c.Subject = "(" + note + ") " + report.Title(c)
	}
	t.Commit(c.Hash.String(), c)
}

func (t *terminal) change(c attribute.Change) {
	before, after := changeSpark(c)
	t.shift(c.Shift, before, after, changeState(c), latestLevel(c))
	if parts := partsMoved(c); parts != "" {
		t.Paragraph(report.NoColor, 4, parts)
	}
}

// shift prints a metric's name, and below it the sparkline's two halves (before and after) beside its
// figures.
func (t *terminal) shift(s attribute.Shift, before, after, state, note string) {
	tone := report.Green
	if s.Worse {
		tone = report.Red
	}
	t.Printf("  %s", report.ClipStart(report.Plain(s.Metric), report.LineWidth-2))
	indent, start := len([]rune(before+after))+6, delta(s)+" "+state+": "
	figures := report.Wrap(start+levelsWithNote(s, note), report.LineWidth-indent)
	if len(figures) > 1 && note != "" {
		figures = append(report.Wrap(start+levels(s), report.LineWidth-indent), note)
	}
	t.Printf("    %s%s  %s", before, t.Paint(tone, after), figures[0])
	for _, line := range figures[1:] {
		t.Printf("%*s%s", indent, "", report.Clip(line, report.LineWidth-indent))
	}
}

// briefs writes the less important findings, in two lines each.
func (t *terminal) briefs(findings []attribute.Finding) {
	if len(findings) == 0 {
		return
	}
	t.cut = true
	t.Heading("Also changed")
	writeSome(t, findings, mostBriefs, "place", func(f attribute.Finding) {
		t.oneLine(f.Changes[0], len(f.Changes)-1)
		who := briefCause(f)
		if who == "" {
			who = fmt.Sprint(f.Suspects[0].Hash.Short(), " ", f.Suspects[0].Subject)
		}
		t.Printf("%14s%s", "", t.Paint(report.Faint, report.Clip(report.Plain(who), report.LineWidth-14)))
	})
}

// oneLine writes a change's date, size and metric on one line. Others is the number of further
// metrics that moved with it.
func (t *terminal) oneLine(c attribute.Change, others int) {
	start := fmt.Sprintf("  %-10s  %s %s: ", report.Day(c.FirstBad.MergedAt), delta(c.Shift), changeState(c))
	end := ""
	if others > 0 {
		end = fmt.Sprintf(" and %d more", others)
	}
	t.Printf("%s%s%s", start, report.ClipStart(report.Plain(c.Metric), report.LineWidth-len([]rune(start))-len(end)), end)
}

func (t *terminal) drifts(drifts []attribute.Drift) {
	if len(drifts) > 0 {
		t.Heading(driftTitle)
	}
	writeSome(t, drifts, mostChanges, "drift", func(d attribute.Drift) {
		t.shift(d.Shift, "", driftSpark(d), shiftState(d.Shift), driftSpan(d))
	})
}

// stale writes the number of regressions from before the window, and lists them if the style is
// verbose.
func (t *terminal) stale(changes []attribute.Change) {
	if len(changes) == 0 {
		return
	}
	t.Heading(staleTitle(len(changes)))
	t.Paragraph(report.Faint, 2, staleMeaning)
	if !t.Verbose {
		t.cut = true
		return
	}
	for _, c := range changes {
		t.oneLine(c, 0)
	}
}
