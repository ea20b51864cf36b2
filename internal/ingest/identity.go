package ingest

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
)

// labelRecords decides which files hold repeats of one benchmark and which hold different
// benchmarks, and modifies the records accordingly. Metrics from different benchmarks get their
// file's label as a prefix of their suite, so that they are not merged. It also sets each run's
// benchmark, calls dropOnlySuite and ignoreAuxiliaryFiles, and returns warnings.
func labelRecords(records []record) (warnings []string) {
	dropOnlySuite(records)
	withResults := filter(records, func(r *record) bool { return r.content == hasResults })
	inFolders := filter(records, func(r *record) bool { return r.content == hasResults && r.origin.inFolder() })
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

	originLabels, warnings := labelParallelOrigins(withResults)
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
		if r.origin.isOneCommit() {
			prefix = longestSuffixIn(inUse, argumentLabels(r))
		}
		r.benchmark = path.Join(prefix, r.entry, r.inner)
		prefixSuites(r.Metrics, path.Join(prefix, ownLabel(r)))
	}
	ignoreAuxiliaryFiles(records)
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

// dropOnlySuite clears the suite of every metric if all results together name only one suite. A
// series from a data.js, which names its suite, can then be continued by a file that does not.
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

// prefixSuites changes the suite of each metric to "label/suite", in place. An empty label changes
// nothing.
func prefixSuites(metrics []measure.Metric, label string) {
	if label == "" {
		return
	}
	suite, prefixed := "", label // consecutive metrics mostly share a suite, so reuse the string
	for i := range metrics {
		if metrics[i].Suite != suite {
			suite = metrics[i].Suite
			prefixed = strings.TrimSuffix(label+"/"+suite, "/")
		}
		metrics[i].Suite = prefixed
	}
}

// variesWithinACommit reports whether two files of one commit differ in a label. If so the label is
// used for all commits, since a metric's name must not depend on which files a failed run left out.
func variesWithinACommit(records []*record, label func(*record) string) bool {
	previous := map[string]string{} // by commit
	for _, r := range records {
		if other, seen := previous[r.Commit]; seen && other != label(r) {
			return true
		}
		previous[r.Commit] = label(r)
	}
	return false
}

// argumentLabels returns the labels of the path in REV=PATH. It leaves out the last one if that is
// empty or a bare number, which only numbers a repeat.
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
		if r.origin.isOneCommit() && !seen[r.origin] {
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

// longestSuffixIn returns the longest suffix of labelPath, joined by slashes, that is in labels, or
// "".
func longestSuffixIn(labels map[string]bool, labelPath []string) string {
	for i := range labelPath {
		if suffix := path.Join(labelPath[i:]...); labels[suffix] {
			return suffix
		}
	}
	return ""
}
