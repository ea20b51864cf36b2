package asv_test

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

var saved = []resulttest.Example{
	{
		Name: "arguments that differ only in their addresses",
		Input: `{"commit_hash": "", "params": {}, "requirements": {}, "results":
{"time_f": {"params": [["<lambda at 0x7f01>", "<lambda at 0x7f02>"]], "result": [1, 9]}}}`,
		Want:    []string{"time_f(<lambda>) = 1 s lower", "time_f(<lambda>) (#2) = 9 s lower"},
		Warning: "only their order",
	},
	{
		Name: "version 1",
		Input: `{"commit_hash": "aaaaaaa1", "params": {"machine": "ci-7", "cpu": "Quickchip", "python": "3.9"}, "requirements": {}, "results": {
"m.mem_list": 728, "m.time_bad": null, "m.TimeSuite.track_items": {"result": 3},
"m.time_sum": {"params": [["1", "2"]], "result": [0.5, NaN], "stats": [{"q_25": 1, "q_75": 2.349, "repeat": 10}, null]}}}`,
		Want: []string{
			"aaaaaaa1: m.TimeSuite.track_items = 3  unknown",
			"aaaaaaa1: m.mem_list = 728 B lower",
			"aaaaaaa1: m.time_sum(1) = 0.5 s lower n=10 sd=1",
		},
		Warning: `"m.time_bad" is left out: it failed`,
		Facts:   "cpu=Quickchip; python=3.9 |",
	},
	{
		Name: "version 2",
		Input: `{"commit_hash": "aaaaaaa1", "params": {}, "result_columns": ["result", "params", "samples"], "results": {
"m.peakmem_a": [[9]], "m.time_b": [[1, 2, 3, null], [["'x'", "<f at 0x7f01>"], ["1", "2"]], [[0.5, 1.5]]]}}`,
		Want: []string{
			"aaaaaaa1: m.peakmem_a = 9 B lower",
			"aaaaaaa1: m.time_b('x', 1) = 1 s lower [0.5 1.5]",
			"aaaaaaa1: m.time_b('x', 2) = 2 s lower",
			"aaaaaaa1: m.time_b(<f>, 1) = 3 s lower",
		},
		Warning: `"m.time_b(<f>, 2)" is left out`,
	},
	{
		Name:    "the build failed",
		Input:   `{"commit_hash": "aaaaaaa1", "params": {}, "result_columns": ["result", "params"], "results": {"m.time_a": [null, []]}}`,
		Want:    []string{"aaaaaaa1: failed"},
		Warning: "it failed",
	},
}

func TestSaved(t *testing.T) { resulttest.Check(t, "asv", saved) }

func TestFolder(t *testing.T) {
	result := func(commit, python, value string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(`{"commit_hash": "` + commit + `", "params": {"machine": "box", "python": "` + python + `"},
			"result_columns": ["result"], "results": {"m.track_speed": [[` + value + `]]}}`)}
	}
	folder := fstest.MapFS{
		"benchmarks.json":         {Data: []byte(`{"m.track_speed": {"unit": "rows/s"}, "version": 2}`)},
		"box/machine.json":        {Data: []byte(`{"machine": "box", "version": 1}`)},
		"box/aaaaaaa1-py3.8.json": result("aaaaaaa1", "3.8", "1"),
		"box/aaaaaaa1-py3.9.json": result("aaaaaaa1", "3.9", "2"),
		"box/bbbbbbb1-py3.9.json": result("bbbbbbb1", "3.9", "3"),
		"box/ccccccc1-py3.9.json": {Data: []byte(`{"commit_hash": "ccc`)},
	}
	f, err := results.ReadFolder("in.txt", folder)
	if err != nil {
		t.Fatal(err)
	}
	want := resulttest.Example{Warning: `"box/ccccccc1-py3.9.json" is damaged`, Want: []string{
		"aaaaaaa1: m.track_speed (python=3.8) = 1 rows/s higher",
		"aaaaaaa1: m.track_speed (python=3.9) = 2 rows/s higher",
		"bbbbbbb1: m.track_speed (python=3.9) = 3 rows/s higher",
	}}
	if problem := want.Mismatch(f); problem != "" {
		t.Error(problem)
	}

	machine, err := fs.Sub(folder, "box")
	if err != nil {
		t.Fatal(err)
	}
	if f, err := results.ReadFolder("box", machine); err != nil || len(f.Runs) != 2 {
		t.Errorf("one machine's folder: got %+v, %v", f, err)
	}
}

func FuzzASV(f *testing.F) { resulttest.Fuzz(f, saved) }
