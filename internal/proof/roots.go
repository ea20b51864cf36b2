package proof

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// CheckPathsExist catches a mistyped --path, under which every commit would look off the path.
// It returns a usage error if head has none of the paths and none of the commits changes anything
// under them, and otherwise a warning for any path that head lacks.
func (p *Prover) CheckPathsExist(ctx context.Context, paths *pathspec.Set, head history.Ref, commits []*history.Commit) (warnings []string, err error) {
	roots := paths.Roots()
	var fileRefs []history.FileRef
	for _, root := range roots {
		if root != "" {
			fileRefs = append(fileRefs, history.FileRef{Commit: head.Hash, Path: root})
		}
	}
	files, err := p.source.Files(ctx, fileRefs)
	switch {
	case errors.Is(err, history.ErrBudget):
		return nil, p.failIfTypoCouldDrop(ctx, err, paths, commits)
	case errors.Is(err, history.ErrNoContent):
		return nil, nil // then no commit is off the path either
	}
	var missing []string
	for i, f := range files {
		if !f.Exists() {
			missing = append(missing, strconv.Quote(fileRefs[i].Path))
		}
	}
	if err != nil || len(missing) == 0 {
		return nil, err
	}
	message := fmt.Sprintf("--path: %s has no file or folder %s; paths count from the top of the repository, and each needs its own --path",
		head.Name, words.Some(missing))
	if len(missing) < len(roots) {
		return []string{message}, nil
	}
	for _, c := range commits {
		off, known, err := p.OffPath(ctx, c, paths)
		if err != nil {
			return nil, err
		}
		if known && !off {
			return []string{message}, nil
		}
	}
	return nil, usage.Errorf("%s", message)
}

// failIfTypoCouldDrop is for when --path could not be checked against head. It returns unchecked, the
// reason for that, if a mistyped path could drop a commit: some commits are known to change nothing
// under the paths, and none is known to change something. Otherwise it returns nil.
func (p *Prover) failIfTypoCouldDrop(ctx context.Context, unchecked error, paths *pathspec.Set, commits []*history.Commit) (result error) {
	for _, c := range commits {
		switch off, known, err := p.OffPath(ctx, c, paths); {
		case err != nil || known && !off:
			return err
		case off:
			result = unchecked
		}
	}
	return result
}
