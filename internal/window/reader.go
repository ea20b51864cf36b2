package window

import (
	"context"
	"errors"

	"github.com/perfprune/perfprune/internal/history"
)

// reader is what every step of Open needs: the options, and a history that is read on demand.
type reader struct {
	options Options
	source  history.Source
	budget  *budgeted // wraps a remote source; for a clone it is an empty value that is never spent
	graph   *history.Graph
	// numbers caches what the source has said about the pull requests of commits. 0 means none.
	numbers map[history.Hash]int
}

func newReader(source history.Source, options Options) *reader {
	budget := &budgeted{}
	if remote, ok := source.(history.Remote); ok {
		budget.Remote, source = remote, budget
	}
	return &reader{options: options, source: source, budget: budget, graph: history.NewGraph(source), numbers: map[history.Hash]int{}}
}

func (r *reader) isRemote() bool {
	_, ok := r.source.(history.Remote)
	return ok
}

// lineage returns what has been read of a commit's history.
func (r *reader) lineage(tip history.Hash) *history.Lineage {
	return r.graph.Lineage(tip, r.options.Repository)
}

// walkEnd says why a walk ended.
type walkEnd int

const (
	stopped walkEnd = iota
	atRoot
	atShallowBoundary
)

// walkFirstParents visits a commit and then its first parents, while visit returns true. The result
// says why it ended. Reaching a shallow clone's boundary is no error.
func (r *reader) walkFirstParents(ctx context.Context, from history.Hash, visit func(*history.Commit) bool) (walkEnd, error) {
	for next := from; ctx.Err() == nil; {
		c, err := r.graph.Commit(ctx, next)
		switch {
		case errors.Is(err, history.ErrShallow):
			return atShallowBoundary, nil
		case err != nil || !visit(c):
			return stopped, err
		case len(c.Parents) == 0:
			return atRoot, nil
		}
		next = c.Parents[0]
	}
	return stopped, ctx.Err()
}
