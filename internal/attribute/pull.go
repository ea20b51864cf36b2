package attribute

import (
	"context"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// addPullRequest numbers the measured commits under test, and those that lead up to them.
func (a *attributor) addPullRequest(ctx context.Context, entries []listing.Entry) error {
	w, y := a.window, a.ancestry
	for i, t := range w.Targets {
		if t.Commit == nil || t.StandIn || w.Lineage.Has(t.Commit.Hash) || !w.UnderTest(t.Commit) {
			continue
		}
		own, _, err := w.Graph.Only(ctx, t.Commit.Hash, w.Head.Hash)
		if err != nil {
			return err
		}
		for _, c := range own {
			y.add(c, false)
		}
		if isTestMerge(entries[i], t) {
			base, err := a.baseOfTestMerge(ctx, entries[i].Hash)
			if err != nil {
				return err
			}
			y.graft(y.positions[t.Commit.Hash], base)
		}
	}
	return nil
}

// isTestMerge reports whether the window took an entry for the pull request's newest commit,
// because it is the merge of that commit which a runner checks out.
func isTestMerge(entry listing.Entry, t window.Target) bool {
	return !strings.HasPrefix(t.Commit.Hash.String(), entry.Hash)
}

func (a *attributor) baseOfTestMerge(ctx context.Context, merge string) (int, error) {
	base, err := a.window.Graph.Resolve(ctx, merge+"^1")
	if at := a.window.Lineage.Position(base.Hash); at >= 0 {
		return at, err
	}
	return a.window.Lineage.Position(a.window.Head.Hash), err
}

// givePullRequestABase lets a pull request that is behind every measured commit of its base be
// compared with the oldest of them, which is the nearest to its fork point.
func (a *attributor) givePullRequestABase() {
	split, _ := slices.BinarySearch(a.measured, len(a.window.Lineage.Commits))
	if split == 0 || split == len(a.measured) {
		return
	}
	base, own := a.measured[0], a.measured[split]
	if slices.ContainsFunc(a.measured[:split], a.ancestry.contentsOf(base, own).has) {
		return
	}
	a.warnf("pull request #%d lacks %s of %s, with which it is compared, so a difference may be theirs; measure its merge with the base, or rebase it",
		a.window.PR, words.Count(len(a.ancestry.only(base, own)), "commit"), a.ancestry.commits[base].Hash.Short())
	a.ancestry.graft(len(a.window.Lineage.Commits), base)
}

func (a *attributor) inHead(at int) bool { return at < len(a.window.Lineage.Commits) }
