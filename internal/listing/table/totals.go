package table

import (
	"regexp"
	"slices"

	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/oneline"
)

var totalLabel = regexp.MustCompile(`(?i)^\W*(?:(?:grand |sub-?)?totals?|sum|average|avg|mean|count)\W*(?:\d+ \w+\W*)?$`)

// IsTotal reports whether a row sums up the others. Its first text is a label such as "Total",
// and it has no hash, though it may have a sum that looks like one.
func (c Columns) IsTotal(cells []string) bool {
	const longestLabel = 40
	first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	if first < 0 || len(cells[first]) > longestLabel || !totalLabel.MatchString(cells[first]) {
		return false
	}
	return !entry.IsMixed(oneline.ParseCell(cellAt(cells, c.hash)).Hash)
}

// prSum finds a row of totals that has no label.
type prSum struct{ rows, sum int }

// isTotal reports whether e has only a number, which is the sum of the PRs of the rows before it.
// Those rows must have hashes, or else e could be a PR like them. It then counts e as such a row.
func (s *prSum) isTotal(e entry.Entry) bool {
	if e.Hash == "" {
		return s.rows > 1 && e.PR == s.sum && e.Subject == ""
	}
	s.rows, s.sum = s.rows+1, s.sum+e.PR
	return false
}
