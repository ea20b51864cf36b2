package store

// This file and findingformat.go define version 1 of a job's file. The types are separate from those
// that the program works with, so that renaming a Go field cannot change what users have stored.

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

type headerRecord struct {
	Started      time.Time       `json:"started"`
	Benchmark    string          `json:"benchmark"`
	Head         hash            `json:"head"`
	PR           int             `json:"pr,omitzero"`
	Threshold    float64         `json:"threshold"`
	MetricGlobs  []string        `json:"metric_globs,omitempty"`
	WallTime     bool            `json:"wall_time,omitzero"`
	Settled      []rangeRecord   `json:"settled,omitempty"`
	Uncompared   []rangeRecord   `json:"uncompared,omitempty"`
	HeadWaits    bool            `json:"head_waits,omitzero"`
	MachineBroke bool            `json:"machine_broke,omitzero"`
	Findings     []findingRecord `json:"findings,omitempty"`
}

type jobRecord struct {
	headerRecord
	Metrics []metricRecord `json:"metrics"`
	Runs    []runRecord    `json:"runs"`
}

type rangeRecord struct {
	From hash `json:"from"`
	To   hash `json:"to"`
}

type keyRecord struct {
	Suite  string `json:"suite,omitempty"`
	Name   string `json:"name"`
	Params string `json:"params,omitempty"`
	Unit   string `json:"unit"`
}

// metricRecord is a column of the job's table of values.
type metricRecord struct {
	keyRecord
	Better string `json:"better"`
	PartOf string `json:"part_of,omitempty"`
}

func newMetricRecord(m measure.Metric) metricRecord {
	return metricRecord{keyRecord{m.Suite, m.Name, m.Params, m.Unit}, m.Better.String(), m.PartOf}
}

func (r metricRecord) with(value float64) measure.Metric {
	return measure.Metric{
		Suite: r.Suite, Name: r.Name, Params: r.Params, Unit: r.Unit,
		Better: parseDirection(r.Better), PartOf: r.PartOf, Value: value, Count: 1,
	}
}

func parseDirection(text string) measure.Direction {
	switch text {
	case "lower":
		return measure.Lower
	case "higher":
		return measure.Higher
	}
	return measure.Unknown
}

// runRecord is a row of the job's table of values.
type runRecord struct {
	Commit   string         `json:"commit"`
	Status   measure.Status `json:"status"`
	Seconds  float64        `json:"seconds"`
	Machine  measure.Facts  `json:"machine,omitempty"`
	Workload measure.Facts  `json:"workload,omitempty"`
	Values   []number       `json:"values,omitempty"`
}

// runWithSamples is a run as it is written. Samples are kept for users' own analysis, and not read back.
type runWithSamples struct {
	runRecord
	Samples map[int][]float64 `json:"samples,omitempty"` // by column
}

func (r *runWithSamples) set(column int, m measure.Metric) {
	for len(r.Values) <= column {
		r.Values = append(r.Values, number(math.NaN()))
	}
	r.Values[column] = number(m.Value)
	if len(m.Samples) == 0 {
		return
	}
	if r.Samples == nil {
		r.Samples = map[int][]float64{}
	}
	r.Samples[column] = m.Samples
}

// number is a float64 that is written as null unless it is finite. Null is read as NaN.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if !arith.Finite(float64(n)) {
		return []byte("null"), nil
	}
	return json.Marshal(float64(n))
}

func (n *number) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		*n = number(math.NaN())
		return nil
	}
	value, err := strconv.ParseFloat(string(text), 64)
	*n = number(value)
	return err
}

// or returns the number, or fallback if it was null.
func (n number) or(fallback float64) float64 {
	if math.IsNaN(float64(n)) {
		return fallback
	}
	return float64(n)
}

// hash is a commit's name, written as 40 hex digits.
type hash history.Hash

func (h hash) MarshalText() ([]byte, error) { return []byte(history.Hash(h).String()), nil }

func (h *hash) UnmarshalText(text []byte) error {
	parsed, ok := history.ParseHash(string(text))
	if !ok {
		return fmt.Errorf("%.50q is not a commit hash", text)
	}
	*h = hash(parsed)
	return nil
}

func convert[From, To any](items []From, f func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, f(item))
	}
	return converted
}

// encodeJob returns the content of a job's file. It indents the header, and puts each metric and
// each run on one line, so that the file reads as a table.
func encodeJob(j *Job, runs []json.RawMessage) ([]byte, error) {
	toRecord := func(r Range) rangeRecord { return rangeRecord{hash(r.From), hash(r.To)} }
	header, err := json.MarshalIndent(headerRecord{
		Started: j.Started.UTC().Truncate(time.Second), Benchmark: j.Benchmark, Head: hash(j.Head), PR: j.PR,
		Threshold: j.Threshold, MetricGlobs: j.MetricGlobs, WallTime: j.WallTime,
		Settled: convert(j.Settled, toRecord), Uncompared: convert(j.Uncompared, toRecord),
		HeadWaits: j.HeadWaits, MachineBroke: j.MachineBroke, Findings: convert(j.Findings, newFindingRecord),
	}, "", "  ")
	if err != nil {
		return nil, err
	}
	metrics := make([]json.RawMessage, len(j.metrics))
	for i, m := range j.metrics {
		metrics[i], err = json.Marshal(m)
		if err != nil {
			return nil, err
		}
	}
	out := bytes.NewBuffer(bytes.TrimSuffix(header, []byte("\n}")))
	writeRows(out, "metrics", metrics)
	writeRows(out, "runs", runs)
	out.WriteString("\n}\n")
	return out.Bytes(), nil
}

func writeRows(out *bytes.Buffer, field string, rows []json.RawMessage) {
	fmt.Fprintf(out, ",\n  %q: [", field)
	for i, row := range rows {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n    ")
		out.Write(row)
	}
	out.WriteString("\n  ]")
}

func decodeJob(id string, content []byte) (*Job, error) {
	var r jobRecord
	if err := json.Unmarshal(content, &r); err != nil {
		return nil, err
	}
	for i, run := range r.Runs {
		if _, ok := history.ParseHash(run.Commit); !ok {
			return nil, fmt.Errorf("run %d has no commit hash", i+1)
		}
		if len(run.Values) > len(r.Metrics) {
			return nil, fmt.Errorf("run %d has %d values for %d metrics", i+1, len(run.Values), len(r.Metrics))
		}
	}
	toRange := func(r rangeRecord) Range { return Range{history.Hash(r.From), history.Hash(r.To)} }
	return &Job{
		ID: id,
		Header: Header{
			Started: r.Started, Benchmark: r.Benchmark, Head: history.Hash(r.Head), PR: r.PR,
			Threshold: r.Threshold, MetricGlobs: r.MetricGlobs, WallTime: r.WallTime,
		},
		Outcome: Outcome{
			Settled: convert(r.Settled, toRange), Uncompared: convert(r.Uncompared, toRange),
			HeadWaits: r.HeadWaits, MachineBroke: r.MachineBroke,
		},
		Findings: convert(r.Findings, findingRecord.finding),
		metrics:  r.Metrics, runs: r.Runs,
	}, nil
}
