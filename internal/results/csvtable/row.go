package csvtable

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// row records a row's values under its commit, and counts the cells that cannot be used. The first
// row with a commit and a number claims the file as CSV results. A row that does not fit the header
// or has no usable commit is a usage error.
func (r *csvReader) row(row textio.Row) error {
	if isNonDataRow(row) {
		return nil
	}
	if !r.out.Claimed() && r.showsResults(row) {
		r.out.Claim("csv")
	}
	if err := r.checkWidth(row); err != nil {
		return err
	}
	run, err := r.run(row)
	if run == nil {
		return err
	}
	scope := r.scope(row)
	r.warnOfFalseRepeat(rowKey{run.commit, scope}, row)
	failed := slices.Contains(failedStatuses, strings.ToLower(row.Cell(r.status)))
	for i, column := range r.values {
		cell := row.Cell(column)
		if n, ok := parseNumber(cell); ok && !failed {
			key := seriesKey{scope, cmp.Or(n.unit, row.Cell(r.unit)), row.Cell(r.better), i}
			r.record(run, key, n, locatedCell{row.Line, cell})
		} else {
			r.columns[i].countUnusable(locatedCell{row.Line, cell}, ok)
		}
	}
	return nil
}

// showsResults reports whether a row of a wide table has a revision and a number. A list in a log,
// such as the processor features "AES,SHA1,SHA256", can pass for a header, but has no such row.
func (r *csvReader) showsResults(row textio.Row) bool {
	return len(strings.Fields(row.Cell(r.commit))) == 1 && slices.ContainsFunc(r.values, func(column int) bool { return isNumber(row.Cell(column)) })
}

// warnOfFalseRepeat warns if a row will be merged with an earlier one as a repeat, but differs from
// it in an ignored column that looks like a setting. Only the first 2,000 lines are checked, which
// bounds the memory.
func (r *csvReader) warnOfFalseRepeat(key rowKey, row textio.Row) {
	const enoughLines = 2000
	if row.Line > enoughLines {
		return
	}
	first, seen := r.firstRows[key]
	if !seen {
		r.firstRows[key] = slices.Clone(row.Cells)
	}
	for i, was := range first[:min(len(first), len(r.titles))] {
		if now := row.Cell(i); was != now && r.isSetting(i, was) && r.isSetting(i, now) {
			r.out.Warnf(`rows that differ in %q are treated as repeats; if they are other benchmarks, title that column "config"`, r.titles[i])
		}
	}
}

// isSetting reports whether a cell can be a parameter of the benchmark, and not a result or bookkeeping.
func (r *csvReader) isSetting(column int, cell string) bool {
	key := columnKey(r.titles[column])
	switch n, numeric := parseNumber(cell); {
	case cell == "" || slices.Contains([]int{r.commit, r.unit, r.better}, column):
	case slices.Contains(bookkeepingColumns, key) || bookkeepingEnd.MatchString(key) || deviationWord.MatchString(key):
	case slices.Contains(r.values, column):
		return r.wide && !numeric
	default:
		return !numeric || n.notation == whole
	}
	return false
}

// isNonDataRow reports whether a row is a comment, a line of dashes or a lone remark below the
// table.
func isNonDataRow(row textio.Row) bool {
	first := row.Cell(0)
	return strings.HasPrefix(first, "# ") || (!history.LooksLikeHash(first) && !slices.ContainsFunc(row.Cells[1:], hasText))
}

func isNumber(cell string) bool {
	if cell == "" || (cell[0] >= 'A' && cell[0] <= 'z') { // skips the regular expressions for a unit
		return false
	}
	_, ok := parseNumber(cell)
	return ok
}

func hasText(cell string) bool { return cell != "" && !strings.Contains(cell, "---") }

// checkWidth returns a usage error if a row has more cells than the header, or a number in its unit
// column. Both happen when an unquoted comma splits a number in two.
func (r *csvReader) checkWidth(row textio.Row) error {
	spills := len(row.Cells) > len(r.titles) && slices.ContainsFunc(row.Cells[len(r.titles):], hasText)
	if spills || (r.separator == ',' && slices.Contains(r.values, r.unit-1) && isNumber(row.Cell(r.unit))) {
		return usage.Errorf("line %d does not fit the header: %q; put quotes round a value that has %q in it, or write 1234.5",
			row.Line, strings.Join(row.Cells, string(r.separator)), r.separator)
	}
	return nil
}

var (
	commitLink     = regexp.MustCompile(`/commits?/([0-9a-fA-F]{7,40})\b`)
	failedStatuses = strings.Fields("failed fail failure error timeout crashed")
	summaryRows    = strings.Fields("total totals sum average mean median min max")
)

// run returns the run of a row's commit, and creates it on first use. It returns nil for a summary
// row, such as a total. An empty commit, or a hash that a spreadsheet turned into a number, is a
// usage error.
func (r *csvReader) run(row textio.Row) (*csvRun, error) {
	written := row.Cell(r.commit)
	if run := r.runOf[written]; run != nil {
		return run, nil
	}
	commit := written
	if m := commitLink.FindStringSubmatch(commit); m != nil {
		commit = m[1]
	}
	switch {
	case r.commit >= 0 && slices.Contains(summaryRows, strings.ToLower(strings.TrimSuffix(cmp.Or(commit, row.Cell(0)), ":"))):
		return nil, nil
	case commit == "" && r.commit >= 0:
		return nil, usage.Errorf("line %d names no commit; fill in the %q column on every row", row.Line, r.titles[r.commit])
	case textio.IsMangledHash(commit) && strings.ContainsAny(commit, "eE"): // plain numbers can be tags
		return nil, usage.Errorf("line %d: a spreadsheet has turned a hash into the number %s; format the %q column as text and enter it again",
			row.Line, commit, r.titles[r.commit])
	}
	commit = strings.Clone(format.NormalizeCommit(commit))
	if r.runOf[commit] == nil {
		r.runOf[commit] = &csvRun{commit: commit}
		r.runs = append(r.runs, r.runOf[commit])
	}
	r.runOf[strings.Clone(written)] = r.runOf[commit]
	return r.runOf[commit], nil
}

// scope joins the cells that name a row's benchmark, such as its suite and metric, with slashes.
func (r *csvReader) scope(row textio.Row) string {
	if len(r.names) == 1 {
		return row.Cell(r.names[0])
	}
	var parts []string
	for _, column := range r.names {
		if cell := row.Cell(column); cell != "" {
			parts = append(parts, cell)
		}
	}
	return strings.Join(parts, "/")
}
