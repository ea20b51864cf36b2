package attribute

import "github.com/perfprune/perfprune/internal/history"

// ancestry numbers head's commits, and then those under test, in topological order.
type ancestry struct{ *history.Index }

func newAncestry(head *history.Lineage) *ancestry { return &ancestry{history.NewIndex(head)} }
