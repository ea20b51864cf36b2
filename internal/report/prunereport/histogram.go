package prunereport

import (
	"fmt"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/report"
)

const (
	week     = 7 * 24 * time.Hour
	maxWeeks = 14 // rows; the last also takes all earlier weeks
	maxBar   = 30 // columns
)

type weekRow struct {
	label  string
	counts map[prune.Verdict]int
	total  int
	edge   string // names the window's edge, in the week of it
}

// histogram prints a bar chart of the verdicts by week of merge, newest first. It prints nothing if
// no commit has a merge date.
func (t terminal) histogram(r *prune.Result) {
	rows, fullest := weekRows(r), 0
	for _, row := range rows {
		fullest = max(fullest, row.total)
	}
	if len(rows) == 0 {
		return
	}
	parts := []struct {
		verdict      prune.Verdict
		block, label string
		color        report.Color
	}{{prune.Keep, "█", "kept", report.Green}, {prune.Defer, "▒", "deferred", report.Yellow}, {prune.Drop, "░", "dropped", report.Faint}}
	legend := t.Paint(report.Bold, "By week merged")
	for _, part := range parts {
		if r.Count(part.verdict) > 0 {
			legend += "  " + t.Paint(part.color, part.block) + " " + part.label
		}
	}
	t.Printf("\n%s", legend)
	for _, row := range rows {
		line := fmt.Sprintf("  %-10s %*d ", row.label, len(fmt.Sprint(fullest)), row.total)
		used := len(line)
		for _, part := range parts {
			scale := max(fullest, maxBar)
			blocks := (row.counts[part.verdict]*maxBar + scale - 1) / scale // rounded up, so that one commit shows
			line, used = line+t.Paint(part.color, strings.Repeat(part.block, blocks)), used+blocks
		}
		if row.edge != "" {
			line += report.Clip(" ◀ "+report.Plain(row.edge), report.LineWidth-used)
		}
		t.Printf("%s", strings.TrimRight(line, " "))
	}
}

// weekRows counts the verdicts by week of merge, newest first, and marks the week of the baseline
// or cutoff. There are at most maxWeeks rows, of which the last also counts all earlier weeks.
func weekRows(r *prune.Result) (rows []weekRow) {
	edge, edgeName := r.Cutoff, "cutoff"
	if r.Baseline != nil && r.Baseline.MergedAt.After(edge) {
		edge, edgeName = r.Baseline.MergedAt, "baseline "+r.Baseline.Name
	}
	newest := edge
	for _, c := range r.Commits {
		if c.MergedAt.After(newest) {
			newest = c.MergedAt
		}
	}
	first := newest.Truncate(week) // the zero time was a Monday
	rowOf := func(t time.Time) *weekRow {
		at := int(first.Sub(t.Truncate(week)) / week)
		for len(rows) <= min(at, maxWeeks-1) {
			rows = append(rows, weekRow{label: report.Day(first.Add(-time.Duration(len(rows)) * week)), counts: map[prune.Verdict]int{}})
		}
		if at >= maxWeeks {
			at = maxWeeks - 1
			rows[at].label = "earlier"
		}
		return &rows[at]
	}
	for _, c := range r.Commits {
		if !c.MergedAt.IsZero() {
			row := rowOf(c.MergedAt)
			row.counts[c.Verdict()]++
			row.total++
		}
	}
	if len(rows) > 0 && !edge.IsZero() {
		rowOf(edge).edge = edgeName
	}
	return rows
}
