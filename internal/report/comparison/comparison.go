// Package comparison shows a table of metrics at two commits, as text, Markdown, HTML and JSON.
// Each form puts the worst metric first, and all but JSON fold a long run of unchanged ones.
// It may import report and measure.
package comparison

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/words"
)

// verdicts are in the order of the table.
var verdicts = []measure.Verdict{measure.Worse, measure.Unclear, measure.Better, measure.Same}

// Summary counts the verdicts, as in "2 worse, 40 same".
func Summary(rows []measure.Comparison) string {
	counts := map[measure.Verdict]int{}
	for _, row := range rows {
		counts[row.Verdict]++
	}
	var parts []string
	for _, verdict := range verdicts {
		if counts[verdict] > 0 {
			parts = append(parts, fmt.Sprint(counts[verdict], " ", verdict))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no metrics")
}

// worstFirst returns a copy of the rows, sorted by verdict and then by how much worse each got.
func worstFirst(rows []measure.Comparison) []measure.Comparison {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b measure.Comparison) int {
		return cmp.Or(slices.Index(verdicts, a.Verdict)-slices.Index(verdicts, b.Verdict), cmp.Compare(harm(b), harm(a)))
	})
}

// harm is the logarithm of the factor by which a metric got worse, so that a doubled time and a
// halved rate are equal. It is NaN, which sorts last, for a metric that one side lacks.
func harm(c measure.Comparison) float64 {
	size := math.Log1p(max(c.Delta, -1))
	if c.Direction == measure.Higher {
		return -size
	}
	return size
}

// fold sorts the rows worst first. If more than five are unchanged, it returns those separately, to
// be collapsed.
func fold(rows []measure.Comparison) (shown, folded []measure.Comparison) {
	const mostUnchanged = 5
	rows = worstFirst(rows)
	first := slices.IndexFunc(rows, func(c measure.Comparison) bool { return c.Verdict == measure.Same })
	if first < 0 || len(rows)-first <= mostUnchanged {
		return rows, nil
	}
	return rows[:first], rows[first:]
}

func foldedTitle(folded []measure.Comparison) string {
	return words.Count(len(folded), "metric") + " stayed the same"
}

// hint returns advice on how to settle the unclear rows, or "" if there are none. Metrics that only
// one commit has do not count.
func hint(rows []measure.Comparison) string {
	unclear := slices.DeleteFunc(slices.Clone(rows), func(c measure.Comparison) bool {
		return c.Verdict != measure.Unclear || c.CountBefore == 0 || c.CountAfter == 0
	})
	switch {
	case slices.ContainsFunc(unclear, func(c measure.Comparison) bool { return min(c.CountBefore, c.CountAfter) < 2 && math.IsInf(c.High, 0) }):
		return "Single values give no interval. Measure each commit 4 or more times."
	case len(unclear) > 0:
		return "More samples or a quieter machine would settle what is unclear."
	}
	return ""
}

// cells are the text of one row. The metric's name is not escaped.
type cells struct {
	Metric, Levels, Change, Interval string
	Verdict                          measure.Verdict
}

var header = cells{"Metric", "Before → after", "Change", "95% interval", "Verdict"}

func cellsOf(c measure.Comparison) cells {
	switch {
	case c.CountBefore == 0:
		return cells{c.Metric, "none → " + report.Amount(c.After, c.Unit, 3), "new", "-", c.Verdict}
	case c.CountAfter == 0:
		return cells{c.Metric, report.Amount(c.Before, c.Unit, 3) + " → none", "missing", "-", c.Verdict}
	}
	return cells{c.Metric, levels(c), Change(c), Interval(c), c.Verdict}
}

// levels formats a row's values before and after. A unit that both share is written once, as in "1
// → 2 allocs/op", to leave room for the metric's name.
func levels(c measure.Comparison) string {
	both := report.Levels(c.Before, c.After, c.Unit)
	before, after, _ := strings.Cut(both, " → ")
	figure, unit, _ := strings.Cut(before, " ")
	if strings.HasSuffix(after, " "+unit) {
		return figure + " → " + after
	}
	return both
}

// Change returns a comparison's change, as in "+17.5%" or "×12".
func Change(c measure.Comparison) string {
	if !arith.Finite(c.Delta) {
		return report.Delta(c.Before, c.After)
	}
	return formatChange(c.Delta)
}

// Interval returns a comparison's 95% interval, as in "+14.1% to +20.8%". It is "exact" if all
// samples on each side are equal, and "-" if there is none.
func Interval(c measure.Comparison) string {
	switch {
	case c.Low == c.High:
		return "exact"
	case !arith.Finite(c.Low) || !arith.Finite(c.High):
		return "-"
	}
	return formatChange(c.Low) + " to " + formatChange(c.High)
}

// formatChange returns a fraction as a percentage with a sign, or as a factor where it is large.
func formatChange(fraction float64) string {
	switch factor := 1 + fraction; {
	case math.Abs(fraction) < 0.0005:
		return "0.0%"
	case factor > 0.1 && factor < 1.9995:
		return fmt.Sprintf("%+.1f%%", fraction*100)
	default:
		return report.Delta(1, factor)
	}
}
