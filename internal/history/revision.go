package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

var revisionStep = regexp.MustCompile(`^(?:\^\{(?:commit)?\}|([~^])(\d{0,9}))`)

// Resolve returns the commit of a git revision: a name, then any number of ~N, ^N and ^{}.
// If it names no commit, the error is a usage error that wraps ErrNotFound, ErrAmbiguous or
// ErrShallow.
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
		n, _ := strconv.Atoi(cmp.Or(m[2], "1")) // the pattern allows at most nine digits
		switch {
		case m[1] == "~":
			c, err = g.nthAncestor(ctx, c, 0, n)
		case m[1] == "^" && n > 0:
			c, err = g.nthAncestor(ctx, c, n-1, 1)
		}
	}
	if err != nil {
		return Ref{}, g.explain(ctx, revision, err)
	}
	ref.Hash = c.Hash
	return ref, nil
}

var errNoParent = fmt.Errorf("%w: history does not go back that far", ErrNotFound)

// nthAncestor follows the parent with the given index, the given number of times.
func (g *Graph) nthAncestor(ctx context.Context, c *Commit, parent, times int) (*Commit, error) {
	for range times {
		if parent >= len(c.Parents) {
			return nil, errNoParent
		}
		var err error
		c, err = g.Commit(ctx, c.Parents[parent])
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Unshallow tells the user how to get the history that a shallow clone lacks.
const Unshallow = "run `git fetch --unshallow --tags`, set `fetch-depth: 0` on actions/checkout, or use --source github"

// explain turns a failed lookup into a usage error that says what to do. Other errors pass through.
func (g *Graph) explain(ctx context.Context, revision string, err error) error {
	switch {
	case errors.Is(err, errNoParent):
		return usage.Errorf("%q was %w", revision, err)
	case errors.Is(err, ErrAmbiguous):
		return usage.Errorf("%w", err)
	case errors.Is(err, ErrShallow), errors.Is(err, ErrNotFound) && g.source.Shallow():
		return usage.Errorf("%q is unknown or %w; %s", revision, ErrShallow, Unshallow)
	case errors.Is(err, ErrNotFound) && !usage.Is(err):
		names, _ := g.source.RefNames(ctx) // suggestions are optional
		advice := cmp.Or(usage.DidYouMean(revision, names), "; give a tag, a branch or a commit hash of this repository")
		return usage.Errorf("%q was %w%s", revision, ErrNotFound, advice)
	}
	return err
}
