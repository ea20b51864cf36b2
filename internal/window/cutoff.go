package window

import (
	"cmp"
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// A date alone does not prove that a commit landed before the cutoff. Its clock may have been
// wrong, and a commit cannot land before its first-parent ancestors. And after a foxtrot merge,
// the branch's real history runs through the merge's second parent. So the search below follows
// every first-parent line that the branch may have had, and finds where each crosses the cutoff.
// A commit is too old only if it comes before all of those crossings.

// How many commits in a row must be dated before the cutoff for the search to stop looking for an
// ancestor with a later date. Through the API, each 100 cost a request.
const (
	localLookback  = 1000
	remoteLookback = 100
)

// crossing is the point at which a first-parent line passes the cutoff.
type crossing struct {
	// lastOld is the newest commit of the line that landed before the cutoff, or the zero Hash.
	lastOld history.Hash
	// evidence is the commit which shows that whatever lastOld does not contain landed later. It
	// is nil if lastOld is head.
	evidence *history.Commit
}

// oldCommits are the commits that come before a crossing.
type oldCommits struct {
	*history.Lineage
	evidence *history.Commit // shows that all other commits landed later
}

func (r *reader) oldCommits(crossings []crossing) (old []oldCommits) {
	for _, c := range crossings {
		old = append(old, oldCommits{r.lineage(c.lastOld), c.evidence})
	}
	return old
}

// cutoffSearch holds the state of findCutoff.
type cutoffSearch struct {
	*reader
	branch     *branch
	inBaseline func(history.Hash) bool
	// late has the commits of the lines followed so far, and whether each landed at or after the cutoff.
	late map[history.Hash]bool
}

// findCutoff returns the points at which the first-parent lines of head's branch cross the cutoff, or
// none if there is no cutoff. With a baseline, the caller must already have read the commits since it.
// Without one, findCutoff reads the commits after the crossings, and complete is false if a shallow
// clone lacks some of them.
func (r *reader) findCutoff(ctx context.Context, head history.Ref, baseline history.Hash) (crossings []crossing, complete bool, err error) {
	if r.options.Cutoff.IsZero() {
		return nil, true, nil
	}
	s := cutoffSearch{r, newBranch(ctx, r, head), r.lineage(baseline).Has, map[history.Hash]bool{}}
	complete = true
	// Each round follows the lines that the foxtrot merges of the last round lead to. The first
	// has no merge, and follows head's own line.
	for foxtrots := []*history.Commit{nil}; len(foxtrots) > 0; {
		var late []*history.Commit
		for _, merge := range foxtrots {
			tip := head.Hash
			if merge != nil {
				tip = merge.Parents[1]
			}
			l, err := s.follow(ctx, tip)
			if err != nil {
				return nil, false, err
			}
			late = append(late, l.late...)
			if l.joinsLate || slices.ContainsFunc(crossings, func(c crossing) bool { return c.lastOld == l.lastOld }) {
				continue
			}
			crossings = append(crossings, crossing{l.lastOld, cmp.Or(merge, l.oldestLate())})
			if baseline.IsZero() {
				_, all, err := r.graph.Only(ctx, head.Hash, l.lastOld)
				if err != nil {
					return nil, false, err
				}
				complete = complete && all
			}
		}
		foxtrots, err = s.foxtrotsAmong(ctx, late, head.Hash)
		if err != nil {
			return nil, false, err
		}
	}
	return crossings, complete, nil
}

// line is a first-parent line, split at the cutoff.
type line struct {
	late    []*history.Commit // landed at or after the cutoff, oldest first
	lastOld history.Hash      // the newest commit that did not, or the zero Hash
	// joinsLate says that the line runs into the late part of another, and so has no crossing of its own.
	joinsLate bool
}

func (l line) oldestLate() *history.Commit {
	if len(l.late) == 0 {
		return nil
	}
	return l.late[0]
}

// follow splits the first-parent line that starts at tip into the commits that landed before the
// cutoff and those that did not, and records each in s.late. It leaves out commits that an earlier
// call saw.
func (s cutoffSearch) follow(ctx context.Context, tip history.Hash) (line, error) {
	commits, joined, err := s.walk(ctx, tip)
	if err != nil {
		return line{}, err
	}
	l := line{joinsLate: s.late[joined]}
	if !l.joinsLate {
		l.lastOld = joined
	}
	isLate := l.joinsLate
	for _, c := range slices.Backward(commits) {
		isLate = isLate || s.isDatedLate(c)
		if !isLate && s.branch.isMergedBy(c) {
			// A foxtrot merge cannot have landed before the commits that it pulled in either.
			pulled, joined, err := s.walk(ctx, c.Parents[1])
			if err != nil {
				return line{}, err
			}
			isLate = s.late[joined] || slices.ContainsFunc(pulled, s.isDatedLate)
		}
		s.late[c.Hash] = isLate
		if isLate {
			l.late = append(l.late, c)
		} else {
			l.lastOld = c.Hash
		}
	}
	return l, nil
}

// walk returns tip and its first parents, newest first. It stops after many commits in a row that are
// dated before the cutoff, or at a commit that follow has seen before. In the second case it returns
// that commit as joined.
func (s cutoffSearch) walk(ctx context.Context, tip history.Hash) (commits []*history.Commit, joined history.Hash, err error) {
	lookback := localLookback
	if s.isRemote() {
		lookback = remoteLookback
	}
	oldInARow := 0
	_, err = s.walkFirstParents(ctx, tip, func(c *history.Commit) bool {
		if _, followed := s.late[c.Hash]; followed {
			joined = c.Hash
			return false
		}
		commits = append(commits, c)
		if s.isDatedLate(c) {
			oldInARow = 0
			return !s.inBaseline(c.Hash) // older commits are in the baseline too, so their dates do not matter
		}
		oldInARow++
		return oldInARow < lookback
	})
	return commits, joined, err
}

func (s cutoffSearch) isDatedLate(c *history.Commit) bool { return !c.Time.Before(s.options.Cutoff) }

// foxtrotsAmong returns the foxtrot merges among commits, except those that the baseline contains.
func (s cutoffSearch) foxtrotsAmong(ctx context.Context, commits []*history.Commit, head history.Hash) (foxtrots []*history.Commit, err error) {
	if !slices.ContainsFunc(commits, (*history.Commit).IsMerge) {
		return nil, nil
	}
	lineage := s.lineage(head)
	for _, c := range commits {
		if s.inBaseline(c.Hash) {
			continue
		}
		isFoxtrot, err := s.branch.isFoxtrot(ctx, c, lineage)
		if err != nil {
			return nil, err
		}
		if isFoxtrot {
			foxtrots = append(foxtrots, c)
		}
	}
	return foxtrots, nil
}
