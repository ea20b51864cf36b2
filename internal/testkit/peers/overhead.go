//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/store"
)

// overheadRows measure what `perfprune run` and its store add to a benchmark's own time.
func (b *bench) overheadRows() []row {
	return []row{
		{"One run of `perfprune run`, with its checkout", "A shell loop of `git checkout`", target{millis: 50}, b.againstCheckouts},
		{"A store of 10,000 runs of 100 metrics", "1,000 runs", target{millis: 2000, mb: 300}, b.ofStore},
	}
}

// writeBenchmarked keeps each commit's results in a file, so that the benchmark is just cat. The
// first metric gets slower at the commit named Slow down.
func writeBenchmarked(im importer) {
	slowFrom := im.total - windowSize/3
	for n := 1; n <= im.total; n++ {
		subject := "Change"
		if n == slowFrom {
			subject = "Slow down"
		}
		im.commit(n, subject, n-1, 0)
		var results strings.Builder
		for metric := range metricCount {
			level := 1000 + n%3
			if metric == 0 && n >= slowFrom {
				level += 300
			}
			fmt.Fprintf(&results, "BenchmarkCase%d-4 100 %d ns/op\n", metric, level)
		}
		im.file("results.txt", results.String())
		im.smallChange(n)
		im.tagIfDue(n)
	}
}

const checkoutScript = `
rm -rf "$2"; git clone --quiet --shared "$1" "$2"; cd "$2"
for ((run = 0; run < $3; run++)); do git checkout --quiet --detach "main~$((run % 100))"; cat results.txt; done`

func (b *bench) againstCheckouts() (comparison, error) {
	repo, err := b.repository(shape{name: "benchmarked", write: writeBenchmarked}, 2*windowSize)
	if err != nil {
		return comparison{}, err
	}
	scratch := filepath.Join(b.cache, "scratch")
	run := b.perfprune("run", repo, "--budget", "40", "--store", scratch, "--", "cat", "results.txt")
	ours := script(`rm -rf "$1"; shift; exec "$@"`, append([]string{scratch}, run...)...)
	_, printed, err := b.measure(ours)
	if err != nil {
		return comparison{}, err
	}
	runs, err := runsToFindCulprit(printed)
	return comparison{
		ours: ours, theirs: script(checkoutScript, repo, scratch, fmt.Sprint(runs)), repeats: runs,
		check: func(ours, _ []byte) error {
			again, err := runsToFindCulprit(ours)
			if err == nil && again != runs {
				err = fmt.Errorf("it took %d runs, and then %d", runs, again)
			}
			return err
		},
	}, err
}

func runsToFindCulprit(printed []byte) (int, error) {
	var result struct {
		Runs     int
		Findings []struct{ Culprit struct{ Subject string } }
	}
	if err := json.Unmarshal(printed, &result); err != nil {
		return 0, err
	}
	if len(result.Findings) != 1 || result.Findings[0].Culprit.Subject != "Slow down" {
		return 0, fmt.Errorf("the findings are %v", result.Findings)
	}
	return result.Runs, nil
}

// ofStore opens the store to see which commits have results. All but the newest ten do.
func (b *bench) ofStore() (comparison, error) {
	const unmeasured = 10
	repo, err := b.repository(linear, smallHistory)
	if err != nil {
		return comparison{}, err
	}
	return bySize(10_000, 1000, func(runs int) (side, error) {
		dir, err := b.cached(fmt.Sprint("store-", runs), func(dir string) error {
			commits, err := git(repo, "rev-list", "--reverse", fmt.Sprint("--max-count=", runs/runsOfACommit), fmt.Sprint("HEAD~", unmeasured))
			if err != nil {
				return err
			}
			return writeStore(dir, commits)
		})
		return side{b.perfprune("prune", repo, "--measured", dir), map[string]int{"recent": unmeasured, "measured": windowSize - unmeasured}}, err
	})
}

const runsOfACommit, commitsInAJob, samplesInARun = 5, 5, 5

func writeStore(dir string, commits []string) error {
	if err := store.Create(dir); err != nil {
		return err
	}
	s, err := store.Open(dir)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(9, 10))
	for start := 0; start < len(commits); start += commitsInAJob {
		tested := commits[start:][:commitsInAJob]
		head, _ := history.ParseHash(tested[commitsInAJob-1])
		job, err := s.Begin(store.Header{Started: tipDate.Add(time.Duration(start-len(commits)) * commitEvery), Head: head})
		if err != nil {
			return err
		}
		for i := range commitsInAJob * runsOfACommit {
			if err := job.AddRun(noisyRun(tested[i%commitsInAJob], random), time.Second); err != nil {
				return err
			}
		}
	}
	return nil
}

func noisyRun(commit string, random *rand.Rand) measure.Run {
	run := measure.Run{Commit: commit, Status: measure.Succeeded}
	for metric := range metricCount {
		samples := make([]float64, samplesInARun)
		for i := range samples {
			samples[i] = float64(100_000+random.IntN(2000)) / 100
		}
		run.Metrics = append(run.Metrics, measure.Metric{
			Name: fmt.Sprint("BenchmarkCase", metric), Unit: "ns/op", Better: measure.Lower, Value: samples[0], Samples: samples, Count: len(samples),
		})
	}
	return run
}
