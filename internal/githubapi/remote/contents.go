package remote

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/transport"
	"github.com/perfprune/perfprune/internal/history"
)

func (s *source) Files(ctx context.Context, places []history.Place) ([]history.File, error) {
	type answer struct{ File *treeEntry }
	answers, err := githubapi.AskEach[answer](ctx, s.client, s.reading(), places, githubapi.PageSize, func(q *githubapi.Query, place history.Place) {
		q.Add("object(oid: %s) { ... on Commit { file(path: %s) { mode oid } } }", q.Hash(place.Commit), q.Text(place.Path))
	})
	if err != nil {
		return nil, err
	}
	files := make([]history.File, len(places))
	for i, a := range answers {
		// JSON would mend a path that is not UTF-8, and the file would seem not to exist.
		if a == nil || !utf8.ValidString(places[i].Path) {
			return nil, fmt.Errorf("%q in %s: %w", places[i].Path, places[i].Commit.Short(), history.ErrNoContent)
		}
		if a.File != nil {
			files[i] = a.File.file()
		}
	}
	s.blobs.expect(files)
	return files, nil
}

// Paths takes one request for most commits, and compares trees where that does not serve.
func (s *source) Paths(ctx context.Context, c *history.Commit) ([]string, error) {
	listed, err := s.listFiles(ctx, c)
	if err != nil || listed.whole {
		return listed.paths, err
	}
	changes, err := s.Changes(ctx, c)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}

// fileList is the first page of the paths that GitHub says a commit changes.
type fileList struct {
	paths []string
	whole bool
}

// listFiles does not believe an empty list either, as GitHub may have given up on the diff.
func (s *source) listFiles(ctx context.Context, c *history.Commit) (fileList, error) {
	const filesPerPage = 300
	if list, known := s.fileLists[c.Hash]; known {
		return list, nil
	}
	// A large diff fails however often it is asked for.
	once := transport.WithoutRetry(ctx, func(e *transport.TemporaryError) bool { return !e.RateLimited })
	rest, owner, name := s.client.REST()
	commit, resp, err := rest.Repositories.GetCommit(once, owner, name, c.Hash.String(), nil)
	if transport.AsTemporary(err) != nil || githubapi.HasStatus(err, http.StatusUnprocessableEntity) || githubapi.IsTooLarge(err) {
		s.fileLists[c.Hash] = fileList{}
		return fileList{}, nil
	}
	if err != nil {
		return fileList{}, s.client.Explain(s.reading(), err)
	}
	var paths []string
	for _, file := range commit.Files {
		paths = append(paths, file.GetFilename())
		if file.GetStatus() == "renamed" {
			paths = append(paths, file.GetPreviousFilename())
		}
	}
	slices.Sort(paths)
	whole := resp.NextPage == 0 && len(paths) > 0 && len(commit.Files) < filesPerPage && !slices.ContainsFunc(paths, mayBeAltered)
	s.fileLists[c.Hash] = fileList{slices.Compact(paths), whole}
	return s.fileLists[c.Hash], nil
}

// mayBeAltered spots a name that JSON could not carry, or that is in git's quoted form.
func mayBeAltered(path string) bool { return path == "" || strings.ContainsAny(path, "\uFFFD\"\\") }
