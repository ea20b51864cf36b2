package proof

import (
	"context"
	"errors"

	"github.com/perfprune/perfprune/internal/history"
)

// Expect is a prefetch hint: the changes of the commits are about to be read, so a remote source can
// fetch them in batches.
func (p *Prover) Expect(commits []*history.Commit) {
	if p.remote != nil {
		p.remote.ExpectChanges(commits)
	}
}

// expectContents tells a remote source that both versions of each file that the commits change
// are about to be read. Their changes must have been read.
func (p *Prover) expectContents(commits []*history.Commit) {
	if p.remote == nil {
		return
	}
	var files []history.File
	for _, c := range commits {
		for _, change := range p.changes[c.Hash] {
			files = append(files, change.Old, change.New)
		}
	}
	p.remote.ExpectBlobs(files)
}

// prefetchFates fetches from a remote source, in one batch, the files that fate would otherwise ask
// for commit by commit. The changes of the commits must have been read.
func (p *Prover) prefetchFates(ctx context.Context, commits []*history.Commit, later history.Hash) error {
	if p.remote == nil {
		return nil
	}
	var fileRefs []history.FileRef
	for _, c := range commits {
		fileRefs = append(fileRefs, changedFilesIn(later, p.changes[c.Hash])...)
	}
	_, err := p.remote.Files(ctx, fileRefs)
	if errors.Is(err, history.ErrNoContent) {
		return nil // fate will get the same error, and record it for the commit concerned
	}
	return err
}
