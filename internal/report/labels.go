package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// Fact is a labelled line at the top of a report, such as its baseline. Its text is not yet
// escaped.
type Fact struct{ Label, Text string }

// FrameFacts returns the Baseline, Cutoff and Head lines of a report; Cutoff only if there is one.
// Ages are given in whole days, so that a second run on the same day has no cause to edit a
// comment.
func FrameFacts(f window.Frame) []Fact {
	facts := []Fact{{"Baseline", "none"}}
	if b := f.Baseline; b != nil {
		age := words.Span(f.Now.Sub(b.MergedAt)) + " old"
		if b.MergedAt.After(f.Now) {
			age = "from " + Day(b.MergedAt)
		} else if f.Now.Sub(b.MergedAt) < 24*time.Hour {
			age = "under a day old"
		}
		facts[0].Text = fmt.Sprintf("%s, %s, %s", refLabel(b.Ref), age, b.How)
	}
	if !f.Cutoff.IsZero() {
		facts = append(facts, Fact{"Cutoff", Day(f.Cutoff)})
	}
	head := refLabel(f.Head)
	if f.Rewound > 0 {
		head += ", as it stood on " + Minute(f.Now)
	}
	return append(facts, Fact{"Head", head})
}

func refLabel(ref history.Ref) string {
	if len(ref.Name) >= 7 && strings.HasPrefix(ref.Hash.String(), strings.ToLower(ref.Name)) {
		return ref.Hash.Short()
	}
	return fmt.Sprintf("%s (%s)", ref.Name, ref.Hash.Short())
}

// Title returns a commit's subject without the "(#12)" of its own PR, which reports show in another
// column.
func Title(c window.Summary) string {
	if history.SubjectPR(c.Subject) == c.PR {
		return history.Title(c.Subject)
	}
	return c.Subject
}

// PRLabel returns "#12", or "-" for 0.
func PRLabel(pr int) string {
	if pr == 0 {
		return "-"
	}
	return "#" + strconv.Itoa(pr)
}

// Day returns the date in UTC, or "-" for the zero time.
func Day(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format(time.DateOnly)
}

// Minute returns the date and time in UTC.
func Minute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
