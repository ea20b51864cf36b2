package gitrepo

import (
	"bytes"
	"context"
	"time"

	"github.com/perfprune/perfprune/internal/history"
)

// Outline returns a commit's parents and date. It takes them from a commit-graph file if there is
// one, and otherwise inflates only the start of the commit. It does not check the commit's hash.
func (r *Repo) Outline(ctx context.Context, hash history.Hash) (history.Outline, error) {
	if outline, ok := r.commitGraph.outline(hash); ok {
		return outline, ctx.Err()
	}
	if outline, ok := parseOutline(r.objects.packs.PeekCommit(hash)); ok {
		return outline, ctx.Err()
	}
	c, err := r.Commit(ctx, hash)
	if err != nil {
		return history.Outline{}, err
	}
	return history.Outline{Parents: c.Parents, Time: c.Time}, nil
}

// parseOutline reads the start of a commit. It insists on git's usual order of fields, so that a
// damaged parent line is not taken for the end of the parents.
func parseOutline(start []byte) (outline history.Outline, ok bool) {
	_, parents, rest, err := cutTreeAndParents(start)
	if err != nil || !bytes.HasPrefix(rest, []byte("author ")) {
		return outline, false
	}
	_, rest, _ = bytes.Cut(rest, []byte("\n"))
	committer, _, isWholeLine := bytes.Cut(rest, []byte("\n"))
	if !isWholeLine || !bytes.HasPrefix(committer, []byte("committer ")) {
		return outline, false
	}
	return history.Outline{Parents: parents, Time: dateOf(committer)}, true
}

// Skim follows first parents while their dates are after a time, reading only outlines.
func (r *Repo) Skim(ctx context.Context, from history.Hash, after time.Time) (last history.Hash, steps int) {
	const maxSteps = 1_000_000 // outlines are not checked, so damaged ones could form a loop
	last = from
	for next, taken := from, 0; taken <= maxSteps; taken++ {
		c, err := r.Outline(ctx, next) // the caller's own walk will report a failure
		if err != nil || !c.Time.After(after) || len(c.Parents) == 0 {
			break
		}
		last, steps, next = next, taken, c.Parents[0]
	}
	return last, steps
}
