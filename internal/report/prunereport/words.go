package prunereport

import (
	"fmt"
	"strings"

	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/words"
)

// reasonDescriptions has a short explanation of every reason, in the order in which reports show
// them.
var reasonDescriptions = []struct {
	reason prune.Reason
	text   string
}{
	{prune.UnderTest, "part of the pull request"},
	{prune.Forced, "named by --keep"},
	{prune.Recent, "in the window"},
	{prune.Tip, "reverted or backported, but nothing else would measure its files"},
	{prune.UndoneInBaseline, "reverted in the baseline, but still in head"},
	{prune.Unmerged, "not in head, so not queued"},
	{prune.Unknown, "not found or ambiguous, so not queued"},
	{prune.OverBudget, "left for a later run"},
	{prune.InBaseline, "the baseline has it"},
	{prune.TooOld, "merged before the cutoff"},
	{prune.Backported, "the baseline has the same change"},
	{prune.Reverted, "it and its exact inverse cancel out"},
	{prune.OffPath, "changes nothing under --path"},
	{prune.Skipped, "named by --skip"},
	{prune.Measured, "has results already"},
	{prune.Duplicate, "listed earlier"},
}

// group is the commits that have one reason.
type group struct {
	reason  prune.Reason
	meaning string
	commits []prune.Commit
}

// groups returns the commits whose verdict is v, grouped by reason. No group is empty.
func groups(r *prune.Result, v prune.Verdict) (found []group) {
	for _, m := range reasonDescriptions {
		if m.reason.Verdict() != v {
			continue
		}
		if commits := r.Because(m.reason); len(commits) > 0 {
			found = append(found, group{m.reason, m.text, commits})
		}
	}
	return found
}

// headline returns the report's first line, such as "5 of 13 commits kept, 8 dropped".
func headline(r *prune.Result) string {
	if len(r.Commits) == 0 && r.FromHistory {
		return "Nothing to run: no commit is in the window"
	}
	if len(r.Commits) == 0 {
		return "Nothing to run: the listing is empty"
	}
	line := fmt.Sprintf("%d of %s kept, %d dropped", r.Count(prune.Keep), words.Count(len(r.Commits), "commit"), r.Count(prune.Drop))
	if deferred := r.Count(prune.Defer); deferred > 0 {
		line += fmt.Sprintf(", %d deferred", deferred)
	}
	if notes := r.NoteCount; notes.IsMostlyUnresolved() {
		line = fmt.Sprintf("%d of %d notes cannot be judged; in the rest, %s", notes.Unresolved, notes.Total, line)
	}
	return line
}

// needsDetail reports whether a commit's detail says more than its reason does.
func needsDetail(c prune.Commit) bool {
	switch c.Reason {
	case prune.Unknown, prune.Duplicate, prune.Skipped:
		return true
	}
	return !c.Related.IsZero() || !strings.HasPrefix(c.SHA(), c.Listed)
}

const unlistedMeaning = "in the window, but not listed: measured already, or missing from the queue"
