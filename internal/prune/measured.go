package prune

import (
	"context"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
)

// findMeasured returns the commits that the entries of --measured name. Short hashes and pull
// requests are looked for only in the window, so that old results do not cause history to be read.
func findMeasured(ctx context.Context, source history.Source, w *window.Window, entries []window.Entry) (map[history.Hash]bool, error) {
	const shortest = 7
	measured := map[history.Hash]bool{}
	if len(entries) == 0 {
		return measured, nil
	}
	byPrefix := map[string][]history.Hash{}
	landed := map[int]history.Hash{}
	for _, c := range w.Commits {
		prefix := c.Hash.String()[:shortest]
		byPrefix[prefix] = append(byPrefix[prefix], c.Hash)
		landed[w.PROf(c)] = c.Hash
	}
	isForeign := window.ForeignTest(entries, w.Repository)
	var abbreviated []string
	for _, entry := range entries {
		whole, isWhole := history.ParseHash(entry.Hash)
		fits := func(hash history.Hash) bool { return strings.HasPrefix(hash.String(), entry.Hash) }
		switch {
		case isWhole:
			measured[whole] = true
		case entry.Hash == "" && entry.PR != 0 && !isForeign(entry):
			measured[landed[entry.PR]] = true
		case len(entry.Hash) >= shortest && slices.ContainsFunc(byPrefix[entry.Hash[:shortest]], fits):
			abbreviated = append(abbreviated, entry.Hash)
		}
	}
	// A short hash that also fits a commit outside the window proves nothing.
	matches, err := source.Find(ctx, abbreviated)
	for _, m := range matches {
		measured[m.Hash] = true
	}
	delete(measured, history.Hash{})
	return measured, err
}
