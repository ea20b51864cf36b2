package window

import (
	"context"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/history"
)

// clockSkew is how much older than its ancestor a tagged or tested commit may be dated and still be
// found. Missing one can only make the baseline older.
const clockSkew = 7 * 24 * time.Hour

// forkedRelease is a release and its fork point: the newest commit of head's history that it contains.
type forkedRelease struct {
	release
	fork       *history.Commit
	passedOver string // a newer release that is too young to be the baseline, if any
}

// describe says how the release became the baseline.
func (r forkedRelease) describe() string {
	how := "the latest release"
	if r.isBuild() {
		how = "the latest tagged build"
	}
	if r.fork.Hash != r.Commit {
		how = "where " + how + " branched off"
	}
	if r.passedOver != "" {
		how += "; " + r.passedOver + " is under three days old"
	}
	return how
}

// latestFork returns the release with the newest fork point, ignoring those that contain head. It
// returns nil if none shares history with head. It reads more and more of head's first-parent line,
// until some release contains a commit of it.
func (f baselineFinder) latestFork(ctx context.Context, releases []release) (*forkedRelease, error) {
	for length := 16; len(releases) > 0; length += length / 2 {
		var line []history.Hash
		onLine := map[history.Hash]bool{}
		oldest := f.options.Now
		end, err := f.walkFirstParents(ctx, f.head.Hash, func(c *history.Commit) bool {
			line = append(line, c.Hash)
			onLine[c.Hash] = true
			if c.Time.Before(oldest) {
				oldest = c.Time
			}
			return len(line) < length
		})
		if err != nil {
			return nil, err
		}
		// A release that is much older than all of these commits cannot contain one, so it is not read yet.
		near := filter(releases, func(r release) bool {
			return end != stopped || onLine[r.Commit] || !r.Time.Before(oldest.Add(-clockSkew))
		})
		latest, forkPoint, err := f.withNewestFork(ctx, near, line)
		switch {
		case err != nil:
			return nil, err
		case len(latest) > 0:
			return f.chooseAmong(ctx, latest, forkPoint)
		case end != stopped:
			return nil, nil
		}
	}
	return nil, nil
}

// withNewestFork takes head's first-parent line, newest first, and returns the releases whose fork
// point on it is the newest, and that fork point. It ignores releases that contain head or no commit
// of the line. It fails if the API's budget ran out before a newer fork point could be ruled out.
func (f baselineFinder) withNewestFork(ctx context.Context, releases []release, line []history.Hash) (latest []release, forkPoint history.Hash, err error) {
	if len(releases) == 0 {
		return nil, forkPoint, nil
	}
	for _, r := range releases {
		if _, err := f.graph.Commit(ctx, r.Commit); err != nil {
			return nil, forkPoint, err
		}
	}
	if err := f.graph.Settle(ctx, line[len(line)-1]); err != nil {
		return nil, forkPoint, err
	}
	best := len(line) - 1
	for i, at := range f.graph.NewestContained(line, commitsOf(releases)) {
		if at > 0 && at < best {
			best, latest = at, nil
		}
		if at > 0 && at == best {
			latest = append(latest, releases[i])
		}
	}
	if f.budget.Shallow() && f.graph.MayHide(commitsOf(releases)...)(line[best]) {
		return nil, forkPoint, f.budget.spent // a later release's branch may be unread
	}
	return latest, line[best], nil
}

// chooseAmong picks one of several releases that have the same fork point on head's first-parent line.
// Head may have merged some of their branches back, so it prefers those with the newest merge base,
// and among those the newest release of their ownSeries.
func (f baselineFinder) chooseAmong(ctx context.Context, releases []release, forkPoint history.Hash) (*forkedRelease, error) {
	if _, _, err := f.graph.Only(ctx, f.head.Hash, forkPoint); err != nil {
		return nil, err
	}
	commits := f.lineage(f.head.Hash).Commits
	newestFirst := make([]history.Hash, len(commits))
	for i, c := range commits {
		newestFirst[len(commits)-1-i] = c.Hash
	}
	forks := f.graph.NewestContained(newestFirst, commitsOf(releases))
	newest := slices.Min(forks)
	var tied []release
	for i, r := range releases {
		if forks[i] == newest {
			tied = append(tied, r)
		}
	}
	fork := commits[len(commits)-1-newest]
	return &forkedRelease{release: newestOf(f.ownSeries(tied, fork.Hash)), fork: fork}, nil
}

// ownSeries narrows releases with one fork point down to the series that began there. Seen from the
// maintenance branch of 1.0, every later series has the same fork point as v1.0.0.
func (f baselineFinder) ownSeries(releases []release, fork history.Hash) []release {
	atFork, onBranches := partition(releases, func(r release) bool { return r.Commit == fork })
	if len(atFork) > 0 {
		return filter(releases, newestOf(atFork).sameSeries)
	}
	// No tag is in head's history. Take the lowest version, and what was released from its branch.
	first := slices.MinFunc(onBranches, func(a, b release) int { return slices.Compare(a.version, b.version) })
	var own []release
	for i, descends := range f.graph.Contain(commitsOf(releases), first.Commit) {
		if descends || first.sameSeries(releases[i]) {
			own = append(own, releases[i])
		}
	}
	return own
}

func commitsOf(releases []release) []history.Hash {
	commits := make([]history.Hash, len(releases))
	for i, r := range releases {
		commits[i] = r.Commit
	}
	return commits
}
