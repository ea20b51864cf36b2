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

// ErrMachineBroke ends a search in which a commit that gave results has stopped giving them.
var ErrMachineBroke = errors.New("the machine has stopped working")

// Tries counts a commit's unsuccessful runs since its last success.
type Tries struct{ Failed, Skipped int }

func (t Tries) total() int { return t.Failed + t.Skipped }

// bench makes runs on the machine, retries those that fail, and keeps the results.
//
// Once the machine returns an error, run does nothing and reports false, so that the search
// unwinds with what it has. Code that draws a conclusion from a false must check stopped.
type bench struct {
	machine   Machine
	threshold float64 // as a log ratio: log(1 + Plan.Threshold)
	skip      map[history.Hash]bool
	watched   map[measure.Key]bool
	earlier   [][]measure.Run

	stopped   error
	refuted   int // positions whose confirmation failed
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

// run measures a commit, tries again if that fails, and reports whether it got results.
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

// runOnce makes one run, whatever the commit's record.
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

// record adds a successful run's values to each metric's series. After the first run, it also takes in
// the noise that earlier jobs saw.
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

// learnEarlierNoise hands each metric its repeats from earlier jobs.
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

// mayRun reports whether a commit has a try left.
func (b *bench) mayRun(commit history.Hash) bool {
	tries := b.tries[commit]
	skippedNow := tries.Skipped > 0 && b.triedNow[commit]
	return b.stopped == nil && (b.succeeded[commit] || !b.skip[commit] && !skippedNow && tries.total() < maxTries)
}

// fails reports whether a commit has failed each time, and often enough to be no accident.
func (b *bench) alwaysFails(commit history.Hash) bool {
	return !b.succeeded[commit] && b.tries[commit].Failed >= triesAtOnce
}

// unusable reports whether running a commit again would probably give no results.
func (b *bench) unusable(commit history.Hash) bool {
	tries := b.tries[commit]
	return !b.succeeded[commit] && (b.skip[commit] || tries.Failed >= triesAtOnce || tries.Skipped > 0)
}
