// Package llamabench reads llama.cpp's llama-bench: JSON, JSON Lines, CSV and the Markdown table.
// It may import format and the layers below results.
package llamabench

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "llama-bench",
	NewLineReader:   func(out *format.Output) format.LineReader { return &tableReader{tests: newTests(out)} },
	Landmarks:       format.Patterns(`\| model\s+\|\s+size \|`),
	NewObjectReader: func(out *format.Output) format.ObjectReader { return &jsonReader{newTests(out)} },
	JSONKeys:        []string{`"avg_ts"`, `"model_n_params"`},
}

// defaultRepetitions is assumed for a result that gives a deviation but no samples.
const defaultRepetitions = 5

// A test is one row of results. Its fields have the names of the JSON or of the table's columns.
type test struct {
	metric measure.Metric
	fields map[string]string
}

var (
	// All other fields are settings, of which every release of llama-bench adds more.
	notSettings = regexp.MustCompile(`^(?:build_|avg_|stddev_|samples_|model_|test|t/s$|params$|[cg]pu_info$|n_(?:prompt|gen|depth)$)`)

	machineFields  = strings.Fields("cpu_info gpu_info backends backend")
	workloadFields = strings.Fields("model n_batch n_ubatch n_threads threads n_gpu_layers ngl type_k type_v flash_attn fa")
)

type tests struct {
	out        *format.Output
	all        []test
	modelSizes map[string]string // by the file's name
}

func newTests(out *format.Output) tests { return tests{out: out, modelSizes: map[string]string{}} }

// add stores one result until Finish. The fields that are settings become its parameters.
func (t *tests) add(name string, rate, deviation float64, samples []float64, fields map[string]string) {
	t.out.Claim("llama-bench")
	var params []string
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if !notSettings.MatchString(field) {
			params = append(params, field+"="+fields[field])
		}
	}
	m := measure.Metric{Name: name, Params: measure.JoinParams(params...), Unit: "tok/s", Better: measure.Higher, Value: rate, Samples: samples}
	if deviation > 0 {
		m.Count, m.Spread = defaultRepetitions, deviation
	}
	t.all = append(t.all, test{m, fields})
}

// addRecord adds an object of the JSON or a row of the CSV, named as the table would name it.
func (t *tests) addRecord(fields map[string]string, samples []float64) {
	var parts []string
	for _, part := range [][2]string{{"pp", "n_prompt"}, {"tg", "n_gen"}} {
		if format.Int(fields[part[1]]) > 0 {
			parts = append(parts, part[0]+fields[part[1]])
		}
	}
	name := strings.Join(parts, "+")
	if format.Int(fields["n_depth"]) > 0 {
		name += " @ d" + fields["n_depth"]
	}
	fields["model"] = t.modelName(strings.ReplaceAll(fields["model_filename"], `\`, "/"), fields["model_size"])
	t.add(name, format.Float(fields["avg_ts"]), format.Float(fields["stddev_ts"]), samples, fields)
}

// modelName returns the base name of a model's file, because the folder differs between machines.
// It adds the parent folder if an earlier model had the same base name and another size, as with
// 7B/model.gguf and 13B/model.gguf.
func (t *tests) modelName(file, size string) string {
	name := path.Base(file)
	if first, seen := t.modelSizes[name]; seen && first != size {
		return path.Join(path.Base(path.Dir(file)), name)
	}
	t.modelSizes[name] = size
	return name
}

// Finish adds the stored results and their facts to the output. If they come from several builds of
// llama.cpp, each build's commit gets a run. A single build is not used as the commit, because
// llama.cpp is often only a dependency of the project being measured.
func (t *tests) Finish() {
	build := func(row test) string { return format.HashOrNone(row.fields["build_commit"]) }
	severalBuilds := slices.ContainsFunc(t.all, func(row test) bool { return build(row) != build(t.all[0]) })
	for _, row := range t.all {
		commit := ""
		if severalBuilds {
			commit = build(row)
		}
		run := t.out.Run(commit)
		for _, field := range machineFields {
			run.AddMachineFact(field, row.fields[field])
		}
		for _, field := range workloadFields {
			run.AddWorkloadFact(field, row.fields[field])
		}
		run.Add(row.metric)
	}
}

type jsonReader struct{ tests }

func (r *jsonReader) Object(o format.Object) (bool, error) {
	if !o.Has("avg_ts") || !o.Has("n_prompt") {
		return false, nil
	}
	fields := make(map[string]string, len(o))
	for key, value := range o {
		fields[key] = value.Text()
	}
	r.addRecord(fields, o["samples_ts"].Floats())
	return true, nil
}

var (
	rateCell  = regexp.MustCompile(`^([\d.]+)(?:\s*[^\d\s.]{1,3}\s*([\d.]+))?$`)
	buildLine = regexp.MustCompile(`^build: (\w+) \(\d+\)`)
	testName  = regexp.MustCompile(`^(?:pp|tg)\d`)
	oldName   = strings.NewReplacer("pp ", "pp", "tg ", "tg")
)

type tableReader struct {
	tests
	columns    []string // nil before the first table
	isCSV      bool
	tableStart int // the index in all of the first test whose build is not known yet
	duplicates format.Duplicates
}

func (r *tableReader) Line(text string) {
	if strings.HasPrefix(text, "build_commit,") && strings.Contains(text, ",avg_ts") {
		r.out.Claim("llama-bench") // a model that does not load leaves only the header
		r.columns, r.isCSV = strings.Split(text, ","), true
	} else if m := format.MatchIfPrefix("build: ", buildLine, text); m != nil {
		for _, row := range r.all[r.tableStart:] {
			row.fields["build_commit"] = m[1]
		}
		r.tableStart = len(r.all)
	} else if r.isCSV && strings.HasPrefix(text, `"`) {
		r.csvRow(text)
	} else if strings.HasPrefix(text, "|") {
		r.tableRow(format.Cells(text))
	}
}

func (r *tableReader) fieldsOf(cells []string) map[string]string {
	fields := make(map[string]string, len(cells))
	for i, cell := range cells {
		fields[r.columns[i]] = cell
	}
	return fields
}

func (r *tableReader) csvRow(text string) {
	cells, complete := textio.SplitRow(text, ',')
	if !complete || len(cells) != len(r.columns) {
		r.out.Warnf("a row that does not fit the header is left out")
		return
	}
	r.addRecord(r.fieldsOf(cells), nil)
}

// tableRow reads the header or a row of the Markdown table, and warns of a row that is damaged.
func (r *tableReader) tableRow(cells []string) {
	if slices.Contains(cells, "t/s") && slices.Contains(cells, "test") {
		r.columns, r.isCSV, r.duplicates = cells, false, format.Duplicates{}
		return
	}
	name := oldName.Replace(textio.Row{Cells: cells}.Cell(slices.Index(r.columns, "test")))
	isRow := testName.MatchString(name) || len(cells) == len(r.columns) && slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "±") })
	if !isRow || r.isCSV {
		return
	}
	if len(cells) != len(r.columns) {
		r.out.WarnLeftOut(name, "its row does not fit the header")
		return
	}
	fields := r.fieldsOf(cells)
	rate := rateCell.FindStringSubmatch(fields["t/s"])
	if rate == nil || rate[2] == "" && format.Decimals(rate[1]) < 2 {
		r.out.WarnLeftOut(name, "its rate is cut off or not a number")
		return
	}
	r.add(name, format.Float(rate[1]), format.Float(rate[2]), nil, fields)
	last := &r.all[len(r.all)-1]
	last.metric = r.duplicates.Number(r.out, last.metric)
}
