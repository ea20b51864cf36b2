package prunereport

import (
	"io"

	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/report"
)

type jsonCounts struct {
	Listed int `json:"listed"`
	Keep   int `json:"keep"`
	Drop   int `json:"drop"`
	Defer  int `json:"defer"`
}

type jsonNotes struct {
	Total      int `json:"total"`
	Unresolved int `json:"unresolved"`
}

type jsonVerdict struct {
	report.JSONCommit
	Line    int           `json:"line"`
	Verdict prune.Verdict `json:"verdict"`
	Reason  prune.Reason  `json:"reason"`
	Related *string       `json:"related"`
	Detail  string        `json:"detail"`
}

// JSON writes the whole result for scripts.
func JSON(w io.Writer, r *prune.Result) error {
	return report.WriteJSON(w, struct {
		report.JSONFrame
		Counts   jsonCounts          `json:"counts"`
		Notes    jsonNotes           `json:"notes,omitzero"`
		Commits  []jsonVerdict       `json:"commits"`
		Unlisted []report.JSONCommit `json:"unlisted"`
		Warnings []string            `json:"warnings"`
	}{
		report.NewJSONFrame(r.Frame),
		jsonCounts{len(r.Commits), r.Count(prune.Keep), r.Count(prune.Drop), r.Count(prune.Defer)},
		jsonNotes{r.NoteCount.Total, r.NoteCount.Unresolved},
		report.Map(r.Commits, newJSONVerdict),
		report.Map(r.Unlisted, report.NewJSONCommit),
		report.OrEmpty(r.Warnings),
	}, "  ")
}

func newJSONVerdict(c prune.Commit) jsonVerdict {
	summary := report.NewJSONCommit(c.Summary)
	summary.SHA = c.SHA()
	return jsonVerdict{summary, c.Line, c.Verdict(), c.Reason, report.JSONHash(c.Related), c.Detail}
}
