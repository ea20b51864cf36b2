package app

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/results"
)

// resultFile is a measurement, and what tells its file from others of the same commit.
type resultFile struct {
	attribute.Measurement
	entry, inner string // the labels of the name that has the hash, and of the path below that
	inFolder     bool
}

var (
	extensions = regexp.MustCompile(`(?i)(?:\.(?:txt|log|out|jsonl?|ndjson|[ct]sv|js|bench))?(?:\.gz)?$`)
	// What differs between two runs of one benchmark: a date, a time, a word such as "run2".
	runMarks = regexp.MustCompile(`(?i)(?:^|[-_. ])(?:` + datePattern + `|(?:run|try|attempt|repeat|rerun|retry)[-_]?\d+|rerun|retry|again)([-_. ]|$)`)
	hexWord  = regexp.MustCompile(`(?i)(?:^|[-_. ])[0-9a-f]{7,40}`)

	startsWithDate = regexp.MustCompile(`^(?:` + datePattern + `)(?:[-_. ]|$)`)
)

// datePattern also takes the seconds since 1970.
const datePattern = `20\d\d-?[01]\d-?[0-3]\d(?:[-_T ]?\d\d[-:]?\d\d(?:[-:]?\d\d)?Z?)?|1[6-9]\d{8}`

// fileLabel returns the part of a file's name that says which benchmark it holds.
func fileLabel(name, commit string) string {
	name = hexWord.ReplaceAllStringFunc(extensions.ReplaceAllString(name, ""), func(word string) string {
		hex := strings.ToLower(strings.TrimLeft(word, "-_. "))
		if strings.HasPrefix(commit, hex[:7]) || strings.ContainsAny(hex, "abcdef") && strings.ContainsAny(hex, "0123456789") {
			return ""
		}
		return word
	})
	for runMarks.MatchString(name) {
		name = runMarks.ReplaceAllString(name, "$1")
	}
	return strings.Trim(name, "-_. ")
}

// entryLabel is fileLabel for a name that starts with a hash. A number after that counts the runs.
func entryLabel(name string) string {
	label := fileLabel(name, hashAtStart(name))
	if isCount(label) {
		return ""
	}
	return label
}

func isCount(label string) bool { return strings.Trim(label, "0123456789") == "" }

// nameMetrics puts before a file's metrics what tells it from other files of its commit, if any
// commit has several. It does so for all commits, since a name must not depend on which files
// a failed run left out.
func nameMetrics(files []resultFile) []attribute.Measurement {
	found := slices.DeleteFunc(slices.Clone(files), func(f resultFile) bool { return !f.inFolder || len(f.Metrics) == 0 })
	entry := ifItVaries(found, func(f resultFile) string { return f.entry })
	inner := ifItVaries(found, func(f resultFile) string { return f.inner })
	inUse := suitesNamedOneByOne(files)
	for _, f := range found {
		inUse[path.Join(entry(f), inner(f))] = true
	}
	measurements := make([]attribute.Measurement, len(files))
	for i, f := range files {
		prefix := f.entry // a file that was named by itself joins those of its name
		if f.inFolder {
			prefix = path.Join(entry(f), inner(f))
		}
		if inUse[prefix] && prefix != "" {
			f.Metrics = prefixed(prefix+"/", f.Metrics)
		}
		measurements[i] = f.Measurement
	}
	return measurements
}

// suitesNamedOneByOne returns the labels of the files that were named by themselves, if they stand
// for benchmarks rather than repeats: a commit has several, and one comes again at another commit.
func suitesNamedOneByOne(files []resultFile) map[string]bool {
	named := slices.DeleteFunc(slices.Clone(files), func(f resultFile) bool { return f.inFolder || len(f.Metrics) == 0 || isCount(f.entry) })
	label := ifItVaries(named, func(f resultFile) string { return f.entry })
	labels, commitOf, recurs := map[string]bool{}, map[string]string{}, false
	for _, f := range named {
		recurs = recurs || labels[label(f)] && commitOf[label(f)] != f.Commit
		labels[label(f)], commitOf[label(f)] = true, f.Commit
	}
	if !recurs {
		clear(labels)
	}
	return labels
}

// ifItVaries returns label if two files of one commit differ in it, and otherwise no label.
func ifItVaries(files []resultFile, label func(resultFile) string) func(resultFile) string {
	previous := map[string]string{}
	for _, f := range files {
		if other, seen := previous[f.Commit]; seen && other != label(f) {
			return label
		}
		previous[f.Commit] = label(f)
	}
	return func(resultFile) string { return "" }
}

func prefixed(prefix string, metrics []results.Metric) []results.Metric {
	metrics = slices.Clone(metrics)
	for i := range metrics {
		m := &metrics[i]
		if m.Name = prefix + m.Name; m.PartOf != "" {
			m.PartOf = prefix + m.PartOf
		}
	}
	return metrics
}
