package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

var revisionStep = regexp.MustCompile(`^(?:\^\{(?:commit)?\}|([~^])(\d{0,9}))`)

// Resolve returns the commit of a git revision: a name, then any number of ~N, ^N and ^{}.
// One that names no commit is a user's mistake, and wraps ErrNotFound, ErrAmbiguous or
// ErrBeyondEdge.
func (g *Graph) Resolve(ctx context.Context, revision string) (Ref, error) {
	name, steps := revision, ""
	if at := strings.IndexAny(revision, "~^"); at >= 0 {
		name, steps = revision[:at], revision[at:]
	}
	if name == "@" {
		name = "HEAD"
	}
	ref, err := g.source.Lookup(ctx, name)
	if err != nil {
		return Ref{}, g.explain(ctx, name, err)
	}
	ref.Name += steps
	c, err := g.Commit(ctx, ref.Hash)
	for err == nil && steps != "" {
		m := revisionStep.FindStringSubmatch(steps)
		if m == nil {
			return Ref{}, usage.Errorf("cannot read %q in %q; a name may be followed by ~N, ^N or ^{}", steps, revision)
		}
		steps = steps[len(m[0]):]
		switch n := number(cmp.Or(m[2], "1")); {
		case m[1] == "~":
			c, err = g.climb(ctx, c, 0, n)
		case m[1] == "^" && n > 0:
			c, err = g.climb(ctx, c, n-1, 1)
		}
	}
	if err != nil {
		return Ref{}, g.explain(ctx, revision, err)
	}
	ref.Hash = c.Hash
	return ref, nil
}

var errNoParent = fmt.Errorf("%w: history does not go back that far", ErrNotFound)

// climb follows the parent with that index, a number of times.
func (g *Graph) climb(ctx context.Context, c *Commit, parent, times int) (*Commit, error) {
	for range times {
		if parent >= len(c.Parents) {
			return nil, errNoParent
		}
		var err error
		if c, err = g.Commit(ctx, c.Parents[parent]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Unshallow is the way out of a shallow clone's limits, for messages.
const Unshallow = "run `git fetch --unshallow --tags`, set `fetch-depth: 0` on actions/checkout, or use --source github"

// explain turns the reason why a revision names no commit into a user's mistake with a way out.
func (g *Graph) explain(ctx context.Context, revision string, err error) error {
	switch {
	case errors.Is(err, errNoParent):
		return usage.Errorf("%q was %w", revision, err)
	case errors.Is(err, ErrAmbiguous):
		return usage.Errorf("%w", err)
	case errors.Is(err, ErrBeyondEdge), errors.Is(err, ErrNotFound) && g.source.Shallow():
		return usage.Errorf("%q is unknown or %w; %s", revision, ErrBeyondEdge, Unshallow)
	case errors.Is(err, ErrNotFound) && !usage.Is(err):
		names, _ := g.source.RefNames(ctx) // the message stands without suggestions
		wayOut := cmp.Or(usage.DidYouMean(revision, names), "; give a tag, a branch or a commit hash of this repository")
		return usage.Errorf("%q was %w%s", revision, ErrNotFound, wayOut)
	}
	return err
}
