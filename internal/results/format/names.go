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

// Duplicates numbers the benchmarks that share a name within one invocation of a tool that does not
// repeat its benchmarks. Only their order tells them apart.
type Duplicates map[measure.Key]int

// Number returns m, with "#2", "#3" and so on added to its parameters if its key was seen before.
func (p Duplicates) Number(out *Output, m measure.Metric) measure.Metric {
	key := m.Key()
	p[key]++
	m.Params = measure.JoinParams(m.Params, out.DuplicateLabel(m.Name, p[key]))
	return m
}

// DuplicateLabel returns the label of the nth benchmark of one name, which is empty for the first. It
// warns that the labels shift if the order changes.
func (o *Output) DuplicateLabel(name string, n int) string {
	if n < 2 {
		return ""
	}
	o.Warnf("several benchmarks are named %q, and only their order tells them apart; give each its own name", name)
	return "#" + strconv.Itoa(n)
}
