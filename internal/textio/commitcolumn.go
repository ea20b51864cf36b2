package textio

import (
	"regexp"
	"strings"
	"unicode"
)

// CommitColumns are the titles of a table's column of commit hashes, the likeliest first, as
// ColumnKey spells them.
var CommitColumns = strings.Fields(`sha commitsha commithash commitid fullsha gitsha githash gitcommit sha1 oid
	commit hash shortsha shorthash revision rev commits mergecommit commiturl headsha`)

// ColumnKey normalizes a column's title or a JSON key for comparison, by keeping only its letters
// and digits, in lower case.
func ColumnKey(title string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

var mangledHash = regexp.MustCompile(`^(?:\d+(?:[.,]\d+)?[eE]\+\d+|\d+[.,]\d+[eE]\d+|\d{4,6}|\d{1,3}(?:[.,' ]\d{3}){2,}|\d{7,}[.,]0+)$`)

// IsMangledHash reports whether a cell can be a hash that a spreadsheet took for a number: it has
// an exponent, thousands separators or decimals, or has lost its leading zeros.
func IsMangledHash(cell string) bool { return mangledHash.MatchString(cell) }
