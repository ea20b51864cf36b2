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
	paramTitle = regexp.MustCompile(`^(?i:param):\s*(.+)`)

	requiredColumns = strings.Fields("benchmark mode threads samples score scoreerror unit")
)

type csvLayout struct {
	separator byte
	titles    []string
	columns   map[string]int // by textio.ColumnKey
}

// tableReader reads the printed table and the CSV. It takes rows up to the end of the log, because
// other output can come between them.
type tableReader struct {
	out     *format.Output
	inTable bool
	params  []string   // the table's parameter columns
	csv     *csvLayout // nil outside a CSV
	jdk     string
}

// Line reads the printed table, a CSV file and the line with the JDK's version. A CSV header is known
// by its column "Score Error (99.9%)", whose decimal mark depends on the locale.
func (r *tableReader) Line(text string) {
	if m := format.MatchIfPrefix("Benchmark ", headerLine, text); m != nil {
		r.inTable, r.params, r.csv = true, strings.Fields(m[1]), nil
	} else if strings.Contains(text, "9%)") && strings.Contains(strings.ToLower(text), "score") {
		r.csvHeader(text)
	} else if version, ok := strings.CutPrefix(text, "# VM version: JDK "); ok {
		r.jdk, _, _ = strings.Cut(version, ",")
	} else if r.csv != nil {
		r.csvRow(text)
	} else if r.inTable {
		r.printedRow(text)
	}
}

func (r *tableReader) printedRow(text string) {
	if m := rowLine.FindStringSubmatch(text); m != nil && !strings.HasSuffix(text, "/") && !strings.HasSuffix(text, "/o") {
		r.add(benchmark{method: m[1], mode: m[3], params: r.describeParams(m[2])}, m[4], m[5], m[6], m[7])
	} else if m := rowStart.FindStringSubmatch(text); m != nil {
		r.out.WarnLeftOut(m[1], "its line is cut off or damaged")
	}
}

// describeParams turns a row's parameter cells into "name=value" pairs, without those that are N/A.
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

// csvHeader starts a CSV table if text is its header. A spreadsheet may have saved the file again,
// so the columns are found by name.
func (r *tableReader) csvHeader(text string) {
	for _, separator := range []byte(",;\t") {
		titles, _ := textio.SplitRow(text, separator)
		columns := map[string]int{}
		for i, title := range titles {
			title, _, _ = strings.Cut(title, "(") // the error's confidence level
			columns[textio.ColumnKey(title)] = i
		}
		if !slices.ContainsFunc(requiredColumns, func(name string) bool { _, ok := columns[name]; return !ok }) {
			r.out.Claim("jmh")
			r.inTable, r.csv = false, &csvLayout{separator, titles, columns}
		}
	}
}

func (r *tableReader) csvRow(text string) {
	cells, complete := textio.SplitRow(text, r.csv.separator)
	if len(cells) < 3 || !slices.ContainsFunc(cells, func(cell string) bool { return strings.Trim(cell, "-") != "" }) {
		return
	}
	if !complete || len(cells) != len(r.csv.titles) {
		r.out.WarnLeftOut(cells[0], "its row does not fit the header")
		return
	}
	var pairs []string
	for i, title := range r.csv.titles {
		if m := paramTitle.FindStringSubmatch(title); m != nil && cells[i] != "" {
			pairs = append(pairs, m[1]+"="+cells[i])
		}
	}
	cell := func(name string) string { return cells[r.csv.columns[name]] }
	r.out.Run("").AddWorkloadFact("threads", cell("threads"))
	b := benchmark{cell("benchmark"), strings.ToLower(cell("mode")), strings.Join(pairs, " "), cell("threads")}
	r.add(b, cell("samples"), cell("score"), cell("scoreerror"), cell("unit"))
}

// add adds the metric of one row, unless it is a secondary result that secondaryLabel rejects. The
// method of a secondary result ends in ":key". ScoreError is the half-width of a 99.9% confidence
// interval.
func (r *tableReader) add(b benchmark, samples, score, scoreError, unit string) {
	r.out.Claim("jmh")
	r.out.Run("").AddMachineFact("jdk", r.jdk)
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
		r.out.WarnLeftOut(m.Name, "it is too small for the table; use -rf json")
		return
	}
	if n := format.Int(samples); n > 2 {
		m.Count, m.Spread = n, format.StdDevFromInterval(number(scoreError), 0.999, n)
	}
	r.out.Add(m)
}

func (*tableReader) Finish() {}
