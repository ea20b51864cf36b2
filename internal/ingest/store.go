package ingest

import (
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/store"
)

// readStore returns the runs in a store of `perfprune run`, as if from one file. The runs that one
// job made of one commit share a machine, so they become one run with samples. With statusOnly the
// runs have no metrics.
//
// It leaves out the jobs of pull requests, and jobs in which no run succeeded or the machine broke,
// since their failures say nothing about a commit.
func readStore(folder string, statusOnly bool) (*results.File, error) {
	s, err := store.Open(folder)
	if err != nil {
		return nil, err
	}
	file := &results.File{Format: "perfprune store", Warnings: s.Warnings}
	var benchmarks []string // of each run
	for _, job := range s.Jobs {
		if job.PR != 0 || !job.MachineWorked() {
			continue
		}
		var runs []measure.Run
		if statusOnly {
			for _, attempt := range job.Attempts() {
				runs = append(runs, measure.Run{Commit: attempt.Commit, Status: attempt.Status})
			}
		} else {
			runs = job.Runs()
		}
		for _, run := range poolByCommit(runs) {
			file.Runs, benchmarks = append(file.Runs, run), append(benchmarks, job.Benchmark)
		}
	}
	if slices.ContainsFunc(benchmarks, func(b string) bool { return b != benchmarks[0] }) && separateBenchmarks(file.Runs, benchmarks) {
		file.Warnings = append(file.Warnings, fmt.Sprintf("%s: different commands gave metrics of the same name, "+
			"so each of those is a series of its own, with the start of its command's hash before its name", folder))
	}
	return file, nil
}

// poolByCommit merges each commit's runs into one. If any of them succeeded, so has the merged run,
// and it has only the metrics of the successful ones. Otherwise it is the last run.
func poolByCommit(runs []measure.Run) (pooled []measure.Run) {
	indexOf := map[string]int{}
	for _, run := range runs {
		i, seen := indexOf[run.Commit]
		switch {
		case !seen:
			indexOf[run.Commit] = len(pooled)
			pooled = append(pooled, run)
		case pooled[i].Status != measure.Succeeded:
			pooled[i] = run
		case run.Status == measure.Succeeded:
			pooled[i].Metrics = append(pooled[i].Metrics, run.Metrics...)
		}
	}
	if len(pooled) < len(runs) {
		for i := range pooled {
			pooled[i].Metrics = poolRepeats(pooled[i].Metrics)
		}
	}
	return pooled
}

// separateBenchmarks keeps metrics apart that different benchmark commands report under the same
// key, by prefixing their suite with the start of the command's hash. It modifies runs, and reports
// whether there were any. Benchmarks has the hash of each run's command.
func separateBenchmarks(runs []measure.Run, benchmarks []string) bool {
	first, shared := map[measure.Key]string{}, map[measure.Key]bool{}
	for i, run := range runs {
		for _, m := range run.Metrics {
			if benchmark, seen := first[m.Key()]; !seen {
				first[m.Key()] = benchmarks[i]
			} else if benchmark != benchmarks[i] {
				shared[m.Key()] = true
			}
		}
	}
	for i, run := range runs {
		label := fmt.Sprintf("%.6s", benchmarks[i])
		for k := range run.Metrics {
			if shared[run.Metrics[k].Key()] {
				prefixSuites(run.Metrics[k:k+1], label)
			}
		}
	}
	return len(shared) > 0
}

// addStore records the runs of a store.
func (r *reader) addStore(folder string) error {
	file, err := readStore(folder, r.statusOnly)
	if err != nil {
		return err
	}
	r.warnings = append(r.warnings, file.Warnings...)
	at := location{path: folder, origin: &origin{multiCommitFile, folder}}
	for _, run := range file.Runs {
		content := contentOf(run)
		if run.Status == measure.Succeeded {
			content = hasResults
		}
		r.add(at, Run{Run: run}, content)
	}
	return nil
}
