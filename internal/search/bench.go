package search

import (
	"errors"
	"maps"
	"math"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

const (
	// triesAtOnce is how often a commit is run before it counts as failing.
	triesAtOnce = 2
	// maxTries is how often a failing commit is run over all jobs.
	maxTries = 3
	// flakyTries is how often in a row a commit that has run in this job may fail.
	flakyTries = 5
)

// ErrMachineBroke ends a search when a commit that gave results earlier in the job fails flakyTries
// times in a row. The commit has not changed, so the machine must have.
var ErrMachineBroke = errors.New("the machine has stopped working")

// Tries counts a commit's unsuccessful runs since its last success.
type Tries struct{ Failed, Skipped int }

func (t Tries) total() int { return t.Failed + t.Skipped }

// bench runs commits on the machine, retries those that fail, and keeps all results of the job.
//
// Once the machine returns an error, that error is kept in stopped, and every later run reports
// false without running anything. The search then unwinds with what it has. So a false alone does
// not show that a commit fails: check stopped too.
type bench struct {
	machine   Machine
	threshold float64 // as a log ratio: log(1 + Plan.Threshold)
	skip      map[history.Hash]bool
	watched   map[measure.Key]bool
	earlier   [][]measure.Run

	stopped   error
	refuted   int // how many confirmations have failed
	tries     map[history.Hash]Tries
	triedNow  map[history.Hash]bool
	succeeded map[history.Hash]bool
	log       []history.Hash // the commit of each successful run
	keys      []measure.Key  // in order of first appearance
	series    map[measure.Key]*series
}

func newBench(plan Plan, machine Machine) *bench {
	b := &bench{
		machine: machine, threshold: math.Log1p(plan.Threshold), skip: plan.Skip, watched: plan.Watched, earlier: plan.Runs,
		tries: map[history.Hash]Tries{}, triedNow: map[history.Hash]bool{}, succeeded: map[history.Hash]bool{},
		series: map[measure.Key]*series{},
	}
	maps.Copy(b.tries, plan.Tries)
	return b
}

// run measures a commit, and reports whether it got results. It retries a failed run, unless the
// commit has used up its tries or asked to be skipped. It runs nothing if mayRun is false.
func (b *bench) run(request Request) bool {
	for b.mayRun(request.Commit) {
		if b.runOnce(request) {
			return true
		}
		if b.alwaysFails(request.Commit) {
			break
		}
	}
	return false
}

// runOnce makes one run, even of a commit that has no tries left, and reports whether it succeeded.
// It records the results or counts the failure. It sets b.stopped if the machine returns an error
// or appears to have broken.
func (b *bench) runOnce(request Request) bool {
	if b.stopped != nil {
		return false
	}
	run, err := b.machine.Run(request)
	if err != nil {
		b.stopped = err
		return false
	}
	commit, tries := request.Commit, b.tries[request.Commit]
	b.triedNow[commit] = true
	switch run.Status {
	case measure.Succeeded:
		tries = Tries{}
		b.record(commit, run)
	case measure.Skipped:
		tries.Skipped++
	default:
		tries.Failed++
	}
	b.tries[commit] = tries
	if b.succeeded[commit] && tries.total() >= flakyTries {
		b.stopped = ErrMachineBroke
	}
	return run.Status == measure.Succeeded
}

// record adds a successful run's values to each metric's series. After the job's first successful
// run, it also loads the noise of earlier jobs.
func (b *bench) record(commit history.Hash, run measure.Run) {
	for _, m := range run.Metrics {
		if b.series[m.Key()] == nil {
			b.series[m.Key()] = &series{direction: m.Better, counted: isCounted(m.Unit)}
			b.keys = append(b.keys, m.Key())
		}
		b.series[m.Key()].add(point{run: len(b.log), commit: commit, value: m.Value})
	}
	b.log = append(b.log, commit)
	b.succeeded[commit] = true
	if len(b.log) == 1 {
		b.learnEarlierNoise()
	}
}

// learnEarlierNoise gives each known metric's series the repeated runs of earlier jobs, from which
// its noise can be estimated before this job has repeats of its own.
func (b *bench) learnEarlierNoise() {
	for _, job := range b.earlier {
		past := map[measure.Key]*series{}
		for _, run := range job {
			commit, _ := history.ParseHash(run.Commit)
			for _, m := range run.Metrics {
				if s := b.series[m.Key()]; s != nil && run.Status == measure.Succeeded {
					if past[m.Key()] == nil {
						past[m.Key()] = &series{direction: s.direction}
					}
					past[m.Key()].add(point{commit: commit, value: m.Value})
				}
			}
		}
		for key, s := range past {
			b.series[key].addEarlierScores(s.groups())
		}
	}
}

// mayRun reports whether a commit may be run now. None may once the search has stopped. Otherwise
// one that has succeeded in this job always may, and any other unless --skip names it, it was
// skipped in this job, or it has used up maxTries.
func (b *bench) mayRun(commit history.Hash) bool {
	tries := b.tries[commit]
	skippedNow := tries.Skipped > 0 && b.triedNow[commit]
	return b.stopped == nil && (b.succeeded[commit] || !b.skip[commit] && !skippedNow && tries.total() < maxTries)
}

// alwaysFails reports whether a commit has failed at least twice, counting earlier jobs, and has
// not succeeded in this job. A skipped run is not a failure.
func (b *bench) alwaysFails(commit history.Hash) bool {
	return !b.succeeded[commit] && b.tries[commit].Failed >= triesAtOnce
}

// unusable reports whether a commit is known to give no results: it has not succeeded in this job,
// and it keeps failing, was skipped, or is named by --skip.
func (b *bench) unusable(commit history.Hash) bool {
	tries := b.tries[commit]
	return !b.succeeded[commit] && (b.skip[commit] || tries.Failed >= triesAtOnce || tries.Skipped > 0)
}
