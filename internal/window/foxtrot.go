package window

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/perfprune/perfprune/internal/history"
)

// branch recognises the foxtrot merges of head's branch. A foxtrot merge has the branch itself as
// its second parent: someone ran `git pull`, or merged the branch into a topic, and pushed the
// result. Their commits then look as if they had been on the branch since they were written.
// Git records no such thing, so this goes by signs, and errs towards yes.
type branch struct {
	*reader
	// name is head's, or empty if head was given as a hash or is detached.
	name string
	// guesses are names that the branch may have if name is empty. Finding them can cost a request.
	guesses func() []string
	// pointsAtHead reports whether a branch of the clone is at head, which is detached or a hash.
	pointsAtHead func(name string) bool
}

func newBranch(ctx context.Context, r *reader, head history.Ref) *branch {
	name := branchName(head.Name)
	guesses := sync.OnceValue(func() []string {
		if name != "" {
			return nil
		}
		return []string{branchName(r.firstExisting(ctx, "HEAD").Name), branchName(r.firstExisting(ctx, "origin/HEAD").Name)}
	})
	pointsAtHead := func(other string) bool {
		if name != "" || r.isRemote() || branchName(other) == "" {
			return false
		}
		other = branchName(other)
		return r.firstExisting(ctx, "refs/heads/"+other).Hash == head.Hash || r.firstExisting(ctx, "refs/remotes/origin/"+other).Hash == head.Hash
	}
	return &branch{r, name, guesses, pointsAtHead}
}

// branchName returns the branch that a revision such as origin/main~2 names, or "".
func branchName(revision string) string {
	name := revision
	if at := strings.IndexAny(name, "~^"); at >= 0 {
		name = name[:at]
	}
	for _, prefix := range []string{"refs/", "heads/", "remotes/", "origin/", "upstream/"} {
		name = strings.TrimPrefix(name, prefix)
	}
	if name == "HEAD" || isPullSpec(name) || history.LooksLikeHash(name) {
		return ""
	}
	return name
}

// mergeSubject matches the subjects that git writes, such as "Merge branch 'main' of URL into
// topic" and "Merge remote-tracking branch 'origin/main'", and those that people write, such as
// "chore: merge main into topic".
var mergeSubject = regexp.MustCompile(`(?i)^(?:\S+: |\[.*?\] )*merged? (?:(?:remote(?:-tracking)? )?branch )?([^\s]+)(?: of \S+)?(?: into (\S+))?`)

// parseMerge returns the branch that a merge's subject says was merged, and the one that it was
// merged into. Git leaves the latter out for main and master.
func parseMerge(c *history.Commit) (from, into string) {
	if !c.IsMerge() {
		return "", ""
	}
	if m := mergeSubject.FindStringSubmatch(c.Subject()); m != nil {
		const quotes = "'\"`"
		return strings.Trim(m[1], quotes), strings.Trim(m[2], quotes)
	}
	return "", ""
}

// isMergedBy reports whether a commit's subject says that it merges this branch into something.
func (b *branch) isMergedBy(c *history.Commit) bool {
	from, into := parseMerge(c)
	merges := func(name string) bool { return name != "" && (from == name || strings.HasSuffix(from, "/"+name)) }
	switch {
	case from == "" || from == "pull": // "Merge pull request"
		return false
	case merges(into) || merges(b.name):
		return true
	case b.name != "" && into == b.name:
		return false
	}
	// The branch may have been renamed since, or head may be a tag.
	pullsRepository := b.options.Repository != "" && strings.HasSuffix(strings.TrimSuffix(from, ".git"), b.options.Repository)
	return merges("main") || merges("master") || pullsRepository || slices.ContainsFunc(b.guesses(), merges) || b.pointsAtHead(from)
}

// isFoxtrot reports whether c, a commit of head's lineage, is a foxtrot merge. It may read more
// history. If a shallow clone lacks a parent of a likely one, the answer is yes, since that only keeps
// commits.
func (b *branch) isFoxtrot(ctx context.Context, c *history.Commit, lineage *history.Lineage) (bool, error) {
	if !c.IsMerge() {
		return false, nil
	}
	bySubject := b.isMergedBy(c)
	if !bySubject && !b.mergesLandedPulls(c, lineage) {
		return false, nil
	}
	own, _, err := b.graph.Only(ctx, c.Parents[0], c.Parents[1])
	switch {
	case errors.Is(err, history.ErrShallow):
		return true, nil
	case err != nil:
		return false, err
	case len(own) > 0 && len(own[0].Parents) == 0 && b.lineage(lineage.Tip()).Position(own[0].Hash) == 0:
		return false, nil // the second parent lacks even the root commit, so it is another project, as in a subtree
	}
	// "Merge branch 'stable'" with pull requests on both sides joins two long-lived branches.
	namesOtherBranch := !bySubject && strings.HasPrefix(c.Message, "Merge branch '")
	return !namesOtherBranch || !slices.ContainsFunc(own, func(c *history.Commit) bool { return b.landedPR(c) != 0 }), nil
}

// mergesLandedPulls reports whether GitHub has landed pull requests of this repository on the
// first-parent line of a merge's second parent.
func (b *branch) mergesLandedPulls(merge *history.Commit, lineage *history.Lineage) bool {
	if history.OwnPR(merge, b.options.Repository) != 0 {
		return false // a pull request's merge has the base branch as its first parent
	}
	firstParent := lineage.Position(merge.Parents[0])
	highest := 0
	for c := range lineage.FirstParents(merge.Parents[1]) {
		if lineage.Position(c.Hash) <= firstParent {
			break
		}
		highest = max(highest, b.landedPR(c))
	}
	if highest == 0 {
		return false
	}
	for c := range lineage.FirstParents(merge.Parents[0]) {
		if known := b.landedPR(c); known != 0 {
			return history.MayBeSameRepository(highest, known)
		}
	}
	return true
}

// landedPR returns the pull request that GitHub merged or squashed as this commit, or 0.
func (b *branch) landedPR(c *history.Commit) int {
	if !c.IsByGitHub() {
		return 0
	}
	return history.OwnPR(c, b.options.Repository)
}
