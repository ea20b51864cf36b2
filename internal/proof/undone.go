package proof

import (
	"context"

	"github.com/perfprune/perfprune/internal/history"
)

// undone reports whether the files of a later commit show any part of c's change taken back,
// by whatever means. Without the contents to tell, known is false.
func (p *Prover) undone(ctx context.Context, c *history.Commit, later history.Hash) (undone, known bool, err error) {
	changes, err := p.changesOf(ctx, c)
	if err != nil || len(changes) == 0 {
		return false, !p.lacking[c.Hash], err
	}
	places := make([]history.Place, len(changes))
	for i, change := range changes {
		places[i] = history.Place{Commit: later, Path: change.Path}
	}
	files, err := p.source.Files(ctx, places)
	for i := 0; i < len(files) && err == nil && !undone; i++ {
		undone, err = p.undoneIn(ctx, changes[i], files[i])
	}
	return undone, err == nil, p.tolerate(c, err)
}

func (p *Prover) undoneIn(ctx context.Context, change history.Change, now history.File) (bool, error) {
	modeIsBack := change.Old.Mode != change.New.Mode && now.Mode == change.Old.Mode
	switch {
	case now == change.New:
		return false, nil
	case now == change.Old || modeIsBack:
		return true, nil
	case !editsText(change) || !now.IsRegular():
		return false, nil
	}
	edit, err := p.edit(ctx, change)
	if err != nil {
		return false, err
	}
	content, err := p.source.Blob(ctx, now.Hash)
	return err == nil && edit.UndoneIn(content), err
}
