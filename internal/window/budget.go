package window

import (
	"context"
	"errors"
	"fmt"

	"github.com/perfprune/perfprune/internal/history"
)

// budgeted makes a remote source whose budget runs out look like a shallow clone that ends there.
// Ancestry that was proved before then holds, and the rules already keep what such a clone hides.
type budgeted struct {
	history.Remote
	spent error // why history was cut off, or nil
	// opened says that the window was found without a cut. It then has no warning of one, so a walk
	// that runs out later fails.
	opened bool
}

func (b *budgeted) Shallow() bool { return b.spent != nil }

func (b *budgeted) Commit(ctx context.Context, hash history.Hash) (*history.Commit, error) {
	c, err := b.Remote.Commit(ctx, hash)
	if errors.Is(err, history.ErrBudget) && !b.opened {
		b.spent = err
		return nil, fmt.Errorf("commit %s is %w", hash.Short(), history.ErrShallow)
	}
	return c, err
}

// blame replaces an error about a shallow clone with its real cause, if that is the budget.
func (b *budgeted) blame(err error) error {
	if b.spent != nil && errors.Is(err, history.ErrShallow) {
		return b.spent
	}
	return err
}

// finish returns a window unless history was cut off and the baseline has a branch of its own,
// because a revert there can be the only reason to keep a commit, and would not be seen.
func (b *budgeted) finish(w *Window) (*Window, error) {
	switch {
	case b.spent == nil:
		b.opened = true
	case w.Baseline != nil && !w.Lineage.OnFirstParentLine(w.Baseline.BranchTip):
		return nil, b.spent
	}
	return w, nil
}
