// Package aisbench reads AISBench's performance results: its two printed tables, the CSV and the
// JSON that hold the same, and the summary that vllm-ascend's nightly tests make of them. It may
// import format and the layers below results.
package aisbench

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "AISBench",
	NewLineReader:   func(out *format.Output) format.LineReader { return &tableReader{out: out} },
	Landmarks:       format.Patterns(`│ Performance Parameters `, `│ Common Metric `),
	NewObjectReader: format.EachObject(readJSON),
	JSONKeys:        []string{`Token Throughput"`, `"Benchmark Duration"`, `"pass_fail"`, `"vllm_ascend_version"`},
}

const formatName = "aisbench"

var (
	abbreviation = regexp.MustCompile(`\([A-Z]+\)$`)
	wordBoundary = regexp.MustCompile(`([a-z])([A-Z])`)
)

// snakeCase gives "Output Token Throughput", "OutputTokenThroughput" and
// "Output_Token_Throughput(OTT)" one spelling.
func snakeCase(label string) string {
	label = wordBoundary.ReplaceAllString(abbreviation.ReplaceAllString(label, ""), "${1}_$2")
	return strings.ToLower(strings.ReplaceAll(label, " ", "_"))
}

// A task is the benchmark of one model on one data set.
type task struct {
	out     *format.Output
	details string // always part of the metrics' names
	params  string
	metrics []measure.Metric
	failed  bool
}

// workloadFacts maps the figures that describe the load, and are not metrics, to names of facts.
var workloadFacts = map[string]string{
	"total_requests": "num_prompts", "success_requests": "successful_requests", "max_concurrency": "max_concurrency", "total_input_tokens": "total_input_tokens",
}

// addCommon reads one cell of the "Common Metric" table. A throughput or accuracy becomes a metric,
// and a request count or concurrency a workload fact. It warns of failed requests, and marks the
// task as failed if none succeeded. Other figures, such as durations, are ignored.
func (t *task) addCommon(label, stage, cell string) {
	number, _, _ := strings.Cut(cell, " ")
	switch key := snakeCase(label); {
	case key == "request_throughput":
		t.add(key, stage, "req/s", number)
	case strings.HasSuffix(key, "_throughput"):
		t.add(key, stage, "tok/s", number)
	case key == "accuracy":
		t.add(key, stage, "%", number)
	case key == "failed_requests" && format.Float(number) > 0:
		t.out.Warnf("%d requests failed, so the figures may mislead", format.Int(number))
	case workloadFacts[key] != "":
		t.out.Run("").AddWorkloadFact(workloadFacts[key], number)
		if key == "total_requests" || key == "max_concurrency" { // the settings that a sweep varies
			t.params = measure.JoinParams(t.params, workloadFacts[key]+"="+number)
		}
		t.failed = t.failed || key == "success_requests" && format.Float(number) == 0
	}
}

// addPerRequest reads one cell of the "Performance Parameters" table: a statistic over all
// requests. The metric is named as in vLLM, such as p99_ttft_ms. The minimum and the maximum are
// single events, and are not read.
func (t *task) addPerRequest(label, stage, statistic, cell string) {
	statistic = strings.Replace(strings.ToLower(statistic), "average", "mean", 1)
	if statistic != "mean" && statistic != "median" && !strings.HasPrefix(statistic, "p") {
		return
	}
	switch number, unit, _ := strings.Cut(cell, " "); {
	case unit == "ms":
		t.add(statistic+"_"+snakeCase(label)+"_ms", stage, "ms", number)
	case strings.HasSuffix(label, "Throughput"):
		t.add(statistic+"_"+snakeCase(label), stage, "tok/s", number)
	case !strings.HasSuffix(label, "Tokens"):
		t.out.WarnLeftOut(label, "its figures are not in ms")
	}
}

func (t *task) add(name, stage, unit, number string) {
	if stage == "total" {
		stage = ""
	}
	t.metrics = append(t.metrics, measure.Metric{
		Name: format.Qualify(name, strings.TrimSpace(t.details+" "+stage)),
		Unit: unit, Better: format.GuessDirection(name, unit), Value: format.Float(number),
	})
}

// addToOutput adds the task's metrics to the output. If the task failed, it warns and marks the run
// as failed instead.
func (t *task) addToOutput(duplicates format.Duplicates) {
	if t.failed {
		t.out.Warnf("a run is left out: no request succeeded")
		t.out.Run("").Fail()
		return
	}
	for _, m := range t.metrics {
		m.Params = t.params
		t.out.Add(duplicates.Number(t.out, m))
	}
}

func readJSON(out *format.Output, document format.Object) bool {
	switch {
	case document.Has("tasks") && (document.Has("vllm_ascend_version") || document.Has("pass_fail") && document["tasks"].First().Has("metrics")):
		readNightly(out, document)
	case document.Has("Output Token Throughput") || document.Has("Benchmark Duration") && document.Has("Total Requests"):
		readCommonMetrics(out, document)
	default:
		return false
	}
	out.Claim(formatName)
	return true
}

// readCommonMetrics reads AISBench's own JSON, which has a value for each stage or, in early
// versions, just one.
func readCommonMetrics(out *format.Output, document format.Object) {
	t := task{out: out}
	for _, label := range document.Keys() {
		stages := document[label].Object()
		if stages == nil {
			stages = format.Object{"total": document[label]}
		}
		for _, stage := range stages.Keys() {
			t.addCommon(label, stage, stages[stage].Text())
		}
	}
	t.addToOutput(format.Duplicates{})
}

// readNightly reads vllm-ascend's summary. A task without metrics marks the run as failed. The
// task's own "fail" status is ignored, because it is also set when a task is merely slower than its
// target.
func readNightly(out *format.Output, document format.Object) {
	run := out.Run("")
	run.AddMachineFact("hardware", document["hardware"].Text())
	run.AddMachineFact("vllm", document["vllm_version"].Text())
	run.AddWorkloadFact("model", document["model_name"].Text())
	run.AddWorkloadFact("dtype", document["dtype"].Text())
	duplicates := format.Duplicates{}
	for entry := range document["tasks"].Objects() {
		name, input, figures := entry["name"].Text(), entry["test_input"].Object(), entry["metrics"].Object()
		if len(figures) == 0 {
			out.WarnLeftOut(name, "it failed")
			run.Fail()
			continue
		}
		params := []string{"model=" + document["model_name"].Text()}
		for _, key := range input.Keys() {
			run.AddWorkloadFact(key, input[key].Text())
			params = append(params, key+"="+input[key].Text())
		}
		t := task{out: out, details: name, params: measure.JoinParams(params...)}
		for _, label := range figures.Keys() {
			t.addCommon(label, "total", figures[label].Text())
		}
		t.addToOutput(duplicates)
	}
}

var titleLine = regexp.MustCompile(`Performance Results of task:? \[?([^\s\]]+?)\]?:?$`)

type tableReader struct {
	out     *format.Output
	title   string
	columns []string // nil before the first table
	isCSV   bool
	current *task
}

// Line reads a printed or CSV table. A new title or table of parameters finishes the previous task.
func (r *tableReader) Line(text string) {
	if m := format.MatchIfContains("Performance Results of task", titleLine, text); m != nil {
		r.Finish()
		r.title = m[1]
		return
	}
	if r.columns == nil && !strings.Contains(text, "Performance Parameters") && !strings.Contains(text, "Common Metric") {
		return
	}
	cells := format.Cells(text)
	if cells == nil && (r.isCSV || strings.HasPrefix(text, "Performance Parameters,")) {
		cells, _ = textio.SplitRow(text, ',')
	}
	switch {
	case len(cells) < 2:
	case cells[0] == "Performance Parameters" || cells[0] == "Common Metric":
		// The table of common metrics continues the task of the other table.
		if r.current == nil || cells[0] == "Performance Parameters" || r.columns[0] == cells[0] {
			r.Finish()
			r.current = &task{out: r.out, params: r.title}
		}
		r.columns, r.isCSV = cells, format.Cells(text) == nil
	case r.current == nil:
	case len(cells) == len(r.columns) && (r.isCSV || strings.HasSuffix(text, "│") || strings.HasSuffix(text, "|")):
		r.row(textio.Row{Cells: cells})
	case strings.Contains(text, " ms") || strings.Contains(cells[0], "Throughput"):
		r.out.WarnLeftOut(cells[0], "its row is cut off")
	}
}

func (r *tableReader) row(row textio.Row) {
	label, stage := row.Cell(0), row.Cell(slices.Index(r.columns, "Stage"))
	if r.columns[0] == "Common Metric" {
		r.current.addCommon(label, stage, row.Cell(len(r.columns)-1))
		return
	}
	for i, statistic := range r.columns[1:] {
		r.current.addPerRequest(label, stage, statistic, row.Cell(i+1))
	}
}

// Finish adds the current task, if it has a number or has failed. Line calls it between tasks too.
func (r *tableReader) Finish() {
	if r.current != nil && (r.current.failed || slices.ContainsFunc(r.current.metrics, func(m measure.Metric) bool { return arith.Finite(m.Value) })) {
		r.out.Claim(formatName)
		r.current.addToOutput(format.Duplicates{})
	}
	r.current = nil
}
