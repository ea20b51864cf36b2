package report

import (
	"io"
	"math"
	"strconv"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/attribute"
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
	Parts        []jsonShift      `json:"parts"`
	Suspects     []jsonSuspect    `json:"suspects"`
	Cleared      []jsonCleared    `json:"cleared"`
	Environment  []jsonDifference `json:"environment"`
	OlderCommits int              `json:"older_commits"`
	Next         []string         `json:"next"`
}

type jsonSuspect struct {
	jsonSummary
	OffPath bool `json:"off_path"`
}

type jsonCleared struct {
	jsonSummary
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

// AttributeJSON writes the whole result for scripts.
func AttributeJSON(w io.Writer, r *attribute.Result) error {
	return writeJSON(w, struct {
		jsonFrame
		Regressions  int          `json:"regressions"`
		Changes      []jsonChange `json:"changes"`
		StaleChanges []jsonChange `json:"stale_changes"`
		Drifts       []jsonDrift  `json:"drifts"`
		Next         []string     `json:"next"`
		Warnings     []string     `json:"warnings"`
	}{
		newJSONFrame(r.Frame), r.Regressions(), convert(r.Changes(), newJSONChange), convert(r.Stale, newJSONChange),
		convert(r.Drifts, func(d attribute.Drift) jsonDrift {
			return jsonDrift{newJSONShift(d.Shift), wholeHash(d.First), wholeHash(d.Last)}
		}),
		convert(r.Next, wholeHash), orEmpty(r.Warnings),
	}, "  ")
}

func newJSONChange(c attribute.Change) jsonChange {
	return jsonChange{
		jsonShift: newJSONShift(c.Shift), LastGood: wholeHash(c.LastGood), FirstBad: wholeHash(c.FirstBad),
		Recovered: c.Recovered, Unconfirmed: c.Unconfirmed, Parts: convert(c.Parts, newJSONShift),
		Suspects: convert(c.Suspects, func(s attribute.Suspect) jsonSuspect { return jsonSuspect{newJSONSummary(s.Summary), s.OffPath} }),
		Cleared: convert(c.Cleared, func(c attribute.Cleared) jsonCleared {
			return jsonCleared{newJSONSummary(c.Summary), "reverted", c.Inverse.String()}
		}),
		Environment:  convert(c.Environment, func(d snapshot.Difference) jsonDifference { return jsonDifference(d) }),
		OlderCommits: c.Older, Next: convert(c.Next, wholeHash),
	}
}

func newJSONShift(s attribute.Shift) jsonShift {
	shift := jsonShift{s.Metric, s.Unit, direction(s), significant(s.Before, 12), significant(s.After, 12), nil}
	if percent := math.Round(s.Percent()*100) / 100; arith.Finite(percent) {
		shift.DeltaPct = &percent
	}
	return shift
}

// significant rounds to a number of digits.
func significant(value float64, digits int) float64 {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	if err != nil {
		return value
	}
	return rounded
}

func wholeHash(c window.Summary) string { return c.Hash.String() }
