package oneline

import (
	"strings"

	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/note"
)

// ParseCell parses a table cell or JSON string that has a reference, a link or =HYPERLINK formula
// around one, or a hash and its subject. It returns the zero Entry if the cell names no commit or
// PR.
func ParseCell(cell string) entry.Entry {
	if cell == "" || len(cell) > entry.MaxText {
		return entry.Entry{}
	}
	if ref, ok := entry.ParseRef(cell); ok {
		return ref
	}
	if hash, rest, ok := CutHash(cell); ok {
		return parseTitled(hash, rest).Entry
	}
	if formula, ok := strings.CutPrefix(cell, `=HYPERLINK("`); ok {
		cell, _, _ = strings.Cut(formula, `"`)
	}
	if entries := note.Parse(cell, nil).Entries; len(entries) > 0 {
		return entries[0]
	}
	return entry.Entry{}
}

// FirstLine returns the first line of s, without white space around it.
func FirstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return strings.TrimSpace(line)
}

// SplitBars returns the cells of a row of a Markdown table.
func SplitBars(row string) []string {
	cells := strings.Split(strings.TrimPrefix(strings.ReplaceAll(row, `\|`, "\x00"), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.ReplaceAll(cell, "\x00", "|"))
	}
	return cells
}
