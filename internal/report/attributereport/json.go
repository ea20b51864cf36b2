package attributereport

import (
	"io"
	"slices"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/window"
)

type jsonShift struct {
	Metric    string   `json:"metric"`
	Unit      string   `json:"unit"`
	Direction string   `json:"direction"`
	Before    float64  `json:"before"`
	After     float64  `json:"after"`
	DeltaPct  *float64 `json:"delta_pct"`
}

type jsonChange struct {
	jsonShift
	LastGood     string           `json:"last_good"`
	FirstBad     string           `json:"first_bad"`
	Recovered    bool             `json:"recovered"`
	Unconfirmed  bool             `json:"unconfirmed"`
	Shared       bool             `json:"shared"`
	Parts        []jsonShift      `json:"parts"`
	Suspects     []jsonSuspect    `json:"suspects"`
	Cleared      []jsonCleared    `json:"cleared"`
	Environment  []jsonDifference `json:"environment"`
	OlderCommits int              `json:"older_commits"`
	Next         []string         `json:"next"`
}

type jsonSuspect struct {
	report.JSONCommit
	OffPath bool `json:"off_path"`
}

type jsonCleared struct {
	report.JSONCommit
	Reason  string `json:"reason"`
	Related string `json:"related"`
}

type jsonDifference struct {
	Fact   string `json:"fact"`
	Before string `json:"before"`
	After  string `json:"after"`
}

type jsonDrift struct {
	jsonShift
	First string `json:"first"`
	Last  string `json:"last"`
}

type jsonDismissal struct {
	jsonShift
	First string          `json:"first"`
	Jumps int             `json:"jumps"`
	Cause attribute.Cause `json:"cause"`
}

type jsonCompared struct {
	Before        string `json:"before"`
	After         string `json:"after"`
	CommitsBehind int    `json:"commits_behind"`
}

// JSON writes the whole result for scripts.
func JSON(w io.Writer, r *attribute.Result) error {
	var compared *jsonCompared
	var rows []measure.Comparison
	if c := r.Comparison; c != nil {
		compared, rows = &jsonCompared{wholeHash(c.Before), wholeHash(c.After), c.Behind}, c.Rows
	}
	var failedRun *string
	if r.FailedRun != nil {
		failedRun = report.JSONHash(r.FailedRun.Hash)
	}
	return report.WriteJSONReport(w, r.Frame, []report.JSONField{
		{Name: "regressions", Value: r.Regressions()},
		{Name: "failed_run", Value: failedRun},
		{Name: "changes", Value: report.Lazily(r.Changes(), newJSONChange)},
		{Name: "stale_changes", Value: report.Lazily(r.Stale, newJSONChange)},
		{Name: "drifts", Value: report.Map(r.Drifts, newJSONDrift)},
		{Name: "dismissed", Value: report.Map(r.Dismissed, newJSONDismissal)},
		{Name: "compared", Value: compared},
		{Name: "comparison", Value: comparison.JSON(rows)},
		{Name: "next", Value: report.Map(r.Next, wholeHash)},
		{Name: "warnings", Value: report.OrEmpty(r.Warnings)},
	})
}

func newJSONDrift(d attribute.Drift) jsonDrift {
	return jsonDrift{newJSONShift(d.Shift), wholeHash(d.First), wholeHash(d.Last)}
}

func newJSONDismissal(d attribute.Dismissal) jsonDismissal {
	return jsonDismissal{newJSONShift(d.Shift), wholeHash(d.First), d.Jumps, d.Cause}
}

// environmentOf returns the JSON field "environment" of a change: the differences in the machine
// and the workload, and an entry for a commit that gave both levels.
func environmentOf(c attribute.Change) []snapshot.Difference {
	differences := slices.Concat(c.Environment, c.Workload)
	if c.BothLevels != nil {
		differences = append(differences, snapshot.Difference{
			Fact:   "machine: separate runs of " + c.BothLevels.Hash.Short() + " gave both levels",
			Before: report.Amount(c.Before, c.Unit, 4), After: report.Amount(c.After, c.Unit, 4),
		})
	}
	return differences
}

func newJSONChange(c attribute.Change) jsonChange {
	return jsonChange{
		jsonShift: newJSONShift(c.Shift), LastGood: wholeHash(c.LastGood), FirstBad: wholeHash(c.FirstBad),
		Recovered: c.Recovered, Unconfirmed: c.Unconfirmed, Shared: c.Shared, Parts: report.Map(c.Parts, newJSONShift),
		Suspects: report.Map(c.Suspects, func(s attribute.Suspect) jsonSuspect { return jsonSuspect{report.NewJSONCommit(s.Summary), s.OffPath} }),
		Cleared: report.Map(c.Cleared, func(c attribute.Cleared) jsonCleared {
			return jsonCleared{report.NewJSONCommit(c.Summary), "reverted", c.Inverse.String()}
		}),
		Environment:  report.Map(environmentOf(c), func(d snapshot.Difference) jsonDifference { return jsonDifference(d) }),
		OlderCommits: c.Older, Next: report.Map(c.Next, wholeHash),
	}
}

func newJSONShift(s attribute.Shift) jsonShift {
	return jsonShift{s.Metric, s.Unit, direction(s), report.JSONValue(s.Before), report.JSONValue(s.After), report.JSONPercent(s.Percent() / 100)}
}

func wholeHash(c window.Summary) string { return c.Hash.String() }
