package remote

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
)

// History is read ahead of the walk. With a cursor, each page would need a request of its own.
// Instead one request asks for the pages that start at HASH, HASH~100, HASH~200 and so on, which
// is called a step. Around merges those pages leave gaps, and a later request fills many gaps
// at once. All of this only predicts what the walk will want: a wrong guess costs a request,
// and never changes an answer.
const (
	firstPages  = 3
	mostPages   = 10 // GitHub stops a query after ten seconds
	gapPageSize = 20
)

// readAhead is the state of the prediction.
type readAhead struct {
	gaps  map[history.Hash]time.Time // the unread parents of read commits, with their child's date
	paged map[history.Hash]bool      // the commits that have come in a page
	lines []line
	pages int // how many the next step takes
	limit int // the most pages that the server is believed to manage
}

// line is a first-parent line that has been read down to some commit.
type line struct {
	next   history.Hash // the newest commit on it that is unread
	stride int          // how many first parents a page is expected to span
}

// page is a request for size commits, starting some first parents behind a commit.
type page struct {
	from       history.Hash
	back, size int
	ends       bool // it is the last page of a step, so the line goes on from it
}

func newReadAhead() readAhead {
	return readAhead{gaps: map[history.Hash]time.Time{}, paged: map[history.Hash]bool{}, pages: firstPages, limit: mostPages}
}

func historyField(size int) string {
	return fmt.Sprintf("history(first: %d) { nodes { ...commit } }", size)
}

func (s *source) Commit(ctx context.Context, hash history.Hash) (*history.Commit, error) {
	if c := s.commits[hash]; c != nil {
		return c, nil
	}
	if err := s.checkTotalBudget(); err != nil {
		return nil, err
	}
	if err := s.readFrom(ctx, hash); err != nil {
		return nil, err
	}
	if c := s.commits[hash]; c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("commit %s is %w in %s", hash.Short(), history.ErrNotFound, s.client.Repository())
}

// readFrom reads and caches a commit, together with the pages of history that the walk is likely to
// want next. After a timeout it asks again for fewer pages.
func (s *source) readFrom(ctx context.Context, hash history.Hash) error {
	pages := s.plan(hash)
	for {
		err := s.readPages(githubapi.Shrinkable(ctx, len(pages) > 1 || pages[0].size > gapPageSize), pages)
		if !s.client.ShouldShrink(err) {
			s.ahead.limit = min(s.ahead.limit+1, mostPages)
			return err
		}
		s.ahead.limit = max(s.ahead.limit/2-1, 0)
		if len(pages) == 1 {
			pages[0].size = gapPageSize
		}
		pages = pages[:(len(pages)+1)/2]
		pages[len(pages)-1].ends = pages[len(pages)-1].back > 0
	}
}

// plan chooses the pages of one request. It takes gaps newest first, as the walk will meet them.
// At the first gap that continues a line, it fills the rest of the request with a step along that line.
func (s *source) plan(missed history.Hash) (pages []page) {
	a := &s.ahead
	lines := s.openLines()
	room := a.limit * githubapi.PageSize
	for _, hash := range a.gapsFrom(missed) {
		if l, open := lines[hash]; open {
			return append(pages, a.step(l, room/githubapi.PageSize)...)
		}
		size := gapPageSize
		if hash == missed {
			size = githubapi.PageSize
		}
		room -= size
		if room < 0 {
			break
		}
		pages = append(pages, page{from: hash, size: size})
	}
	return pages
}

// step returns up to room consecutive pages along a line, and makes the next step longer.
func (a *readAhead) step(l line, room int) (pages []page) {
	count := min(a.pages, room)
	for i := range count {
		pages = append(pages, page{from: l.next, back: i * l.stride, size: githubapi.PageSize, ends: i == count-1})
	}
	a.pages = min(a.pages+count, mostPages)
	return pages
}

// openLines advances each line past its cached commits, and returns the unfinished lines by their next commit.
func (s *source) openLines() map[history.Hash]line {
	open := map[history.Hash]line{}
	for _, l := range s.ahead.lines {
		for c := s.commits[l.next]; c != nil && len(c.Parents) > 0; c = s.commits[l.next] {
			l.next = c.Parents[0]
		}
		if s.commits[l.next] == nil {
			open[l.next] = l
		}
	}
	s.ahead.lines = slices.Collect(maps.Values(open))
	return open
}

// gapsFrom returns the missed commit, and then the gaps that are no newer, newest first.
func (a *readAhead) gapsFrom(missed history.Hash) []history.Hash {
	var gaps []history.Hash
	for hash, date := range a.gaps {
		if hash != missed && !date.After(a.gaps[missed]) {
			gaps = append(gaps, hash)
		}
	}
	slices.SortFunc(gaps, func(x, y history.Hash) int { return cmp.Or(a.gaps[y].Compare(a.gaps[x]), bytes.Compare(x[:], y[:])) })
	return slices.Insert(gaps, 0, missed)
}

// readPages reads several pages of history in one request, and caches their commits.
func (s *source) readPages(ctx context.Context, pages []page) error {
	var q githubapi.Query
	for _, p := range pages {
		const field = "object(expression: %s) { ... on Commit { %s } }"
		if p.back == 0 {
			q.Add(field, q.Text(p.from.String()), historyField(p.size))
		} else { // GitHub does not document ~N. Without it, each request brings one page.
			q.AddOptional(field, q.Text(fmt.Sprint(p.from, "~", p.back)), historyField(p.size))
		}
	}
	starts, err := githubapi.Ask[object](ctx, s.client, s.reading(), &q)
	if err != nil {
		return err
	}
	for i, start := range starts {
		if start == nil { // past the root commit
			continue
		}
		unread, err := s.cachePage(ctx, start.History.Nodes)
		if err != nil {
			return err
		}
		// If the first page is all new and there was no step, the walk has reached a new line.
		if pages[i].ends || i == 0 && unread == githubapi.PageSize && !slices.ContainsFunc(pages, func(p page) bool { return p.ends }) {
			s.startLine(start.History.Nodes)
		}
	}
	return nil
}

// cachePage caches a page of history, and counts the commits that no earlier page had.
func (s *source) cachePage(ctx context.Context, nodes []*object) (unread int, err error) {
	for _, node := range nodes {
		c, err := s.cacheCommit(ctx, node)
		if err != nil {
			return 0, err
		}
		if !s.ahead.paged[c.Hash] {
			s.ahead.paged[c.Hash] = true
			unread++
		}
	}
	return unread, nil
}

// startLine adds the line that continues the first parents of a cached page.
func (s *source) startLine(nodes []*object) {
	if len(nodes) == 0 {
		return
	}
	l := line{next: nodes[0].Oid.hash()}
	for _, node := range nodes {
		if c := s.commits[node.Oid.hash()]; c.Hash == l.next && len(c.Parents) > 0 {
			l.next, l.stride = c.Parents[0], l.stride+1
		}
	}
	s.ahead.lines = append(s.ahead.lines, l)
}

// noteGaps updates the gaps for a commit that has just been cached.
func (s *source) noteGaps(c *history.Commit) {
	delete(s.ahead.gaps, c.Hash)
	for _, parent := range c.Parents {
		if s.commits[parent] == nil && c.Time.After(s.ahead.gaps[parent]) {
			s.ahead.gaps[parent] = c.Time
		}
	}
}
