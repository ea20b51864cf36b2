package listing

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/perfprune/perfprune/internal/textio"
)

// Names of columns and JSON keys, likeliest first, as normalName spells them.
var (
	hashNames = strings.Fields(`sha commitsha commithash commitid fullsha gitsha githash gitcommit sha1 oid
		commit hash shortsha shorthash revision rev commits mergecommit commiturl headsha`)
	prNames    = strings.Fields("pr prnumber prno prid pullrequest pullrequestnumber pull prurl prlink")
	titleNames = strings.Fields(`subject title messageheadline committitle commitsubject commitmessage prtitle
		message msg summary description change`)
)

func normalName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// columns are the indexes of a table's cells that matter, or -1.
type columns struct{ hash, pr, title, url int }

func findColumns(header []string) (_ columns, ok bool) {
	names := make([]string, len(header))
	for i, name := range header {
		names[i] = normalName(name)
	}
	find := func(wanted ...string) int { return textio.FindColumn(names, wanted...) }
	c := columns{find(hashNames...), find(prNames...), find(titleNames...), find("url", "link", "htmlurl")}
	if c.hash < 0 && c.pr < 0 && c.title >= 0 {
		c.pr = find("number")
	}
	return c, c.hash >= 0 || c.pr >= 0
}

func cellAt(cells []string, column int) string {
	if column < 0 || column >= len(cells) {
		return ""
	}
	return strings.TrimSpace(cells[column])
}

var ungrouped = strings.NewReplacer(",", "", " ", "", ".", "")

// entry reads a row, and reports whether it names a commit or PR.
func (c columns) entry(cells []string) (Entry, bool) {
	e := parseCell(cellAt(cells, c.hash))
	pr := cellAt(cells, c.pr)
	if n := prNumber(ungrouped.Replace(strings.TrimSuffix(pr, ".0"))); n > 0 {
		e.fill(Entry{PR: n})
	} else {
		e.fill(parseCell(pr))
	}
	e.fill(parseCell(cellAt(cells, c.url)))
	if title := cellAt(cells, c.title); title != "" {
		e.Subject = firstLine(title)
	}
	return e, e.Hash != "" || e.PR > 0
}

// parseCell reads a reference, a link or formula around one, or a hash and its subject.
func parseCell(cell string) Entry {
	if cell == "" || len(cell) > maxLine {
		return Entry{}
	}
	if ref, ok := parseRef(cell); ok {
		return ref
	}
	if hash, rest, ok := cutHash(cell); ok {
		return parseTitled(hash, rest).Entry
	}
	if formula, ok := strings.CutPrefix(cell, `=HYPERLINK("`); ok {
		cell, _, _ = strings.Cut(formula, `"`)
	}
	if entries := readItem(cell).entries(); len(entries) > 0 {
		return entries[0]
	}
	return Entry{}
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return strings.TrimSpace(line)
}

var mangledHash = regexp.MustCompile(`^(?:\d+(?:[.,]\d+)?[eE]\+\d+|\d+[.,]\d+[eE]\d+|\d{4,6}|\d{1,3}(?:[.,' ]\d{3}){2,}|\d{7,}[.,]0+)$`)

// isMangled reports whether a cell is a hash that a spreadsheet took for a number: shown with an
// exponent or separators, or short of its leading zeros.
func isMangled(cell string) bool { return mangledHash.MatchString(cell) }
