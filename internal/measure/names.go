package measure

import (
	"slices"
	"strings"
)

// ProcsParam starts the last parameter of a Go benchmark, the number of processors. It is printed
// the way Go prints it, as in BenchmarkParse-8.
const ProcsParam = "GOMAXPROCS="

const paramSeparator = "; "

// JoinParams builds a key's Params from parameters that are either "field=value" or plain text, and
// skips empty ones.
//
// The two forms differ in when Names prints them. Plain text is printed only for metrics of the
// same name that differ in it. If they differ in a field, that field is printed for every metric of
// their suite, so that all results of a parameter sweep show their setting.
func JoinParams(params ...string) string {
	joined := ""
	for _, param := range params {
		if joined != "" && param != "" {
			joined += paramSeparator
		}
		joined += param
	}
	return joined
}

// fieldOf returns the field of a "field=value" parameter, and "" for plain text.
func fieldOf(param string) string {
	if field, _, ok := strings.Cut(param, "="); ok {
		return field
	}
	return ""
}

// differingFields returns the field names of the parameters that are in one of a and b but not in
// both. A plain-text parameter has the field name "".
func differingFields(a, b string) []string {
	first, second := strings.Split(a, paramSeparator), strings.Split(b, paramSeparator)
	var fields []string
	for _, param := range slices.Concat(first, second) {
		if param != "" && slices.Contains(first, param) != slices.Contains(second, param) {
			fields = append(fields, fieldOf(param))
		}
	}
	return fields
}

// Names returns the name to print for each key in runs. Runs with the same Commit count as one.
//
// A name shows only what is needed to tell metrics apart: the suite if there are several, and the
// parameters or unit if one commit has metrics that differ in nothing else. So keys that never
// occur at the same commit can share a name. They are then one series whose machine or workload
// changed, as when a benchmark moves from 4 processors to 8.
func Names(runs []Run) map[Key]string {
	commits := keysByCommit(runs)
	shown := findAmbiguities(commits)
	names := map[Key]string{}
	for _, keys := range commits {
		for _, key := range keys {
			if _, named := names[key]; !named {
				names[key] = key.format(shown.partsOf(key))
			}
		}
	}
	separateCollisions(commits, names)
	return names
}

// Spellings returns the names by which a user may refer to the metric: with and without its suite
// and its parameters. Globs are matched against all of them, so that a glob keeps matching when new
// results make the printed name longer.
func (k Key) Spellings() []string {
	var spellings []string
	all := differingFields(k.Params, "")
	for _, parts := range []nameParts{{}, {fields: all}, {procs: true}, {fields: all, procs: true}} {
		spellings = append(spellings, k.format(parts))
		parts.suite = true
		spellings = append(spellings, k.format(parts))
	}
	slices.Sort(spellings)
	return slices.Compact(spellings)
}

// nameParts says which optional parts of a key are printed.
type nameParts struct {
	suite, procs, unit bool
	fields             []string // of the parameters
}

// format returns the printed name of a key, with the optional parts that are asked for.
func (k Key) format(parts nameParts) string {
	name := k.Name
	params, procs := k.splitParams()
	if parts.procs && procs != "" && procs != "1" {
		benchmark, _, _ := strings.Cut(name, " ")
		name = benchmark + "-" + procs + name[len(benchmark):]
	}
	if parts.suite && k.Suite != "" {
		name = k.Suite + "/" + name
	}
	var details []string
	for param := range strings.SplitSeq(params, paramSeparator) {
		if param != "" && slices.Contains(parts.fields, fieldOf(param)) {
			details = append(details, param)
		}
	}
	if parts.unit {
		details = append(details, strings.TrimSpace("in "+k.Unit))
	}
	if len(details) > 0 {
		name += " (" + strings.Join(details, " ") + ")"
	}
	return name
}

// splitParams separates a Go benchmark's number of processors from the other parameters.
func (k Key) splitParams() (params, procs string) {
	params, procs, _ = strings.Cut(k.Params, ProcsParam)
	return strings.TrimSuffix(params, paramSeparator), procs
}

// keysByCommit returns one list of keys for each commit. To save work, it leaves out a commit that
// has the same keys as the one before it, which in a long history is nearly every commit.
func keysByCommit(runs []Run) [][]Key {
	var order []string
	metrics := map[string][][]Metric{}
	for _, run := range runs {
		if metrics[run.Commit] == nil {
			order = append(order, run.Commit)
		}
		metrics[run.Commit] = append(metrics[run.Commit], run.Metrics)
	}
	var commits [][]Key
	var keys []Key
	for _, commit := range order {
		keys = keys[:0]
		for _, list := range metrics[commit] {
			for i := range list {
				keys = append(keys, list[i].Key())
			}
		}
		if len(commits) == 0 || !slices.Equal(keys, commits[len(commits)-1]) {
			commits = append(commits, slices.Clone(keys))
		}
	}
	return commits
}

// ambiguities records which optional parts of a key must be printed, because the bare name would
// stand for several metrics. Each map is indexed by the part of the key that those metrics share.
type ambiguities struct {
	suites   bool             // there is more than one suite
	fields   map[Key][]string // the parameters that differ: plain text by suite and name, fields by suite
	procs    map[Key]bool     // GOMAXPROCS differs, by suite and Go package
	bareUnit map[Key]string   // of several units that do not convert, the first, which is not printed
}

// findAmbiguities works out which parts of the keys must be printed so that no two metrics of one
// commit have the same name.
func findAmbiguities(commits [][]Key) ambiguities {
	a := ambiguities{fields: map[Key][]string{}, procs: map[Key]bool{}, bareUnit: map[Key]string{}}
	firstSuite := ""
	for _, keys := range commits {
		paramsSeen, procsSeen, unitSeen := map[Key]string{}, map[Key]string{}, map[Key]string{}
		for _, key := range keys {
			if firstSuite == "" {
				firstSuite = key.Suite
			}
			// A commit whose file names no suite continues the series of the only suite.
			a.suites = a.suites || key.Suite != keys[0].Suite || (key.Suite != "" && key.Suite != firstSuite)

			params, procs := key.splitParams()
			sameName := Key{Suite: key.Suite, Name: key.Name}
			firstParams := loadOrStore(paramsSeen, sameName, params)
			if firstParams != params {
				a.addFields(key, differingFields(firstParams, params))
			}
			if procs != "" {
				pkg := Key{Suite: key.Suite, Params: params}
				firstProcs := loadOrStore(procsSeen, pkg, procs)
				a.procs[pkg] = a.procs[pkg] || firstProcs != procs
			}
			firstUnit := loadOrStore(unitSeen, key.withoutUnit(), key.Unit)
			if !convertible(firstUnit, key.Unit) {
				loadOrStore(a.bareUnit, key.withoutUnit(), firstUnit)
			}
		}
	}
	return a
}

// addFields records fields that must be printed. A named field is printed throughout the key's suite;
// the unnamed field, "", only for keys of the same name.
func (a ambiguities) addFields(key Key, fields []string) {
	for _, field := range fields {
		group := Key{Suite: key.Suite}
		if field == "" {
			group.Name = key.Name
		}
		if !slices.Contains(a.fields[group], field) {
			a.fields[group] = append(a.fields[group], field)
		}
	}
}

// partsOf returns the optional parts that a key's name needs.
func (a ambiguities) partsOf(key Key) nameParts {
	params, _ := key.splitParams()
	bareUnit, severalUnits := a.bareUnit[key.withoutUnit()]
	return nameParts{
		suite:  a.suites,
		fields: slices.Concat(a.fields[Key{Suite: key.Suite}], a.fields[Key{Suite: key.Suite, Name: key.Name}]),
		procs:  a.procs[Key{Suite: key.Suite, Params: params}],
		unit:   severalUnits && !convertible(bareUnit, key.Unit),
	}
}

// separateCollisions appends an apostrophe to an entry of names if two different metrics of one
// commit got the same name by accident, as a metric named "a (x)" and a metric "a" with the
// parameter x do.
func separateCollisions(commits [][]Key, names map[Key]string) {
	inUse := make(map[string]bool, len(names))
	for _, name := range names {
		inUse[name] = true
	}
	for _, keys := range commits {
		owners := make(map[string]Key, len(keys))
		for _, key := range keys {
			owner := loadOrStore(owners, names[key], key)
			if owner.withoutUnit() == key.withoutUnit() && convertible(owner.Unit, key.Unit) {
				continue
			}
			for inUse[names[key]] {
				names[key] += "'"
			}
			inUse[names[key]] = true
		}
	}
}

func (k Key) withoutUnit() Key { return Key{Suite: k.Suite, Name: k.Name, Params: k.Params} }

func convertible(a, b string) bool { return a == b || DimensionOf(a) == DimensionOf(b) }

// loadOrStore returns the value that seen has for key. If it has none, it first stores the given
// one.
func loadOrStore[K comparable, V any](seen map[K]V, key K, value V) V {
	if first, ok := seen[key]; ok {
		return first
	}
	seen[key] = value
	return value
}
