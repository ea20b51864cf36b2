// Package table reads a table with a column of commits or PRs: a whole CSV or TSV file, or the
// rows of a table that another reader has split into cells. Of the packages under listing, it may
// import oneline and what that imports.
package table

import (
	"strings"

	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/note"
	"github.com/perfprune/perfprune/internal/listing/oneline"
	"github.com/perfprune/perfprune/internal/textio"
)

// The titles of columns, and keys of JSON, that hold a PR or a subject. The likeliest come first,
// as textio.ColumnKey spells them.
var (
	PRNames    = strings.Fields("pr prnumber prno prid pullrequest pullrequestnumber pull prurl prlink")
	TitleNames = strings.Fields(`subject title messageheadline committitle commitsubject commitmessage prtitle
		message msg summary description change`)
)

// Columns has the index of each column that is used, or -1 if the table lacks it.
type Columns struct{ hash, pr, Title, url int }

// FindColumns reads a header row, and reports whether it has a column of commits or PRs.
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

var withoutThousandsSeparators = strings.NewReplacer(",", "", " ", "", ".", "")

// ExtraEntries returns a row's entries other than first, which Entry returned. There are some only
// if the commit or PR cell has several references, as in "#1, #2".
func (c Columns) ExtraEntries(cells []string, first entry.Entry) (others []entry.Entry) {
	var all []entry.Entry
	for _, hash := range oneline.SplitRefs(cellAt(cells, c.hash)) {
		all = append(all, oneline.ParseCell(hash))
	}
	if prs := cellAt(cells, c.pr); first.Hash == "" && entry.ParsePR(prs) == 0 {
		all = note.Parse(prs, nil).Entries
	}
	for _, e := range all {
		if e.Name() != first.Name() {
			e.Line, e.Subject = first.Line, first.Subject
			others = append(others, e)
		}
	}
	return others
}

// Entry returns the first entry of a row, and false if the row names no commit or PR.
func (c Columns) Entry(cells []string) (entry.Entry, bool) {
	e := oneline.ParseCell(cellAt(cells, c.hash))
	pr := cellAt(cells, c.pr)
	if n := entry.ParsePR(withoutThousandsSeparators.Replace(strings.TrimSuffix(pr, ".0"))); n > 0 {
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
