package prune

import (
	"context"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
)

// findMeasured marks the window's commits that have results. Old results need no history read.
func (p *pruner) findMeasured(ctx context.Context) error {
	const shortest = 7
	p.measured = map[history.Hash]bool{}
	if len(p.options.Measured) == 0 {
		return nil
	}
	byStart := map[string][]history.Hash{}
	landed := map[int]history.Hash{}
	for _, c := range p.window.Commits {
		start := c.Hash.String()[:shortest]
		byStart[start] = append(byStart[start], c.Hash)
		landed[p.window.PROf(c)] = c.Hash
	}
	isForeign := window.ForeignTest(p.options.Measured, p.window.Repository)
	var abbreviated []string
	for _, entry := range p.options.Measured {
		whole, isWhole := history.ParseHash(entry.Hash)
		fits := func(hash history.Hash) bool { return strings.HasPrefix(hash.String(), entry.Hash) }
		switch {
		case isWhole:
			p.measured[whole] = true
		case entry.Hash == "" && entry.PR != 0 && !isForeign(entry):
			p.measured[landed[entry.PR]] = true
		case len(entry.Hash) >= shortest && slices.ContainsFunc(byStart[entry.Hash[:shortest]], fits):
			abbreviated = append(abbreviated, entry.Hash)
		}
	}
	// A short hash that also fits a commit outside the window proves nothing.
	matches, err := p.source.Find(ctx, abbreviated)
	for _, m := range matches {
		p.measured[m.Hash] = true
	}
	delete(p.measured, history.Hash{})
	return err
}
