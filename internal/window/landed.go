package window

import (
	"context"
	"errors"
	"math"

	"github.com/perfprune/perfprune/internal/history"
)

// label names a landed commit by its pull request and, unless that is empty, its title.
type label struct {
	pr    int
	title string
}

// How many commits a search for labels may read.
const (
	wholeHistory = math.MaxInt
	localDepth   = 5000
	remoteDepth  = 1000
)

// findLanded returns the newest commit of the tip that bears each label. It looks through what
// has been read, and reads on until the graph holds depth commits.
func (w *Window) findLanded(ctx context.Context, labels []label, depth int) (map[label]*history.Commit, error) {
	if len(labels) == 0 {
		return nil, nil
	}
	wanted := map[label]bool{}
	for _, l := range labels {
		wanted[l] = true
	}
	for {
		// An unsettled commit can seem to belong to a merge that did not bring it in, so
		// what is found counts only once settling it reads nothing new.
		before := w.Graph.Len()
		found, hashes := newestBearers(w.Graph.Lineage(w.tip, w.Repository), wanted)
		if err := w.Graph.Settle(ctx, hashes...); err != nil {
			return nil, err
		}
		if w.Graph.Len() > before {
			continue
		}
		if len(found) == len(wanted) || before >= depth {
			return found, nil
		}
		if grew, err := w.Graph.Grow(ctx, max(64, before/2)); err != nil || !grew {
			return found, err
		}
	}
}

func newestBearers(lineage *history.Lineage, wanted map[label]bool) (map[label]*history.Commit, []history.Hash) {
	found := map[label]*history.Commit{}
	var hashes []history.Hash
	for at := len(lineage.Commits) - 1; at >= 0 && len(found) < len(wanted); at-- {
		c := lineage.Commits[at]
		pr := lineage.PR(c.Hash)
		if pr == 0 {
			continue
		}
		for _, l := range []label{{pr: pr}, {pr, history.Title(c.Subject())}} {
			if wanted[l] && found[l] == nil {
				found[l], hashes = c, append(hashes, c.Hash)
			}
		}
	}
	return found, hashes
}

// findPulls returns the commit that landed each pull request. For one that has not landed, it
// returns the head in open, if the source has that.
func (w *Window) findPulls(ctx context.Context, numbers []int) (landed, open map[int]*history.Commit, err error) {
	labels := make([]label, len(numbers))
	for i, n := range numbers {
		labels[i].pr = n
	}
	depth := wholeHistory
	if w.isRemote() {
		depth = min(remoteDepth, 100*(len(numbers)-1)) // a page of history costs what asking about one does
	}
	found, err := w.findLanded(ctx, labels, depth)
	if err != nil {
		return nil, nil, err
	}
	landed, open = map[int]*history.Commit{}, map[int]*history.Commit{}
	for _, l := range labels {
		if landed[l.pr] = found[l]; found[l] != nil {
			continue
		}
		pr, err := w.describePull(ctx, l.pr)
		switch {
		case err != nil:
		case !pr.Landed.IsZero():
			landed[l.pr], err = w.Graph.Commit(ctx, pr.Landed)
			w.askedPR[pr.Landed] = l.pr
		case !pr.Head.IsZero():
			open[l.pr], err = w.Graph.Commit(ctx, pr.Head)
			w.askedPR[pr.Head] = l.pr
		}
		if err != nil && !errors.Is(err, history.ErrNotFound) && !errors.Is(err, history.ErrBeyondEdge) {
			return nil, nil, err
		}
	}
	return landed, open, nil
}
