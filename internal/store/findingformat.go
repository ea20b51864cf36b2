package store

import (
	"math"
	"time"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/window"
)

type findingRecord struct {
	ID          string         `json:"id"`
	Revision    int            `json:"revision"`
	Kind        finding.Kind   `json:"kind"`
	Benchmark   string         `json:"benchmark"`
	From        hash           `json:"from"`
	To          hash           `json:"to"`
	Culprit     *commitRecord  `json:"culprit,omitempty"`
	Suspects    []commitRecord `json:"suspects"`
	Before      hash           `json:"before"`
	After       hash           `json:"after"`
	Metrics     []changeRecord `json:"metrics,omitempty"`
	ConfirmedAt hash           `json:"confirmed_at,omitzero"`
	Unfinished  bool           `json:"unfinished,omitzero"`
	Withdrawn   bool           `json:"withdrawn,omitzero"`
	Unreported  bool           `json:"unreported,omitzero"`
	Accepted    bool           `json:"accepted,omitzero"`
	FixedAt     hash           `json:"fixed_at,omitzero"`
	FixedBy     *commitRecord  `json:"fixed_by,omitempty"`
	Notified    finding.State  `json:"notified,omitempty"`
}

type commitRecord struct {
	SHA      hash      `json:"sha"`
	PR       int       `json:"pr,omitzero"`
	Subject  string    `json:"subject"`
	MergedAt time.Time `json:"merged_at,omitzero"`
}

type changeRecord struct {
	keyRecord
	Label      string          `json:"label"`
	Better     string          `json:"better"`
	Verdict    measure.Verdict `json:"verdict"`
	Before     float64         `json:"before"`
	After      float64         `json:"after"`
	Delta      number          `json:"delta"`
	Low        number          `json:"low"`
	High       number          `json:"high"`
	RunsBefore int             `json:"runs_before"`
	RunsAfter  int             `json:"runs_after"`
	Size       float64         `json:"size"`
	StdErr     float64         `json:"std_err"`
	Recovered  float64         `json:"recovered,omitzero"`
}

func newFindingRecord(f *finding.Finding) findingRecord {
	return findingRecord{
		ID: f.ID, Revision: f.Revision, Kind: f.Kind, Benchmark: f.Benchmark, From: hash(f.From), To: hash(f.To),
		Culprit: convertPointer(f.Culprit, newCommitRecord), Suspects: convert(f.Suspects, newCommitRecord),
		Before: hash(f.Before), After: hash(f.After), Metrics: convert(f.Metrics, newChangeRecord),
		ConfirmedAt: hash(f.ConfirmedAt), Unfinished: f.Unfinished, Withdrawn: f.Withdrawn, Unreported: f.Unreported, Accepted: f.Accepted,
		FixedAt: hash(f.FixedAt), FixedBy: convertPointer(f.FixedBy, newCommitRecord), Notified: f.Notified,
	}
}

func (r findingRecord) finding() *finding.Finding {
	return &finding.Finding{
		ID: r.ID, Revision: r.Revision, Kind: r.Kind, Benchmark: r.Benchmark, From: history.Hash(r.From), To: history.Hash(r.To),
		Culprit: convertPointer(r.Culprit, commitRecord.summary), Suspects: convert(r.Suspects, commitRecord.summary),
		Before: history.Hash(r.Before), After: history.Hash(r.After), Metrics: convert(r.Metrics, changeRecord.metric),
		ConfirmedAt: history.Hash(r.ConfirmedAt), Unfinished: r.Unfinished, Withdrawn: r.Withdrawn, Unreported: r.Unreported, Accepted: r.Accepted,
		FixedAt: history.Hash(r.FixedAt), FixedBy: convertPointer(r.FixedBy, commitRecord.summary), Notified: r.Notified,
	}
}

func newCommitRecord(c window.Summary) commitRecord {
	return commitRecord{hash(c.Hash), c.PR, c.Subject, c.MergedAt}
}

func (r commitRecord) summary() window.Summary {
	return window.Summary{Hash: history.Hash(r.SHA), PR: r.PR, Subject: r.Subject, MergedAt: r.MergedAt}
}

func newChangeRecord(m finding.Metric) changeRecord {
	return changeRecord{
		keyRecord: keyRecord{m.Key.Suite, m.Key.Name, m.Key.Params, m.Key.Unit},
		Label:     m.Metric, Better: m.Direction.String(), Verdict: m.Verdict, Before: m.Before, After: m.After,
		Delta: number(m.Delta), Low: number(m.Low), High: number(m.High), RunsBefore: m.CountBefore, RunsAfter: m.CountAfter,
		Size: m.Size, StdErr: m.StdErr, Recovered: m.Recovered,
	}
}

func (r changeRecord) metric() finding.Metric {
	fromZero := math.Copysign(math.Inf(1), r.After-r.Before)
	return finding.Metric{
		Key: measure.Key{Suite: r.Suite, Name: r.Name, Params: r.Params, Unit: r.Unit},
		Comparison: measure.Comparison{
			Metric: r.Label, Unit: r.Unit, Direction: parseDirection(r.Better), Verdict: r.Verdict, Before: r.Before, After: r.After,
			Delta: r.Delta.or(fromZero), Low: r.Low.or(math.Inf(-1)), High: r.High.or(math.Inf(1)),
			CountBefore: r.RunsBefore, CountAfter: r.RunsAfter,
		},
		Size: r.Size, StdErr: r.StdErr, Recovered: r.Recovered,
	}
}

func convertPointer[From, To any](item *From, f func(From) To) *To {
	if item == nil {
		return nil
	}
	return new(f(*item))
}
