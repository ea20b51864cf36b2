package attribute

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/listing"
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
	measured := slices.DeleteFunc(slices.Clone(a.placed), func(p placed) bool { return len(p.Metrics) == 0 })
	split := slices.IndexFunc(measured, func(p placed) bool { return !a.inHead(p.at) })
	if split <= 0 {
		return
	}
	base, own := measured[0].at, measured[split].at
	has := a.ancestry.contentsOf(base, own).has
	if slices.ContainsFunc(measured[:split], func(p placed) bool { return has(p.at) }) {
		return
	}
	a.warnf("pull request #%d lacks %s of %s, with which it is compared, so a difference may be theirs; measure its merge with the base, or rebase it",
		a.window.PR, words.Count(len(a.ancestry.only(base, own)), "commit"), a.ancestry.commits[base].Hash.Short())
	a.ancestry.graft(len(a.window.Lineage.Commits), base)
}

func (a *attributor) inHead(at int) bool { return at < len(a.window.Lineage.Commits) }
