// Package results reads the files that benchmark tools write. It tells the format by content,
// and gives every figure a name that holds from run to run, a unit and a direction. A run that
// failed leaves a gap and a warning, never a zero.
package results

import (
	"errors"

	"github.com/perfprune/perfprune/internal/measure"
)

// ErrUnrecognized is wrapped by the error of Read when the content is no result file.
var ErrUnrecognized = errors.New("no benchmark results found")

// Direction says which way a metric is better.
type Direction = measure.Direction

// The directions of a metric.
const (
	Unknown = measure.Unknown
	Lower   = measure.Lower
	Higher  = measure.Higher
)

// Metric is one figure of one run.
type Metric = measure.Metric

// Run is what was measured on one commit. It has at least one metric.
type Run = measure.Run

// Convert is measure.Convert.
func Convert(value float64, from, to string) (float64, bool) { return measure.Convert(value, from, to) }

// WithPrintedNames puts each metric's printed name in its Name, for callers that do not use keys.
func WithPrintedNames(file *File) *File {
	if file == nil {
		return nil
	}
	names := measure.Names(file.Runs)
	for _, run := range file.Runs {
		for i, m := range run.Metrics {
			run.Metrics[i].Name, run.Metrics[i].Suite, run.Metrics[i].Params = names[m.Key()], "", ""
		}
	}
	return file
}

// File is the content of a result file. A history (data.js or CSV) has a run for each commit, in
// order of first appearance. Other formats have one run, or none if all of it failed.
type File struct {
	Format   string
	Runs     []Run
	Failed   []string // commits that a history names, and whose runs all failed
	Warnings []string // each starts with the file's name
}
