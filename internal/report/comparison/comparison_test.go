package comparison

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/testkit/reporttest"
)

func row(name string, after float64, better measure.Direction, verdict measure.Verdict) measure.Comparison {
	delta := after/100 - 1
	return measure.Comparison{
		Metric: name, Unit: "ms", Direction: better, Before: 100, After: after,
		Delta: delta, Low: delta - 0.02, High: delta + 0.02, CountBefore: 5, CountAfter: 5, Verdict: verdict,
	}
}

func exampleRows() (rows []measure.Comparison) {
	for i := range 6 {
		rows = append(rows, row(fmt.Sprint("steady", i), 100, measure.Lower, measure.Same))
	}
	gone := measure.OneSided(7, 5, 0, 0)
	gone.Metric = "gone"
	single := row("single", 104, measure.Lower, measure.Unclear)
	single.Low, single.High, single.CountAfter = math.Inf(-1), math.Inf(1), 1
	return append(rows, gone, single, row("faster", 80, measure.Lower, measure.Better), row("slower", 160, measure.Lower, measure.Worse),
		row("a throughput with a very long name", 50, measure.Higher, measure.Worse))
}

func textOf(rows []measure.Comparison, style report.Style) string {
	var out strings.Builder
	Text(report.NewTerminal(&out, style), rows)
	return out.String()
}

func TestTextPutsTheWorstFirstAndFoldsTheSame(t *testing.T) {
	const want = `  Metric                      Before → after   Change  95% interval      Verdict
  a throughput with a very long name
                              100 → 50 ms      -50.0%  -52.0% to -48.0%  worse
  slower                      100 → 160 ms     +60.0%  +58.0% to +62.0%  worse
  single                      100 → 104 ms      +4.0%  -                 unclear
  gone                        7 → none        missing  -                 unclear
  faster                      100 → 80 ms      -20.0%  -22.0% to -18.0%  better
  6 metrics stayed the same.
  Single values give no interval. Measure each commit 4 or more times.
`
	if diff := cmp.Diff(want, textOf(exampleRows(), report.Style{})); diff != "" {
		t.Error(diff)
	}
	if verbose := textOf(exampleRows(), report.Style{Verbose: true}); strings.Count(verbose, "steady") != 6 {
		t.Errorf("a verbose table lacks rows:\n%s", verbose)
	}
}

func TestLargeAndExactChanges(t *testing.T) {
	for want, c := range map[string]measure.Comparison{
		"×453, exact":          {Delta: 452.25, Low: 452.25, High: 452.25},
		"+150%, +100% to ×3.5": {Delta: 1.5, Low: 1, High: 2.5},
		"÷20, -100% to -80.0%": {Delta: -0.95, Low: -1, High: -0.8},
		"from 0, -":            {After: 2, Delta: math.Inf(1), Low: math.Inf(-1), High: math.Inf(1)},
	} {
		if got := Change(c) + ", " + Interval(c); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMarkdownAndHTMLKeepFoldedRows(t *testing.T) {
	page := report.NewPage("", "", 100)
	Markdown(page, exampleRows())
	for _, out := range []string{page.String(), string(HTML(exampleRows()))} {
		open, folded, _ := strings.Cut(out, "<details>")
		if !strings.Contains(open, "+58.0% to +62.0%") || strings.Contains(open, "steady") || strings.Count(folded, "steady") != 6 {
			t.Errorf("wrong rows are folded:\n%s", out)
		}
	}
}

func TestJSONHasNullForWhatIsUnknown(t *testing.T) {
	got, err := json.Marshal(JSON(exampleRows())[1:4])
	const want = `[{"metric":"slower","unit":"ms","before":100,"after":160,"delta_pct":60,"low_pct":58,"high_pct":62,"verdict":"worse"},` +
		`{"metric":"single","unit":"ms","before":100,"after":104,"delta_pct":4,"low_pct":null,"high_pct":null,"verdict":"unclear"},` +
		`{"metric":"gone","unit":"","before":7,"after":null,"delta_pct":null,"low_pct":null,"high_pct":null,"verdict":"unclear"}]`
	if err != nil || string(got) != want {
		t.Errorf("got %s and error %v", got, err)
	}
}

func TestTextFitsTheLineWithAnyNameAndFigure(t *testing.T) {
	for _, text := range reporttest.HostileTexts {
		huge := row(text, 1e300, measure.Lower, measure.Worse)
		huge.Unit, huge.Low = text, -1e200
		reporttest.CheckTerminalSafe(t, textOf([]measure.Comparison{huge}, report.Style{}), report.LineWidth)
	}
}
