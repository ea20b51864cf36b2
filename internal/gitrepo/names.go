package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
)

// RefNames returns the short names of branches, tags and remote branches, in order.
func (r *Repo) RefNames(ctx context.Context) ([]string, error) {
	var names []string
	for _, folder := range []string{"refs/heads/", "refs/tags/", "refs/remotes/"} {
		refs, err := r.refs.list(folder)
		if err != nil {
			return nil, err
		}
		names = slices.AppendSeq(names, maps.Keys(refs))
	}
	slices.Sort(names)
	return slices.Compact(names), ctx.Err()
}

// Tags returns the tags that match and lead to a commit, in order of name.
func (r *Repo) Tags(ctx context.Context, match func(name string) bool) ([]history.Tag, error) {
	refs, err := r.refs.list("refs/tags/")
	if err != nil {
		return nil, err
	}
	var tags []history.Tag
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		if !match(name) {
			continue
		}
		c, err := r.taggedCommit(ctx, name, refs[name])
		if err != nil {
			return nil, fmt.Errorf("tag %s: %w", name, err)
		}
		if c != nil {
			tags = append(tags, history.Tag{Name: name, Commit: c.Hash, Time: c.Time})
		}
	}
	return tags, ctx.Err()
}

// taggedCommit returns a tag's commit, or nil if it points at something else. The hash from
// packed-refs is nearly always the commit, so it tries that before it resolves and peels the tag.
func (r *Repo) taggedCommit(ctx context.Context, name string, listed history.Hash) (*history.Commit, error) {
	if !listed.IsZero() {
		if c, err := r.Commit(ctx, listed); err == nil {
			return c, nil
		}
	}
	hash, err := r.commitOfRef(ctx, "refs/tags/"+name)
	if err != nil || hash.IsZero() {
		return nil, err
	}
	return r.Commit(ctx, hash)
}

// PullRequest reads refs/pull/N/head and refs/pull/N/merge, which a mirror or a runner's checkout has.
// The error wraps history.ErrNotFound if neither exists.
func (r *Repo) PullRequest(ctx context.Context, number int) (pull history.PullRequest, err error) {
	pull.Number = number
	pull.Head, err = r.pullRef(ctx, number, "head")
	if err != nil {
		return history.PullRequest{}, err
	}
	pull.TestMerge, err = r.pullRef(ctx, number, "merge")
	if err != nil {
		return history.PullRequest{}, err
	}
	if !pull.TestMerge.IsZero() {
		merge, err := r.Commit(ctx, pull.TestMerge)
		if err != nil {
			return history.PullRequest{}, err
		}
		if len(merge.Parents) == 2 && pull.Head.IsZero() {
			pull.Head = merge.Parents[1]
		}
	}
	if pull.Head.IsZero() && pull.TestMerge.IsZero() {
		return history.PullRequest{}, fmt.Errorf("pull request #%d is %w in this clone", number, history.ErrNotFound)
	}
	return pull, nil
}

// pullRef returns the commit of a pull request's "head" or "merge" ref, or the zero hash.
func (r *Repo) pullRef(ctx context.Context, number int, end string) (history.Hash, error) {
	for _, folder := range []string{"refs/pull", "refs/remotes/pull"} {
		if hash, err := r.commitOfRef(ctx, fmt.Sprintf("%s/%d/%s", folder, number, end)); err != nil || !hash.IsZero() {
			return hash, err
		}
	}
	return history.Hash{}, nil
}

// commitOfRef returns the zero hash unless the ref exists and leads to a commit.
func (r *Repo) commitOfRef(ctx context.Context, name string) (history.Hash, error) {
	_, hash, err := r.refs.resolve(name)
	if err != nil {
		return history.Hash{}, err
	}
	return r.peel(ctx, hash)
}

// peel follows tags to their commit. It returns the zero hash if they lead to anything else.
func (r *Repo) peel(ctx context.Context, hash history.Hash) (history.Hash, error) {
	for ctx.Err() == nil && !hash.IsZero() {
		kind, err := r.objects.typeOf(hash)
		switch {
		case err != nil:
			return history.Hash{}, r.explain("object", hash, err)
		case kind == plumbing.CommitObject:
			return hash, nil
		case kind != plumbing.TagObject:
			return history.Hash{}, r.objects.packs.ConfirmAbsent(ctx, pack.Prefix{First: hash, Last: hash})
		}
		data, err := r.readAs(ctx, plumbing.TagObject, hash)
		if err != nil {
			return history.Hash{}, r.explain("tag", hash, err)
		}
		target, rest, ok := cutHashLine(data, "object ")
		if !ok {
			return history.Hash{}, pack.Damaged("tag "+hash.String(), errors.New("it names no object"))
		}
		if bytes.HasPrefix(rest, []byte("type blob\n")) || bytes.HasPrefix(rest, []byte("type tree\n")) {
			break // a partial clone may lack the target
		}
		hash = target
	}
	return history.Hash{}, ctx.Err()
}
