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
	// youngRelease is the age below which a release is passed over, so that the commits just
	// before it are still measured once.
	youngRelease = 72 * time.Hour
	// muchNewer is how much later a release with another prefix must be to get a warning.
	muchNewer = 21 * 24 * time.Hour
	// abandoned is how long a project must have gone on tagging releases with its name for its last
	// plain version not to count.
	abandoned = 365 * 24 * time.Hour
)

// latestTag resolves --baseline latest-tag to the fork point of the last release. It chooses among the
// tags that match glob or, if that is empty, among those that the project seems to use for releases.
// It is a usage error if there is none.
func (f baselineFinder) latestTag(ctx context.Context, glob string) (choice, error) {
	releases, err := f.listReleases(ctx, glob)
	if err != nil {
		return choice{}, err
	}
	stable, others := partition(releases, release.isStable)
	found, err := f.lastOfPreferred(ctx, stable, glob)
	// A shallow clone may lack the real releases, and a nightly tag would then hide recent commits.
	if err == nil && found == nil && (!f.source.Shallow() || glob != "") {
		found, err = f.lastOfPreferred(ctx, others, glob)
	}
	if err != nil {
		return choice{}, err
	}
	if found == nil {
		return choice{}, f.noRelease(glob, len(releases))
	}
	c := choice{name: found.Name, commit: found.fork.Hash, branchTip: found.Commit, how: found.describe(), partial: f.source.Shallow()}
	if glob == "" {
		c.warnings, err = f.newerReleaseWarnings(ctx, found, releases)
	}
	return c, err
}

// listReleases returns the tags that match glob or, without one, those that have a version number.
func (f baselineFinder) listReleases(ctx context.Context, glob string) ([]release, error) {
	match := hasDigit
	if glob != "" {
		hideSlashes := strings.NewReplacer("/", "\x00").Replace // as in `git tag --list`, * matches a slash
		if _, err := path.Match(hideSlashes(glob), ""); err != nil {
			return nil, usage.Errorf("%q is no valid glob; try one like latest-tag:v1.*", glob)
		}
		match = func(name string) bool {
			ok, _ := path.Match(hideSlashes(glob), hideSlashes(name))
			return ok
		}
	}
	tags, err := f.source.Tags(ctx, match)
	var releases []release
	for _, tag := range tags {
		if r := parseRelease(tag); r.version != nil || glob != "" {
			releases = append(releases, r)
		}
	}
	return releases, err
}

// lastOfPreferred returns the last release, or nil if there is none. Without a glob it prefers plain
// versions such as v1.2, then tags that start with the project's name, and then tags with any other
// prefix, provided that only one is in use.
func (f baselineFinder) lastOfPreferred(ctx context.Context, releases []release, glob string) (*forkedRelease, error) {
	if glob != "" {
		return f.lastOf(ctx, releases)
	}
	plain, prefixed := partition(releases, func(r release) bool { return r.family == "" })
	named, others := partition(prefixed, f.isOfProject)
	lastPlain, err := f.lastOf(ctx, plain)
	if err != nil {
		return nil, err
	}
	supersedes := func(date time.Time) bool { return lastPlain == nil || date.Sub(lastPlain.Time) > abandoned }
	named = filter(named, func(r release) bool { return supersedes(r.Time) })
	switch lastNamed, err := f.lastOf(ctx, named); {
	case err != nil:
		return nil, err
	case lastNamed != nil && supersedes(lastNamed.fork.Time):
		return lastNamed, nil
	case lastPlain != nil || f.source.Shallow(): // in a shallow clone, the only prefix in sight may not be the only one in use
		return lastPlain, nil
	}
	return f.lastOfOnlyFamily(ctx, others)
}

// isOfProject reports whether a tag's prefix is the project's name, or only says "release".
func (f baselineFinder) isOfProject(r release) bool {
	return slices.Contains(releasePrefixes, r.family) || r.isOfProject(f.options.Project) ||
		f.options.Repository != "" && r.isOfProject(path.Base(f.options.Repository))
}

// lastOfOnlyFamily returns the last release if the releases before head all have one prefix, and
// fails if they have several.
func (f baselineFinder) lastOfOnlyFamily(ctx context.Context, releases []release) (*forkedRelease, error) {
	last, err := f.lastOf(ctx, releases)
	if err != nil || last == nil {
		return nil, err
	}
	sameFamily, others := partition(releases, func(r release) bool { return r.family == last.family })
	other, err := f.lastOf(ctx, others)
	switch {
	case err != nil:
		return nil, err
	case other != nil:
		return nil, usage.Errorf("the tags have several prefixes, such as %s and %s, and none is the repository's name; "+
			"choose one, as in --baseline %s, or use --max-age 14d", last.Name, other.Name, last.spec())
	}
	return f.lastOf(ctx, sameFamily)
}

// lastOf returns the release with the newest fork point in head's history, or nil if there is none. It
// skips releases that are under three days old, unless there is no other.
func (f baselineFinder) lastOf(ctx context.Context, releases []release) (*forkedRelease, error) {
	now := f.options.Now
	young, older := partition(releases, func(r release) bool { return now.Sub(r.Time) < youngRelease })
	found, err := f.latestFork(ctx, older)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return f.latestFork(ctx, young)
	}
	existing := filter(young, func(r release) bool { return !r.Time.After(now) })
	if len(existing) > 0 {
		found.passedOver = newestOf(existing).Name
	}
	return found, nil
}

// newerReleaseWarnings returns a warning if a release with another kind of tag is much newer than the
// chosen one, since the project may have changed how it tags its releases.
func (f baselineFinder) newerReleaseWarnings(ctx context.Context, chosen *forkedRelease, releases []release) ([]string, error) {
	threshold := chosen.fork.Time.Add(muchNewer)
	majors := map[int]bool{} // for which a plain vN is a floating tag
	for _, r := range releases {
		if r.family == "" && len(r.version) > 1 {
			majors[r.version[0]] = true
		}
	}
	candidates := filter(releases, func(r release) bool {
		otherPrefix := r.isStable() && r.family != chosen.family
		plainNumber := r.family == "" && r.isSingleNumber() && !r.isBuild() && !majors[r.version[0]] && chosen.isStable()
		return (otherPrefix || plainNumber) && r.Time.After(threshold) && !r.Time.After(f.options.Now)
	})
	named, others := partition(candidates, f.isOfProject)
	for _, group := range [][]release{named, others} {
		newer, err := f.latestFork(ctx, group)
		if err != nil {
			return nil, err
		}
		if newer != nil && newer.fork.Time.After(threshold) {
			return []string{fmt.Sprintf("the baseline is %s, but %s is much newer; if releases are now tagged that way, use --baseline %s",
				chosen.Name, newer.Name, newer.spec())}, nil
		}
	}
	return nil, nil
}

// noRelease returns the usage error for finding no release. Matching is the number of tags that were
// considered.
func (f baselineFinder) noRelease(glob string, matching int) error {
	switch {
	case f.source.Shallow():
		return usage.Errorf("the last release may be %w; %s", history.ErrShallow, history.Unshallow)
	case matching > 0:
		return usage.Errorf("no release comes before %s; name a commit, as in --baseline HEAD~20, or use --max-age 14d", f.head.Name)
	}
	return usage.Errorf("a tag like %s was %w; run `git fetch --tags`, choose others with --baseline 'latest-tag:release-*', name a commit as in --baseline HEAD~20, or use --max-age 14d",
		cmp.Or(glob, "v1.2 or 1.2"), history.ErrNotFound)
}

func newestOf(releases []release) release { return slices.MaxFunc(releases, compareAge) }

// compareAge orders releases from oldest to newest. Of those on one commit, the highest version is
// the newest, and v2.0 is newer than v2.0-rc1.
func compareAge(a, b release) int {
	return cmp.Or(a.Time.Compare(b.Time), slices.Compare(a.version, b.version), cmp.Compare(len(b.Name), len(a.Name)), cmp.Compare(a.Name, b.Name))
}

// partition splits items into those that pass a test and those that do not.
func partition[T any](items []T, test func(T) bool) (passed, failed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		} else {
			failed = append(failed, item)
		}
	}
	return passed, failed
}

// filter returns the items that pass a test.
func filter[T any](items []T, test func(T) bool) (passed []T) {
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}
