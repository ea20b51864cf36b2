package gitrepo

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/history"
)

// Find returns the commit that each whole or short hash names.
func (r *Repo) Find(ctx context.Context, prefixes []string) ([]history.Match, error) {
	spans := make([]span, len(prefixes))
	for i, prefix := range prefixes {
		spans[i], _ = parseSpan(prefix) // what is no hash gets the zero span, which holds no object
	}
	candidates, err := r.objects.within(ctx, spans)
	if err != nil {
		return nil, err
	}
	matches := make([]history.Match, len(prefixes))
	for i, hashes := range candidates {
		commits, err := r.onlyCommits(ctx, hashes)
		switch {
		case err != nil:
			return nil, err
		case len(commits) == 1:
			matches[i].Hash = commits[0]
			if err := r.confirmCompletion(ctx, spans[i], commits[0]); err != nil {
				return nil, err
			}
		case len(commits) > 1:
			matches[i].Ambiguous = true
		default:
			if err := r.objects.confirmAbsence(ctx, spans[i]); err != nil {
				return nil, err
			}
		}
	}
	return matches, nil
}

// confirmCompletion checks the digits that an index has added to a short hash.
func (r *Repo) confirmCompletion(ctx context.Context, asked span, found history.Hash) (err error) {
	if asked.first != asked.last {
		_, err = r.readCommit(ctx, found)
	}
	return err
}

func (r *Repo) onlyCommits(ctx context.Context, hashes []history.Hash) (commits []history.Hash, err error) {
	for _, hash := range hashes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		kind, err := r.objects.kind(hash)
		if err != nil {
			return nil, r.explain("object", hash, err)
		}
		if kind == plumbing.CommitObject {
			commits = append(commits, hash)
		}
	}
	return commits, nil
}

// within returns the objects in each span, in order.
func (s *objectStore) within(ctx context.Context, spans []span) ([][]history.Hash, error) {
	// Loose objects come first, since a repack moves them into packs and never back.
	loose, err := s.looseNear(spans)
	if err != nil {
		return nil, err
	}
	if err := s.openNewPacks(); err != nil {
		return nil, err
	}
	found := make([][]history.Hash, len(spans))
	for i, span := range spans {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		start, _ := slices.BinarySearchFunc(loose, span.first, compareHashes)
		for ; start < len(loose) && compareHashes(loose[start], span.last) <= 0; start++ {
			found[i] = append(found[i], loose[start])
		}
		for _, p := range s.packs {
			if found[i], err = p.index.appendWithin(found[i], span); err != nil {
				return nil, p.indexError(err)
			}
		}
		slices.SortFunc(found[i], compareHashes)
		found[i] = slices.Compact(found[i])
	}
	return found, nil
}

// looseNear returns, in order, the loose objects that share a first byte with a span.
func (s *objectStore) looseNear(spans []span) (loose []history.Hash, err error) {
	var listed [256]bool
	for _, span := range spans {
		if first := span.first[0]; !listed[first] {
			listed[first] = true
			for _, dir := range s.dirs {
				hashes, err := listLoose(dir, first)
				if err != nil {
					return nil, err
				}
				loose = append(loose, hashes...)
			}
		}
	}
	slices.SortFunc(loose, compareHashes)
	return loose, nil
}

// explain turns errMissing and errTooLarge into a failure that says what to do.
func (r *Repo) explain(kind string, hash history.Hash, err error) error {
	switch {
	case !isUnavailable(err):
		return err
	case len(r.objects.lost) > 0:
		return fmt.Errorf("%s %s %w, and the clone borrows objects from %q, which does not exist; mount that folder too, clone again, or use --source github",
			kind, hash, err, r.objects.lost[0])
	}
	return fmt.Errorf("%s %s in %s %w; %s", kind, hash, r.refs.common, err, repairAdvice)
}
