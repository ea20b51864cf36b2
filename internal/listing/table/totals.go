package table

import (
	"regexp"
	"slices"

	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/oneline"
)

var totalLabel = regexp.MustCompile(`(?i)^\W*(?:(?:grand |sub-?)?totals?|sum|average|avg|mean|count)\W*(?:\d+ \w+\W*)?$`)

// IsTotal reports whether a row sums up the others: it has a label such as "Total", and no hash.
// In a table without hashes, or beside a sum that looks like one, the label must be in the first
// column.
func (c Columns) IsTotal(cells []string) bool {
	const longestLabel = 40
	label := slices.IndexFunc(cells, func(cell string) bool { return len(cell) <= longestLabel && totalLabel.MatchString(cell) })
	if label < 0 {
		return false
	}
	hash := oneline.ParseCell(cellAt(cells, c.hash)).Hash
	if label == c.Title { // it could be a commit's title
		return hash == "" && (c.hash >= 0 || label == 0)
	}
	return !entry.IsMixed(hash) && (c.hash >= 0 && hash == "" || label == 0)
}

// prSum adds up the PR column, to recognize a spreadsheet's row of totals that has no label.
type prSum struct{ rows, sum int }

// isTotal reports whether a row, read as e, is a total: it has no hash or subject, and its PR number
// is the sum of those of the rows above. If it has a hash, it is added to that sum instead. Rows
// without hashes are not summed, because in a plain list of PRs one number may well equal the sum.
// Where there are no PR numbers to sum, a total must have an empty commit cell.
func (s *prSum) isTotal(e entry.Entry, commitCell string) bool {
	if e.Hash == "" {
		return s.rows > 1 && e.PR == s.sum && e.Subject == "" && (s.sum > 0 || commitCell == "")
	}
	s.rows, s.sum = s.rows+1, s.sum+e.PR
	return false
}
