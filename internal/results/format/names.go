package format

import (
	"strconv"

	"github.com/perfprune/perfprune/internal/measure"
)

// Qualify appends details to a name, in brackets. They go last so that a glob for the name that
// the tool printed still matches.
func Qualify(name, details string) string {
	if details == "" {
		return name
	}
	return name + " (" + details + ")"
}

// Duplicates counts the benchmarks that share a key within one invocation of a tool. It is for
// tools that do not repeat a benchmark, where equal names are different benchmarks and must not be
// merged as repeats.
type Duplicates map[measure.Key]int

// Number counts m and returns it. If its key was seen before, it adds "#2", "#3" and so on to its
// parameters, and adds a warning to out. It does not add the metric to out.
func (d Duplicates) Number(out *Output, m measure.Metric) measure.Metric {
	key := m.Key()
	d[key]++
	m.Params = measure.JoinParams(m.Params, out.DuplicateLabel(m.Name, d[key]))
	return m
}

// DuplicateLabel returns "" for the first benchmark of a name, and "#n" for the nth. From the
// second on it also adds a warning, because the labels shift if the benchmarks' order changes.
func (o *Output) DuplicateLabel(name string, n int) string {
	if n < 2 {
		return ""
	}
	o.Warnf("several benchmarks are named %q, and only their order tells them apart; give each its own name", name)
	return "#" + strconv.Itoa(n)
}
