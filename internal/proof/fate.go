package proof

import (
	"context"
	"path"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/patch"
)

// unreadable extends patch.Fate, for a file whose contents are not available.
const unreadable = patch.Rewritten << 1

// fate checks whether c's change is still present in the files of a later commit. The result has a
// flag for each outcome that some part of the change has had: still there, undone, rewritten or
// unreadable. Missing contents give unreadable, and are no error.
func (p *Prover) fate(ctx context.Context, c *history.Commit, later history.Hash) (patch.Fate, error) {
	changes, err := p.changesOf(ctx, c)
	if err != nil || len(changes) == 0 && p.lacking[c.Hash] {
		return unreadable, err
	}
	files, err := p.source.Files(ctx, changedFilesIn(later, changes))
	if err != nil {
		return unreadable, p.recordIfMissing(c, err)
	}
	var whole patch.Fate
	for i, change := range changes {
		if len(changes) > 1 && isDeletedReleaseNote(change, files[i]) {
			continue
		}
		part, err := p.fateIn(ctx, change, files[i])
		if err := p.recordIfMissing(c, err); err != nil {
			return unreadable, err
		}
		whole |= part
	}
	return whole, nil
}

// changedFilesIn returns a reference to each changed path in another commit.
func changedFilesIn(commit history.Hash, changes []history.Change) []history.FileRef {
	fileRefs := make([]history.FileRef, len(changes))
	for i, change := range changes {
		fileRefs[i] = history.FileRef{Commit: commit, Path: change.Path}
	}
	return fileRefs
}

// isDeletedReleaseNote reports whether a change added a release note that is gone now. Many projects
// delete those at each release, which undoes nothing.
func isDeletedReleaseNote(change history.Change, now history.File) bool {
	extension := path.Ext(change.Path)
	return !change.Old.Exists() && !now.Exists() && (extension == ".md" || extension == ".rst")
}

// fateIn returns what has become of a change to one file, given a later version of that file.
func (p *Prover) fateIn(ctx context.Context, change history.Change, now history.File) (patch.Fate, error) {
	modeIsBack := change.Old.Mode != change.New.Mode && now.Mode == change.Old.Mode
	switch {
	case now == change.New:
		return patch.Stands, nil
	case now == change.Old || modeIsBack || !now.Exists():
		return patch.Undone, nil
	case !change.Old.Exists() || change.Old.Hash == change.New.Hash: // the file, or its mode, is still there
		return patch.Stands, nil
	case !editsText(change) || !now.IsRegular():
		return patch.Rewritten, nil
	}
	edit, err := p.edit(ctx, change)
	if err != nil {
		return unreadable, err
	}
	content, err := p.source.Blob(ctx, now.Hash)
	if err != nil {
		return unreadable, err
	}
	return edit.FateIn(ctx, content)
}
