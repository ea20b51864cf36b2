package report

import (
	"io"

	"github.com/perfprune/perfprune/internal/prune"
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
	jsonSummary
	Line    int           `json:"line"`
	Verdict prune.Verdict `json:"verdict"`
	Reason  prune.Reason  `json:"reason"`
	Related *string       `json:"related"`
	Detail  string        `json:"detail"`
}

// PruneJSON writes the whole result for scripts.
func PruneJSON(w io.Writer, r *prune.Result) error {
	return writeJSON(w, struct {
		jsonFrame
		Counts   jsonCounts    `json:"counts"`
		Notes    jsonNotes     `json:"notes,omitzero"`
		Commits  []jsonVerdict `json:"commits"`
		Unlisted []jsonSummary `json:"unlisted"`
		Warnings []string      `json:"warnings"`
	}{
		newJSONFrame(r.Frame),
		jsonCounts{len(r.Commits), r.Count(prune.Keep), r.Count(prune.Drop), r.Count(prune.Defer)},
		jsonNotes{r.NoteCount.Total, r.NoteCount.Unresolved},
		convert(r.Commits, newJSONVerdict),
		convert(r.Unlisted, newJSONSummary),
		orEmpty(r.Warnings),
	}, "  ")
}

func newJSONVerdict(c prune.Commit) jsonVerdict {
	summary := newJSONSummary(c.Summary)
	summary.SHA = c.SHA()
	return jsonVerdict{summary, c.Line, c.Verdict(), c.Reason, jsonHash(c.Related), c.Detail}
}
