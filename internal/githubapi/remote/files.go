package remote

import (
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
)

// Files looks up the files that are not cached, a hundred to a request.
func (s *source) Files(ctx context.Context, fileRefs []history.FileRef) ([]history.File, error) {
	unread := slices.DeleteFunc(slices.Clone(fileRefs), func(fileRef history.FileRef) bool {
		_, cached := s.files[fileRef]
		// JSON would replace the bytes of a path that is not UTF-8, and the file would seem not to exist.
		return cached || !utf8.ValidString(fileRef.Path)
	})
	for batch := range slices.Chunk(unread, githubapi.PageSize) {
		if err := s.readFiles(ctx, batch); err != nil {
			return nil, err
		}
	}
	files := make([]history.File, len(fileRefs))
	for i, fileRef := range fileRefs {
		file, found := s.files[fileRef]
		if !found {
			return nil, fmt.Errorf("%q in %s: %w", fileRef.Path, fileRef.Commit.Short(), history.ErrNoContent)
		}
		files[i] = file
	}
	s.ExpectBlobs(files)
	return files, nil
}

// readFiles looks paths up and caches them in s.files. Only the total budget limits it, and not the
// one for contents, because the rules also use Files to check the user's options.
func (s *source) readFiles(ctx context.Context, fileRefs []history.FileRef) error {
	if err := s.checkTotalBudget(); err != nil {
		return fmt.Errorf("%w: %w", history.ErrNoContent, err)
	}
	type commit struct{ File treeEntry } // zero if the commit has no such file
	commits, err := githubapi.AskEach[commit](ctx, s.client, s.reading(), fileRefs, githubapi.NewBatch(len(fileRefs)), func(q *githubapi.Query, fileRef history.FileRef) {
		q.Add("object(oid: %s) { ... on Commit { file(path: %s) { mode oid } } }", q.Hash(fileRef.Commit), q.Text(fileRef.Path))
	})
	for i, c := range commits {
		if c != nil {
			s.files[fileRefs[i]] = c.File.file()
		}
	}
	return err
}
