package app

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/usage"
)

// addResults lets a history name its own commits, wherever it lies.
func (r *resultReader) addResults(place resultPlace, label string, inFolder bool, file *results.File) error {
	r.warnings = append(r.warnings, file.Warnings...)
	if place.commit != "" && len(file.Runs) <= 1 {
		var m attribute.Measurement
		if len(file.Runs) == 1 {
			m.Metrics = file.Runs[0].Metrics
		}
		r.add(place, label, inFolder, m)
		return nil
	}
	if place.named && !inFolder {
		return usage.Errorf("%s has the results of several commits; name it without %s=", place.path, place.commit)
	}
	for _, run := range file.Runs {
		if run.Commit == "" && place.commit == "" {
			return noCommit(place.path)
		}
		r.add(resultPlace{path: place.path, commit: cmp.Or(run.Commit, place.commit)}, "", false, attribute.Measurement{Metrics: run.Metrics})
	}
	return nil
}

func (r *resultReader) add(place resultPlace, label string, inFolder bool, m attribute.Measurement) {
	m.Commit, m.Named, m.File = place.commit, place.named, place.path
	label = strings.Join(strings.FieldsFunc(label, func(c rune) bool { return c == '/' }), "/")
	r.files = append(r.files, resultFile{m, label, inFolder})
}

var (
	extensions = regexp.MustCompile(`(?i)(?:\.(?:txt|log|out|jsonl?|ndjson|[ct]sv|js|bench))?(?:\.gz)?$`)
	// What differs between two runs of one benchmark: a date, a time, a hash, a word such as "run2".
	runMarks = regexp.MustCompile(`(?i)(?:^|[-_. ])(?:20\d\d-?[01]\d-?[0-3]\d(?:[-_T ]?\d\d[-:]?\d\d(?:[-:]?\d\d)?Z?)?|1\d{9}|[0-9a-f]{40}|` +
		`(?:run|try|attempt|repeat|rerun|retry)[-_]?\d+|rerun|retry|again)([-_. ]|$)`)
)

// fileLabel returns the part of a file's name that says which benchmark it holds.
func fileLabel(name string) string {
	name = extensions.ReplaceAllString(name, "")
	for runMarks.MatchString(name) {
		name = runMarks.ReplaceAllString(name, "$1")
	}
	return strings.Trim(name, "-_. ")
}

// entryLabel is fileLabel for a name that starts with a hash. A number after that counts the runs.
func entryLabel(name string) string {
	label := fileLabel(name[len(hashAtStart(name)):])
	if strings.Trim(label, "0123456789") == "" {
		return ""
	}
	return label
}

// nameMetrics puts a file's label before its metrics if any commit's folder has several
// benchmarks. It does so for all commits, since a name must not depend on which files a failed
// run left out.
func nameMetrics(files []resultFile) []attribute.Measurement {
	first, labels, several := map[string]string{}, map[string]bool{}, false
	for _, f := range files {
		if !f.inFolder || len(f.Metrics) == 0 {
			continue
		}
		if _, seen := first[f.Commit]; !seen {
			first[f.Commit] = f.label
		}
		labels[f.label], several = true, several || first[f.Commit] != f.label
	}
	measurements := make([]attribute.Measurement, len(files))
	for i, f := range files {
		if several && labels[f.label] && f.label != "" {
			f.Metrics = prefixed(f.label+"/", f.Metrics)
		}
		measurements[i] = f.Measurement
	}
	return measurements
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
