package jmh

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
)

// Versions before 1.0 title the columns "Samples" and "Score error", and have no ± between the figures.
const header = `Benchmark\s+((?:\(\S+\)\s+)*)Mode\s+(?:Cnt|Samples)\s+Score\s+(?:Error|Score error)\s+Units$`

var (
	headerLine = regexp.MustCompile("^" + header)
	rowLine    = regexp.MustCompile(`^(\S+)\s+(.*?)\s*\b(thrpt|avgt|sample|ss)\s+(?:(\d+)\s+)?(\d+[.,]\d+|≈ \S+|NaN)\s+(?:(?:\S{1,3}\s+)?(\S+)\s+)?([^\s\d±]\S*)$`)
	rowStart   = regexp.MustCompile(`^(\S+)\s.*\s(?:thrpt|avgt|sample|ss)\s+\d`)
	csvHeader  = regexp.MustCompile(`^"?Benchmark"?([,;\t])"?Mode"?[,;\t]"?Threads\b`)
	modes      = []string{"thrpt", "avgt", "sample", "ss"}
)

// tableReader reads the printed table and the CSV. It takes rows up to the end of the log, because
// other output can come between them.
type tableReader struct {
	out       *format.Output
	inTable   bool
	params    []string // the table's parameter columns
	columns   []string // the CSV's columns
	separator byte
	jdk       string
}

func (r *tableReader) Line(text string) {
	if m := format.MatchAfter("Benchmark ", headerLine, text); m != nil {
		r.inTable, r.params, r.columns = true, strings.Fields(m[1]), nil
	} else if m := format.MatchAround("Threads", csvHeader, text); m != nil {
		r.out.Claim("jmh")
		r.inTable, r.separator = false, m[1][0]
		r.columns, _ = textio.SplitRow(text, r.separator)
	} else if version, ok := strings.CutPrefix(text, "# VM version: JDK "); ok {
		r.jdk, _, _ = strings.Cut(version, ",")
	} else if r.columns != nil {
		r.csvRow(text)
	} else if r.inTable {
		r.printedRow(text)
	}
}

func (r *tableReader) printedRow(text string) {
	if m := rowLine.FindStringSubmatch(text); m != nil && !strings.HasSuffix(text, "/") && !strings.HasSuffix(text, "/o") {
		r.add(benchmark{method: m[1], mode: m[3], params: r.describeParams(m[2])}, m[4], m[5], m[6], m[7])
	} else if m := rowStart.FindStringSubmatch(text); m != nil {
		r.out.LeaveOut(m[1], "its line is cut off or damaged")
	}
}

func (r *tableReader) describeParams(values string) string {
	fields := strings.Fields(values)
	if len(fields) != len(r.params) { // a value has a space in it
		return strings.Join(fields, " ")
	}
	var pairs []string
	for i, value := range fields {
		if value != "N/A" {
			pairs = append(pairs, strings.Trim(r.params[i], "()")+"="+value)
		}
	}
	return strings.Join(pairs, " ")
}

func (r *tableReader) csvRow(text string) {
	// The columns are Benchmark, Mode, Threads, Samples, Score, Score Error and Unit, then the parameters.
	const fixedColumns = 7
	cells, complete := textio.SplitRow(text, r.separator)
	if len(cells) < 2 || !slices.Contains(modes, cells[1]) {
		return
	}
	if !complete || len(cells) < fixedColumns || len(cells) != len(r.columns) {
		r.out.LeaveOut(cells[0], "its row does not fit the header")
		return
	}
	var pairs []string
	for i := fixedColumns; i < len(cells); i++ {
		if cells[i] != "" {
			pairs = append(pairs, strings.TrimPrefix(r.columns[i], "Param: ")+"="+cells[i])
		}
	}
	r.out.Run("").Workload("threads", cells[2])
	r.add(benchmark{cells[0], cells[1], strings.Join(pairs, " "), cells[2]}, cells[3], cells[4], cells[5], cells[6])
}

// add takes a row whose method may end in the key of a secondary result. The error is the
// half-width of a 99.9% confidence interval.
func (r *tableReader) add(b benchmark, samples, score, scoreError, unit string) {
	r.out.Claim("jmh")
	r.out.Run("").Machine("jdk", r.jdk)
	method, key, _ := strings.Cut(b.method, ":")
	label, ok := secondaryLabel(key)
	if !ok {
		return
	}
	b.method = method
	// JMH prints in the machine's locale, but never groups digits.
	number := func(s string) float64 { return format.Float(strings.Replace(s, ",", ".", 1)) }
	m := b.metric(label, unit, number(score))
	if strings.HasPrefix(score, "≈") {
		r.out.LeaveOut(m.Name, "it is too small for the table; use -rf json")
		return
	}
	if n := format.Int(samples); n > 2 {
		m.Count, m.Spread = n, format.StdDevFromInterval(number(scoreError), 0.999, n)
	}
	r.out.Add(m)
}

func (*tableReader) Finish() {}
