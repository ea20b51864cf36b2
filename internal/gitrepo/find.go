package gitrepo

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
)

// Find returns one Match for each whole or short hash. A hash that fits no commit, or several, is no
// error, but a damaged pack index is.
func (r *Repo) Find(ctx context.Context, digits []string) ([]history.Match, error) {
	prefixes := make([]pack.Prefix, len(digits))
	for i := range digits {
		prefixes[i], _ = pack.ParsePrefix(digits[i]) // an invalid one gives the zero Prefix, which matches nothing
	}
	candidates, err := r.objects.withPrefixes(ctx, prefixes)
	if err != nil {
		return nil, err
	}
	matches := make([]history.Match, len(digits))
	for i, hashes := range candidates {
		commits, err := r.onlyCommits(ctx, hashes)
		switch {
		case err != nil:
			return nil, err
		case len(commits) == 1:
			matches[i].Hash = commits[0]
			if err := r.verifyExpansion(ctx, prefixes[i], commits[0]); err != nil {
				return nil, err
			}
		case len(commits) > 1:
			matches[i].Ambiguous = true
		default:
			if err := r.objects.packs.ConfirmAbsent(ctx, prefixes[i]); err != nil {
				return nil, err
			}
		}
	}
	return matches, nil
}

// verifyExpansion reads the commit that a short hash was expanded to, and so fails if a damaged index
// gave a wrong hash.
func (r *Repo) verifyExpansion(ctx context.Context, asked pack.Prefix, found history.Hash) (err error) {
	if !asked.IsWhole() {
		_, err = r.readCommit(ctx, found)
	}
	return err
}

func (r *Repo) onlyCommits(ctx context.Context, hashes []history.Hash) (commits []history.Hash, err error) {
	for _, hash := range hashes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		kind, err := r.objects.typeOf(hash)
		if err != nil {
			return nil, r.explain("object", hash, err)
		}
		if kind == plumbing.CommitObject {
			commits = append(commits, hash)
		}
	}
	return commits, nil
}

// withPrefixes returns the sorted hashes of the objects with each prefix.
func (s *objectStore) withPrefixes(ctx context.Context, prefixes []pack.Prefix) ([][]history.Hash, error) {
	// Loose objects come first, since a repack moves them into packs and never back.
	loose, err := s.looseCandidates(prefixes)
	if err != nil {
		return nil, err
	}
	if _, err := s.packs.Refresh(); err != nil {
		return nil, err
	}
	found := make([][]history.Hash, len(prefixes))
	if err := s.packs.AppendMatches(ctx, found, prefixes); err != nil {
		return nil, err
	}
	for i, prefix := range prefixes {
		start, _ := slices.BinarySearchFunc(loose, prefix.First, pack.CompareHashes)
		for ; start < len(loose) && pack.CompareHashes(loose[start], prefix.Last) <= 0; start++ {
			found[i] = append(found[i], loose[start])
		}
		slices.SortFunc(found[i], pack.CompareHashes)
		found[i] = slices.Compact(found[i])
	}
	return found, ctx.Err()
}

// looseCandidates returns, in order, the loose objects that share a first byte with a prefix.
func (s *objectStore) looseCandidates(prefixes []pack.Prefix) (loose []history.Hash, err error) {
	var listed [256]bool
	for _, prefix := range prefixes {
		if first := prefix.First[0]; !listed[first] {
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
	slices.SortFunc(loose, pack.CompareHashes)
	return loose, nil
}

// explain adds the object's name and a remedy to pack.ErrMissing and pack.ErrTooLarge.
func (r *Repo) explain(kind string, hash history.Hash, err error) error {
	switch {
	case !isUnavailable(err):
		return err
	case len(r.objects.missing) > 0:
		return fmt.Errorf("%s %s %w, and the clone borrows objects from %q, which does not exist; mount that folder too, clone again, or use --source github",
			kind, hash, err, r.objects.missing[0])
	}
	return fmt.Errorf("%s %s in %s %w; %s", kind, hash, r.refs.common, err, pack.RepairAdvice)
}
