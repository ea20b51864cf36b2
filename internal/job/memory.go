package job

import (
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/search"
	"github.com/perfprune/perfprune/internal/stats/sequential"
	"github.com/perfprune/perfprune/internal/store"
)

// noiseJobs is how many recent jobs a metric's noise is learned from.
const noiseJobs = 8

// memory is what earlier jobs have stored about one benchmark, that is, one command and build
// script.
type memory struct {
	jobs     []*store.Job // oldest first, without those in which nothing ran
	findings []*finding.Finding
	// covered are the ranges that earlier jobs have settled or could not compare. They are not
	// compared again.
	covered []store.Range
	// headWaits says that the last job did not get to compare its head.
	headWaits bool
	// openElsewhere counts the open regressions of other benchmarks.
	openElsewhere int
}

// loadMemory gathers from the store what earlier jobs learned about this benchmark: their runs, their
// findings and the ranges that need no further comparison.
func loadMemory(s *store.Store, benchmark string, o Options) memory {
	var m memory
	for _, job := range s.Jobs {
		if job.Benchmark != benchmark || !job.MachineWorked() {
			continue
		}
		m.jobs = append(m.jobs, job)
		if job.PR == 0 {
			m.headWaits = job.HeadWaits
		}
		// An earlier job's ranges count only if its threshold was no higher and it had this job's metrics.
		sameMetrics := len(job.MetricGlobs) == 0 || slices.Equal(job.MetricGlobs, o.Selection.Metrics)
		if job.Threshold <= o.Threshold && sameMetrics && (job.WallTime || !o.WallTime) {
			m.covered = append(append(m.covered, job.Settled...), job.Uncompared...)
		}
	}
	for _, f := range s.Findings() {
		if f.Benchmark == benchmark {
			m.findings = append(m.findings, f)
		} else if f.IsUnfixedRegression() && !f.Accepted {
			m.openElsewhere++
		}
	}
	return m
}

// measuredCommits returns the commits that an earlier job ran successfully.
func (m memory) measuredCommits() []string {
	commits := map[string]bool{}
	for _, job := range m.jobs {
		for _, run := range job.Attempts() {
			if run.Status == measure.Succeeded {
				commits[run.Commit] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(commits))
}

// plan returns the search's input: the commits of the scope, and what earlier jobs learned about
// noise, failing commits and steps. Findings must be those in head's history.
func (m memory) plan(s *scope, findings []*finding.Finding, o Options) search.Plan {
	plan := search.Plan{
		Line: s.line, Reference: m.reference(s), Queue: s.queue, Branch: s.branch, Skip: s.skip,
		Threshold: o.Threshold, ProveFirst: o.TimeLimit > 0,
		Memory: search.Memory{Tries: m.tries(), Watched: map[measure.Key]bool{}, HeadWaits: m.headWaits},
	}
	for _, job := range slices.Backward(m.jobs[max(0, len(m.jobs)-noiseJobs):]) {
		plan.Runs = append(plan.Runs, job.Runs())
	}
	plan.LastSeen = lastSeen(plan.Runs, s, plan.Reference)
	for _, f := range findings {
		switch standing := !f.IsFixed() && f.IsConfirmed(); {
		case f.Withdrawn: // it is here only until its comment has been retracted
		case f.Kind == finding.Failure && standing && f.Unfinished:
			plan.RanBeforeFailure = f.From
		case f.Kind == finding.Failure:
			plan.Broken = plan.Broken || standing
		default:
			plan.Steps = append(plan.Steps, toStep(f))
			for _, metric := range f.Metrics {
				plan.Watched[metric.Key] = plan.Watched[metric.Key] || standing && metric.Recovered < metric.Size
			}
		}
	}
	return plan
}

// lastSeen returns, for each metric, the newest commit before the reference for which one of the
// earlier jobs has a value. Only commits on the line count.
func lastSeen(jobs [][]measure.Run, s *scope, reference int) map[measure.Key]history.Hash {
	seen := map[measure.Key]history.Hash{}
	for _, run := range slices.Concat(jobs...) {
		commit, _ := history.ParseHash(run.Commit)
		at := s.position(commit)
		for _, m := range run.Metrics {
			if at < reference && at > s.position(seen[m.Key()]) {
				seen[m.Key()] = commit
			}
		}
	}
	return seen
}

// reference returns the index in s.line of the commit to compare head with: the newest one that the
// covered ranges reach from the edge without a hole. A range whose start is not on the line began
// before the edge, so it counts from there.
func (m memory) reference(s *scope) int {
	covered := slices.Clone(m.covered)
	slices.SortFunc(covered, func(a, b store.Range) int { return s.position(a.From) - s.position(b.From) })
	reference := 0
	for _, r := range covered {
		if s.position(r.From) <= reference {
			reference = max(reference, s.position(r.To))
		}
	}
	return reference
}

// tries counts, for each commit, the failed and skipped runs since its last successful one. A failure
// after a success in the same job is not counted.
func (m memory) tries() map[history.Hash]search.Tries {
	all := map[history.Hash]search.Tries{}
	for _, job := range m.jobs {
		ranInJob := map[string]bool{}
		for _, run := range job.Attempts() {
			commit, _ := history.ParseHash(run.Commit)
			tries := all[commit]
			switch {
			case run.Status == measure.Succeeded || ranInJob[run.Commit]: // a flaky commit is not a failing one
				ranInJob[run.Commit] = true
				delete(all, commit)
				continue
			case run.Status == measure.Skipped:
				tries.Skipped++
			default:
				tries.Failed++
			}
			all[commit] = tries
		}
	}
	return all
}

func toStep(f *finding.Finding) search.Step {
	step := search.Step{From: f.From, To: f.To, Before: f.Before, After: f.After, Confirmed: f.IsConfirmed(), Unfinished: f.Unfinished}
	if f.Culprit != nil {
		step.Culprit = f.Culprit.Hash
	}
	for _, m := range f.Metrics {
		step.Changes = append(step.Changes, search.Change{Key: m.Key, Comparison: m.Comparison, Difference: sequential.Difference{Mean: m.Size, StdErr: m.StdErr}})
	}
	return step
}
