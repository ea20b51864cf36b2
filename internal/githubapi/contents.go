package githubapi

import (
	"context"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/history"
)

func (s *source) Files(ctx context.Context, places []history.Place) ([]history.File, error) {
	type answer struct{ File *treeEntry }
	answers, err := askEach[answer](ctx, s.client, s.reading(), places, pageSize, func(q *query, place history.Place) {
		q.add("object(oid: %s) { ... on Commit { file(path: %s) { mode oid } } }", q.hash(place.Commit), q.text(place.Path))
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
	return files, nil
}

// filesPerPage is where GitHub cuts off a commit's list of files.
const filesPerPage = 300

// Paths takes one request for most commits. Trees are compared where the list may be cut off,
// and where it is empty, as it is when GitHub gives up on a diff.
func (s *source) Paths(ctx context.Context, c *history.Commit) ([]string, error) {
	commit, resp, err := s.client.rest.Repositories.GetCommit(ctx, s.client.owner, s.client.name, c.Hash.String(), nil)
	if hasStatus(err, http.StatusUnprocessableEntity) || errors.Is(err, errReplyTooLarge) ||
		err == nil && (resp.NextPage != 0 || len(commit.Files) >= filesPerPage || len(commit.Files) == 0) {
		return s.pathsFromTrees(ctx, c)
	}
	if err != nil {
		return nil, s.client.explain(s.reading(), err)
	}
	var paths []string
	for _, file := range commit.Files {
		paths = append(paths, file.GetFilename())
		if file.GetStatus() == "renamed" {
			paths = append(paths, file.GetPreviousFilename())
		}
	}
	if slices.ContainsFunc(paths, mayBeAltered) {
		return s.pathsFromTrees(ctx, c)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// mayBeAltered spots a name that JSON could not carry, or that is in git's quoted form.
func mayBeAltered(path string) bool { return path == "" || strings.ContainsAny(path, "\uFFFD\"\\") }

func (s *source) pathsFromTrees(ctx context.Context, c *history.Commit) ([]string, error) {
	changes, err := s.Changes(ctx, c)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}

func (s *source) Blob(ctx context.Context, hash history.Hash) ([]byte, error) {
	if content, known := s.blobs.contents[hash]; known {
		return content, nil
	}
	blob, _, err := s.client.rest.Git.GetBlob(ctx, s.client.owner, s.client.name, hash.String())
	if hasStatus(err, http.StatusNotFound) || hasStatus(err, http.StatusUnprocessableEntity) || isTooLarge(err) {
		return nil, fmt.Errorf("blob %s: %w", hash.Short(), history.ErrNoContent)
	}
	if err != nil {
		return nil, s.client.explain(s.reading(), err)
	}
	content, err := base64.StdEncoding.DecodeString(blob.GetContent())
	if err != nil || objectHash("blob", content) != hash {
		return nil, fmt.Errorf("blob %s came altered: %w", hash.Short(), history.ErrNoContent)
	}
	s.blobs.add(hash, content)
	return content, nil
}

func isTooLarge(err error) bool {
	var refusal *github.ErrorResponse
	return errors.Is(err, errReplyTooLarge) || errors.As(err, &refusal) &&
		slices.ContainsFunc(refusal.Errors, func(e github.Error) bool { return e.Code == "too_large" })
}

func objectHash(kind string, content []byte) history.Hash {
	sum := sha1.New()
	fmt.Fprintf(sum, "%s %d\x00", kind, len(content))
	sum.Write(content)
	return history.Hash(sum.Sum(nil))
}

// blobCache starts over when it is full. A proof reads the same few files close together.
type blobCache struct {
	contents map[history.Hash][]byte
	size     int
}

func (b *blobCache) add(hash history.Hash, content []byte) {
	const capacity = 32 << 20
	if b.size += len(content); b.contents == nil || b.size > capacity {
		b.contents, b.size = map[history.Hash][]byte{}, len(content)
	}
	b.contents[hash] = content
}
