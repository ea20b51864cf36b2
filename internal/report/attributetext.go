package report

import (
	"fmt"
	"io"
	"math"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// AttributeText writes the report for a person. Warnings are not part of it.
func AttributeText(w io.Writer, r *attribute.Result, style Style) error {
	t := &attributeText{terminal: &terminal{Style: style, w: w}}
	t.paragraph(bold, 0, attributeHeadline(r))
	full, brief := r.Findings, []attribute.Finding(nil)
	if !t.Verbose {
		full, brief = leadingFindings(r, mostFindings)
	}
	for _, f := range full {
		t.finding(f)
	}
	t.briefs(brief)
	t.drifts(r.Drifts)
	t.stale(standingStale(r))
	t.facts(attributeFacts(r))
	if t.cut {
		t.printf("\n%s", t.paint(faint, "--verbose shows everything."))
	}
	return t.err
}

type attributeText struct {
	*terminal
	cut bool // something was left out
}

// some writes the first few of a list, and counts the others.
func some[T any](t *attributeText, list []T, most int, noun string, write func(T)) {
	if t.Verbose || len(list) == most+1 {
		most = math.MaxInt
	}
	for _, element := range list[:min(most, len(list))] {
		write(element)
	}
	if len(list) > most {
		t.cut = true
		t.paragraph(faint, 2, "and "+words.Count(len(list)-most, "more "+noun))
	}
}

func (t *attributeText) finding(f attribute.Finding) {
	t.heading(findingTitle(f))
	some(t, f.Changes, mostChanges, "metric", t.change)
	for _, c := range cautions(f) {
		t.printf("")
		t.paragraph(yellow, 2, c.Text)
		for _, detail := range c.Details {
			t.paragraph(plain, 4, detail)
		}
	}
	if title := suspectsTitle(f); title != "" {
		t.subheading(title + " (" + bounds(f, history.Hash.Short) + "):")
		some(t, f.Suspects, mostSuspects, "suspect", func(s attribute.Suspect) { t.noted(s.Summary, suspectNote(s)) })
	}
	if len(f.Cleared) > 0 {
		t.subheading("Cleared, as each cancels out with its exact inverse:")
		some(t, f.Cleared, mostSuspects, "commit", func(c attribute.Cleared) { t.noted(c.Summary, "") })
	}
	if len(f.Next) > 0 {
		t.subheading("Measure next:")
		some(t, f.Next, mostSuspects, "commit", func(c window.Summary) { t.noted(c, "") })
	}
	for _, remark := range remarks(f) {
		t.paragraph(faint, 2, remark)
	}
}

func (t *attributeText) subheading(text string) {
	t.printf("")
	t.paragraph(plain, 2, text)
}

// noted writes a commit's line. The note takes its room from the subject.
func (t *attributeText) noted(c window.Summary, note string) {
	if note != "" {
		c.Subject = "(" + note + ") " + title(c)
	}
	t.commit(c.Hash.String(), c)
}

func (t *attributeText) change(c attribute.Change) {
	before, after := changeSpark(c)
	t.shift(c.Shift, before, after, changeState(c), aftermath(c))
	if parts := partsMoved(c); parts != "" {
		t.paragraph(plain, 4, parts)
	}
}

func (t *attributeText) shift(s attribute.Shift, before, after, state, note string) {
	tone := green
	if s.Worse {
		tone = red
	}
	t.printf("  %s", clipStart(Plain(s.Metric), lineWidth-2))
	indent, start := len([]rune(before+after))+6, delta(s)+" "+state+": "
	figures := wrap(start+course(s, note), lineWidth-indent)
	if len(figures) > 1 && note != "" {
		figures = append(wrap(start+levels(s), lineWidth-indent), note)
	}
	t.printf("    %s%s  %s", before, t.paint(tone, after), figures[0])
	for _, line := range figures[1:] {
		t.printf("%*s%s", indent, "", clip(line, lineWidth-indent))
	}
}

// briefs gives each finding two lines.
func (t *attributeText) briefs(findings []attribute.Finding) {
	if len(findings) == 0 {
		return
	}
	t.cut = true
	t.heading("Also changed")
	some(t, findings, mostBriefs, "place", func(f attribute.Finding) {
		t.oneLine(f.Changes[0], len(f.Changes)-1)
		who := whoInBrief(f)
		if who == "" {
			who = fmt.Sprint(f.Suspects[0].Hash.Short(), " ", f.Suspects[0].Subject)
		}
		t.printf("%14s%s", "", t.paint(faint, clip(Plain(who), lineWidth-14)))
	})
}

func (t *attributeText) oneLine(c attribute.Change, others int) {
	start := fmt.Sprintf("  %-10s  %s %s: ", day(c.FirstBad.MergedAt), delta(c.Shift), changeState(c))
	end := ""
	if others > 0 {
		end = fmt.Sprintf(" and %d more", others)
	}
	t.printf("%s%s%s", start, clipStart(Plain(c.Metric), lineWidth-len([]rune(start))-len(end)), end)
}

func (t *attributeText) drifts(drifts []attribute.Drift) {
	if len(drifts) > 0 {
		t.heading(driftTitle)
	}
	some(t, drifts, mostChanges, "drift", func(d attribute.Drift) {
		t.shift(d.Shift, "", driftSpark(d), shiftState(d.Shift), driftSpan(d))
	})
}

// stale counts the changes, and lists them if the style is verbose.
func (t *attributeText) stale(changes []attribute.Change) {
	if len(changes) == 0 {
		return
	}
	t.heading(staleTitle(len(changes)))
	t.paragraph(faint, 2, staleMeaning)
	if t.cut = t.cut || !t.Verbose; t.Verbose {
		for _, c := range changes {
			t.oneLine(c, 0)
		}
	}
}

// clipStart shortens a name from the left, since names differ most at their ends.
func clipStart(name string, columns int) string {
	if clip(name, columns) == name {
		return name
	}
	runes := []rune(name)
	runes = runes[max(0, len(runes)-columns):]
	for tail := "…" + string(runes); ; tail = "…" + string(runes) {
		if clip(tail, columns) == tail || len(runes) == 0 {
			return tail
		}
		runes = runes[1:]
	}
}
