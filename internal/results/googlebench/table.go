package googlebench

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

const (
	header = `Benchmark\s+Time\s+CPU\s+Iterations(.*)`
	// amount matches a counter's value: a number, an SI or binary prefix, and a unit.
	amount = `(-?\d[\d.]*(?:e[+-]?\d+)?|-?nan|-?inf)([kKMGTPmunpf]?)(i?)(/s|s)?`
)

var (
	headerLine  = regexp.MustCompile("^" + header)
	rowLine     = regexp.MustCompile(`^(\S.*?)\s+(\d[\d.e+]*) ([num]?s)\s+(\d[\d.e+]*) ([num]?s)\s+(\d+)(\s.*)?$`)
	damagedRow  = regexp.MustCompile(`^(\S+)\s\s+\d[\d.]* [num]?s(?:\s+[\d.]+(?: [num]?s?)?)?$`)
	failureLine = regexp.MustCompile(`^(\S.*?)\s+(?:ERROR OCCURRED|SKIPPED): '(.*)'`)
	cpusLine    = regexp.MustCompile(`^Run on \((\d+) X `)
	cacheLine   = regexp.MustCompile(`^(L\d \w+) (\d+) ?K(?:iB)? \(x\d+\)$`)

	namedCounter = regexp.MustCompile(`\s((?:\pL[^\s=]* )*[^\s=]+)=` + amount + `(?:\b|$)`)
	word         = regexp.MustCompile(`\S+`)
	tabularCell  = regexp.MustCompile(`^` + amount + `$`)
	// Before version 1.5, the two standard rates had no names.
	oldByteRate = regexp.MustCompile(`\s(\d[\d.]*)([kMGT]?)(i?)B(/s)`)
	oldItemRate = regexp.MustCompile(`\s(\d[\d.]*)([kMGT]?)(i?) items(/s)`)

	prefixPowers = map[string]float64{"f": -5, "p": -4, "n": -3, "u": -2, "m": -1, "k": 1, "K": 1, "M": 2, "G": 3, "T": 4, "P": 5}
)

type tableReader struct {
	out     *format.Output
	running string      // the program in the last "Running" line
	program string      // the program that printed the table
	machine [][2]string // the facts printed above the table
	titles  string      // the header's columns of --benchmark_counters_tabular, with their spacing
	rows    rows
	latest  map[string]benchmark // by name, since the header
}

// A benchmark is what the rows of one name have shown so far. Repetitions have equal iteration
// counts and are followed by their statistics, so any other row with that name starts a different
// benchmark.
type benchmark struct {
	position, iterations int
	repetitions          int // known from the row of the mean
}

func (r *tableReader) Line(text string) {
	if m := format.MatchIfPrefix("Benchmark ", headerLine, text); m != nil {
		r.Finish() // a name that comes again is from another invocation, and so a repeat
		r.titles, r.latest = strings.TrimSuffix(m[1], "UserCounters..."), map[string]benchmark{}
	} else if program, ok := strings.CutPrefix(text, "Running "); ok && !strings.Contains(program, " ") {
		r.running = programName(program)
	} else if m := format.MatchIfPrefix("Run on (", cpusLine, text); m != nil {
		r.program, r.machine = r.running, [][2]string{{"num_cpus", m[1]}}
	} else if m := format.MatchIfPrefix("L", cacheLine, text); m != nil && r.machine != nil {
		r.machine = append(r.machine, [2]string{m[1] + " cache", m[2] + " KiB"})
	} else if r.latest != nil {
		r.tableLine(text)
	}
}

func (r *tableReader) tableLine(text string) {
	if m := format.MatchIfContains(": '", failureLine, text); m != nil {
		r.out.Claim(formatName)
		r.out.WarnLeftOut(m[1], "it failed or was skipped: "+strconv.Quote(m[2]))
	} else if m := format.MatchIfContains("s ", rowLine, text); m != nil {
		r.row(m)
	} else if m := format.MatchIfContains("  ", damagedRow, text); m != nil {
		r.out.WarnLeftOut(m[1], "its line is cut off")
	}
}

// row adds a row's time, CPU time and counters, and any facts about the machine that were printed
// before it.
func (r *tableReader) row(m []string) {
	r.out.Claim(formatName)
	for _, fact := range r.machine {
		r.out.Run("").AddMachineFact(fact[0], fact[1])
	}
	r.machine = nil
	count := format.Int(m[6]) // in an aggregate's row, the iterations are the repetitions
	name, aggregate := r.identify(m[1], count)
	params := measure.JoinParams(r.program, r.out.DuplicateLabel(name, r.latest[name].position))
	add := func(suffix, unit string, value float64) {
		r.rows.add(measure.Metric{Name: name + suffix, Params: params, Unit: unit, Value: value}, aggregate, count)
	}
	add("", m[3], format.Float(m[2]))
	add(" cpu_time", m[5], format.Float(m[4]))
	for _, c := range r.countersOf(m[7]) {
		if counterUnits[c.name] != "" && c.unit != "/s" && aggregate != "stddev" {
			r.out.WarnLeftOut(name+" "+c.name, "its line is cut off")
			continue
		}
		add(" "+c.name, cmp.Or(counterUnits[c.name], c.unit), c.value)
	}
}

// identify splits a row's printed name into the benchmark and its statistic, which is "" for a
// single repetition. It records in r.latest whether the row starts another benchmark of the same
// name.
func (r *tableReader) identify(printed string, count int) (name, aggregate string) {
	name, aggregate = printed, ""
	if i := strings.LastIndex(printed, "_"); i > 0 {
		base, suffix := printed[:i], printed[i+1:]
		if b, seen := r.latest[base]; suffix != "mean" && seen && (b.repetitions == count || count == 0) {
			return base, suffix // the median, the deviation or a statistic of the user's
		}
		if suffix == "mean" {
			name, aggregate = base, suffix
		}
	}
	b, seen := r.latest[name]
	if !seen || b.repetitions > 0 || aggregate == "" && b.iterations != count {
		b = benchmark{position: b.position + 1, iterations: count}
	}
	if aggregate != "" {
		b.repetitions = count
	}
	r.latest[name] = b
	return name, aggregate
}

type counter struct {
	name, unit string
	value      float64
}

// countersOf returns the user counters and rates in the part of a row that follows the iterations.
func (r *tableReader) countersOf(rest string) []counter {
	counters := r.tabularCounters(rest)
	for _, m := range namedCounter.FindAllStringSubmatch(rest, -1) {
		counters = append(counters, newCounter(m[1], m[2:]))
	}
	if m := oldByteRate.FindStringSubmatch(rest); m != nil && counters == nil {
		counters = append(counters, newCounter("bytes_per_second", m[1:]))
	}
	if m := oldItemRate.FindStringSubmatch(rest); m != nil {
		m[3] = "i" // those versions count items in powers of 1024 too
		counters = append(counters, newCounter("items_per_second", m[1:]))
	}
	return counters
}

// tabularCounters reads the cells under r.titles. A title can have spaces in it, but ends where its
// cell does. If the spacing is lost, each word is taken for a title.
func (r *tableReader) tabularCounters(rest string) []counter {
	var counters []counter
	titles := word.FindAllStringIndex(r.titles, -1)
	for _, cell := range word.FindAllStringIndex(rest, len(titles)) {
		m := tabularCell.FindStringSubmatch(rest[cell[0]:cell[1]])
		if m == nil || len(titles) == 0 {
			break
		}
		last := max(0, slices.IndexFunc(titles, func(title []int) bool { return title[1] == cell[1] }))
		name := r.titles[titles[0][0]:titles[last][1]]
		if strings.Contains(name, "  ") { // several titles
			last, name = 0, r.titles[titles[0][0]:titles[0][1]]
		}
		counters, titles = append(counters, newCounter(name, m[1:])), titles[last+1:]
	}
	return counters
}

// newCounter builds a counter from the four submatches of amount, and applies the SI or binary
// prefix.
func newCounter(name string, amount []string) counter {
	number, prefix, binary, unit := amount[0], amount[1], amount[2], amount[3]
	base := 1000.0
	if (binary != "" || name == "bytes_per_second") && prefixPowers[prefix] > 0 { // old versions print Gi as G
		base = 1024
	}
	return counter{name, unit, format.Float(number) * math.Pow(base, prefixPowers[prefix])}
}

func (r *tableReader) Finish() {
	r.rows.addTo(r.out)
	r.rows = rows{}
}
