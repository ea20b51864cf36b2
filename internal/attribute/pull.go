package attribute

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// addPullRequest adds to the ancestry the pull request's commits that have runs, and their
// ancestors. Results for GitHub's test merge commit count as those of the pull request's newest
// commit, which gets the base of that merge as an extra parent.
func addPullRequest(ctx context.Context, y *ancestry, w *window.Window, r *revisions) error {
	for i, t := range w.Targets {
		if t.Commit == nil || t.StandIn || w.Lineage.Has(t.Commit.Hash) || !w.UnderTest(t.Commit) {
			continue
		}
		own, _, err := w.Graph.Only(ctx, t.Commit.Hash, w.Head.Hash)
		if err != nil {
			return err
		}
		for _, c := range own {
			y.Add(c, false)
		}
		if isTestMerge := !strings.HasPrefix(t.Commit.Hash.String(), r.hashes[i]); isTestMerge {
			base, err := baseOfTestMerge(ctx, w, r.hashes[i])
			if err != nil {
				return err
			}
			y.Graft(y.Positions[t.Commit.Hash], base)
		}
	}
	return nil
}

// baseOfTestMerge returns the position of a merge's first parent, or that of head if head does not
// contain the parent.
func baseOfTestMerge(ctx context.Context, w *window.Window, merge string) (int, error) {
	base, err := w.Graph.Resolve(ctx, merge+"^1")
	if at := w.Lineage.Position(base.Hash); at >= 0 {
		return at, err
	}
	return w.Lineage.Position(w.Head.Hash), err
}

// graftPullRequest handles a pull request that forked before every measured commit of its base. It
// makes the oldest of those an extra parent of the pull request in y, so that the two are compared,
// and returns a warning. Otherwise it does nothing.
func graftPullRequest(y *ancestry, w *window.Window, measured []int) (warnings []string) {
	firstOwn := len(w.Lineage.Commits)
	split, _ := slices.BinarySearch(measured, firstOwn)
	if split == 0 || split == len(measured) {
		return nil
	}
	base, own := measured[0], measured[split]
	if slices.ContainsFunc(measured[:split], y.Ancestors(base, own).Has) {
		return nil
	}
	warning := fmt.Sprintf("pull request #%d lacks %s of %s, with which it is compared, so those may be the cause of a difference; measure its merge with the base, or rebase it",
		w.PR, words.Count(len(y.Only(base, own)), "commit"), y.Commits[base].Hash.Short())
	y.Graft(firstOwn, base)
	return []string{warning}
}
