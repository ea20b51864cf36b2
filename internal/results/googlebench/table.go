package googlebench

import (
	"cmp"
	"math"
	"regexp"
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

	namedCounter = regexp.MustCompile(`\s([^\s=]+)=` + amount + `(?:\b|$)`)
	tabularCell  = regexp.MustCompile(`^` + amount + `$`)
	// Before version 1.5, the two standard rates had no names.
	oldByteRate = regexp.MustCompile(`\s(\d[\d.]*)([kMGT]?)(i?)B(/s)`)
	oldItemRate = regexp.MustCompile(`\s(\d[\d.]*)([kMGT]?)(i?) items(/s)`)

	prefixPowers = map[string]float64{"f": -5, "p": -4, "n": -3, "u": -2, "m": -1, "k": 1, "K": 1, "M": 2, "G": 3, "T": 4, "P": 5}
)

type tableReader struct {
	out      *format.Output
	started  bool
	running  string      // the program in the last "Running" line
	program  string      // the program that printed the table
	machine  [][2]string // the facts printed above the table
	counters []string    // the columns of --benchmark_counters_tabular
	rows     rows
}

func (r *tableReader) Line(text string) {
	if m := format.MatchAfter("Benchmark ", headerLine, text); m != nil {
		r.started, r.counters = true, strings.Fields(strings.TrimSuffix(m[1], "UserCounters..."))
	} else if program, ok := strings.CutPrefix(text, "Running "); ok && !strings.Contains(program, " ") {
		r.running = programName(program)
	} else if m := format.MatchAfter("Run on (", cpusLine, text); m != nil {
		r.program, r.machine = r.running, [][2]string{{"num_cpus", m[1]}}
	} else if m := format.MatchAfter("L", cacheLine, text); m != nil && r.machine != nil {
		r.machine = append(r.machine, [2]string{m[1] + " cache", m[2] + " KiB"})
	} else if r.started {
		r.tableLine(text)
	}
}

func (r *tableReader) tableLine(text string) {
	if m := format.MatchAround(": '", failureLine, text); m != nil {
		r.out.Claim(formatName)
		r.out.LeaveOut(m[1], "it failed or was skipped: "+strconv.Quote(m[2]))
	} else if m := format.MatchAround("s ", rowLine, text); m != nil {
		r.row(m)
	} else if m := format.MatchAround("  ", damagedRow, text); m != nil {
		r.out.LeaveOut(m[1], "its line is cut off")
	}
}

func (r *tableReader) row(m []string) {
	r.out.Claim(formatName)
	for _, fact := range r.machine {
		r.out.Run("").Machine(fact[0], fact[1])
	}
	r.machine = nil
	name, aggregate := splitAggregate(m[1])
	count := format.Int(m[6]) // in an aggregate's row, the iterations are the repetitions
	if aggregate != "" && aggregate != "mean" && r.rows.find(name, r.program) == nil && count > 0 {
		name, aggregate = m[1], "" // a benchmark that is named like a statistic
	}
	add := func(suffix, unit string, value float64) {
		r.rows.add(measure.Metric{Name: name + suffix, Params: r.program, Unit: unit, Value: value}, aggregate, count)
	}
	add("", m[3], format.Float(m[2]))
	add(" cpu_time", m[5], format.Float(m[4]))
	for _, c := range r.countersOf(m[7]) {
		if counterUnits[c.name] != "" && c.unit != "/s" && aggregate != "stddev" {
			r.out.LeaveOut(name+" "+c.name, "its line is cut off")
			continue
		}
		add(" "+c.name, cmp.Or(counterUnits[c.name], c.unit), c.value)
	}
}

type counter struct {
	name, unit string
	value      float64
}

// countersOf reads the part of a row that follows the iterations.
func (r *tableReader) countersOf(rest string) []counter {
	var counters []counter
	for i, cell := range strings.Fields(rest) {
		if m := tabularCell.FindStringSubmatch(cell); m != nil && i < len(r.counters) {
			counters = append(counters, newCounter(r.counters[i], m[1:]))
		}
	}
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

// newCounter takes the four submatches of amount.
func newCounter(name string, amount []string) counter {
	number, prefix, binary, unit := amount[0], amount[1], amount[2], amount[3]
	base := 1000.0
	if (binary != "" || name == "bytes_per_second") && prefixPowers[prefix] > 0 { // old versions print Gi as G
		base = 1024
	}
	return counter{name, unit, format.Float(number) * math.Pow(base, prefixPowers[prefix])}
}

func (r *tableReader) Finish() { r.rows.addTo(r.out) }
