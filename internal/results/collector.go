package results

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
)

const maxWarnings = 20

// A collector gathers what the readers of the formats find in one file.
type collector struct {
	name     string
	formats  []string
	likely   bool       // the start looks like results, though no format has claimed them yet
	single   runBuilder // for the formats that hold one run
	history  []Run      // for those that hold many
	failed   []string   // the commits of a history that have no figure
	warnings []string
	withheld int
}

// claim records that the file holds this format, even if every benchmark in it failed.
func (c *collector) claim(format string) {
	if !slices.Contains(c.formats, format) {
		c.formats = append(c.formats, format)
	}
}

func (c *collector) claimed() bool { return len(c.formats) > 0 }

func (c *collector) warnf(format string, args ...any) {
	if len(c.warnings) == maxWarnings {
		c.withheld++
		return
	}
	if warning := c.name + ": " + fmt.Sprintf(format, args...); !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// gap reports a figure that is left out.
func (c *collector) gap(metric, why string) { c.warnf("%q is left out: %s", metric, why) }

func (c *collector) add(m Metric) { c.addTo(&c.single, m, "") }

// addTo adds m to a run. Metrics of one name and scope are repeats. The scope shows only if
// another metric has the same name.
func (c *collector) addTo(run *runBuilder, m Metric, scope string) {
	switch {
	case m.Name == "":
		c.warnf("a figure without a name is left out")
	case !arith.Finite(m.Value):
		c.gap(m.Name, "its value is missing, NaN or infinite")
	default:
		m.Params = cmp.Or(scope, m.Params)
		run.add(m)
	}
}

func (c *collector) file() *File {
	runs := c.history
	if run := c.single.finish(); len(run.Metrics) > 0 {
		runs = append(runs, run)
	}
	if c.withheld > 0 {
		c.warnings = append(c.warnings, fmt.Sprintf("%s: %d more warnings", c.name, c.withheld))
	}
	if len(runs) == 0 && len(c.warnings) == 0 {
		c.warnf("it holds no finished benchmark")
	}
	return &File{Format: strings.Join(c.formats, ", "), Runs: runs, Failed: c.failed, Warnings: c.warnings}
}

type scopedName struct{ name, scope string }

// A runBuilder merges repeats and keeps names distinct.
type runBuilder struct {
	commit  string
	index   map[measure.Key]int
	entries []runEntry
}

type runEntry struct {
	Metric
	repeats []float64 // the later values, in the unit of the first
}

func (b *runBuilder) add(m Metric) {
	if b.index == nil {
		b.index = map[measure.Key]int{}
	}
	// The first metric of a name is indexed without its unit, which spares the common case from parsing it.
	key := measure.Key{Suite: m.Suite, Name: m.Name, Params: m.Params}
	i, seen := b.index[key]
	if seen && measure.DimensionOf(m.Unit) != measure.DimensionOf(b.entries[i].Unit) {
		d := measure.DimensionOf(m.Unit)
		key.Unit = d.Of + "/" + d.Per
		i, seen = b.index[key]
	}
	if !seen {
		b.index[key] = len(b.entries)
		b.entries = append(b.entries, runEntry{Metric: m})
	} else if value, ok := Convert(m.Value, m.Unit, b.entries[i].Unit); ok {
		b.entries[i].repeats = append(b.entries[i].repeats, value)
	}
}

// reset starts another run in the same memory.
func (b *runBuilder) reset(commit string) {
	clear(b.index)
	b.commit, b.entries = commit, b.entries[:0]
}

func (b *runBuilder) finish() Run {
	run := Run{Commit: b.commit, Status: measure.Succeeded, Metrics: make([]Metric, len(b.entries))}
	for i, e := range b.entries {
		run.Metrics[i] = e.summary()
	}
	return run
}

func (e runEntry) summary() Metric {
	m := e.Metric
	if len(e.repeats) > 0 {
		m.Samples = append([]float64{m.Value}, e.repeats...)
		m.Value = arith.Median(m.Samples)
	}
	m.Samples = slices.DeleteFunc(m.Samples, func(v float64) bool { return !arith.Finite(v) })
	if len(m.Samples) > 1 {
		m.Count, m.Spread = len(m.Samples), 0
		return m
	}
	m.Samples, m.Count = nil, max(m.Count, 1)
	if m.Count == 1 || !arith.Finite(m.Spread) || m.Spread < 0 {
		m.Spread = 0
	}
	return m
}

// qualify appends to a name what sets it apart. It goes last so that a glob for the name that
// the tool printed still matches.
func qualify(name, qualifier string) string {
	if qualifier == "" {
		return name
	}
	return name + " (" + qualifier + ")"
}

// normalizeCommit puts a hash in lower case and leaves other revisions as they are.
func normalizeCommit(revision string) string {
	if history.LooksLikeHash(revision) {
		return strings.ToLower(revision)
	}
	return revision
}
