package window

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// targetFinder finds the commits that entries stand for.
type targetFinder struct {
	*reader
	from start
}

// find returns one target for each entry. An entry that is not found gets a Problem and is no error,
// unless none at all is found.
func (f targetFinder) find(ctx context.Context, entries []Entry) ([]Target, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	targets, err := f.findByHash(ctx, entries)
	if err != nil {
		return nil, err
	}
	byPR, err := f.findByPR(ctx, entries)
	if err != nil {
		return nil, err
	}
	for i, c := range byPR {
		targets[i].Commit = c
	}
	if err := f.graph.Settle(ctx, hashesOf(targets)...); err != nil {
		return nil, err
	}
	standIns, err := f.findStandIns(ctx, entries, targets)
	if err != nil {
		return nil, err
	}
	for i, t := range targets {
		switch {
		case standIns[i] != nil:
			targets[i] = Target{Commit: standIns[i], StandIn: true, Replaced: t.Commit}
		case t.Commit == nil && t.Problem == 0:
			targets[i].Problem = f.whyNotFound(entries[i])
		}
	}
	if len(hashesOf(targets)) == 0 {
		return nil, f.nothingFound(entries[0], targets[0].Problem)
	}
	return targets, nil
}

// findByHash returns one target for each entry, which is zero if the entry has no hash or an unknown one.
func (f targetFinder) findByHash(ctx context.Context, entries []Entry) ([]Target, error) {
	targets := make([]Target, len(entries))
	var prefixes []string
	var owners []*Target
	for i, entry := range entries {
		if entry.Hash != "" {
			prefixes = append(prefixes, entry.Hash)
			owners = append(owners, &targets[i])
		}
	}
	matches, err := f.source.Find(ctx, prefixes)
	for i := 0; i < len(matches) && err == nil; i++ {
		switch m := matches[i]; {
		case m.Ambiguous:
			owners[i].Problem = Ambiguous
		case !m.Hash.IsZero():
			owners[i].Commit, err = f.listedCommit(ctx, m.Hash)
		}
	}
	return targets, err
}

// listedCommit returns the commit that a listed hash stands for. A test merge of the pull request
// under test stands for that pull request. GitHub makes a new one when the base moves, so it is
// also recognised by its form.
func (f targetFinder) listedCommit(ctx context.Context, hash history.Hash) (*history.Commit, error) {
	c, err := f.graph.Commit(ctx, hash)
	pull := f.from.pull
	if err == nil && pull != nil && (hash == pull.TestMerge || history.IsTestMerge(c) && c.Parents[1] == pull.Head) {
		return f.newestCommitOf(ctx, pull)
	}
	return c, err
}

// findByPR returns, by index, the commits of the entries that name a pull request and no hash. The
// commit is nil if the pull request was not found.
func (f targetFinder) findByPR(ctx context.Context, entries []Entry) (map[int]*history.Commit, error) {
	numbers := map[int]int{}
	for i, entry := range entries {
		if entry.Hash == "" && !entry.isForeign() {
			numbers[i] = entry.PR
		}
	}
	landed, open, err := f.findPulls(ctx, f.from.tip.Hash, slices.Compact(slices.Sorted(maps.Values(numbers))))
	commits := map[int]*history.Commit{}
	for i, number := range numbers {
		commits[i] = cmp.Or(landed[number], open[number])
	}
	return commits, err
}

// findStandIns handles entries whose hash is not in head, as after a squash, a rebase or a force push.
// It returns, by index, the landed commit with the same pull request and title, or nil if there is
// none.
func (f targetFinder) findStandIns(ctx context.Context, entries []Entry, targets []Target) (map[int]*history.Commit, error) {
	lineage := f.lineage(f.from.tip.Hash)
	keys := map[int]pullKey{}
	limit := onlyWhatIsRead
	for i, entry := range entries {
		t := targets[i]
		if entry.Hash == "" || t.Problem != 0 || entry.isForeign() || t.Commit != nil && lineage.Has(t.Commit.Hash) {
			continue
		}
		key := pullKey{entry.PR, history.Title(entry.Subject)}
		if t.Commit != nil {
			key = pullKey{cmp.Or(history.OwnPR(t.Commit, f.options.Repository), entry.PR), history.Title(t.Commit.Subject())}
		}
		if key.pr == 0 || key.title == "" {
			continue
		}
		keys[i] = key
		if t.Commit == nil {
			limit = f.searchLimit()
			continue
		}
		// A commit that exists cannot have landed before its fork point, so the commits since are enough.
		if _, _, err := f.graph.Only(ctx, f.from.tip.Hash, t.Commit.Hash); err != nil {
			return nil, err
		}
	}
	landed, err := f.findLanded(ctx, f.from.tip.Hash, slices.Collect(maps.Values(keys)), limit)
	standIns := map[int]*history.Commit{}
	for i, key := range keys {
		standIns[i] = landed[key]
	}
	return standIns, err
}

func (f targetFinder) searchLimit() int {
	if f.isRemote() {
		return remoteLimit
	}
	return localLimit
}

func (f targetFinder) whyNotFound(entry Entry) Problem {
	switch {
	case entry.isForeign():
		return Foreign
	case f.source.Shallow():
		return Hidden
	}
	return NotFound
}

// nothingFound returns the error for a listing in which no entry was found, going by the first entry's
// problem.
func (f targetFinder) nothingFound(first Entry, problem Problem) error {
	name := EntryName(first)
	switch problem {
	case Hidden:
		return usage.Errorf("no listed commit was found: the first, %s, is another repository's or %w; %s", name, history.ErrShallow, history.Unshallow)
	case Ambiguous:
		return usage.Errorf("no listed commit was found: the first, %s, fits several commits; list longer hashes", name)
	case Foreign:
		if f.options.Repository == "" {
			return usage.Errorf("no listed commit was found: the listing links to %s and to other repositories, "+
				"and this one's name is unknown; pass it as --github OWNER/NAME", first.Repo)
		}
		cause := usage.Errorf("the listing is from another repository: it links to %s, and this is %s", first.Repo, f.options.Repository)
		return &WrongRepositoryError{cause, "point --repo or --github at that one"}
	}
	cause := usage.Errorf("%s was %w, nor was any other listed commit, so the listing seems to be from another repository", name, history.ErrNotFound)
	return &WrongRepositoryError{cause, "point --repo or --github at that one, or run `git fetch` if this clone is behind"}
}

// WrongRepositoryError says that a listing seems to be from another repository. It keeps its
// advice apart, for callers whose users cannot choose the repository.
type WrongRepositoryError struct {
	Cause  error
	Advice string
}

func (e *WrongRepositoryError) Error() string { return e.Cause.Error() + "; " + e.Advice }
func (e *WrongRepositoryError) Unwrap() error { return e.Cause }

// markHidden returns the targets, with the problem Hidden on each commit that seems unmerged but that
// head may contain through history which a shallow clone lacks.
func (r *reader) markHidden(targets []Target, span *Span, pulls *Pulls) []Target {
	if !r.source.Shallow() {
		return targets
	}
	mayHide := r.graph.MayHide(span.Lineage.Tip())
	marked := slices.Clone(targets)
	for i, t := range targets {
		c := t.Commit
		if c != nil && !span.Lineage.Has(c.Hash) && !span.InBaseline(c.Hash) && !pulls.UnderTest(c) && mayHide(c.Hash) {
			marked[i].Problem = Hidden
		}
	}
	return marked
}

// fullerSourceMayFind reports whether a full clone or the API might find an entry that was not
// found. The API knows pull requests that no commit message names.
func fullerSourceMayFind(entries []Entry, targets []Target) bool {
	for i, t := range targets {
		if t.Problem == Hidden || t.Problem == NotFound && entries[i].Hash == "" {
			return true
		}
	}
	return false
}

func hashesOf(targets []Target) (hashes []history.Hash) {
	for _, t := range targets {
		if t.Commit != nil {
			hashes = append(hashes, t.Commit.Hash)
		}
	}
	return hashes
}
