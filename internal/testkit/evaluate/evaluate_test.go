package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	m := metric{steps: []int{10, 40, 70}, maybe: []int{90}}
	reports := []found{{at: 11, suspects: []int{10, 11}}, {at: 12}, {at: 45, suspects: []int{45}}, {at: 88}}
	want := score{hits: 1, false: 2, missed: 2, near: 2, named: 1, suspects: 3}
	if got := compare(m, reports, exactMargin); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEachScenarioKeepsItsAccuracy(t *testing.T) {
	e := evaluator{0.05, rand.New(rand.NewPCG(7, 0))}
	least := []float64{0.95, 0.95, 0.7, 0.6, 0.95, 0.7, 0.95, 0.9, 0.9}
	for i, s := range scenarios {
		var total score
		for range s.histories {
			result, err := e.score(t.Context(), s.generate(e.random), exactMargin)
			if err != nil {
				t.Fatal(err)
			}
			total.add(result)
		}
		if total.f1() < least[i] {
			t.Errorf("%s: F1 is %.2f (%+v)", s.name, total.f1(), total)
		}
	}
}

func TestFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	dataJS := func(n int) string {
		var entries []string
		for i := range n {
			entries = append(entries, fmt.Sprintf(`{"commit":{"id":"%04x%036d"},"tool":"cargo","benches":[`+
				`{"name":"steady","value":%d,"unit":"ns/iter"},{"name":"slowed","value":%d,"unit":"ns/iter"}]}`, i, 0, 1000+i*7%11, 1000+i*5%13+i/55*500))
		}
		return `window.BENCHMARK_DATA = {"entries":{"Suite":[` + strings.Join(entries, ",") + `]}}`
	}
	write("data.js", dataJS(60))
	write("short.js", dataJS(10))
	write("labels.csv", "file,metric,steps,maybe\ndata.js,steady,,\ndata.js,slowed,0037,\n")
	write("wrong.csv", "file,metric,steps,maybe\ndata.js,slowed,ffff,\n")
	for _, c := range []struct{ file, labels, want string }{
		{"data.js", "labels.csv", `planted in data.js +1.00 +2 +0 +0 (?s:.*)labelled, all files +1.00 +1 +0 +0`},
		{"data.js", "wrong.csv", "no commit ffff"},
		{"data.js", "data.js", "data.js"},
		{"short.js", "", "use a longer history"},
		{filepath.Join("no", "such.js"), "", "such.js"},
	} {
		var out strings.Builder
		if err := run(t.Context(), &out, options{1, 0.05, 0.15, c.labels, []string{c.file}}); err != nil {
			out.WriteString(err.Error())
		}
		if !regexp.MustCompile(c.want).MatchString(out.String()) {
			t.Errorf("%+v: got\n%s", c, &out)
		}
	}
}
