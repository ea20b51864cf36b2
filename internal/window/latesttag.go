package window

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

const (
	// youngTag is the age below which a release is passed over, so that the commits just
	// before it still get their night.
	youngTag = 72 * time.Hour
	// clockSlack is how much older than its ancestor a tagged or tested commit may claim to
	// be and still be noticed. Missing one can only make the baseline older.
	clockSlack = 7 * 24 * time.Hour
)

func (w *Window) latestTag(ctx context.Context, glob string) (*Baseline, error) {
	match, err := tagFilter(glob)
	if err != nil {
		return nil, err
	}
	tags, err := w.source.Tags(ctx, match)
	if err != nil {
		return nil, err
	}
	w.Partial = w.Partial || w.source.Shallow() // it may not have been given every tag
	var aged, young []history.Tag
	for _, tag := range tags {
		if w.Now.Sub(tag.Time) < youngTag {
			young = append(young, tag)
		} else {
			aged = append(aged, tag)
		}
	}
	baseline, err := w.latestOf(ctx, aged)
	if err == nil && baseline == nil {
		baseline, err = w.latestOf(ctx, young)
	} else if err == nil {
		w.notePassedOver(baseline, young)
	}
	if err == nil && baseline == nil {
		err = w.noRelease(glob, len(tags))
	}
	return baseline, err
}

func tagFilter(glob string) (func(string) bool, error) {
	if glob == "" {
		return func(name string) bool {
			name = strings.TrimPrefix(name, "v")
			return name != "" && name[0] >= '0' && name[0] <= '9'
		}, nil
	}
	flatten := strings.NewReplacer("/", "\x00").Replace // as in `git tag --list`, * crosses a slash
	if _, err := path.Match(flatten(glob), ""); err != nil {
		return nil, usage.Errorf("%q is no valid glob; try one like latest-tag:v1.*", glob)
	}
	return func(name string) bool {
		ok, _ := path.Match(flatten(glob), flatten(name))
		return ok
	}, nil
}

// latestOf returns the tag that leaves head's history latest without containing head, or nil.
// It lengthens head's first-parent line until a tag contains some commit of it.
func (w *Window) latestOf(ctx context.Context, tags []history.Tag) (*Baseline, error) {
	for length := 16; len(tags) > 0; length += length / 2 {
		var line []history.Hash
		onLine := map[history.Hash]bool{}
		oldest := w.Now
		end, err := w.walkFirstParents(ctx, w.Head.Hash, func(c *history.Commit) bool {
			line, onLine[c.Hash] = append(line, c.Hash), true
			if c.Time.Before(oldest) {
				oldest = c.Time
			}
			return len(line) < length
		})
		if err != nil {
			return nil, err
		}
		near := slices.DeleteFunc(slices.Clone(tags), func(tag history.Tag) bool {
			return end == stopped && !onLine[tag.Commit] && tag.Time.Before(oldest.Add(-clockSlack))
		})
		latest, err := w.leavingLatest(ctx, near, line)
		if err != nil {
			return nil, err
		}
		if len(latest) > 0 || end != stopped {
			return w.bestRelease(ctx, latest)
		}
	}
	return nil, nil
}

// leavingLatest returns the tags that contain the newest commit of the line that any does,
// leaving out those that contain all of it.
func (w *Window) leavingLatest(ctx context.Context, tags []history.Tag, line []history.Hash) (latest []history.Tag, err error) {
	if len(tags) == 0 {
		return nil, nil
	}
	tips := make([]history.Hash, len(tags))
	for i, tag := range tags {
		tips[i] = tag.Commit
		if _, err := w.Graph.Commit(ctx, tag.Commit); err != nil {
			return nil, err
		}
	}
	if err := w.Graph.Settle(ctx, line[len(line)-1]); err != nil {
		return nil, err
	}
	best := len(line) - 1
	for i, at := range w.Graph.NewestContained(line, tips) {
		if at > 0 && at < best {
			best, latest = at, nil
		}
		if at > 0 && at == best {
			latest = append(latest, tags[i])
		}
	}
	return latest, nil
}

// bestRelease chooses among tags that leave the first-parent line at one commit: the one of
// which head has most, then the newest, then the shortest name, as v2.0 is after v2.0-rc1.
func (w *Window) bestRelease(ctx context.Context, tags []history.Tag) (*Baseline, error) {
	slices.SortFunc(tags, func(a, b history.Tag) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(b.Name, a.Name))
	})
	forks := make([][]history.Hash, len(tags))
	for i, tag := range tags {
		own, _, err := w.Graph.Only(ctx, tag.Commit, w.Head.Hash)
		if err != nil {
			return nil, err
		}
		forks[i] = []history.Hash{tag.Commit}
		for _, c := range own {
			forks[i] = append(forks[i], c.Parents...)
		}
	}
	lineage := w.Graph.Lineage(w.Head.Hash, w.Repository)
	var best *Baseline
	for i, tag := range tags {
		fork := slices.MaxFunc(forks[i], func(a, b history.Hash) int { return lineage.Position(a) - lineage.Position(b) })
		if best == nil || lineage.Position(fork) > lineage.Position(best.Hash) {
			best = &Baseline{Ref: history.Ref{Name: tag.Name, Hash: fork}, How: "the latest release"}
			if fork != tag.Commit {
				best.How = "where the latest release branched off"
			}
		}
	}
	return best, nil
}

// notePassedOver tells of a newer release that the user may have expected.
func (w *Window) notePassedOver(baseline *Baseline, young []history.Tag) {
	young = slices.DeleteFunc(young, func(tag history.Tag) bool { return tag.Time.After(w.Now) })
	if len(young) > 0 {
		newest := slices.MaxFunc(young, func(a, b history.Tag) int { return a.Time.Compare(b.Time) })
		baseline.How += fmt.Sprintf("; %s is under three days old", newest.Name)
	}
}

func (w *Window) noRelease(glob string, matching int) error {
	switch {
	case w.source.Shallow():
		return usage.Errorf("the last release may be %w; %s", history.ErrBeyondEdge, history.Unshallow)
	case matching > 0:
		return usage.Errorf("no release comes before %s; name a commit, as in --baseline HEAD~20, or use --max-age 14d", w.Head.Name)
	}
	return usage.Errorf("a tag like %s was %w; run `git fetch --tags`, choose others with --baseline 'latest-tag:release-*', or use --max-age 14d",
		cmp.Or(glob, "v1.2 or 1.2"), history.ErrNotFound)
}
