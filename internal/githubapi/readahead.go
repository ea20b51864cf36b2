package githubapi

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/history"
)

// A cursor gives the next page of history only after the last has come. So that one request
// brings many, pages start at HASH, HASH~100, HASH~200 and so on. Where there are merges, such
// pages leave holes, and one later request fills many of those. All of this only guesses what
// the walk will want: a wrong guess costs a request, never an answer.
const (
	firstPages   = 3
	mostPages    = 10 // GitHub stops a query after ten seconds
	holePageSize = 20
)

type readAhead struct {
	gaps   map[history.Hash]gap // the unread parents of the commits read
	paged  map[history.Hash]bool
	floor  time.Time // how far down the last step into unread history went
	stride int       // how many first parents a page is expected to span
	pages  int       // how many the next step takes
	limit  int       // the most pages that the server is believed to manage
}

type gap struct {
	time time.Time // of its child
	// onward is where the first-parent line goes on, if the gap is at the end of what was read.
	// It is zero for a hole.
	onward history.Hash
}

// page is a request for size commits, starting some first parents behind a commit.
type page struct {
	from       history.Hash
	back, size int
	followed   bool // by a page further back
}

func newReadAhead() readAhead {
	return readAhead{gaps: map[history.Hash]gap{}, paged: map[history.Hash]bool{}, stride: pageSize, pages: firstPages, limit: mostPages}
}

func historyField(size int) string {
	return fmt.Sprintf("history(first: %d) { nodes { ...commit } }", size)
}

func (s *source) Commit(ctx context.Context, hash history.Hash) (*history.Commit, error) {
	if c := s.commits[hash]; c != nil {
		return c, nil
	}
	if err := s.readFrom(ctx, hash); err != nil {
		return nil, err
	}
	if c := s.commits[hash]; c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("commit %s is %w in %s", hash.Short(), history.ErrNotFound, s.client.Repository())
}

// readFrom makes one successful request, for a commit and for what is likely to follow it.
func (s *source) readFrom(ctx context.Context, hash history.Hash) error {
	pages := s.plan(hash)
	for {
		err := s.readPages(shrinkableIf(ctx, len(pages) > 1 || pages[0].size > holePageSize), pages)
		if !s.client.mustShrink(err) {
			s.ahead.limit = min(s.ahead.limit+1, mostPages)
			return err
		}
		s.ahead.limit = max(s.ahead.limit/2-1, 0)
		if len(pages) == 1 {
			pages[0].size = holePageSize
		}
		pages = pages[:(len(pages)+1)/2]
		pages[len(pages)-1].followed = false
	}
}

func (s *source) plan(hash history.Hash) []page {
	a := &s.ahead
	missed := a.gaps[hash]
	pages := []page{{from: hash, size: pageSize}}
	if missed.onward.IsZero() || s.commits[missed.onward] != nil {
		return append(pages, a.holesAfter(hash)...)
	}
	if missed.onward == hash {
		pages = nil
	}
	count := min(a.pages, a.limit)
	for i := range count {
		pages = append(pages, page{from: missed.onward, back: i * a.stride, size: pageSize, followed: i < count-1})
	}
	a.pages = min(2*count, mostPages)
	return pages
}

// holesAfter returns the holes that a walk by date will reach next.
func (a *readAhead) holesAfter(missed history.Hash) []page {
	var holes []page
	now := a.gaps[missed].time
	for hash, g := range a.gaps {
		if hash != missed && g.onward.IsZero() && !g.time.After(now) && !g.time.Before(a.floor) {
			holes = append(holes, page{from: hash, size: holePageSize, followed: true})
		}
	}
	slices.SortFunc(holes, func(x, y page) int {
		return cmp.Or(a.gaps[y.from].time.Compare(a.gaps[x.from].time), bytes.Compare(x.from[:], y.from[:]))
	})
	return holes[:min(len(holes), (a.limit-1)*pageSize/holePageSize)]
}

func (s *source) readPages(ctx context.Context, pages []page) error {
	var q query
	for _, p := range pages {
		start := p.from.String()
		if p.back > 0 {
			start += fmt.Sprint("~", p.back)
		}
		q.add("object(expression: %s) { ... on Commit { %s } }", q.text(start), historyField(p.size))
	}
	starts, err := ask[object](ctx, s.client, s.reading(), &q)
	if err != nil {
		return err
	}
	for i, start := range starts {
		if start == nil { // before the first commit
			continue
		}
		if err := s.rememberPage(ctx, start.History.Nodes, !pages[i].followed); err != nil {
			return err
		}
	}
	return nil
}

// rememberPage caches a page of history. If it is the last of its line and ends in commits
// that no page had, the walk will go on in large steps from there.
func (s *source) rememberPage(ctx context.Context, nodes []*object, last bool) error {
	commits := map[history.Hash]*history.Commit{}
	var oldest *history.Commit
	var unread bool
	for _, node := range nodes {
		c, err := s.remember(ctx, node)
		if err != nil {
			return err
		}
		commits[c.Hash], oldest, unread = c, c, !s.ahead.paged[c.Hash]
		s.ahead.paged[c.Hash] = true
	}
	if last && unread {
		s.ahead.floor = oldest.Time
		s.markEnd(nodes[0].Oid.hash(), commits)
	}
	return nil
}

func (s *source) markEnd(start history.Hash, commits map[history.Hash]*history.Commit) {
	// Commits that were found one by one may carry the line on past the page.
	onward, span := start, 0
	for c := s.commits[onward]; c != nil && len(c.Parents) > 0; c = s.commits[onward] {
		if commits[onward] != nil {
			span++
		}
		onward = c.Parents[0]
	}
	s.ahead.stride = max(span*pageSize/len(commits), 1)
	mark := func(hash history.Hash) {
		if g, open := s.ahead.gaps[hash]; open {
			s.ahead.gaps[hash] = gap{g.time, onward}
		}
	}
	mark(onward)
	for _, c := range commits {
		for _, parent := range c.Parents {
			mark(parent)
		}
	}
}

func (s *source) noteGaps(c *history.Commit) {
	delete(s.ahead.gaps, c.Hash)
	for _, parent := range c.Parents {
		if _, noted := s.ahead.gaps[parent]; !noted && s.commits[parent] == nil {
			s.ahead.gaps[parent] = gap{time: c.Time}
		}
	}
}
