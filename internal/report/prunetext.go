package report

import (
	"fmt"
	"io"

	"github.com/perfprune/perfprune/internal/prune"
)

// PruneText writes the report for a person. Warnings are not part of it.
func PruneText(w io.Writer, r *prune.Result, style Style) error {
	t := &terminal{Style: style, w: w}
	t.paragraph(bold, 0, pruneHeadline(r))
	t.frame(r.Frame)
	for _, g := range groups(r, prune.Keep) {
		t.group("Kept", g)
	}
	t.notKept("Deferred", groups(r, prune.Defer))
	t.notKept("Dropped", groups(r, prune.Drop))
	if len(r.Unlisted) > 0 {
		t.heading(fmt.Sprintf("Not queued: %d", len(r.Unlisted)))
		t.paragraph(faint, 2, unlistedMeaning)
	}
	if t.Verbose {
		for _, c := range r.Unlisted {
			t.commit(c.Hash.String(), c)
		}
	}
	t.histogram(r)
	if !t.Verbose && len(r.Unlisted)+len(r.Commits) > r.Count(prune.Keep) {
		t.printf("\n%s", t.paint(faint, "--verbose lists every commit."))
	}
	return t.err
}

func (t *terminal) group(verdict string, g group) {
	t.heading(fmt.Sprintf("%s: %d %s (%s)", verdict, len(g.commits), g.reason, g.meaning))
	for _, c := range g.commits {
		t.commit(c.SHA(), c.Summary)
		if needsDetail(c) {
			t.paragraph(faint, 14, c.Detail)
		}
	}
}

// notKept lists the groups' commits if the style is verbose, and otherwise counts them.
func (t *terminal) notKept(verdict string, groups []group) {
	total := 0
	for _, g := range groups {
		if total += len(g.commits); t.Verbose {
			t.group(verdict, g)
		}
	}
	if t.Verbose || total == 0 {
		return
	}
	t.heading(fmt.Sprintf("%s: %d", verdict, total))
	for _, g := range groups {
		t.printf("  %*d %-12s %s", len(fmt.Sprint(total)), len(g.commits), g.reason, t.paint(faint, g.meaning))
	}
}
