package gitrepo

import (
	"context"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// upstream resolves BRANCH@{upstream}.
func (r *Repo) upstream(ctx context.Context, branch string) (history.Ref, error) {
	if branch == "" || branch == "HEAD" || branch == "@" {
		current, _, err := r.refs.resolve("HEAD")
		if err != nil {
			return history.Ref{}, err
		}
		branch = shortName(current)
	}
	tracking := r.config.trackingRef(branch)
	hash, err := r.commitOfRef(ctx, tracking)
	if err == nil && hash.IsZero() {
		err = usage.Errorf("%q has no upstream branch in this clone; name one, such as origin/main", branch)
	}
	return history.Ref{Name: shortName(tracking), Hash: hash}, err
}

// trackingRef returns the local ref that follows a branch's upstream, or "".
func (s settings) trackingRef(branch string) string {
	section := s.Section("branch").Subsection(branch)
	merges, remote := section.OptionAll("merge"), section.Option("remote")
	if len(merges) == 0 {
		return ""
	}
	if remote == "." {
		return merges[0]
	}
	for _, refspec := range s.Section("remote").Subsection(remote).OptionAll("fetch") {
		src, dst, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		if src == merges[0] {
			return dst
		}
		before, after, isPattern := strings.Cut(src, "*")
		middle, starts := strings.CutPrefix(merges[0], before)
		middle, ends := strings.CutSuffix(middle, after)
		if isPattern && starts && ends {
			return strings.Replace(dst, "*", middle, 1)
		}
	}
	return ""
}
