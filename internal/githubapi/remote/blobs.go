package remote

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
)

// Blob believes only contents that give the hash. It reads the files that one answer named
// together, as text; what does not survive that takes a request of its own.
func (s *source) Blob(ctx context.Context, hash history.Hash) ([]byte, error) {
	if content, known := s.blobs.contents[hash]; known {
		return content, nil
	}
	if err := s.readTexts(ctx, s.blobs.takeBatch(hash)); err != nil && !githubapi.IsTooLarge(err) {
		return nil, err
	}
	if content, known := s.blobs.contents[hash]; known {
		return content, nil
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
	if err != nil || !s.blobs.add(hash, content) {
		return nil, fmt.Errorf("blob %s came altered: %w", hash.Short(), history.ErrNoContent)
	}
	return content, nil
}

const textsPerRequest = 40

func (s *source) readTexts(ctx context.Context, hashes []history.Hash) error {
	answers, err := githubapi.AskEach[struct{ Text string }](ctx, s.client, s.reading(), hashes, textsPerRequest, func(q *githubapi.Query, hash history.Hash) {
		q.Add("object(oid: %s) { ... on Blob { text } }", q.Hash(hash))
	})
	for i, answer := range answers {
		if answer != nil {
			s.blobs.add(hashes[i], []byte(answer.Text))
		}
	}
	return err
}

// blobCache starts over when it is full. A proof reads the same few files close together.
type blobCache struct {
	contents map[history.Hash][]byte
	size     int
	together map[history.Hash][]history.Hash // the batch of each blob that has not been asked for
}

// expect notes files that are likely to be wanted together.
func (b *blobCache) expect(files []history.File) {
	var hashes []history.Hash
	for _, file := range files {
		if _, known := b.contents[file.Hash]; file.IsRegular() && !known {
			hashes = append(hashes, file.Hash)
		}
	}
	for batch := range slices.Chunk(hashes, textsPerRequest) {
		for _, hash := range batch {
			b.together[hash] = batch
		}
	}
}

func (b *blobCache) takeBatch(wanted history.Hash) (unasked []history.Hash) {
	for _, hash := range b.together[wanted] {
		if b.together[hash] != nil {
			unasked = append(unasked, hash)
			delete(b.together, hash)
		}
	}
	return unasked
}

// add refuses content that does not give the hash.
func (b *blobCache) add(hash history.Hash, content []byte) bool {
	const capacity = 64 << 20
	if history.HashObject("blob", content) != hash {
		return false
	}
	if b.size += len(content); b.contents == nil || b.size > capacity {
		b.contents, b.size = map[history.Hash][]byte{}, len(content)
	}
	b.contents[hash] = content
	return true
}
