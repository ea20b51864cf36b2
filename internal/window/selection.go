package window

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// Selection is the commits that one value of --skip or --keep names.
type Selection struct {
	Spec    string
	window  *Window
	pr      int
	commits []*history.Commit
	hashes  map[history.Hash]bool
	warning string // set if a shallow clone cannot see the commits
}

// Select resolves the values of --skip or --keep, each a revision, "#PR" or a range "A..B". Flag is
// the name to use in messages. A value that a shallow clone cannot resolve selects nothing and gets a
// warning; see Selections.Warnings. Any other value that cannot be resolved is an error.
func (w *Window) Select(ctx context.Context, flag string, specs []string) (Selections, error) {
	var all Selections
	for _, spec := range specs {
		s := &Selection{Spec: spec, window: w, hashes: map[history.Hash]bool{}}
		switch err := w.reader.budget.realCause(s.resolve(ctx)); {
		case errors.Is(err, history.ErrShallow):
			s.warning = fmt.Sprintf("%s %s has no effect: %v", flag, spec, err)
		case err != nil:
			return nil, fmt.Errorf("%s %s: %w", flag, spec, err)
		}
		for _, c := range s.commits {
			s.hashes[c.Hash] = true
		}
		for _, t := range w.Targets {
			if t.Replaced != nil && s.hashes[t.Replaced.Hash] {
				s.hashes[t.Commit.Hash] = true
			}
		}
		all = append(all, s)
	}
	return all, nil
}

// resolve parses s.Spec, a pull request, a revision or a range, into s.pr or s.commits.
func (s *Selection) resolve(ctx context.Context) (err error) {
	graph := s.window.Graph
	if isPullSpec(s.Spec) {
		s.pr, err = parsePullSpec(s.Spec)
		return err
	}
	from, to, isRange := strings.Cut(s.Spec, "..")
	if strings.HasPrefix(to, ".") {
		return usage.Errorf("a range has two dots, as in %s.%s", from, to)
	}
	first, err := graph.Resolve(ctx, cmp.Or(from, "HEAD"))
	if errors.Is(err, history.ErrNotFound) && strings.Trim(s.Spec, "0123456789") == "" {
		return fmt.Errorf("%w; for a pull request, write '#%s'", err, s.Spec)
	} else if err != nil {
		return err
	}
	if !isRange {
		c, err := graph.Commit(ctx, first.Hash)
		s.commits = []*history.Commit{c}
		return err
	}
	last, err := graph.Resolve(ctx, cmp.Or(to, s.window.tip.String()))
	if err != nil {
		return err
	}
	commits, whole, err := graph.Only(ctx, last.Hash, first.Hash)
	switch {
	case err != nil:
		return err
	case !whole:
		return fmt.Errorf("part of the range is %w", history.ErrShallow)
	case len(commits) == 0:
		return usage.Errorf("the range is empty; write the older commit first, as in %s..%s", to, from)
	}
	s.commits = commits
	return nil
}

// Has reports whether the selection names a commit. A pull request names all its commits.
func (s *Selection) Has(c *history.Commit) bool {
	return s.hashes[c.Hash] || s.pr != 0 && s.window.PROf(c) == s.pr && !s.window.pushedAfterEvent(c)
}

// Selections are all the values of one flag.
type Selections []*Selection

// Warnings returns a warning for each value that had no effect because a shallow clone lacks its
// commits.
func (all Selections) Warnings() (warnings []string) {
	for _, s := range all {
		if s.warning != "" {
			warnings = append(warnings, s.warning)
		}
	}
	return warnings
}

// Naming returns the first selection that names a commit, or nil.
func (all Selections) Naming(c *history.Commit) *Selection {
	for _, s := range all {
		if s.Has(c) {
			return s
		}
	}
	return nil
}
