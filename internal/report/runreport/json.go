package runreport

import (
	"io"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/window"
)

type jsonFinding struct {
	ID       string              `json:"id"`
	Kind     finding.Kind        `json:"kind"`
	State    finding.State       `json:"state"`
	Culprit  *report.JSONCommit  `json:"culprit"`
	Suspects []report.JSONCommit `json:"suspects"`
	FixedBy  *report.JSONCommit  `json:"fixed_by"`
	Metrics  []jsonMetric        `json:"metrics"`
	// Before and After are the commits that were compared.
	Before *string `json:"compared_before"`
	After  *string `json:"compared_after"`
}

type jsonMetric struct {
	comparison.JSONRow
	RunsBefore int `json:"runs_before"`
	RunsAfter  int `json:"runs_after"`
}

// jsonReference has a name, as head and the baseline do.
type jsonReference struct {
	Name string `json:"name"`
	report.JSONCommit
}

// JSON writes the report for scripts.
func JSON(w io.Writer, r *job.Result) error {
	var reference *jsonReference
	if hash := r.Reference.Hash; !hash.IsZero() {
		reference = &jsonReference{hash.Short(), report.NewJSONCommit(r.Reference)}
		if r.Baseline != nil && r.Baseline.Hash == hash {
			reference.Name = r.Baseline.Name
		}
	}
	findings := report.Map(r.Findings, func(f *finding.Finding) jsonFinding {
		return jsonFinding{
			ID: f.ID, Kind: f.Kind, State: r.State(f), Culprit: optionalCommit(f.Culprit),
			Suspects: report.Map(f.Suspects, report.NewJSONCommit), FixedBy: optionalCommit(f.FixedBy),
			Before: report.JSONHash(f.Before), After: report.JSONHash(f.After),
			Metrics: report.Map(f.Metrics, func(m finding.Metric) jsonMetric {
				return jsonMetric{comparison.JSONRow{JSONMetric: comparison.NewJSONMetric(m.Comparison), Verdict: m.Verdict}, m.CountBefore, m.CountAfter}
			}),
		}
	})
	return report.WriteJSONReport(w, r.Frame, []report.JSONField{
		{Name: "reference", Value: reference},
		{Name: "compared", Value: report.JSONHash(r.Top.Hash)},
		{Name: "runs", Value: len(r.Runs)},
		{Name: "has_result", Value: r.SubjectRuns},
		{Name: "out_of_time", Value: r.OutOfTime},
		{Name: "findings", Value: findings},
		{Name: "comparison", Value: comparison.JSON(r.Comparison)},
		{Name: "warnings", Value: report.OrEmpty(r.Warnings)},
	})
}

func optionalCommit(c *window.Summary) *report.JSONCommit {
	if c == nil {
		return nil
	}
	return new(report.NewJSONCommit(*c))
}
