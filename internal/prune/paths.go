package prune

import (
	"context"
	"errors"
	"strconv"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// checkPaths catches a mistyped --path, which would drop every commit without a word. A path
// that is gone is only a warning while another can still match.
func (p *pruner) checkPaths(ctx context.Context) error {
	roots := p.options.Paths.Roots()
	var places []history.Place
	for _, root := range roots {
		if root != "" {
			places = append(places, history.Place{Commit: p.window.Head.Hash, Path: root})
		}
	}
	files, err := p.source.Files(ctx, places)
	if errors.Is(err, history.ErrNoContent) {
		return nil // then no commit was dropped for its paths either
	}
	var missing []string
	for i, f := range files {
		if !f.Exists() {
			missing = append(missing, strconv.Quote(places[i].Path))
		}
	}
	if len(missing) == 0 {
		return err
	}
	const format = "--path: %s has no file or folder %s; paths count from the top of the repository, and each needs its own --path"
	if len(missing) == len(roots) && !p.anyOnPath {
		return usage.Errorf(format, p.window.Head.Name, words.Some(missing))
	}
	p.warnf(format, p.window.Head.Name, words.Some(missing))
	return nil
}
