package window

import (
	"context"
	"errors"
	"fmt"

	"github.com/perfprune/perfprune/internal/history"
)

// budgeted wraps a remote source. When the API's budget runs out, it behaves like a shallow clone
// whose history ends at that point. Ancestry that was proved before then still holds, and the rules
// already keep the commits that a shallow clone cannot place.
type budgeted struct {
	history.Remote
	spent error // why history was cut off, or nil
	// opened is set if Open finished within the budget. The window then carries no warning about the
	// budget, so a later walk that runs out must fail instead of being cut short.
	opened bool
}

// Shallow reports whether the budget has cut history short.
func (b *budgeted) Shallow() bool { return b.spent != nil }

// Commit returns ErrShallow in place of ErrBudget, and records the original error in b.spent.
func (b *budgeted) Commit(ctx context.Context, hash history.Hash) (*history.Commit, error) {
	c, err := b.Remote.Commit(ctx, hash)
	if errors.Is(err, history.ErrBudget) && !b.opened {
		b.spent = err
		return nil, fmt.Errorf("commit %s is %w", hash.Short(), history.ErrShallow)
	}
	return c, err
}

// realCause returns the budget's error in place of an ErrShallow that the budget caused. Other errors,
// and nil, are returned unchanged.
func (b *budgeted) realCause(err error) error {
	if b.spent != nil && errors.Is(err, history.ErrShallow) {
		return b.spent
	}
	return err
}

// finish is the last step of Open. It fails with the budget's error if history was cut short and the
// baseline is on a release branch: a revert on that branch can be the only reason to keep a commit,
// and would go unseen. If history was not cut short, it sets b.opened.
func (b *budgeted) finish(w *Window) (*Window, error) {
	switch {
	case b.spent == nil:
		b.opened = true
	case w.Baseline != nil && !w.Lineage.OnFirstParentLine(w.Baseline.BranchTip):
		return nil, b.spent
	}
	return w, nil
}
