package runreport

import (
	"io"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
)

// mostListed is how many suspects or metrics of a finding are shown before the rest are folded.
const mostListed = 10

// Text writes the report for a terminal. Unlike the other forms, it shows the end of a failure's log.
func Text(w io.Writer, r *job.Result, style report.Style) error {
	t := report.NewTerminal(w, style)
	t.Paragraph(report.Bold, 0, Headline(r))
	cut := false
	logged := []history.Hash{r.Subject.Hash}
	for _, s := range sections(r) {
		cut = writeSection(t, s) || cut
		if s.Kind == finding.Failure && s.state == finding.New {
			logged = []history.Hash{s.After}
		}
	}
	for _, note := range notices(r) {
		t.Printf("")
		t.Paragraph(report.NoColor, 0, note)
	}
	for _, failure := range r.Failures {
		if !r.SubjectRuns && slices.Contains(logged, failure.Commit.Hash) || style.Verbose {
			writeLog(t, failure)
		}
	}
	if len(r.Comparison) > 0 {
		cut = writeComparison(t, r) || cut
	}
	t.Facts(facts(r))
	if cut {
		t.Printf("\n%s", t.Paint(report.Faint, "--verbose lists everything."))
	}
	return t.Err()
}

// writeSection writes one finding. It reports whether it left out suspects or metrics that
// --verbose would show.
func writeSection(t *report.Terminal, s section) (cut bool) {
	t.Heading(s.title)
	suspects, rows := s.Suspects, s.rows
	if !t.Verbose {
		suspects, rows = suspects[:min(len(suspects), mostListed)], rows[:min(len(rows), mostListed)]
	}
	for _, c := range suspects {
		t.Commit(c.Hash.String(), c)
	}
	if n := len(s.Suspects) - len(suspects); n > 0 {
		t.Printf("  and %d more", n)
	}
	if len(rows) > 0 {
		t.Printf("")
		comparison.Text(t, rows)
	}
	if n := len(s.rows) - len(rows); n > 0 {
		t.Printf("  and %d more", n)
	}
	if len(s.remarks) > 0 {
		t.Printf("")
		t.Paragraph(report.NoColor, 2, strings.Join(s.remarks, " "))
	}
	if s.repeat != "" && (!s.folded || t.Verbose) {
		t.Printf("  To repeat the comparison:\n    %s", report.PlainLines(s.repeat))
	}
	return len(suspects) < len(s.Suspects) || len(rows) < len(s.rows)
}

// writeComparison writes the table of all metrics. Unless the style is verbose, it omits the
// metrics that a new finding has already shown. It reports whether it left out any other rows.
func writeComparison(t *report.Terminal, r *job.Result) (cut bool) {
	t.Heading(comparisonTitle(r))
	shown := map[string]bool{}
	for _, f := range r.Findings {
		for _, m := range f.Metrics {
			shown[m.Metric] = shown[m.Metric] || r.State(f) == finding.New && !t.Verbose
		}
	}
	rows := slices.DeleteFunc(slices.Clone(r.Comparison), func(row measure.Comparison) bool { return shown[row.Metric] })
	return len(rows) > 0 && comparison.Text(t, rows)
}

func writeLog(t *report.Terminal, failure job.Failure) {
	t.Printf("\nThe log of %s is %s", failure.Commit.Hash.Short(), report.Plain(failure.Log))
	for line := range strings.Lines(strings.TrimRight(failure.Tail, "\n")) {
		t.Printf("  | %s", report.Plain(strings.TrimRight(line, "\r\n")))
	}
}
