package history

import (
	"context"
	"time"
)

// Outliner is a Source that can give a commit's parents and date for less than it costs to read
// the commit.
type Outliner interface {
	Source
	// Outline fails as Commit does.
	Outline(ctx context.Context, hash Hash) (Outline, error)
}

// Outline is the part of a commit that a proof of ancestry needs.
type Outline struct {
	Parents []Hash
	Time    time.Time // the committer date; it only guides the order of a walk, and may be inexact
}
