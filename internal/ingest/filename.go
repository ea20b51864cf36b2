package ingest

import (
	"path/filepath"
	"regexp"
	"strings"
)

// datePattern matches a date with an optional time, or the seconds since 1970.
const datePattern = `20\d\d-?[01]\d-?[0-3]\d(?:[-_T ]?\d\d[-:]?\d\d(?:[-:]?\d\d)?Z?)?|1[6-9]\d{8}`

var (
	leadingHash    = regexp.MustCompile(`^([0-9a-fA-F]{7,40})(?:[^0-9A-Za-z]|$)`)
	startsWithDate = regexp.MustCompile(`^(?:` + datePattern + `)(?:[-_. ]|$)`)
	extensions     = regexp.MustCompile(`(?i)(?:\.(?:txt|log|out|jsonl?|ndjson|[ct]sv|js|bench))?(?:\.gz)?$`)
	hexWord        = regexp.MustCompile(`(?i)(?:^|[-_. ])[0-9a-f]{7,40}`)
	// runMarks matches what differs between two runs of one benchmark: a date, or a word such as "run2".
	runMarks = regexp.MustCompile(`(?i)(?:^|[-_. ])(?:` + datePattern + `|(?:run|try|attempt|repeat|rerun|retry)[-_]?\d+|rerun|retry|again)([-_. ]|$)`)
)

// hashAtStart returns the hash, in lower case, that a name starts with, or "".
func hashAtStart(name string) string {
	if m := leadingHash.FindStringSubmatch(name); m != nil {
		return strings.ToLower(m[1])
	}
	return ""
}

// fileLabel returns the part of a file's name that says which benchmark it holds: the name without
// its extension, hashes, dates and run numbers.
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

// entryLabel is fileLabel for a name that starts with a hash. A bare number after the hash, as in
// 3f2a9c1-2.json, numbers a repeat, and gives the label "".
func entryLabel(name string) string {
	label := fileLabel(name, hashAtStart(name))
	if isNumber(label) {
		return ""
	}
	return label
}

// isNumber reports whether a label is empty or all digits.
func isNumber(label string) bool { return strings.Trim(label, "0123456789") == "" }

// pathLabels returns the fileLabel of each element of a path. Folders with an empty label are left
// out, but the last element is always included.
func pathLabels(path, commit string) []string {
	var labels []string
	folder, name := filepath.Split(filepath.Clean(path))
	for element := range strings.SplitSeq(filepath.ToSlash(folder), "/") {
		if label := fileLabel(element, commit); label != "" {
			labels = append(labels, label)
		}
	}
	return append(labels, fileLabel(name, commit))
}
