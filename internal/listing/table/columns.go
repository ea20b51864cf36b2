package table

import (
	"strings"

	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/oneline"
	"github.com/perfprune/perfprune/internal/textio"
)

// Names of columns and JSON keys, likeliest first, as normalName spells them.
var (
	PRNames    = strings.Fields("pr prnumber prno prid pullrequest pullrequestnumber pull prurl prlink")
	TitleNames = strings.Fields(`subject title messageheadline committitle commitsubject commitmessage prtitle
		message msg summary description change`)
)

// Columns are the indexes of a table's cells that matter, or -1.
type Columns struct{ hash, pr, Title, url int }

func FindColumns(header []string) (_ Columns, ok bool) {
	names := make([]string, len(header))
	for i, name := range header {
		names[i] = textio.ColumnKey(name)
	}
	find := func(wanted ...string) int { return textio.FindColumn(names, wanted...) }
	c := Columns{find(textio.CommitColumns...), find(PRNames...), find(TitleNames...), find("url", "link", "htmlurl")}
	if c.hash < 0 && c.pr < 0 && c.Title >= 0 {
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

// Entry reads a row, and reports whether it names a commit or PR.
func (c Columns) Entry(cells []string) (entry.Entry, bool) {
	e := oneline.ParseCell(cellAt(cells, c.hash))
	pr := cellAt(cells, c.pr)
	if n := entry.ParsePR(ungrouped.Replace(strings.TrimSuffix(pr, ".0"))); n > 0 {
		e.Fill(entry.Entry{PR: n})
	} else {
		e.Fill(oneline.ParseCell(pr))
	}
	e.Fill(oneline.ParseCell(cellAt(cells, c.url)))
	if title := cellAt(cells, c.Title); title != "" {
		e.Subject = oneline.FirstLine(title)
	}
	return e, e.Hash != "" || e.PR > 0
}
