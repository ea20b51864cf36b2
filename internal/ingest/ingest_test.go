package ingest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/usage"
)

// Three commits, and what their runs may leave.
const (
	a, b, c = "aaaaaa1", "bbbbbb2", "cccccc3"

	result    = "BenchmarkParse-4 100 250 ns/op\n"
	traceback = "Traceback (most recent call last):\n  File \"bench.py\", line 1\nImportError: no module\n"
	cutOff    = `{"context": {}, "benchmarks": [{"name": "BM_a", "real_ti`
	prose     = "my benchmark took about four units\n"
	machine   = "driver=550\nimage=ci:3\n"
)

type files map[string]string

// enter writes the files in a new folder, and makes that the working folder.
func (f files) enter(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range f {
		if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func csvOf(metric string, commits ...string) string {
	text := "commit,metric,value,unit\n"
	for _, commit := range commits {
		text += commit + "," + metric + ",5,ms\n"
	}
	return text
}

func dataJSOf(commits ...string) string {
	var runs []string
	for _, commit := range commits {
		runs = append(runs, fmt.Sprintf(`{"commit": {"id": %q}, "benches": [{"name": "BenchmarkParse", "unit": "ns/op", "value": 5}]}`, commit))
	}
	return `window.BENCHMARK_DATA = {"entries": {"Benchmark": [` + strings.Join(runs, ",") + `]}}`
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// seriesOf returns each printed name with the first letters of its runs' commits, as in "x: a a b".
func seriesOf(read *Results) (series []string) {
	runsOf := map[string][]*Run{}
	for i, run := range read.Runs {
		runsOf[run.Commit] = append(runsOf[run.Commit], &read.Runs[i])
	}
	names, commits := Names(slices.Collect(maps.Values(runsOf))), map[string][]string{}
	for _, run := range read.Runs {
		for _, m := range run.Metrics {
			commits[names[m.Key()]] = append(commits[names[m.Key()]], run.Commit[:1])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(commits)) {
		slices.Sort(commits[name])
		series = append(series, name+": "+strings.Join(commits[name], " "))
	}
	return series
}

func TestWhichFilesHoldRepeats(t *testing.T) {
	for name, test := range map[string]struct {
		files     files
		arguments string
		want      []string
		warning   string
	}{
		"a history for each platform": {
			files: files{"dev/linux/data.js": dataJSOf(a, b, c), "dev/mac/data.js": dataJSOf(b, c)}, arguments: "dev/linux/data.js dev/mac/data.js",
			want: []string{"linux/BenchmarkParse: a b c", "mac/BenchmarkParse: b c"},
		},
		"a new result joins its platform": {
			files:     files{"linux/data.js": dataJSOf(a, b), "mac/data.js": dataJSOf(a, b), "mac.txt": result},
			arguments: "linux/data.js mac/data.js c=mac.txt", want: []string{"linux/BenchmarkParse: a b", "mac/BenchmarkParse: a b c"},
		},
		"histories of other metrics": {
			files: files{"cpu.csv": csvOf("x", a, b), "disk.csv": csvOf("y", a, b)}, arguments: "cpu.csv disk.csv", want: []string{"x: a b", "y: a b"},
		},
		"an archive and its sequel": {
			files: files{"old.csv": csvOf("x", "1", "2", a, b), "new.csv": csvOf("x", a, b, c, "d")}, arguments: "old.csv new.csv",
			want: []string{"x: 1 2 a a b b c d"}, warning: "treated as repeats",
		},
		"a history run twice": {
			files: files{"x-run1.csv": csvOf("x", a, b), "x-run2.csv": csvOf("x", a, b)}, arguments: "x-run1.csv x-run2.csv", want: []string{"x: a a b b"},
		},
		"a history and one more result": {
			files: files{"data.js": dataJSOf(a, b), "new.txt": result}, arguments: "data.js " + b + "=new.txt", want: []string{"BenchmarkParse: a b b"},
		},
		"a folder for each platform": {
			files: files{"arm/" + a: result, "arm/" + b: result, "x86/" + a: result, "x86/" + b: result}, arguments: "arm x86/" + a + " x86/" + b,
			want: []string{"arm/BenchmarkParse: a b", "x86/BenchmarkParse: a b"},
		},
		"a folder of a few reruns": {
			files: files{"all/" + a: result, "all/" + b: result, "more/" + b: result, "more/" + c: result}, arguments: "all more",
			want: []string{"BenchmarkParse: a b b c"}, warning: "treated as repeats",
		},
		"benchmarks in folders of their own": {
			files: files{"one/" + a + "-small": result, "two/" + a + "-large": result}, arguments: "one two",
			want: []string{"large/BenchmarkParse: a", "small/BenchmarkParse: a"},
		},
		"files in a commit's folder": {
			files: files{"r/" + a + "/small-run1.txt": result, "r/" + a + "/large.txt": result, "r/" + b + "/small-2025-01-02.txt": result}, arguments: "r",
			want: []string{"large/BenchmarkParse: a", "small/BenchmarkParse: a b"},
		},
		"files named once each": {
			files: files{"first": result, "second": result, "third": result}, arguments: "a=first a=second b=third", want: []string{"BenchmarkParse: a a b"},
		},
		"files named with their platform's folder": {
			files:     files{"old/arm/out": result, "old/x86/out": result, "new/arm/out": result},
			arguments: "a=old/arm/out a=old/x86/out b=new/arm/out", want: []string{"arm/out/BenchmarkParse: a b", "x86/out/BenchmarkParse: a"},
		},
		"a file named twice": {files: files{"f": result}, arguments: "a=f a=./f", want: []string{"BenchmarkParse: a"}},
		"files that name their own commits": {
			files:     files{"saved/linux/0001.txt": "commit: " + a + "\n" + result, "saved/linux/0002.txt": "commit: " + b + "\n" + result, "saved/notes": prose},
			arguments: "saved", want: []string{"BenchmarkParse: a b"}, warning: "ignored saved/notes",
		},
		"a file filed under another commit": {
			files: files{"r/" + a: "commit: " + b + "\n" + result}, arguments: "r", want: []string{"BenchmarkParse: a"}, warning: "names commit " + b,
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.files.enter(t)
			read, err := Read(t.Context(), OpenFile, strings.Fields(test.arguments))
			if err != nil {
				t.Fatal(err)
			}
			check(t, "series", seriesOf(read), test.want)
			if warnings := strings.Join(read.Warnings, "\n"); !strings.Contains(warnings, test.warning) || test.warning == "" && warnings != "" {
				t.Errorf("got warnings %q, want %q", warnings, test.warning)
			}
		})
	}
}

func TestWhichCommitsAreMeasured(t *testing.T) {
	for name, test := range map[string]struct {
		files files
		want  []string
	}{
		"results and an unknown format":    {files{a: result, b: prose}, []string{a, b}},
		"a crash, cut-off JSON, nothing":   {files{a: traceback, b: cutOff, c: ""}, nil},
		"a long log of a failed build":     {files{a: strings.Repeat("compiling\n", 20000) + "FAIL\texample.com/p [build failed]\n"}, nil},
		"results before a failure":         {files{a: result + "--- FAIL: BenchmarkOther\nFAIL\n"}, nil},
		"cut-off JSON and its log":         {files{a + ".json": cutOff, a + ".log": prose, b + ".txt": traceback, b + "-2.txt": prose}, []string{b}},
		"only a snapshot":                  {files{a + "/env.txt": machine}, nil},
		"a retry that succeeded":           {files{a + ".txt": traceback, a + "-2.txt": result, b + "/x-run1": cutOff, b + "/x-run2": result}, []string{a, b}},
		"one of two benchmarks crashed":    {files{a + "/x": result, a + "/y": result, b + "/x": result, b + "/y": "", c + "/x": result, c + "/z": cutOff}, []string{a}},
		"logs that always lie beside them": {files{a + "/x": result, a + "/server": traceback, b + "/x": result, b + "/server": traceback, b + "/stderr": ""}, []string{a, b}},
		"no entry":                         {files{"notes.md": prose}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			test.files.enter(t)
			measured, err := ReadMeasured(t.Context(), OpenFile, ".", time.Now())
			if err != nil {
				t.Fatal(err)
			}
			check(t, "commits", measured.Hashes, test.want)
		})
	}
}

func TestLinksThatLoopAreReadOnce(t *testing.T) {
	files{"r/" + a + "/out.txt": result, "r/" + b + "/out.txt": result}.enter(t)
	for name, target := range map[string]string{"self": ".", "again": ".", "up": "..", "top": "/", "broken": "broken"} {
		if err := os.Symlink(target, filepath.Join("r", a, name)); err != nil {
			t.Skip(err)
		}
	}
	read, err := Read(t.Context(), OpenFile, []string{"r"})
	if err != nil {
		t.Fatal(err)
	}
	check(t, "series", seriesOf(read), []string{"BenchmarkParse: a b"})
}

func TestBadArguments(t *testing.T) {
	files{"out.txt": result, "notes/prose": prose, "both.csv": csvOf("x", a, b), "crash": traceback}.enter(t)
	for argument, want := range map[string]string{
		"out.txt": "write REV=out.txt", "a=notes/prose": "CSV", "a=both.csv": "name it without a=", "notes": "no name in notes starts with a commit hash",
		"=out.txt": "needs a revision", "a=otu.txt": "did you mean out.txt", "crash": "the run failed",
	} {
		if _, err := Read(t.Context(), OpenFile, []string{argument}); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a usage error that says %q", argument, err, want)
		}
	}
}

const criterionEstimates = `{"mean": {"point_estimate": 250.0, "standard_error": 1.0}, "median": {"point_estimate": 250.0}, "std_dev": {"point_estimate": 3.0}}`

func TestAToolsFolderHidesNoFileBesideIt(t *testing.T) {
	files{"r/" + a + "/criterion/parse/new/estimates.json": criterionEstimates, "r/" + a + "/go.txt": result}.enter(t)
	read, err := Read(t.Context(), OpenFile, []string{"r"})
	if err != nil {
		t.Fatal(err)
	}
	check(t, "series", seriesOf(read), []string{"criterion/parse: a", "go/BenchmarkParse: a"})
}

func TestOutputOfARun(t *testing.T) {
	for name, test := range map[string]struct {
		files  files
		status measure.Status
		want   []string // each metric's suite and count
	}{
		"nothing":                      {files{"stdout": ""}, measure.Skipped, nil},
		"only noise":                   {files{"stdout": prose}, measure.Unreadable, nil},
		"a crash":                      {files{"stdout": traceback}, measure.Failed, nil},
		"results before a failure":     {files{"stdout": result + "--- FAIL: BenchmarkOther\nFAIL\n"}, measure.Failed, []string{" 1"}},
		"one file":                     {files{"stdout": traceback, "out/small-" + a + ".txt": result}, measure.Succeeded, []string{"small 1"}},
		"repeats, and standard output": {files{"stdout": result, "out/small-run1": result, "out/small-run2": result}, measure.Succeeded, []string{" 1", "small 2"}},
	} {
		t.Run(name, func(t *testing.T) {
			test.files.enter(t)
			run, _, err := Output(t.Context(), a, "stdout", "out")
			var got []string
			for _, m := range run.Metrics {
				got = append(got, fmt.Sprint(m.Suite, " ", m.Count))
			}
			check(t, "status, metrics and error", []any{run.Status, got, err}, []any{test.status, test.want, nil})
		})
	}
}

func TestOutputKeepsTheLastingFactsOfASnapshot(t *testing.T) {
	files{"stdout": "cpu: Quickchip\n" + result, "out/env": machine + "run_id=17\n", "out/pip": "numpy==2.1\nown==0.3+g" + a + "\n"}.enter(t)
	run, _, err := Output(t.Context(), a, "stdout", "out")
	if err != nil {
		t.Fatal(err)
	}
	maps.DeleteFunc(run.Machine, func(name, _ string) bool { return strings.EqualFold(name, "GOMAXPROCS") })
	check(t, "machine", run.Machine, measure.Facts{"cpu": "Quickchip", "driver": "550", "image": "ci:3", "package numpy": "2.1", "packages": "2"})
}
