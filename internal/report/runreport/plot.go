package runreport

import (
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/window"
)

// plot shows each run of one metric as a dot. Each measured commit has a column, oldest first.
// Positions are percentages.
type plot struct {
	Metric, High, Low, First, Last string
	Dots                           []dot
	// Marks are the columns of culprits.
	Marks []mark
}

type dot struct {
	X, Y  float64
	Label string
}

type mark struct {
	X, Width float64
	Worse    bool
}

// plots returns the plots of the metrics that have findings, and then of the others, up to a limit.
// It also returns how many it left out.
func plots(r *job.Result) (shown []plot, leftOut int) {
	const most = 48
	var keys []measure.Key
	seen := map[measure.Key]bool{}
	add := func(key measure.Key) {
		if _, measured := r.Names[key]; measured && !seen[key] {
			keys, seen[key] = append(keys, key), true
		}
	}
	for _, f := range r.Findings {
		for _, m := range f.Metrics {
			add(m.Key)
		}
	}
	for _, run := range r.Runs {
		for _, m := range run.Metrics {
			add(m.Key())
		}
	}
	for _, key := range keys[:min(len(keys), most)] {
		if p := newPlot(r, key); len(p.Dots) > 0 {
			shown = append(shown, p)
		}
	}
	return shown, max(0, len(keys)-most)
}

// newPlot lays out one metric's runs, with a column for each commit and a mark on each culprit.
// Coordinates are in percent.
func newPlot(r *job.Result, key measure.Key) plot {
	p := plot{Metric: r.Names[key], First: name(r.Measured[0]), Last: name(r.Measured[len(r.Measured)-1])}
	width := 100 / float64(len(r.Measured))
	var values []float64
	for i, run := range r.Runs {
		at := slices.IndexFunc(run.Metrics, func(m measure.Metric) bool { return m.Key() == key })
		if at < 0 {
			continue
		}
		column := slices.IndexFunc(r.Measured, func(c window.Summary) bool { return c.Hash.String() == run.Commit })
		value := run.Metrics[at].Value
		values = append(values, value)
		// Later runs sit further right in their column, so that equal values do not hide each other.
		offset := 0.3 + 0.4*float64(i)/float64(len(r.Runs))
		p.Dots = append(p.Dots, dot{
			X:     report.Significant((float64(column)+offset)*width, 4),
			Label: fmt.Sprintf("run %d, %s: %s", i+1, name(r.Measured[column]), report.Amount(value, key.Unit, 4)),
		})
	}
	if len(values) == 0 {
		return p
	}
	low, high := slices.Min(values), slices.Max(values)
	p.Low, p.High = report.Amount(low, key.Unit, 4), report.Amount(high, key.Unit, 4)
	for i, value := range values {
		p.Dots[i].Y = 50
		if high > low {
			p.Dots[i].Y = report.Significant(92-84*(value-low)/(high-low), 4)
		}
	}
	for _, f := range r.Findings {
		column := slices.IndexFunc(r.Measured, func(c window.Summary) bool { return f.Culprit != nil && c.Hash == f.Culprit.Hash })
		for _, m := range f.Metrics {
			if m.Key == key && column >= 0 {
				p.Marks = append(p.Marks, mark{report.Significant(float64(column)*width, 4), report.Significant(width, 4), m.Size > 0})
			}
		}
	}
	return p
}
