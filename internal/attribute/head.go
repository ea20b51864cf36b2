package attribute

import (
	"cmp"
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// openWindow fails if head was not named and is older than some results, as it is after a loop
// that checks out each commit in turn.
func openWindow(ctx context.Context, source history.Source, options window.Options, entries []listing.Entry) (*window.Window, error) {
	w, err := window.Open(ctx, source, options, entries)
	if options.Head != "" || options.PR != 0 || err != nil && !usage.Is(err) {
		return w, err
	}
	if err == nil {
		return w, checkHead(w)
	}
	// A wrong head may be why there is no baseline. The cutoff only keeps the walk short.
	options.Baseline, options.Cutoff = window.None, options.Now
	if bare, failure := window.Open(ctx, source, options, entries); failure == nil {
		err = cmp.Or(checkHead(bare), err)
	}
	return nil, err
}

func checkHead(w *window.Window) error {
	var elsewhere []history.Hash
	for _, t := range w.Targets {
		if t.Commit != nil && !w.Lineage.Has(t.Commit.Hash) {
			elsewhere = append(elsewhere, t.Commit.Hash)
		}
	}
	if i := slices.Index(w.Graph.NewestContained([]history.Hash{w.Head.Hash}, elsewhere), 0); i >= 0 {
		return usage.Errorf("%s has results, and is newer than head (%s, at %s); name the newest commit that counts, as in --head main",
			elsewhere[i].Short(), w.Head.Name, w.Head.Hash.Short())
	}
	return nil
}
