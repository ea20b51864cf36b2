package comparison

import (
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
)

// JSONMetric is one metric's figures. A figure that is unknown or infinite is null.
type JSONMetric struct {
	Metric   string   `json:"metric"`
	Unit     string   `json:"unit"`
	Before   *float64 `json:"before"`
	After    *float64 `json:"after"`
	DeltaPct *float64 `json:"delta_pct"`
	LowPct   *float64 `json:"low_pct"`
	HighPct  *float64 `json:"high_pct"`
}

// JSONRow is a row of the table.
type JSONRow struct {
	JSONMetric
	Verdict measure.Verdict `json:"verdict"`
}

// JSON returns every row, worst first. The list is never nil.
func JSON(rows []measure.Comparison) []JSONRow {
	return report.Map(worstFirst(rows), func(c measure.Comparison) JSONRow { return JSONRow{NewJSONMetric(c), c.Verdict} })
}

// NewJSONMetric returns a comparison's figures.
func NewJSONMetric(c measure.Comparison) JSONMetric {
	return JSONMetric{
		Metric: c.Metric, Unit: c.Unit, Before: valueOrNull(c.Before, c.CountBefore), After: valueOrNull(c.After, c.CountAfter),
		DeltaPct: report.JSONPercent(c.Delta), LowPct: report.JSONPercent(c.Low), HighPct: report.JSONPercent(c.High),
	}
}

func valueOrNull(value float64, count int) *float64 {
	if count == 0 {
		return nil
	}
	return new(report.JSONValue(value))
}
