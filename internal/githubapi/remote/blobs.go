package remote

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
)

const blobsPerRequest = 100

// ExpectBlobs implements history.Remote.
func (s *source) ExpectBlobs(files []history.File) {
	var group []history.Hash
	for _, file := range files {
		if _, cached := s.blobs.contents[file.Hash]; file.IsRegular() && !cached && !s.notText[file.Hash] {
			group = append(group, file.Hash)
		}
	}
	s.expectedBlobs.add(group)
}

// Blob returns only contents that match the hash. It reads an expected blob through GraphQL,
// together with others. GraphQL sends only text, so a blob that is binary, long or not UTF-8
// takes a REST request of its own.
func (s *source) Blob(ctx context.Context, hash history.Hash) ([]byte, error) {
	if s.expectedBlobs[hash] != nil {
		if err := s.readTexts(ctx, s.expectedBlobs.take(hash, blobsPerRequest)); err != nil {
			return nil, err
		}
	}
	if content, cached := s.blobs.contents[hash]; cached {
		return content, nil
	}
	return s.readBlob(ctx, hash)
}

// readTexts reads blobs as text, in batches, and caches those that match their hash. It marks the
// others in s.notText, as they need a request each.
func (s *source) readTexts(ctx context.Context, hashes []history.Hash) error {
	if err := s.checkContentsBudget(); err != nil {
		return err
	}
	type blob struct{ Text string }
	blobs, err := githubapi.AskEach[blob](ctx, s.client, s.reading(), hashes, s.blobBatch, func(q *githubapi.Query, hash history.Hash) {
		q.Add("object(oid: %s) { ... on Blob { text } }", q.Hash(hash))
	})
	for i, b := range blobs {
		if b != nil && history.HashObject("blob", []byte(b.Text)) == hashes[i] {
			s.blobs.add(hashes[i], []byte(b.Text))
		} else {
			s.notText[hashes[i]] = true
		}
	}
	return err
}

// readBlob reads one blob through the REST API, which also serves binary files, and caches it.
func (s *source) readBlob(ctx context.Context, hash history.Hash) ([]byte, error) {
	if err := s.checkContentsBudget(); err != nil {
		return nil, err
	}
	rest, owner, name := s.client.REST()
	blob, _, err := rest.Git.GetBlob(ctx, owner, name, hash.String())
	if githubapi.HasStatus(err, http.StatusNotFound) || githubapi.HasStatus(err, http.StatusUnprocessableEntity) || githubapi.IsTooLarge(err) {
		return nil, fmt.Errorf("blob %s: %w", hash.Short(), history.ErrNoContent)
	}
	if err != nil {
		return nil, s.client.Explain(s.reading(), err)
	}
	content, err := base64.StdEncoding.DecodeString(blob.GetContent())
	if err != nil || history.HashObject("blob", content) != hash {
		return nil, fmt.Errorf("blob %s does not match its hash: %w", hash.Short(), history.ErrNoContent)
	}
	s.blobs.add(hash, content)
	return content, nil
}

// blobCache holds the newest blobs that fit in its capacity.
type blobCache struct {
	contents map[history.Hash][]byte
	order    []history.Hash // oldest first
	size     int
}

func (c *blobCache) add(hash history.Hash, content []byte) {
	const capacity = 64 << 20
	if _, cached := c.contents[hash]; cached {
		return
	}
	c.size += len(content)
	for c.size > capacity && len(c.order) > 0 {
		c.size -= len(c.contents[c.order[0]])
		delete(c.contents, c.order[0])
		c.order = c.order[1:]
	}
	c.contents[hash], c.order = content, append(c.order, hash)
}
