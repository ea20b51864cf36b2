package gitrepo

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// Lookup resolves a name by the rules of git rev-parse, but refuses one that fits several
// commits. A branch that only origin has is found there.
func (r *Repo) Lookup(ctx context.Context, name string) (history.Ref, error) {
	if name == "HEAD" || name == "@" {
		return r.head(ctx)
	}
	if branch, suffix, found := strings.Cut(name, "@{"); found {
		if !strings.EqualFold(suffix, "u}") && !strings.EqualFold(suffix, "upstream}") {
			return history.Ref{}, usage.Errorf("%q: of the @{...} forms only @{upstream} is supported; give a branch, a tag or the hash that `git rev-parse` prints for it", name)
		}
		return r.upstream(ctx, branch)
	}
	candidates, err := r.candidates(ctx, name)
	if err != nil {
		return history.Ref{}, err
	}
	if len(candidates) == 0 {
		return r.lookupFallback(ctx, name)
	}
	return onlyCandidate(name, candidates)
}

// head resolves HEAD, and names it after its branch. A branch with no commit yet is a usage error.
func (r *Repo) head(ctx context.Context) (history.Ref, error) {
	branch, hash, err := r.refs.resolve("HEAD")
	if err == nil {
		hash, err = r.peel(ctx, hash)
	}
	if err == nil && hash.IsZero() {
		err = usage.Errorf("HEAD was %w: the branch %q has no commit yet; name another with --head", history.ErrNotFound, shortName(branch))
	}
	return history.Ref{Name: shortName(branch), Hash: hash}, err
}

// candidates returns the commits that a name may stand for, each with an unambiguous name.
func (r *Repo) candidates(ctx context.Context, name string) ([]history.Ref, error) {
	candidates, err := r.candidatesByHash(ctx, name)
	if _, isWhole := history.ParseHash(name); err != nil || isWhole {
		return candidates, err
	}
	for _, rule := range plumbing.RefRevParseRules {
		full := fmt.Sprintf(rule, name)
		hash, err := r.commitOfRef(ctx, full)
		if err != nil {
			return nil, err
		}
		if !hash.IsZero() {
			candidates = append(candidates, history.Ref{Name: full, Hash: hash})
		}
	}
	return candidates, nil
}

// candidatesByHash returns the commits whose hash, or whose tag object's hash, starts with digits.
func (r *Repo) candidatesByHash(ctx context.Context, digits string) (candidates []history.Ref, err error) {
	s, ok := pack.ParsePrefix(digits)
	if !ok {
		return nil, nil
	}
	objects, err := r.objects.withPrefixes(ctx, []pack.Prefix{s})
	if err != nil {
		return nil, err
	}
	for _, object := range objects[0] {
		hash, err := r.peel(ctx, object)
		if err != nil {
			return nil, err
		}
		if !hash.IsZero() {
			candidates = append(candidates, history.Ref{Name: hash.String(), Hash: hash})
		}
	}
	return candidates, nil
}

// onlyCandidate returns the commit that all candidates agree on, or an error that lists them.
func onlyCandidate(name string, candidates []history.Ref) (history.Ref, error) {
	first := candidates[0]
	if slices.ContainsFunc(candidates, func(m history.Ref) bool { return m.Hash != first.Hash }) {
		const most = 5
		var names []string
		for _, m := range candidates[:min(most, len(candidates))] {
			names = append(names, m.Name)
		}
		return history.Ref{}, usage.Errorf("%q is %w; use %s", name, history.ErrAmbiguous, usage.Alternatives(names))
	}
	if last := candidates[len(candidates)-1]; last.Name == last.Hash.String() { // no ref has the name
		name = first.Hash.Short()
	}
	return history.Ref{Name: name, Hash: first.Hash}, nil
}

var describeOutput = regexp.MustCompile(`.-g([0-9a-fA-F]{4,40})$`)

// lookupFallback resolves a name that is neither a ref nor a hash. It tries origin's branches, as a
// CI checkout has few local ones, and then the output of `git describe`.
func (r *Repo) lookupFallback(ctx context.Context, name string) (history.Ref, error) {
	hash, err := r.commitOfRef(ctx, "refs/remotes/origin/"+name)
	if err != nil || !hash.IsZero() {
		return history.Ref{Name: "origin/" + name, Hash: hash}, err
	}
	digits := name
	if match := describeOutput.FindStringSubmatch(name); match != nil {
		digits = match[1]
		candidates, err := r.candidatesByHash(ctx, digits)
		if err != nil {
			return history.Ref{}, err
		}
		if len(candidates) > 0 {
			return onlyCandidate(name, candidates)
		}
	}
	if s, isHash := pack.ParsePrefix(digits); isHash {
		if err := r.objects.packs.ConfirmAbsent(ctx, s); err != nil {
			return history.Ref{}, err
		}
	}
	return history.Ref{}, fmt.Errorf("a commit named %q is %w", name, history.ErrNotFound)
}

func shortName(ref string) string {
	for _, folder := range []string{"refs/heads/", "refs/remotes/"} {
		if short, ok := strings.CutPrefix(ref, folder); ok {
			return short
		}
	}
	return ref
}
