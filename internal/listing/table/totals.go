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
