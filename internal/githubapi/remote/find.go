package remote

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
)

// Find returns one Match for each whole or short hash, and caches the commits. GitHub does not say
// when a short hash is ambiguous, so such a hash is reported as not found.
func (s *source) Find(ctx context.Context, prefixes []string) ([]history.Match, error) {
	found := map[string]history.Hash{}
	var wanted []string
	for _, prefix := range slices.Compact(slices.Sorted(slices.Values(prefixes))) {
		if hash, whole := history.ParseHash(prefix); whole && s.commits[hash] != nil {
			found[prefix] = hash
		} else {
			wanted = append(wanted, prefix)
		}
	}
	objects, err := s.resolve(ctx, wanted)
	if err != nil {
		return nil, err
	}
	if err := s.recordMatches(ctx, found, wanted, objects); err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(wanted, func(prefix string) bool {
		_, whole := history.ParseHash(prefix)
		return whole || !found[prefix].IsZero()
	})
	objects, err = s.resolveAsCommits(ctx, missing)
	if err != nil {
		return nil, err
	}
	if err := s.recordMatches(ctx, found, missing, objects); err != nil {
		return nil, err
	}
	matches := make([]history.Match, len(prefixes))
	for i, prefix := range prefixes {
		matches[i].Hash = found[prefix]
	}
	return matches, nil
}

// resolve returns the object that each revision expression names, or nil. GitHub does not
// document its answer to an ambiguous prefix, so an error about one expression also gives nil.
func (s *source) resolve(ctx context.Context, expressions []string) ([]*object, error) {
	return githubapi.AskEach[object](ctx, s.client, s.reading(), expressions, githubapi.NewBatch(200), func(q *githubapi.Query, expression string) {
		q.AddOptional("object(expression: %s) { ...commit }", q.Text(expression))
	})
}

// resolveAsCommits finds the commits whose short hash is shared by a blob or a tree, with git's
// suffix ^{commit}. GitHub does not document that suffix, so HEAD is asked for with it too, and
// if that fails the REST API resolves the prefixes.
func (s *source) resolveAsCommits(ctx context.Context, prefixes []string) ([]*object, error) {
	if len(prefixes) == 0 {
		return nil, nil
	}
	expressions := []string{"HEAD^{commit}"}
	for _, prefix := range prefixes {
		expressions = append(expressions, prefix+"^{commit}")
	}
	objects, err := s.resolve(ctx, expressions)
	if err != nil {
		return nil, err
	}
	if objects[0].isCommit() {
		return objects[1:], nil
	}
	return s.resolveByREST(ctx, prefixes)
}

// resolveByREST resolves short hashes through the REST API. That costs a request each, so it tries
// only the first 20, and the result may be shorter than prefixes.
func (s *source) resolveByREST(ctx context.Context, prefixes []string) ([]*object, error) {
	const most = 20
	rest, owner, name := s.client.REST()
	expressions := slices.Clone(prefixes[:min(most, len(prefixes))])
	for i, prefix := range expressions {
		commit, _, err := rest.Repositories.GetCommit(ctx, owner, name, prefix, nil)
		switch {
		case err == nil:
			expressions[i] = commit.GetSHA()
		case !githubapi.HasStatus(err, http.StatusUnprocessableEntity) && !githubapi.HasStatus(err, http.StatusNotFound):
			return nil, s.client.Explain(s.reading(), err)
		}
	}
	return s.resolve(ctx, expressions)
}

// recordMatches adds to found, and caches, each object that is a commit whose hash starts with its
// prefix. The prefix must be checked, because an expression also resolves a ref that is named like a
// hash.
func (s *source) recordMatches(ctx context.Context, found map[string]history.Hash, prefixes []string, objects []*object) error {
	for i, o := range objects {
		if !o.isCommit() || !strings.HasPrefix(o.Oid.hash().String(), prefixes[i]) {
			continue
		}
		if _, err := s.cacheCommit(ctx, o); err != nil {
			return err
		}
		found[prefixes[i]] = o.Oid.hash()
	}
	return nil
}
