package attribute

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// openWindow opens the window, and looks up the revisions that have results. If the user gave no
// baseline or cutoff, the oldest revision given as REV=FILE becomes the baseline if it is older
// than the default one, or if there is no default and several revisions were given. If the user
// named no head, results that are newer than head are a usage error.
func openWindow(ctx context.Context, source history.Source, options window.Options, r *revisions) (*window.Window, error) {
	w, failure := window.Open(ctx, source, options, r.entries())
	if failure != nil && !usage.Is(failure) {
		return nil, failure
	}
	located := w
	if failure != nil {
		// The baseline may be what is wrong. The cutoff only keeps this walk short.
		bare := options
		bare.Baseline, bare.Cutoff = window.None, options.Now
		var err error
		located, err = window.Open(ctx, source, bare, r.entries())
		if err != nil {
			return nil, failure
		}
	}
	if options.Head == "" && options.PR == 0 {
		if err := checkHeadIsNewest(located); err != nil {
			return nil, err
		}
	}
	if options.Baseline != "" || !options.Cutoff.IsZero() {
		return w, failure
	}
	revision, hash, isRange := oldestTyped(located, r)
	olderThanDefault := revision != "" && failure == nil && w.InBaseline(hash) && hash != w.Baseline.Hash
	if !olderThanDefault && (failure == nil || !isRange) {
		return w, failure
	}
	options.Baseline = hash.String()
	w, err := window.Open(ctx, source, options, r.entries())
	if err != nil {
		return nil, err
	}
	w.Baseline.Name, w.Baseline.How = revision, "the oldest revision given"
	return w, nil
}

// oldestTyped returns the oldest revision in head that was given as REV=FILE, or "" if there is
// none. IsRange reports whether at least one other commit was given in that way too.
func oldestTyped(w *window.Window, r *revisions) (revision string, hash history.Hash, isRange bool) {
	commits := map[history.Hash]bool{}
	for _, typed := range r.typed {
		index, found := r.indexOf[typed]
		if !found || w.Targets[index].Commit == nil {
			continue
		}
		c := w.Targets[index].Commit
		commits[c.Hash] = true
		if w.Lineage.Has(c.Hash) && (revision == "" || w.Lineage.Position(c.Hash) < w.Lineage.Position(hash)) {
			revision, hash = typed, c.Hash
		}
	}
	return revision, hash, revision != "" && len(commits) > 1
}

// checkHeadIsNewest returns a usage error if a descendant of head has results, as happens when a
// loop checks out each commit in turn and leaves HEAD on an old one.
func checkHeadIsNewest(w *window.Window) error {
	var elsewhere []history.Hash
	for _, t := range w.Targets {
		if t.Commit != nil && !w.Lineage.Has(t.Commit.Hash) {
			elsewhere = append(elsewhere, t.Commit.Hash)
		}
	}
	if i := slices.Index(w.Graph.Contain(elsewhere, w.Head.Hash), true); i >= 0 {
		return usage.Errorf("%s has results, and is newer than head (%s, at %s); name the newest commit that counts, as in --head main",
			elsewhere[i].Short(), w.Head.Name, w.Head.Hash.Short())
	}
	return nil
}
