package csvtable

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
)

// Known column titles, as columnKey normalizes them. Where a table has several, the first one wins.
var (
	metricColumns = strings.Fields("metric metric_name benchmark benchmark_name name test test_name")
	valueColumns  = strings.Fields("value metric_value result score measurement")
	unitColumns   = strings.Fields("unit units")
	betterColumns = strings.Fields("better direction")
	// A scope column says what was measured, so rows that differ in it are not repeats.
	scopeColumns = strings.Fields("suite group benchmark benchmark_name test test_name name scenario case config variant " +
		"model params platform os arch threads size batch_size dataset request_rate concurrency max_concurrency")
	// A column with one of these names is not a metric, though it holds numbers.
	bookkeepingColumns = strings.Fields("pr pull pull_request pr_number number no # id index row line date time timestamp year " +
		"run run_id run_number build build_number attempt repeat iteration iterations samples seed version " +
		"additions deletions insertions files files_changed changed_files parent parents author_date commit_date status")
	// A table with one of these is a listing, unless another column is clearly a metric.
	listingColumns = strings.Fields("subject title message summary description author")

	bookkeepingEnd = regexp.MustCompile(`_(?:at|id|date|number|timestamp|version|sha|hash|commit)$`)
	deviationWord  = regexp.MustCompile(`(?:^|_)(?:std|stddev|stdev|stderr|variance)(?:_|$)`)
	unitInHeader   = regexp.MustCompile(`^(.*?)\s*[(\[]([^()\[\]]+)[)\]]$`)
	unitInName     = regexp.MustCompile(`(?i)[_ ](ns|us|µs|ms|s|sec|seconds|bytes|[kmg]i?b)$`)
	separators     = strings.NewReplacer(" ", "_", "-", "_", ".", "_")
)

// splitUnit splits a title such as "Latency (ms)" into its name and unit. The unit is "" if there
// is none.
func splitUnit(title string) (name, unit string) {
	if m := unitInHeader.FindStringSubmatch(width.Fold.String(title)); m != nil && m[1] != "" && measure.IsUnit(m[2]) {
		return m[1], m[2]
	}
	return title, ""
}

// unitOf returns the unit that a name such as ttft_ms ends in.
func unitOf(name string) string {
	if m := unitInName.FindStringSubmatch(name); m != nil && !format.IsRateName(name) {
		return m[1]
	}
	return ""
}

// columnKey normalizes a column's title: lower case, with underscores for separators and without
// its unit.
func columnKey(title string) string {
	name, _ := splitUnit(title)
	return separators.Replace(strings.ToLower(strings.TrimRight(name, ":* ")))
}

// A layout says which column holds what. A column that is absent is -1.
type layout struct {
	titles               []string
	commit, unit, better int
	status               int
	names                []int // joined, they name a row's metric or the scope of its metrics
	values               []int
	wide                 bool // each value column is a metric
}

// layoutOf works out the role of each column from a header's titles. It returns nil if they are not
// those of a table of results.
func layoutOf(titles []string) *layout {
	if len(titles) < 2 {
		return nil
	}
	keys, letters := make([]string, len(titles)), make([]string, len(titles))
	for i, title := range titles {
		keys[i], letters[i] = columnKey(title), textio.ColumnKey(title)
	}
	find := func(wanted ...string) int { return textio.FindColumn(keys, wanted...) }
	l := &layout{titles: titles, commit: textio.FindColumn(letters, textio.CommitColumns...), unit: find(unitColumns...), better: find(betterColumns...), status: find("status")}
	metric, value := find(metricColumns...), find(valueColumns...)
	l.wide = metric < 0 || value < 0
	if l.commit < 0 && (l.wide || keys[metric] != "metric") {
		return nil
	}
	for _, name := range append(slices.Clone(scopeColumns), "metric_name", "metric") {
		if i := find(name); i >= 0 && (i != metric || l.wide) {
			l.names = append(l.names, i)
		}
	}
	if !l.wide {
		l.names, l.values = append(l.names, metric), []int{value}
		return l
	}
	l.values = l.metricColumns(keys, find(listingColumns...) >= 0)
	if l.values == nil {
		return nil
	}
	return l
}

// metricColumns returns the columns of a wide table that may hold metrics: all but those of names,
// commits, bookkeeping and deviations. If the table looks like a list of commits, a column must
// also have a known direction.
func (l *layout) metricColumns(keys []string, likeListing bool) []int {
	var columns []int
	for i, key := range keys {
		name, unit := splitUnit(l.titles[i])
		switch {
		case key == "" || i == l.unit || i == l.better || slices.Contains(l.names, i):
		case slices.Contains(textio.CommitColumns, textio.ColumnKey(key)) || slices.Contains(listingColumns, key):
		case unit == "" && slices.Contains(bookkeepingColumns, key) && (key != "time" || likeListing):
		case bookkeepingEnd.MatchString(key) || deviationWord.MatchString(key):
		case likeListing && format.GuessDirection(name, unit) == measure.Unknown:
		default:
			columns = append(columns, i)
		}
	}
	return columns
}

func isResultHeader(cells []string) bool { return layoutOf(cells) != nil }

// mayHaveHeader is a quick test that saves searching most other files for a header. A table of
// results has a commit column or a column named "metric".
func mayHaveHeader(head []byte) bool {
	lower := bytes.ToLower(head)
	return slices.ContainsFunc([]string{"metric", "commit", "sha", "hash", "rev", "oid"}, func(word string) bool {
		return bytes.Contains(lower, []byte(word))
	})
}

// findHeader returns the layout of the table that the text starts with, or nil.
func findHeader(head []byte) *layout {
	if !mayHaveHeader(head) {
		return nil
	}
	table, err := textio.NewTable(bytes.NewReader(head), isResultHeader)
	if err != nil {
		return nil
	}
	// The table's header is in lower case, so read the line again for the names and units as written.
	for lines := textio.NewLines(bytes.NewReader(head)); lines.Next() && lines.Line().Number <= table.HeaderLine; {
		titles, _ := textio.SplitRow(string(lines.Line().Text), table.Separator)
		if l := layoutOf(titles); l != nil && slices.EqualFunc(titles, table.Header, strings.EqualFold) {
			return l
		}
	}
	return layoutOf(table.Header)
}
