package results

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/history"
)

// readPytest reads the file of pytest-benchmark's --benchmark-json or --benchmark-save.
func readPytest(c *collector, document object, benchmarks iter.Seq[object]) {
	c.claim("pytest-benchmark")
	if id := document.child("commit_info").text("id"); history.LooksLikeHash(id) {
		c.single.commit = normalizeCommit(id)
	}
	for b := range benchmarks {
		name, stats := cmp.Or(b.text("fullname"), b.text("name")), b.child("stats")
		m := Metric{
			Name: name, Unit: "s", Better: Lower,
			Value: stats.number("mean"), Count: stats.count("rounds"), Spread: stats.number("stddev"),
		}
		if data := stats.numbers("data"); len(data) >= m.Count && arith.Finite(mean(data)) {
			m.Samples = data
		}
		c.add(m)
	}
}

var (
	pytestHeader = regexp.MustCompile(`^Name \(time in (\S+)\)\s+(.+)`)
	pytestRatio  = regexp.MustCompile(` \((?:[\d.]+|>1000\.0|inf)\)`)
	pytestOPS    = regexp.MustCompile(` \(\w?ops/s\)`)
)

// pytestParser reads the table that pytest-benchmark prints.
type pytestParser struct {
	c       *collector
	unit    string
	columns []string // nil outside a table
	rules   int      // the lines of dashes since the header; the second ends the table
}

func (p *pytestParser) line(text string) {
	if m := matchAfter("Name (", pytestHeader, text); m != nil {
		p.unit, p.columns, p.rules = m[1], strings.Fields(pytestOPS.ReplaceAllString(m[2], "")), 0
		return
	}
	if strings.HasPrefix(text, "---") {
		p.rules++
	} else if p.rules == 1 && slices.Contains(p.columns, "Mean") {
		p.row(strings.Fields(pytestRatio.ReplaceAllString(text, "")))
	}
}

func (p *pytestParser) row(fields []string) {
	words := len(fields) - len(p.columns)
	cell := func(column string) string {
		if i := slices.Index(p.columns, column); i >= 0 && words > 0 {
			return strings.ReplaceAll(fields[words+i], ",", "")
		}
		return ""
	}
	if !arith.Finite(parseFloat(cell("Mean"))) {
		return
	}
	p.c.claim("pytest-benchmark")
	rounds, _ := strconv.Atoi(cell("Rounds"))
	p.c.add(Metric{
		Name: strings.Join(fields[:words], " "), Unit: "s", Better: Lower,
		Value: in("s", cell("Mean"), p.unit), Count: rounds, Spread: in("s", cell("StdDev"), p.unit),
	})
}

func (*pytestParser) finish() {}
