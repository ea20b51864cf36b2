package job

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/search"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// scope holds the commits that a job may run, and what the options say about each.
type scope struct {
	source history.Source
	window *window.Window
	// line runs from the window's edge to head, along first parents. It is empty for a pull request.
	line      search.Line
	positions map[history.Hash]int
	commits   map[history.Hash]*history.Commit
	queue     []history.Hash
	skip      map[history.Hash]bool
	accept    window.Selections
	pull      *pullEnds
	warnings  []string
}

// pullEnds are the two commits that are compared for a pull request.
type pullEnds struct{ base, tip history.Hash }

var errShallow = errors.New("this shallow clone lacks commits that must be built; " +
	"run `git fetch --unshallow --tags`, or set `fetch-depth: 0` on actions/checkout")

// openScope finds the commits that the job may run. Measured has the commits that already have
// results, which are left out of the queue. If a shallow clone lacks any that are needed, the error
// says how to fetch them.
func openScope(ctx context.Context, source history.Source, o Options, measured []string) (*scope, error) {
	s, err := readScope(ctx, source, o, measured)
	if errors.Is(err, history.ErrShallow) {
		return nil, errShallow
	}
	return s, err
}

// readScope opens the window. It then finds the two ends of the pull request or, without one, head's
// first-parent line, the skipped commits and the queue.
func readScope(ctx context.Context, source history.Source, o Options, measured []string) (*scope, error) {
	var entries []window.Entry
	if o.Window.PR != 0 {
		// A pull request is compared only with its base, so no release is needed. An empty window reads
		// the least history.
		o.Window.Baseline, o.Window.Cutoff = "none", o.Window.Now
	} else if o.Listing != nil {
		entries = prune.WindowEntries(o.Listing.Entries)
	}
	w, err := window.Open(ctx, source, o.Window, entries)
	if err != nil {
		return nil, err
	}
	s := &scope{source: source, window: w, commits: map[history.Hash]*history.Commit{}, positions: map[history.Hash]int{}}
	s.accept, err = w.Select(ctx, "--accept", o.Accept)
	if err != nil {
		return nil, err
	}
	s.warnings = s.accept.Warnings()
	if o.Window.PR != 0 {
		return s, s.findPull(ctx, o)
	}
	if w.Truncated {
		return nil, errShallow
	}
	if err := s.findLine(ctx, o); err != nil {
		return nil, err
	}
	if err := s.findSkipped(ctx, o.Skip); err != nil {
		return nil, err
	}
	return s, s.findQueue(ctx, o, measured)
}

// subject returns the commit whose result the job is about: head, or the pull request.
func (s *scope) subject() history.Hash {
	if s.pull != nil {
		return s.pull.tip
	}
	return s.window.Head.Hash
}

// loadCommit reads a commit and keeps it in s.commits, where summarize looks for it.
func (s *scope) loadCommit(ctx context.Context, hash history.Hash) (*history.Commit, error) {
	c, err := s.window.Graph.Commit(ctx, hash)
	if err == nil {
		s.commits[hash] = c
	}
	return c, err
}

// findPull sets s.pull to the two commits to compare: GitHub's test merge and its first parent if
// there is such a merge, and otherwise the pull request's newest commit and the one that it builds
// on. With o.OnlyMerged, it refuses a pull request that is not merged.
func (s *scope) findPull(ctx context.Context, o Options) error {
	tip, err := s.window.PullTip(ctx)
	if err != nil {
		return err
	}
	if o.OnlyMerged && !s.window.Lineage.Has(tip.Hash) {
		return usage.Errorf("pull request #%d is not merged, and only the pull_request event may run its code", o.Window.PR)
	}
	ends := pullEnds{s.window.Summarize(tip).Base, tip.Hash}
	if merge := s.testMerge(ctx, o, tip.Hash); merge != nil {
		ends = pullEnds{merge.Parents[0], merge.Hash}
	}
	if ends.base.IsZero() || s.window.Partial && s.source.Shallow() && ends.tip == tip.Hash && !s.window.Lineage.Has(ends.base) {
		return errors.Join(fmt.Errorf("the commit that pull request #%d builds on was not found", o.Window.PR), history.ErrShallow)
	}
	for _, hash := range []history.Hash{ends.base, ends.tip} {
		if _, err := s.loadCommit(ctx, hash); err != nil {
			return err
		}
	}
	s.pull = &ends
	return nil
}

// testMerge returns the commit in which GitHub has merged a pull request's tip into head for
// testing. It looks at the event's commit, or else at HEAD, and returns nil if that is no such
// merge.
func (s *scope) testMerge(ctx context.Context, o Options, tip history.Hash) *history.Commit {
	hash := o.Window.EventPull.TestMerge
	if o.Window.EventPull.Number != o.Window.PR {
		checkedOut, _ := s.source.Lookup(ctx, "HEAD")
		hash = checkedOut.Hash
	}
	if hash.IsZero() {
		return nil
	}
	c, err := s.window.Graph.Commit(ctx, hash)
	if err != nil || len(c.Parents) != 2 || c.Parents[1] != tip || c.Parents[0] != s.window.Head.Hash {
		return nil
	}
	return c
}

// findLine sets s.line to the first-parent commits from the edge to head, and marks those that
// prune would drop. It keeps prune's warnings.
func (s *scope) findLine(ctx context.Context, o Options) error {
	for hash := s.window.Head.Hash; ; {
		c, err := s.loadCommit(ctx, hash)
		if err != nil {
			return err
		}
		s.line = append(s.line, search.Commit{Hash: hash})
		if !s.window.Contains(hash) || len(c.Parents) == 0 {
			break
		}
		hash = c.Parents[0]
	}
	slices.Reverse(s.line)
	for i, c := range s.line {
		s.positions[c.Hash] = i
	}
	for _, c := range s.window.Commits {
		s.commits[c.Hash] = c
	}

	rules := prune.Options{Window: o.Window, Paths: o.Paths}
	if o.Listing != nil { // without the listing, prune might rewind head to an older commit
		rules.Window.Head = s.window.Head.Hash.String()
	}
	pruned, err := prune.Run(ctx, s.source, nil, rules)
	if err != nil {
		return err
	}
	s.warnings = append(s.warnings, pruned.Warnings...)
	for _, c := range pruned.With(prune.Drop) {
		if at := s.position(c.Hash); at >= 0 {
			// A backport is as likely a culprit as any: the edge, unlike the baseline, lacks it.
			s.line[at].Dropped = c.Reason != prune.Backported
			if c.Reason == prune.Reverted && s.position(c.Related) > at {
				s.line[at].RevertedBy = c.Related
			}
		}
	}
	return nil
}

func (s *scope) findSkipped(ctx context.Context, specs []string) error {
	selections, err := s.window.Select(ctx, "--skip", specs)
	if err != nil {
		return err
	}
	s.skip = map[history.Hash]bool{}
	for hash, c := range s.commits {
		if selections.Naming(c) != nil {
			s.skip[hash] = true
		}
	}
	return nil
}

// findQueue sets s.queue to the commits of the window that prune would queue, from the listing or,
// given only a budget, from history. With neither, the queue stays empty.
func (s *scope) findQueue(ctx context.Context, o Options, measured []string) error {
	if o.Listing == nil && o.Budget == 0 {
		return nil
	}
	rules := prune.Options{Window: o.Window, Paths: o.Paths, Skip: o.Skip, Budget: o.Budget, Order: prune.Oldest, OnlyMerged: true}
	for _, hash := range measured {
		rules.Measured = append(rules.Measured, window.Entry{Hash: hash})
	}
	pruned, err := prune.Run(ctx, s.source, o.Listing, rules)
	if err != nil {
		return err
	}
	s.warnings = append(s.warnings, pruned.Warnings...)
	for _, c := range pruned.Queue() {
		if s.window.Contains(c.Hash) {
			s.queue = append(s.queue, c.Hash)
		}
	}
	return nil
}

// position returns a commit's index in the line, or -1.
func (s *scope) position(hash history.Hash) int {
	if at, ok := s.positions[hash]; ok {
		return at
	}
	return -1
}

// branch returns the first-parent chain of the branch that a merge brought in, from its fork point
// to its tip. Commits older than the edge are left out. It returns nil unless the commit is a merge
// of two parents.
func (s *scope) branch(merge history.Hash) search.Line {
	c, lineage := s.commits[merge], s.window.Lineage
	if c == nil || len(c.Parents) != 2 {
		return nil
	}
	landing := lineage.Landing(merge)
	var branch search.Line
	for next := s.commits[c.Parents[1]]; next != nil; {
		backMerge := next.IsMerge() && lineage.Landing(next.Parents[1]) != landing
		branch = append(branch, search.Commit{Hash: next.Hash, BackMerge: backMerge})
		if len(next.Parents) == 0 || lineage.IsAncestor(next.Hash, c.Parents[0]) {
			break
		}
		next = s.commits[next.Parents[0]]
	}
	slices.Reverse(branch)
	return branch
}

func (s *scope) summarize(hash history.Hash) window.Summary {
	summary := s.window.Summarize(s.commits[hash])
	summary.Base = history.Hash{} // findings do not store it
	return summary
}
