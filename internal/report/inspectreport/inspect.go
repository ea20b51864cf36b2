// Package inspectreport shows what was read from a file, as text and JSON. It may import report,
// ingest and what is below them.
package inspectreport

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/words"
)

// latestMetrics returns each metric once, under its printed name, with its value in the last run
// that has it.
func latestMetrics(file *results.File) (metrics []measure.Metric) {
	names, positions := measure.Names(file.Runs), map[string]int{}
	for _, run := range file.Runs {
		for _, m := range run.Metrics {
			m.Name = names[m.Key()]
			if at, seen := positions[m.Name]; seen {
				metrics[at] = m
			} else {
				positions[m.Name], metrics = len(metrics), append(metrics, m)
			}
		}
	}
	return metrics
}

// JSON writes what was read for scripts.
func JSON(w io.Writer, c ingest.Content) error {
	type entry struct {
		Line    int     `json:"line"`
		SHA     *string `json:"sha"`
		PR      *int    `json:"pr"`
		Subject string  `json:"subject"`
	}
	type metric struct {
		Name    string  `json:"name"`
		Unit    string  `json:"unit"`
		Better  string  `json:"better"`
		Value   float64 `json:"value"`
		Samples int     `json:"samples"`
	}
	var out struct {
		Kind     string         `json:"kind"`
		Format   string         `json:"format,omitzero"`
		Entries  []entry        `json:"entries,omitzero"`
		Metrics  []metric       `json:"metrics,omitzero"`
		Facts    map[string]any `json:"facts,omitzero"`
		Warnings []string       `json:"warnings,omitempty"`
	}
	out.Warnings = c.Warnings()
	switch {
	case c.Listing != nil:
		out.Kind = "listing"
		out.Entries = report.Map(c.Listing.Entries, func(e listing.Entry) entry {
			return entry{e.Line, report.OrNull(e.Hash), report.OrNull(e.PR), e.Subject}
		})
	case c.Results != nil:
		out.Kind, out.Format = "results", c.Results.Format
		out.Metrics = report.Map(latestMetrics(c.Results), func(m measure.Metric) metric {
			return metric{m.Name, m.Unit, m.Better.String(), m.Value, m.Count}
		})
	default:
		out.Kind, out.Facts = "environment", c.Snapshot.Facts
	}
	return report.WriteJSON(w, out, "  ")
}

// Text writes what was read for a person.
func Text(w io.Writer, c ingest.Content, style report.Style) error {
	t := terminal{report.NewTerminal(w, style)}
	switch {
	case c.Listing != nil:
		t.listing(c.Listing)
	case c.Results != nil:
		t.results(c.Results)
	default:
		t.Paragraph(report.Bold, 0, "An environment snapshot")
		for _, name := range slices.Sorted(maps.Keys(c.Snapshot.Facts)) {
			t.Paragraph(report.NoColor, 2, fmt.Sprint(name, ": ", c.Snapshot.Facts[name]))
		}
	}
	return t.Err()
}

type terminal struct{ *report.Terminal }

func (t terminal) listing(l *listing.Listing) {
	headline := "A listing of " + words.Count(len(l.Entries), "commit")
	if !l.Printed.IsZero() {
		headline += ", printed on " + report.Minute(l.Printed)
	}
	t.Paragraph(report.Bold, 0, headline)
	if len(l.Entries) > 0 {
		t.Printf("\n%s", t.Paint(report.Faint, "   line  commit      PR      subject"))
	}
	for _, e := range l.Entries {
		start := fmt.Sprintf("%7d  %-10.10s  %-7s ", e.Line, cmp.Or(e.Hash, "-"), report.PRLabel(e.PR))
		t.Printf("%s%s", start, report.Clip(report.Plain(e.Subject), report.LineWidth-len(start)))
	}
}

// results puts the name last and whole, since --metric needs it.
func (t terminal) results(file *results.File) {
	metrics := latestMetrics(file)
	headline := fmt.Sprintf("Results (%s): %s", file.Format, words.Count(len(metrics), "metric"))
	commits := map[string]bool{}
	for _, run := range file.Runs {
		commits[run.Commit] = true
	}
	if len(commits) > 1 {
		headline += fmt.Sprintf(" on %d commits, each with its last value", len(commits))
	}
	t.Paragraph(report.Bold, 0, headline)
	t.Printf("\n%s", t.Paint(report.Faint, "       value unit       better  samples  metric"))
	for _, m := range metrics {
		t.Printf("%12.6g %s %-7s %7d  %s", m.Value, report.Pad(report.Plain(m.Unit), 10), m.Better, m.Count, report.Plain(m.Name))
	}
}
