package window

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/perfprune/perfprune/internal/history"
)

// Summary is what a report says about a commit.
type Summary struct {
	Hash     history.Hash
	Subject  string
	PR       int       // 0 if unknown
	MergedAt time.Time // zero if head does not contain the commit
	// Base is the commit that this one builds on: its first parent or, for the head of the pull
	// request under test, its merge base. It is zero for a root commit, and is not stored.
	Base history.Hash
}

// Summarize describes a commit that is in Ahead or in Targets.
func (w *Window) Summarize(c *history.Commit) Summary {
	s := Summary{Hash: c.Hash, Subject: c.Subject(), PR: w.PROf(c)}
	if landing := w.Lineage.Landing(c.Hash); landing != nil {
		s.MergedAt = landing.Time
	}
	switch {
	case w.pull != nil && c.Hash == w.pull.Head && !w.pull.mergeBase.IsZero():
		s.Base = w.pull.mergeBase
	case len(c.Parents) > 0:
		s.Base = c.Parents[0]
	}
	return s
}

// PROf returns a commit's pull request, or 0. It is never a guess.
func (w *Window) PROf(c *history.Commit) int {
	switch {
	case w.Lineage.Has(c.Hash):
		return cmp.Or(w.Lineage.PR(c.Hash), w.askedPR[c.Hash])
	case w.pull != nil && w.pull.own[c.Hash]:
		return w.PR
	}
	return cmp.Or(w.askedPR[c.Hash], history.OwnPR(c, w.Repository))
}

// AskForPRs asks a remote source, in one batch, about the commits whose messages name no pull
// request, so that PROf knows them. A refusal is only a warning, as no drop can come of it.
func (w *Window) AskForPRs(ctx context.Context, commits []*history.Commit) error {
	remote, ok := w.source.(history.Remote)
	if !ok {
		return nil
	}
	var unnamed []history.Hash
	for _, c := range commits {
		if _, asked := w.askedPR[c.Hash]; !asked && w.PROf(c) == 0 {
			unnamed, w.askedPR[c.Hash] = append(unnamed, c.Hash), 0
		}
	}
	if len(unnamed) == 0 {
		return nil
	}
	numbers, err := remote.PullNumbers(ctx, unnamed)
	maps.Copy(w.askedPR, numbers)
	if err != nil {
		w.warnf("only pull requests that messages name are known: %v", err)
	}
	return ctx.Err()
}
