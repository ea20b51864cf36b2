package attributereport

import (
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// suspectRow is one suspect, or all the suspects of one pull request, represented by the first of
// them.
type suspectRow struct {
	window.Summary
	note string
}

// eachSuspect returns a row for each suspect.
func eachSuspect(f attribute.Finding) []suspectRow {
	return report.Map(f.Suspects, func(s attribute.Suspect) suspectRow { return suspectRow{s.Summary, suspectNote(s)} })
}

// groupedSuspects returns a row for each pull request if the suspects are too many to show, and
// otherwise one for each suspect. It also returns the noun for a row.
func groupedSuspects(f attribute.Finding) (rows []suspectRow, noun string) {
	all := eachSuspect(f)
	if len(all) <= mostSuspects {
		return all, "suspect"
	}
	commits := map[int]int{}
	for _, row := range all {
		commits[row.PR]++
		if row.PR == 0 || commits[row.PR] == 1 {
			rows = append(rows, row)
		}
	}
	if len(rows) == len(all) || len(rows) == 1 { // grouping would say nothing
		return all, "suspect"
	}
	for i, row := range rows {
		if n := commits[row.PR]; row.PR != 0 && n > 1 {
			rows[i].note = strings.TrimSuffix(words.Count(n, "commit")+", "+row.note, ", ")
		}
	}
	return rows, "group"
}

func hasNotes(rows []suspectRow) bool {
	return slices.ContainsFunc(rows, func(row suspectRow) bool { return row.note != "" })
}
