package remote

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

type refNode struct {
	Name   string
	Target *object
}

// peeled returns a selection with the fields both for an object and, if it is a tag, for its target.
func peeled(fields string) string {
	return fmt.Sprintf("__typename oid %s ... on Tag { target { __typename oid %[1]s } }", fields)
}

// peel follows tags to a commit. It returns nil if they lead to something else.
func (s *source) peel(ctx context.Context, o *object) (*history.Commit, error) {
	for o != nil && o.Type == "Tag" {
		if o.Target != nil {
			o = o.Target
			continue
		}
		var q githubapi.Query
		q.Add("object(oid: %s) { %s }", q.Hash(o.Oid.hash()), peeled("...commit"))
		found, err := githubapi.Ask[object](ctx, s.client, s.reading(), &q)
		if err != nil {
			return nil, err
		}
		o = found[0]
		if o != nil && o.Target == nil && o.Type == "Tag" {
			return nil, nil
		}
	}
	if !o.isCommit() {
		return nil, nil
	}
	if _, err := s.cachePage(ctx, o.History.Nodes); err != nil {
		return nil, err
	}
	s.startLine(o.History.Nodes)
	return s.cacheCommit(ctx, o)
}

func (s *source) Lookup(ctx context.Context, name string) (history.Ref, error) {
	if ref, known := s.refs[name]; known {
		return ref, nil
	}
	if hash, whole := history.ParseHash(name); whole && s.commits[hash] != nil {
		return history.Ref{Name: hash.Short(), Hash: hash}, nil
	}
	ref, err := s.lookup(githubapi.Shrinkable(ctx, true), name, peeled("...commit ... on Commit { "+historyField(githubapi.PageSize)+" }"))
	if s.client.ShouldShrink(err) {
		ref, err = s.lookup(ctx, name, peeled("...commit"))
	}
	if err == nil {
		s.refs[name] = ref
	}
	return ref, err
}

var hexName = regexp.MustCompile(`^[0-9a-fA-F]{4,40}$`)

// lookup asks in one request for every ref and hash that name can mean, and selects fields of each
// one's object. The error wraps history.ErrNotFound if there is none, and history.ErrAmbiguous if they
// lead to different commits.
func (s *source) lookup(ctx context.Context, name, fields string) (history.Ref, error) {
	type meaning struct {
		object        // a ref has only Target
		Name   string // of the default branch
	}
	var q githubapi.Query
	if isDefaultBranch(name) {
		q.Add("defaultBranchRef { name target { %s } }", fields)
	}
	for _, full := range fullNames(name) {
		q.Add("ref(qualifiedName: %s) { target { %s } }", q.Text(full), fields)
	}
	if hexName.MatchString(name) {
		q.Add("object(expression: %s) { %s }", q.Text(strings.ToLower(name)), fields)
	}
	meanings, err := githubapi.Ask[meaning](ctx, s.client, s.reading(), &q)
	if err != nil {
		return history.Ref{}, err
	}
	ref := history.Ref{Name: name}
	for _, m := range meanings {
		if m == nil {
			continue
		}
		isRef := m.Type == ""
		if isRef {
			m.Type = "Tag" // a ref is peeled like one
		}
		c, err := s.peel(ctx, &m.object)
		switch {
		case err != nil:
			return history.Ref{}, err
		case c == nil:
			continue
		case !ref.Hash.IsZero() && ref.Hash != c.Hash:
			return history.Ref{}, usage.Errorf("%q is %w: it names %s and %s; write refs/tags/%[1]s or refs/heads/%[1]s",
				name, history.ErrAmbiguous, ref.Hash.Short(), c.Hash.Short())
		case m.Name != "":
			ref.Name = m.Name
		case !isRef && ref.Hash.IsZero():
			ref.Name = c.Hash.Short()
		}
		ref.Hash = c.Hash
	}
	if ref.Hash.IsZero() {
		return history.Ref{}, fmt.Errorf("%q is %w in %s", name, history.ErrNotFound, s.client.Repository())
	}
	return ref, nil
}

func isDefaultBranch(name string) bool {
	return slices.Contains([]string{"HEAD", "@", "origin/HEAD", "remotes/origin/HEAD", "refs/remotes/origin/HEAD"}, name)
}

// fullNames returns the refs that a name can stand for. The server is the clone's "origin".
func fullNames(name string) []string {
	if _, whole := history.ParseHash(name); whole || isDefaultBranch(name) {
		return nil
	}
	names := []string{"refs/tags/" + name, "refs/heads/" + name}
	if strings.HasPrefix(name, "refs/") {
		names = []string{name}
	} else if strings.Contains(name, "/") {
		names = append(names, "refs/"+name)
	}
	for _, remote := range []string{"origin/", "remotes/origin/", "refs/remotes/origin/"} {
		if branch, ok := strings.CutPrefix(name, remote); ok {
			names = append(names, "refs/heads/"+branch)
		}
	}
	return names
}

func (s *source) listRefs(ctx context.Context, prefix, fields string) ([]refNode, error) {
	return githubapi.AskList(ctx, s.client, s.reading(), func(q *githubapi.Query, paging string) {
		q.Add("refs(refPrefix: %s, %s) { %s nodes { name %s } }", q.Text(prefix), paging, githubapi.PageInfo, fields)
	}, func(refs *githubapi.Connection[refNode]) githubapi.Connection[refNode] { return *refs })
}

func (s *source) RefNames(ctx context.Context) ([]string, error) {
	var names []string
	for _, prefix := range []string{"refs/heads/", "refs/tags/"} {
		refs, err := s.listRefs(ctx, prefix, "")
		if err != nil {
			return nil, err
		}
		for _, ref := range refs {
			names = append(names, ref.Name)
		}
	}
	return names, nil
}

func (s *source) Tags(ctx context.Context, match func(string) bool) ([]history.Tag, error) {
	refs, err := s.listRefs(ctx, "refs/tags/", "target { "+peeled("...commit")+" }")
	if err != nil {
		return nil, err
	}
	var tags []history.Tag
	for _, ref := range refs {
		if !match(ref.Name) {
			continue
		}
		c, err := s.peel(ctx, ref.Target)
		if err != nil {
			return nil, err
		}
		if c != nil {
			tags = append(tags, history.Tag{Name: ref.Name, Commit: c.Hash, Time: c.Time})
		}
	}
	return tags, nil
}
