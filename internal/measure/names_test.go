package measure

import (
	"slices"
	"strconv"
	"testing"
)

func TestNames(t *testing.T) {
	goKey := func(name, procs string) Key {
		return Key{Name: name, Params: JoinParams("example.com/p", ProcsParam+procs)}
	}
	for name, c := range map[string]struct {
		commits [][]Key
		want    []string
	}{
		"one suite is not shown": {[][]Key{{{Suite: "s", Name: "a"}}, {{Name: "a"}}}, []string{"a", "a"}},
		"several suites are shown, also on different commits": {
			[][]Key{{{Suite: "s", Name: "a"}}, {{Suite: "t", Name: "a"}}}, []string{"s/a", "t/a"},
		},
		"a suite beside none": {[][]Key{{{Name: "a"}, {Suite: "s", Name: "a"}}}, []string{"a", "s/a"}},
		"parameters that change between commits are one series": {
			[][]Key{{{Name: "a", Params: "rate=4"}}, {{Name: "a", Params: "rate=16"}}}, []string{"a", "a"},
		},
		"a run that lost a benchmark keeps its names": {
			[][]Key{{{Name: "a", Params: "n=1"}}, {{Name: "a", Params: "n=1"}, {Name: "a", Params: "n=2"}, {Name: "b", Params: "n=2"}}},
			[]string{"a (n=1)", "a (n=1)", "a (n=2)", "b (n=2)"},
		},
		"another machine": {[][]Key{{goKey("BenchmarkA (p)", "4")}, {goKey("BenchmarkA (p)", "8")}}, []string{"BenchmarkA (p)", "BenchmarkA (p)"}},
		"a choice of processors": {
			[][]Key{{goKey("BenchmarkA B/op (p)", "1"), goKey("BenchmarkA B/op (p)", "4"), goKey("BenchmarkB", "4")}},
			[]string{"BenchmarkA B/op (p)", "BenchmarkA-4 B/op (p)", "BenchmarkB-4"},
		},
		"only the parameters that differ": {
			[][]Key{{{Name: "a", Params: JoinParams("m=x", "n=1", "")}, {Name: "a", Params: JoinParams("m=x", "n=2", "#2")}}},
			[]string{"a (n=1)", "a (n=2 #2)"},
		},
		"units": {
			[][]Key{{{Name: "a", Unit: "ms"}, {Name: "a", Unit: "s"}, {Name: "a", Unit: "B"}}, {{Name: "a", Unit: "B"}}},
			[]string{"a", "a", "a (in B)", "a (in B)"},
		},
		"an accident": {
			[][]Key{{{Name: "a (x)"}, {Name: "a", Params: "x"}, {Name: "a", Params: "y"}, {Name: "b", Params: "y"}}},
			[]string{"a (x)", "a (x)'", "a (y)", "b"},
		},
	} {
		var runs []Run // one for each key, to show that a commit's runs are taken together
		for commit, keys := range c.commits {
			for _, k := range keys {
				runs = append(runs, Run{Commit: strconv.Itoa(commit), Metrics: []Metric{{Suite: k.Suite, Name: k.Name, Params: k.Params, Unit: k.Unit}}})
			}
		}
		names := Names(runs)
		var got []string
		for _, key := range slices.Concat(c.commits...) {
			got = append(got, names[key])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSpellings(t *testing.T) {
	got := Key{Suite: "s", Name: "a", Params: "n=1"}.Spellings()
	if want := []string{"a", "a (n=1)", "s/a", "s/a (n=1)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
