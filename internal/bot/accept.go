package bot

import (
	"context"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/usage"
)

// accept adds the label that marks a pull request's slowdown as intended, and replies. On an issue it
// returns a usage error. The label is the only record, so removing it undoes the command.
func (t *task) accept(ctx context.Context) (Outcome, error) {
	if !t.IsPull {
		return Outcome{}, usage.Errorf("this is an issue; post `/perfprune accept` on the pull request whose slowdown is intended")
	}
	if err := t.client.AddLabel(ctx, t.Thread, finding.AcceptLabel); err != nil {
		return Outcome{}, err
	}
	// A label that the job's own token adds starts no workflow, so a failed check needs a re-run.
	return t.reply(ctx, "**perfprune:** This pull request now has the label `"+finding.AcceptLabel+"`, so the next benchmark job "+
		"will treat its slowdown as intended. If its own comparison has failed, re-run that job. Remove the label to undo this.\n")
}
