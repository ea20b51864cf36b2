package ingest

import (
	"fmt"
	"path"
	"slices"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/words"
)

// coverage holds the runs of one argument that has results for several commits.
type coverage struct {
	origin *origin
	labels []string
	runsOf map[string][]*record // by commit
}

// labelParallelOrigins returns a label for each multi-commit file or folder that runs in parallel
// with another: the two measure the same metrics on mostly the same commits, as with one file for
// each platform. The label keeps their series apart.
//
// Those that continue each other get no label, nor do those whose paths differ only in dates and
// run numbers. It warns of those that share too few commits to be parallel, whose shared results
// are merged as repeats.
func labelParallelOrigins(records []*record) (labels map[*origin]string, warnings []string) {
	coverages := coveragesOf(records)
	var parallel []*coverage
	var pooled []string
	for i, a := range coverages {
		for _, b := range coverages[:i] {
			ends := withoutCommonStart([][]string{a.labels, b.labels})
			if path.Join(ends[0]...) == "" || path.Join(ends[1]...) == "" {
				continue
			}
			switch shared := a.commitsSharedWith(b); {
			case areParallel(a, b, shared):
				parallel = appendNew(appendNew(parallel, b), a)
			case shared > 0:
				pooled = appendNew(appendNew(pooled, b.origin.path), a.origin.path)
			}
		}
	}
	if len(pooled) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s have results for a few of the same commits, which are treated as repeats; "+
			"if they are of different machines or benchmarks, run attribute on each separately", words.Some(pooled)))
	}
	labels = map[*origin]string{}
	if len(parallel) == 0 {
		return labels, warnings
	}
	var paths [][]string
	for _, h := range parallel {
		paths = append(paths, h.labels)
	}
	for i, labelPath := range withoutCommonEnd(withoutCommonStart(paths)) {
		labels[parallel[i].origin] = path.Join(labelPath...)
	}
	return labels, warnings
}

// areParallel reports whether two origins with this many commits in common are separate series. Two
// files must share most of the shorter one's commits, since otherwise one may be an archive that
// the other continues. A folder often holds a few reruns of another, so it must share most of the
// longer one's.
func areParallel(a, b *coverage, shared int) bool {
	if a.origin.kind == multiCommitFile && b.origin.kind == multiCommitFile {
		return shared > 1 && 2*shared > min(len(a.runsOf), len(b.runsOf))
	}
	return shared > 1 && 2*shared > max(len(a.runsOf), len(b.runsOf))
}

// coveragesOf groups the records by the file or folder of several commits that they came from, and then
// by commit. It leaves out other records.
func coveragesOf(records []*record) (all []*coverage) {
	byOrigin := map[*origin]*coverage{}
	for _, r := range records {
		if r.origin.isOneCommit() {
			continue
		}
		c := byOrigin[r.origin]
		if c == nil {
			c = &coverage{origin: r.origin, labels: pathLabels(r.origin.path, ""), runsOf: map[string][]*record{}}
			byOrigin[r.origin] = c
			all = append(all, c)
		}
		commit := shortCommit(r.Commit)
		c.runsOf[commit] = append(c.runsOf[commit], r)
	}
	return all
}

// shortCommit shortens a hash to 7 digits, so that its short and full forms compare equal. Other
// revisions stay as they are.
func shortCommit(commit string) string {
	if hashAtStart(commit) == commit && commit != "" {
		return commit[:7]
	}
	return commit
}

// commitsSharedWith counts the commits on which both origins have a value of the same metric.
func (c *coverage) commitsSharedWith(other *coverage) (shared int) {
	for commit, runs := range c.runsOf {
		if others := other.runsOf[commit]; len(others) > 0 && shareAMetric(runs, others) {
			shared++
		}
	}
	return shared
}

func shareAMetric(runs, others []*record) bool {
	type identity struct{ entry, inner, suite, name string }
	seen := map[identity]bool{}
	for _, r := range runs {
		for _, m := range r.Metrics {
			seen[identity{r.entry, r.inner, m.Suite, m.Name}] = true
		}
	}
	return slices.ContainsFunc(others, func(r *record) bool {
		return slices.ContainsFunc(r.Metrics, func(m measure.Metric) bool { return seen[identity{r.entry, r.inner, m.Suite, m.Name}] })
	})
}

func appendNew[T comparable](list []T, element T) []T {
	if slices.Contains(list, element) {
		return list
	}
	return append(list, element)
}
