package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/measure"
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

// ContentJSON writes what was read for scripts.
func ContentJSON(w io.Writer, c ingest.Content) error {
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
	switch out.Warnings = c.Warnings(); {
	case c.Listing != nil:
		out.Kind = "listing"
		out.Entries = convert(c.Listing.Entries, func(e listing.Entry) entry { return entry{e.Line, orNull(e.Hash), orNull(e.PR), e.Subject} })
	case c.Results != nil:
		out.Kind, out.Format = "results", c.Results.Format
		out.Metrics = convert(latestMetrics(c.Results), func(m measure.Metric) metric {
			return metric{m.Name, m.Unit, m.Better.String(), m.Value, m.Count}
		})
	default:
		out.Kind, out.Facts = "environment", c.Snapshot.Facts
	}
	return writeJSON(w, out, "  ")
}

// ContentText writes what was read for a person.
func ContentText(w io.Writer, c ingest.Content, style Style) error {
	t := &terminal{Style: style, w: w}
	switch {
	case c.Listing != nil:
		t.listing(c.Listing)
	case c.Results != nil:
		t.results(c.Results)
	default:
		t.paragraph(bold, 0, "An environment snapshot")
		for _, name := range slices.Sorted(maps.Keys(c.Snapshot.Facts)) {
			t.paragraph(plain, 2, fmt.Sprint(name, ": ", c.Snapshot.Facts[name]))
		}
	}
	return t.err
}

func (t *terminal) listing(l *listing.Listing) {
	headline := "A listing of " + words.Count(len(l.Entries), "commit")
	if !l.Printed.IsZero() {
		headline += ", printed on " + minute(l.Printed)
	}
	t.paragraph(bold, 0, headline)
	if len(l.Entries) > 0 {
		t.printf("\n%s", t.paint(faint, "   line  commit      PR      subject"))
	}
	for _, e := range l.Entries {
		start := fmt.Sprintf("%7d  %-10.10s  %-7s ", e.Line, cmp.Or(e.Hash, "-"), prLabel(e.PR))
		t.printf("%s%s", start, clip(Plain(e.Subject), lineWidth-len(start)))
	}
}

// results puts the name last and whole, since --metric needs it.
func (t *terminal) results(file *results.File) {
	metrics := latestMetrics(file)
	headline := fmt.Sprintf("Results (%s): %s", file.Format, words.Count(len(metrics), "metric"))
	if len(file.Runs) > 1 {
		headline += fmt.Sprintf(" on %d commits, each with its last value", len(file.Runs))
	}
	t.paragraph(bold, 0, headline)
	t.printf("\n%s", t.paint(faint, "       value unit       better  samples  metric"))
	for _, m := range metrics {
		t.printf("%12.6g %s %-7s %7d  %s", m.Value, pad(Plain(m.Unit), 10), m.Better, m.Count, Plain(m.Name))
	}
}
