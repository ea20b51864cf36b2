package window

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

// ForeignTest returns a function that reports whether one of entries may link into another
// repository. If this repository's name is unknown, links are taken to be into it only if they all
// agree, and no plain "#12" beside them suggests that they are the exception.
func ForeignTest(entries []Entry, repository string) func(Entry) bool {
	if repository != "" {
		return func(e Entry) bool { return e.Repo != "" && !strings.EqualFold(e.Repo, repository) }
	}
	named := map[string]bool{}
	for _, e := range entries {
		if e.Repo != "" || e.Hash == "" {
			named[strings.ToLower(e.Repo)] = true
		}
	}
	return func(e Entry) bool { return e.Repo != "" && len(named) > 1 }
}

// withoutOwnLinks returns a copy of entries with Repo cleared wherever the link is into this
// repository. If this repository's name is unknown, or only the owner differs, as after a transfer, it
// searches tip's history: a landed pull request with the same number and title proves that the link is
// ours.
func (r *reader) withoutOwnLinks(ctx context.Context, tip history.Hash, entries []Entry) ([]Entry, error) {
	repository := r.options.Repository
	mayBeForeign := ForeignTest(entries, repository)
	result, keys := slices.Clone(entries), map[int]pullKey{}
	for i, e := range entries {
		mayBeOurs := repository == "" || strings.EqualFold(path.Base(e.Repo), path.Base(repository))
		switch {
		case !mayBeForeign(e):
			result[i].Repo = ""
		case mayBeOurs && e.Hash == "" && history.Title(e.Subject) != "":
			keys[i] = pullKey{e.PR, strings.TrimSuffix(history.Title(e.Subject), ".")} // changelogs often add the full stop
		}
	}
	limit := wholeHistory
	if r.isRemote() {
		limit = remoteLimit
	}
	landed, err := r.findLanded(ctx, tip, slices.Collect(maps.Values(keys)), limit)
	for i, key := range keys {
		if landed[key] != nil {
			result[i].Repo = ""
		}
	}
	return result, err
}
