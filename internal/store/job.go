package store

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

// Header holds the settings with which a job started.
type Header struct {
	Started time.Time
	// Benchmark identifies the command and the build script. It is a hash, as they may hold secrets.
	Benchmark string
	Head      history.Hash
	PR        int // the pull request under test, or 0
	// Threshold, MetricGlobs and WallTime say which differences the job looked for.
	Threshold   float64
	MetricGlobs []string
	WallTime    bool
}

// Outcome says how far a job got. It is zero for one that was killed.
type Outcome struct {
	// Settled are the ranges in which every difference was traced as far as it can be.
	Settled []Range
	// Uncompared are the ranges that could not be searched, because their older end no longer runs.
	Uncompared []Range
	// HeadWaits says that time ran out before head was compared with the reference.
	HeadWaits bool
	// MachineBroke says that commits which had run stopped running.
	MachineBroke bool
}

// Range is the first-parent commits after From, up to and including To.
type Range struct{ From, To history.Hash }

// Job is one use of `perfprune run`.
type Job struct {
	ID string
	Header
	Outcome
	// Findings are those that the job made or changed.
	Findings []*finding.Finding

	metrics []metricRecord
	runs    []runRecord
}

// Attempt is a run without its results.
type Attempt struct {
	Commit string
	Status measure.Status
}

// Attempts lists the job's runs in order. It is much cheaper than Runs.
func (j *Job) Attempts() []Attempt {
	attempts := make([]Attempt, len(j.runs))
	for i, r := range j.runs {
		attempts[i] = Attempt{r.Commit, r.Status}
	}
	return attempts
}

// MachineWorked reports whether any run succeeded, and the machine did not break later. If not, the
// failures say nothing about their commits.
func (j *Job) MachineWorked() bool {
	return !j.MachineBroke && slices.ContainsFunc(j.runs, func(r runRecord) bool { return r.Status == measure.Succeeded })
}

// Runs returns the job's runs in order. Each metric has one value for a run. The samples behind
// that value are left out: they were taken under the same conditions, so they are not independent
// repeats.
func (j *Job) Runs() []measure.Run {
	runs := make([]measure.Run, len(j.runs))
	for i, r := range j.runs {
		runs[i] = measure.Run{Commit: r.Commit, Job: j.ID, Status: r.Status, Machine: r.Machine, Workload: r.Workload}
		runs[i].Metrics = make([]measure.Metric, 0, len(r.Values))
		for column, value := range r.Values {
			if !math.IsNaN(float64(value)) {
				runs[i].Metrics = append(runs[i].Metrics, j.metrics[column].with(float64(value)))
			}
		}
	}
	return runs
}

// Writer records one job. Each of its methods replaces the job's file atomically.
type Writer struct {
	job     Job
	dir     string
	columns map[measure.Key]int
	// encodedRuns saves encoding every earlier run again for each new one.
	encodedRuns []json.RawMessage
}

// Begin returns the Writer of a new job. It creates the job's log folder, and deletes the logs of
// old jobs. The job's file is not written until there is something to record.
func (s *Store) Begin(header Header) (*Writer, error) {
	id := header.Started.UTC().Format("20060102T150405.000Z") + "-" + strings.ToLower(rand.Text()[:8])
	w := &Writer{job: Job{ID: id, Header: header}, dir: s.Dir, columns: map[measure.Key]int{}}
	for _, dir := range []string{filepath.Join(s.Dir, JobsFolder), w.LogDir()} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return nil, fmt.Errorf("writing to the store: %w", err)
		}
	}
	s.removeOldLogs()
	return w, nil
}

// ID returns the job's name.
func (w *Writer) ID() string { return w.job.ID }

// LogDir returns the folder for the logs of the job's builds and runs.
func (w *Writer) LogDir() string { return filepath.Join(w.dir, logsFolder, w.job.ID) }

// AddRun records a finished run, and how long it took.
func (w *Writer) AddRun(run measure.Run, elapsed time.Duration) error {
	record := runWithSamples{runRecord: runRecord{
		Commit: run.Commit, Status: run.Status, Seconds: elapsed.Round(time.Millisecond).Seconds(),
		Machine: run.Machine, Workload: run.Workload,
	}}
	for _, m := range run.Metrics {
		column, known := w.columns[m.Key()]
		if !known {
			column = len(w.job.metrics)
			w.columns[m.Key()] = column
			w.job.metrics = append(w.job.metrics, newMetricRecord(m))
		}
		record.set(column, m)
	}
	encoded, err := json.Marshal(record)
	if err != nil {
		return err
	}
	w.encodedRuns = append(w.encodedRuns, encoded)
	return w.write()
}

// Finish records how far the job got, and the findings that it made or changed.
func (w *Writer) Finish(outcome Outcome, changed []*finding.Finding) error {
	w.job.Outcome = outcome
	return w.SaveFindings(changed...)
}

// SaveFindings increments the Revision of each finding, and writes it to the job's file, replacing
// any record of it that this job wrote before.
func (w *Writer) SaveFindings(changed ...*finding.Finding) error {
	for _, f := range changed {
		f.Revision++
		w.job.Findings = slices.DeleteFunc(w.job.Findings, func(saved *finding.Finding) bool { return saved.ID == f.ID })
		w.job.Findings = append(w.job.Findings, f.Clone())
	}
	return w.write()
}

func (w *Writer) write() error {
	content, err := encodeJob(&w.job, w.encodedRuns)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(w.dir, JobsFolder, w.job.ID+".json"), content)
}
