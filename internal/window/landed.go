package window

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

// pullKey identifies a landed commit by its pull request and, unless that is empty, its title.
type pullKey struct {
	pr    int
	title string
}

// Limits on the number of commits that a search of commit messages reads.
const (
	onlyWhatIsRead = 0
	remoteLimit    = 1000
	localLimit     = 5000
	wholeHistory   = math.MaxInt
)

// findLanded searches the commit messages of tip's history, and returns the newest commit that matches
// each key. A key without a match is left out, and is no error. It searches the commits already read,
// and then reads more until all keys are found or the graph holds limit commits.
func (r *reader) findLanded(ctx context.Context, tip history.Hash, keys []pullKey, limit int) (map[pullKey]*history.Commit, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	wanted := map[pullKey]bool{}
	for _, key := range keys {
		wanted[key] = true
	}
	for {
		// Until a commit is settled, it can seem to belong to a merge that did not bring it in.
		// So the matches count only once settling them reads nothing new.
		before := r.graph.Len()
		found, hashes := newestMatches(r.lineage(tip), wanted)
		if err := r.graph.Settle(ctx, hashes...); err != nil {
			return nil, err
		}
		if r.graph.Len() > before {
			continue
		}
		if len(found) == len(wanted) || before >= limit {
			return found, nil
		}
		grew, err := r.graph.Grow(ctx, max(64, before/2))
		if err != nil || !grew {
			return found, err
		}
	}
}

// newestMatches returns the newest commit of the lineage for each wanted pull request, and those
// commits' hashes. A number without a title does not match commits from before the numbering restarted.
func newestMatches(lineage *history.Lineage, wanted map[pullKey]bool) (map[pullKey]*history.Commit, []history.Hash) {
	found := map[pullKey]*history.Commit{}
	var hashes []history.Hash
	ownNumbers := numberingStart(lineage)
	for at := len(lineage.Commits) - 1; at >= 0 && len(found) < len(wanted); at-- {
		c := lineage.Commits[at]
		pr := lineage.PR(c.Hash)
		if pr == 0 {
			continue
		}
		title := history.Title(c.Subject())
		for _, key := range []pullKey{{pr: pr}, {pr, title}, {pr, strings.TrimSuffix(title, ".")}} {
			if wanted[key] && found[key] == nil && (key.title != "" || at >= ownNumbers) {
				found[key] = c
				hashes = append(hashes, c.Hash)
			}
		}
	}
	return found, hashes
}

// findPulls returns the commit that landed each pull request or, in open, the head of one that is not
// merged. It searches commit messages first and then asks the source, whose answers it caches in
// r.numbers. A pull request that cannot be found has no commit in either map, and is no error.
func (r *reader) findPulls(ctx context.Context, tip history.Hash, numbers []int) (landed, open map[int]*history.Commit, err error) {
	keys := make([]pullKey, len(numbers))
	for i, n := range numbers {
		keys[i].pr = n
	}
	limit := wholeHistory
	if r.isRemote() {
		// A page of 100 commits costs one request, and so does asking about one pull request.
		limit = min(remoteLimit, 100*(len(numbers)-1))
	}
	found, err := r.findLanded(ctx, tip, keys, limit)
	if err != nil {
		return nil, nil, err
	}
	landed, open = map[int]*history.Commit{}, map[int]*history.Commit{}
	for _, key := range keys {
		if c := found[key]; c != nil {
			landed[key.pr] = c
			continue
		}
		pull, err := r.describePull(ctx, key.pr)
		switch {
		case err != nil:
		case !pull.Landed.IsZero():
			landed[key.pr], err = r.graph.Commit(ctx, pull.Landed)
			r.numbers[pull.Landed] = key.pr
		case !pull.Head.IsZero():
			open[key.pr], err = r.graph.Commit(ctx, pull.Head)
			r.numbers[pull.Head] = key.pr
		}
		if err != nil && !errors.Is(err, history.ErrNotFound) && !errors.Is(err, history.ErrShallow) {
			return nil, nil, err
		}
	}
	return landed, open, nil
}
