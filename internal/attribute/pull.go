package attribute

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// addPullRequest adds to the ancestry the commits under test that have runs, and their ancestors.
// Results of the runner's test merge count for the pull request's newest commit, which is then
// taken to contain the base that it was merged into.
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

// baseOfTestMerge returns the position of a merge's first parent, or of head if head lacks that.
func baseOfTestMerge(ctx context.Context, w *window.Window, merge string) (int, error) {
	base, err := w.Graph.Resolve(ctx, merge+"^1")
	if at := w.Lineage.Position(base.Hash); at >= 0 {
		return at, err
	}
	return w.Lineage.Position(w.Head.Hash), err
}

// graftPullRequest handles a pull request that forked before every measured commit of its base.
// It grafts the pull request onto the oldest of them, so that the two are compared, and warns.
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
	warning := fmt.Sprintf("pull request #%d lacks %s of %s, with which it is compared, so a difference may be theirs; measure its merge with the base, or rebase it",
		w.PR, words.Count(len(y.Only(base, own)), "commit"), y.Commits[base].Hash.Short())
	y.Graft(firstOwn, base)
	return []string{warning}
}
