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

type fact struct{ label, text string }

// frameFacts says where a window lies. Its text is not yet safe to show. What follows the
// clock is given in days, so that a second run has no cause to edit a comment.
func frameFacts(f window.Frame) []fact {
	facts := []fact{{"Baseline", "none"}}
	if b := f.Baseline; b != nil {
		age := words.Span(f.Now.Sub(b.MergedAt)) + " old"
		if b.MergedAt.After(f.Now) {
			age = "from " + day(b.MergedAt)
		} else if f.Now.Sub(b.MergedAt) < 24*time.Hour {
			age = "under a day old"
		}
		facts[0].text = fmt.Sprintf("%s, %s, %s", refLabel(b.Ref), age, b.How)
	}
	if !f.Cutoff.IsZero() {
		facts = append(facts, fact{"Cutoff", day(f.Cutoff)})
	}
	head := refLabel(f.Head)
	if f.Rewound > 0 {
		head += ", as it stood on " + minute(f.Now)
	}
	return append(facts, fact{"Head", head})
}

func refLabel(ref history.Ref) string {
	if len(ref.Name) >= 7 && strings.HasPrefix(ref.Hash.String(), strings.ToLower(ref.Name)) {
		return ref.Hash.Short()
	}
	return fmt.Sprintf("%s (%s)", ref.Name, ref.Hash.Short())
}

// title returns a subject without the pull request that is shown beside it.
func title(c window.Summary) string {
	if history.SubjectPR(c.Subject) == c.PR {
		return history.Title(c.Subject)
	}
	return c.Subject
}

func prLabel(pr int) string {
	if pr == 0 {
		return "-"
	}
	return "#" + strconv.Itoa(pr)
}

func day(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format(time.DateOnly)
}

func minute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
