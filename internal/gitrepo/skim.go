package gitrepo

import (
	"bytes"
	"context"
	"io"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/flate"

	"github.com/perfprune/perfprune/internal/history"
)

// Skim follows first parents while their dates are after a time. Most of a commit is its
// signature and its message, so it inflates only the start, and checks no hash.
func (r *Repo) Skim(ctx context.Context, from history.Hash, after time.Time) (last history.Hash, steps int) {
	s := skimmer{inflater: flate.NewReader(nil)}
	last = from
	for next, taken := from, 0; ctx.Err() == nil; taken++ {
		c := s.peek(r.objects, next)
		if c == nil {
			c, _ = r.Commit(ctx, next) // a failure ends the skim, and a walk will meet it again
		}
		if c == nil || !c.Time.After(after) || len(c.Parents) == 0 || taken > maxSkim {
			break
		}
		last, steps, next = next, taken, c.Parents[0]
	}
	return last, steps
}

// maxSkim ends a loop, which unchecked data could form.
const maxSkim = 1_000_000

type skimmer struct {
	inflater io.ReadCloser
	deflated bytes.Reader
	start    [1024]byte
}

// peek returns a commit without its message, or nil if that is not quickly had.
func (s *skimmer) peek(objects *objectStore, hash history.Hash) *history.Commit {
	const enough = 320 // deflated bytes; they hold the committer's line unless names are long
	if len(objects.packs) == 0 {
		return nil
	}
	p := objects.packs[0]
	offset, err := p.index.find(hash)
	if err != nil {
		return nil
	}
	if header, err := p.entries.header(p.body, offset); err != nil || header.kind != plumbing.CommitObject {
		return nil
	}
	deflated, _ := p.entries.buffer.Peek(enough) // the pack may end sooner
	s.deflated.Reset(deflated[min(zlibHeaderSize, len(deflated)):])
	if s.inflater.(flate.Resetter).Reset(&s.deflated, nil) != nil {
		return nil
	}
	n, _ := io.ReadFull(s.inflater, s.start[:]) // it gives what it has when its input ends
	whole := s.start[:bytes.LastIndexByte(s.start[:n], '\n')+1]
	if !bytes.Contains(whole, []byte("\ncommitter ")) {
		return nil
	}
	c, _ := parseCommit(hash, whole)
	return c
}
