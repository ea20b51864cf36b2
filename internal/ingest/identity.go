package ingest

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/words"
)

// labelRecords decides which files hold repeats of one benchmark and which hold different ones.
// The metrics of the latter get their file's label as the start of their suite. It also settles
// which files without results count as failures, and returns warnings.
func labelRecords(records []record) (warnings []string) {
	dropOnlySuite(records)
	withResults := filter(records, func(r *record) bool { return r.content == hasResults })
	inFolders := filter(records, func(r *record) bool {
		return r.content == hasResults && (r.origin.kind == singleFolder || r.origin.kind == folderOfHashes)
	})
	useEntry := variesWithinACommit(inFolders, func(r *record) string { return r.entry })
	useInner := variesWithinACommit(inFolders, func(r *record) string { return r.inner })
	ownLabel := func(r *record) (label string) {
		if useEntry {
			label = r.entry
		}
		if useInner {
			label = path.Join(label, r.inner)
		}
		return label
	}

	originLabels, warnings := labelHistories(withResults)
	inUse := labelsOfSingleArguments(withResults)
	for _, r := range inFolders {
		inUse[ownLabel(r)] = true
	}
	for _, label := range originLabels {
		inUse[label] = true
	}
	for i := range records {
		r := &records[i]
		prefix := originLabels[r.origin]
		if r.origin.kind == singleFile || r.origin.kind == singleFolder {
			prefix = longestSuffixIn(inUse, argumentLabels(r))
		}
		r.benchmark = path.Join(prefix, r.entry, r.inner)
		prefixSuites(r.Metrics, path.Join(prefix, ownLabel(r)))
	}
	excuseSideFiles(records)
	return warnings
}

func filter(records []record, keep func(*record) bool) (kept []*record) {
	for i := range records {
		if keep(&records[i]) {
			kept = append(kept, &records[i])
		}
	}
	return kept
}

// dropOnlySuite clears the suite if all results together name only one, so that a history which
// names it can be continued by a file which does not.
func dropOnlySuite(records []record) {
	only := ""
	for _, r := range records {
		for i := range r.Metrics {
			suite := r.Metrics[i].Suite
			only = cmp.Or(only, suite)
			if suite != r.Metrics[0].Suite || suite != "" && suite != only {
				return
			}
		}
	}
	for _, r := range records {
		for i := range r.Metrics {
			r.Metrics[i].Suite = ""
		}
	}
}

// prefixSuites puts a label before the suite of each metric.
func prefixSuites(metrics []measure.Metric, label string) {
	if label == "" {
		return
	}
	suite, prefixed := "", label // neighbours mostly share a suite, and then share the new string
	for i := range metrics {
		if metrics[i].Suite != suite {
			suite = metrics[i].Suite
			prefixed = strings.TrimSuffix(label+"/"+suite, "/")
		}
		metrics[i].Suite = prefixed
	}
}

// variesWithinACommit reports whether two files that one argument has for one commit differ in a
// label. If so the label is used for all commits, since a metric's name must not depend on which
// files a failed run left out.
func variesWithinACommit(records []*record, label func(*record) string) bool {
	type commitOfOrigin struct {
		origin *origin
		commit string
	}
	previous := map[commitOfOrigin]string{}
	for _, r := range records {
		key := commitOfOrigin{r.origin, r.Commit}
		if other, seen := previous[key]; seen && other != label(r) {
			return true
		}
		previous[key] = label(r)
	}
	return false
}

// argumentLabels returns the labels of the path in REV=PATH. A last one that is empty or a bare
// number counts the runs, and is left out.
func argumentLabels(r *record) []string {
	labels := pathLabels(r.origin.path, r.Commit)
	if isNumber(labels[len(labels)-1]) {
		return labels[:len(labels)-1]
	}
	return labels
}

// labelsOfSingleArguments returns the labels of the REV=PATH arguments if they stand for different
// benchmarks: one commit has several, and one of them comes again at another commit. Otherwise
// the arguments are repeats, as in main=first.txt main=second.txt, and it returns an empty set.
func labelsOfSingleArguments(records []*record) map[string]bool {
	pathsOf := map[string][][]string{} // by commit
	seen := map[*origin]bool{}
	for _, r := range records {
		if (r.origin.kind == singleFile || r.origin.kind == singleFolder) && !seen[r.origin] {
			seen[r.origin] = true
			pathsOf[r.Commit] = append(pathsOf[r.Commit], argumentLabels(r))
		}
	}
	labels := map[string]bool{}
	for _, paths := range pathsOf {
		for _, labelPath := range withoutCommonStart(paths) {
			labels[path.Join(labelPath...)] = true
		}
	}
	delete(labels, "")
	commitOf := map[string]string{} // by label
	for commit, paths := range pathsOf {
		for _, labelPath := range paths {
			label := longestSuffixIn(labels, labelPath)
			if other, seen := commitOf[label]; seen && other != commit && label != "" {
				return labels
			}
			commitOf[label] = commit
		}
	}
	return map[string]bool{}
}

// withoutCommonStart removes the leading elements that all paths share.
func withoutCommonStart(paths [][]string) [][]string {
	paths = slices.Clone(paths)
	for !slices.ContainsFunc(paths, func(p []string) bool { return len(p) == 0 || p[0] != paths[0][0] }) {
		for i := range paths {
			paths[i] = paths[i][1:]
		}
	}
	return paths
}

// withoutCommonEnd removes the trailing elements that all paths share, but leaves none empty.
func withoutCommonEnd(paths [][]string) [][]string {
	paths = slices.Clone(paths)
	for !slices.ContainsFunc(paths, func(p []string) bool { return len(p) < 2 || p[len(p)-1] != paths[0][len(paths[0])-1] }) {
		for i, p := range paths {
			paths[i] = p[:len(p)-1]
		}
	}
	return paths
}

// longestSuffixIn returns the longest end of a path that is one of the labels, or "".
func longestSuffixIn(labels map[string]bool, labelPath []string) string {
	for i := range labelPath {
		if suffix := path.Join(labelPath[i:]...); labels[suffix] {
			return suffix
		}
	}
	return ""
}

// coverage is the runs of an argument that covers several commits.
type coverage struct {
	origin *origin
	labels []string
	runsOf map[string][]*record // by commit
}

// labelHistories labels the histories and folders that measure the same metrics on the same
// commits, as one for each platform does. Those that continue each other stay without a label, and
// so do those whose paths differ only in dates and run numbers.
func labelHistories(records []*record) (labels map[*origin]string, warnings []string) {
	histories := coveragesOf(records)
	var parallel []*coverage
	var pooled []string
	for i, a := range histories {
		for _, b := range histories[:i] {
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
		warnings = append(warnings, fmt.Sprintf("%s have results for a few of the same commits, which are taken for repeats; "+
			"if they are of different machines or benchmarks, attribute each by itself", words.Some(pooled)))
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

// areParallel reports whether two histories that share some commits are series of their own. Two
// files that share one commit may be an archive and its sequel. A folder is often a few reruns
// of another, so folders must share most of their commits.
func areParallel(a, b *coverage, shared int) bool {
	if a.origin.kind == historyFile && b.origin.kind == historyFile {
		return shared > 1
	}
	return shared > 1 && 2*shared > max(len(a.runsOf), len(b.runsOf))
}

func coveragesOf(records []*record) (all []*coverage) {
	byOrigin := map[*origin]*coverage{}
	for _, r := range records {
		if r.origin.kind != historyFile && r.origin.kind != folderOfHashes {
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

// shortCommit gives the same string for the short and the whole form of a hash.
func shortCommit(commit string) string {
	if hashAtStart(commit) == commit && commit != "" {
		return commit[:7]
	}
	return commit
}

// commitsSharedWith counts the commits on which both histories have a value of the same metric.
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
