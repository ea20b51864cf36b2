package window

import (
	"context"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
)

// openByShortcut spares an old log the reading of every commit since. It skims head's line back
// to just after Now, and opens the window from there. That is the same window as long as the
// commit there contains every entry; if it does not, or anything fails, the result is nil.
func openByShortcut(ctx context.Context, source history.Source, options Options, entries []listing.Entry) *Window {
	const worthwhile = 64 // commits
	skimmer, canSkim := source.(history.Skimmer)
	// A pull request stands for the newest commit that landed it, which may be a skipped one.
	namesPR := strings.HasPrefix(options.Baseline, "#") || slices.ContainsFunc(entries, func(e listing.Entry) bool { return e.Hash == "" })
	if !canSkim || !options.rewinds() || namesPR {
		return nil
	}
	tip, err := history.NewGraph(source).Resolve(ctx, options.start())
	if err != nil {
		return nil
	}
	last, skipped := skimmer.Skim(ctx, tip.Hash, options.Now)
	if skipped < worthwhile {
		return nil
	}
	w := newWindow(source, options)
	w.Head, w.tip = history.Ref{Name: tip.Name, Hash: last}, last
	isElsewhere := func(t Target) bool { return t.Commit == nil || t.StandIn || !w.Lineage.Has(t.Commit.Hash) }
	if w.place(ctx, entries) != nil || slices.ContainsFunc(w.Targets, isElsewhere) {
		return nil
	}
	w.tip, w.Rewound = tip.Hash, w.Rewound+skipped
	return w
}
