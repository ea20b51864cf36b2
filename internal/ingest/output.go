package ingest

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/usage"
)

// Output reads the output of one benchmark run into a measure.Run: its captured standard output,
// and the files in its output folder. Snapshots in the folder become facts of the run's machine.
//
// The suite of a file's metrics starts with the file's label, whichever other files there are, so
// that keys stay the same from run to run. Files whose names differ only in a date, a hash or a run
// number hold repeats.
//
// The status is Succeeded if there are metrics and no file with metrics says that the run failed.
// Files without metrics, such as a log with a traceback, then do not affect it. Without any metrics
// it is Failed or Unreadable if there is output, and Skipped if there is none.
func Output(ctx context.Context, commit, stdoutPath, folder string) (run measure.Run, warnings []string, err error) {
	r := newReader(OpenFile)
	if err := r.readStdout(ctx, location{path: "standard output", commit: commit, origin: &origin{singleFile, stdoutPath}}); err != nil {
		return measure.Run{}, nil, err
	}
	if _, err := os.Stat(folder); err == nil { // the benchmark may have removed it
		err := r.readCommit(ctx, location{path: folder, commit: commit, origin: &origin{singleFolder, folder}})
		if err != nil {
			return measure.Run{}, nil, err
		}
	}
	// Each run has another folder, so the warnings of two runs are equal only without it.
	for _, warning := range r.allWarnings() {
		warnings = append(warnings, strings.ReplaceAll(warning, folder+string(os.PathSeparator), ""))
	}
	return joinRecords(commit, r.records), warnings, nil
}

// readStdout records the results in a captured standard output. Output without results is recorded
// as a failed run if it shows a crash, and otherwise as an unreadable one.
func (r *reader) readStdout(ctx context.Context, at location) error {
	input, err := OpenFile(ctx, at.origin.path)
	if err != nil {
		return err
	}
	defer input.Close()
	file, err := results.ReadLog(at.path, input)
	run := Run{Run: measure.Run{Commit: at.commit, Status: measure.Unreadable}}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil:
		for _, run := range file.Runs {
			r.add(at, Run{Run: run}, contentOf(run))
		}
		r.warnings = append(r.warnings, file.Warnings...)
	case errors.Is(err, results.ErrFailedRun):
		run.Status = measure.Failed
		r.add(at, run, showsFailure)
	case errors.Is(err, results.ErrUnrecognized):
		r.add(at, run, unknownFormat)
	case usage.Is(err):
		r.warnf("%v", err)
		r.add(at, run, showsFailure)
	default:
		return err
	}
	return nil
}

// joinRecords merges the records of one benchmark run's output files into one run. Metrics with the
// same key become repeats, and snapshots become facts of the machine.
func joinRecords(commit string, records []record) measure.Run {
	run := measure.Run{Commit: commit, Status: joinStatuses(records)}
	var snapshots []*snapshot.Snapshot
	var metrics []measure.Metric
	for _, r := range records {
		prefixSuites(r.Metrics, r.inner)
		metrics = append(metrics, r.Metrics...)
		run.Machine, run.Workload = joinFacts(run.Machine, r.Machine), joinFacts(run.Workload, r.Workload)
		snapshots = append(snapshots, r.Snapshot)
	}
	if machine := snapshot.Merge(snapshots...); machine != nil {
		machine.Commit = commit
		run.Machine = joinFacts(run.Machine, machine.LastingFacts())
	}
	run.Metrics = poolRepeats(metrics)
	return run
}

// joinStatuses returns the status of a run from those of its output files, as Output describes.
func joinStatuses(records []record) measure.Status {
	hasMetrics := slices.ContainsFunc(records, func(r record) bool { return r.content == hasResults })
	status := measure.Skipped
	if hasMetrics {
		status = measure.Succeeded
	}
	for _, r := range records {
		switch {
		case r.content == blank || r.content == noFile || hasMetrics && r.content != hasResults:
		case r.Status == measure.Failed:
			return measure.Failed
		case r.Status == measure.Unreadable:
			status = measure.Unreadable
		}
	}
	return status
}

// joinFacts returns the union of two sets of facts. Where they disagree, the values are joined by
// "; ".
func joinFacts(a, b measure.Facts) measure.Facts {
	if len(a) == 0 {
		return b
	}
	joined := maps.Clone(a)
	for name, value := range b {
		if old, known := joined[name]; !known {
			joined[name] = value
		} else if !slices.Contains(strings.Split(old, "; "), value) {
			joined[name] = old + "; " + value
		}
	}
	return joined
}

// poolRepeats merges metrics that have the same key into one, whose value is their median and whose
// samples are their values. It keeps the order of first appearance.
func poolRepeats(metrics []measure.Metric) (pooled []measure.Metric) {
	repeats := map[measure.Key][]measure.Metric{}
	for _, m := range metrics {
		if repeats[m.Key()] == nil {
			pooled = append(pooled, m)
		}
		repeats[m.Key()] = append(repeats[m.Key()], m)
	}
	for i := range pooled {
		m := &pooled[i]
		if len(repeats[m.Key()]) == 1 {
			continue
		}
		var values []float64
		for _, repeat := range repeats[m.Key()] {
			values = append(values, repeat.Value)
			m.Better = cmp.Or(m.Better, repeat.Better)
		}
		m.Value, m.Samples, m.Count, m.Spread = arith.Median(values), values, len(values), 0
	}
	return pooled
}
