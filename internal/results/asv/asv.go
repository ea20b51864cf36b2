// Package asv reads airspeed velocity's result files, in versions 1 and 2 of their format, and its
// results folder. It may import format and the layers below results.
package asv

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "asv",
	NewObjectReader: format.EachObject(func(out *format.Output, o format.Object) bool { return readResults(out, o, nil) }),
	JSONKeys:        []string{`"result_columns"`, `"requirements"`, `"env_name"`, `"q_25"`},
	ReadFolder:      readFolder,
}

// readFolder reads the results folder, which has benchmarks.json and a folder for each machine, or
// one machine's folder, which has machine.json and a file for each commit and environment.
func readFolder(out *format.Output, folder format.Folder) error {
	machines := []string{"machine.json"}
	if _, err := fs.Stat(folder, "benchmarks.json"); err == nil {
		machines, _ = fs.Glob(folder, "*/machine.json") // fails only for a bad pattern
	}
	for _, machine := range machines {
		description, err := folder.ReadObject(machine)
		if err != nil {
			return err
		}
		if description.Has("machine") && description.Has("version") {
			if err := readMachine(out, folder, path.Dir(machine)); err != nil {
				return err
			}
		}
	}
	return nil
}

// readMachine reads the result files in one machine's folder, and warns of other JSON files there.
func readMachine(out *format.Output, folder format.Folder, dir string) error {
	benchmarks, err := folder.ReadObject("benchmarks.json")
	if err != nil {
		return err
	}
	units := map[string]string{}
	for name, benchmark := range benchmarks {
		units[name] = benchmark.Object()["unit"].Text()
	}
	files, err := fs.ReadDir(folder, dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if file.Name() == "machine.json" || path.Ext(file.Name()) != ".json" {
			continue
		}
		o, err := folder.ReadObject(path.Join(dir, file.Name()))
		if err != nil {
			return err
		}
		if o != nil && !readResults(out, o, units) {
			out.Warnf("%q holds no results of asv, and is left out", path.Join(dir, file.Name()))
		}
	}
	return nil
}

// readResults reads the file of one commit, machine and environment, and reports whether the
// document is such a file. Units has the unit of each benchmark from benchmarks.json, and may be
// nil.
func readResults(out *format.Output, document format.Object, units map[string]string) bool {
	if !document.Has("commit_hash") || !document.Has("results") || !document.Has("params") {
		return false
	}
	out.Claim("asv")
	run := out.Run(format.HashOrNone(document["commit_hash"].Text()))
	params := describeEnvironment(run, document)
	var columns []string
	for _, column := range document["result_columns"].Array() {
		columns = append(columns, column.Text())
	}
	benchmarks := document["results"].Object()
	for _, name := range benchmarks.Keys() {
		b := version1(benchmarks[name])
		if columns != nil {
			b = version2(columns, benchmarks[name])
		}
		unit := unitOf(name, units[name])
		template := measure.Metric{Name: name, Params: params, Unit: unit, Better: format.GuessDirection(name[strings.LastIndex(name, ".")+1:], unit)}
		b.addTo(out, run, template)
	}
	return true
}

// describeEnvironment adds the machine's facts to the run. It returns the parameters that tell this
// file from the others of its commit: the machine's name, the Python version and the pinned
// packages.
func describeEnvironment(run format.Run, document format.Object) string {
	var params []string
	for _, key := range []string{"params", "env_vars"} {
		values := document[key].Object()
		for _, name := range values.Keys() {
			value := values[name].Text()
			if name != "machine" { // a host name
				run.AddMachineFact(name, value)
			}
			if value != "" && !slices.Contains([]string{"arch", "cpu", "num_cpu", "os", "ram"}, name) {
				params = append(params, name+"="+value)
			}
		}
	}
	if kind, _, found := strings.Cut(document["env_name"].Text(), "-"); found {
		params = append(params, "env="+kind)
	}
	return measure.JoinParams(params...)
}

var (
	timeBenchmark   = regexp.MustCompile(`(?:^|\.)(?:time(?:raw)?_|Time(?:raw)?[A-Z_])\w*$`)
	memoryBenchmark = regexp.MustCompile(`(?:^|\.)(?:(?:peak)?mem_|(?:Peak)?Mem[A-Z_])\w*$`)
	objectAddress   = regexp.MustCompile(` at 0x[0-9a-fA-F]+`)
)

// unitOf returns a benchmark's unit from the prefix of its function's name, such as time_ or mem_,
// as asv does. Only a track_ benchmark uses the declared unit, where asv's default, "unit", means
// none.
func unitOf(name, declared string) string {
	switch {
	case timeBenchmark.MatchString(name):
		return "s"
	case memoryBenchmark.MatchString(name):
		return "B"
	case declared == "unit":
		return ""
	}
	return declared
}

// A benchmark has one result for each combination of its parameters. The slices are parallel, and
// all but results may be short.
type benchmark struct {
	params           format.Value // a list of values for each parameter
	results, samples []format.Value
	q25, q75         []float64
	sampleCounts     []int
}

// version1 reads a benchmark in version 1 of the format: a bare number, or an object with "result"
// and optionally "params", "stats" and "samples".
func version1(v format.Value) benchmark {
	o := v.Object()
	if o == nil {
		return benchmark{results: asList(v)}
	}
	b := benchmark{params: o["params"], results: asList(o["result"]), samples: o["samples"].Array()}
	for _, element := range asList(o["stats"]) {
		stats := element.Object()
		b.q25, b.q75 = append(b.q25, stats["q_25"].Float()), append(b.q75, stats["q_75"].Float())
		b.sampleCounts = append(b.sampleCounts, cmp.Or(stats["repeat"].Int(), stats["n"].Int()))
	}
	return b
}

// version2 reads a benchmark in version 2 of the format: a row of values for the given columns,
// without the trailing ones that are null.
func version2(columns []string, v format.Value) benchmark {
	row := format.Object{}
	for i, value := range v.Array() {
		if i < len(columns) {
			row[columns[i]] = value
		}
	}
	b := benchmark{
		params: row["params"], results: asList(row["result"]), samples: row["samples"].Array(),
		q25: row["stats_q_25"].Floats(), q75: row["stats_q_75"].Floats(),
	}
	for _, count := range row["stats_repeat"].Array() {
		b.sampleCounts = append(b.sampleCounts, count.Int())
	}
	return b
}

// asList returns the elements of an array, or any other value as a list of one.
func asList(v format.Value) []format.Value {
	if list := v.Array(); list != nil {
		return list
	}
	return []format.Value{v}
}

// normalIQR is the interquartile range of a normal distribution, in standard deviations.
const normalIQR = 1.349

// addTo adds a metric to the run for each combination of parameters. A null result has failed, and
// is left out with a warning. A NaN was skipped on purpose, and is left out silently.
func (b benchmark) addTo(out *format.Output, run format.Run, template measure.Metric) {
	var params [][]format.Value
	for _, values := range b.params.Array() {
		params = append(params, values.Array())
	}
	duplicates := format.Duplicates{} // arguments such as two lambdas print alike
	for i, result := range b.results {
		m := template
		m.Name += combination(params, i, len(b.results))
		m = duplicates.Number(out, m)
		if result.IsNull() {
			out.WarnLeftOut(m.Name, "it failed")
			continue
		} else if result.Text() == "NaN" { // skipped on purpose
			continue
		}
		m.Value, m.Samples = result.Float(), at(b.samples, i).Floats()
		m.Count, m.Spread = at(b.sampleCounts, i), (at(b.q75, i)-at(b.q25, i))/normalIQR
		run.Add(m)
	}
}

// combination returns the suffix for the name of result i: its arguments, as in "(a, b)", where the
// last parameter varies fastest. If the parameters do not match the number of results, it is a
// number such as " #2", or "" for a single result.
func combination(params [][]format.Value, i, results int) string {
	total := 1
	for _, values := range params {
		total = min(total*len(values), results+1)
	}
	if len(params) == 0 || total != results {
		if results == 1 {
			return ""
		}
		return " #" + strconv.Itoa(i+1)
	}
	arguments := make([]string, len(params))
	for p, values := range slices.Backward(params) {
		arguments[p] = objectAddress.ReplaceAllString(values[i%len(values)].Text(), "")
		i /= len(values)
	}
	return "(" + strings.Join(arguments, ", ") + ")"
}

// at returns an element, or the zero value past the end.
func at[T any](list []T, i int) (element T) {
	if i < len(list) {
		return list[i]
	}
	return element
}
