// Package prune gives each listed commit a verdict. A wrong drop hides a culprit and a wrong
// keep costs one run, so it drops only on proof. It is given a history and a time, and reads no
// file, environment variable or clock. It may import window, proof, listing and the packages below them.
//
// The rules are in rules.go, in the order in which they are tried. Only the tip rule and the budget
// depend on other verdicts, so they run afterwards.
package prune

import (
	"cmp"
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/window"
)

// Order is the order of a result's commits.
type Order string

// The orders. Newest and Oldest follow ancestry, not dates.
const (
	Listed Order = "listed"
	Newest Order = "newest"
	Oldest Order = "oldest"
)

// Options are the settings of Run.
type Options struct {
	Window     window.Options
	Paths      *pathspec.Set
	Skip, Keep []string       // revisions, "#PR" or "A..B"
	Measured   []window.Entry // commits that have results
	Budget     int            // 0 for none
	Order      Order          // empty means Listed
	// OnlyMerged leaves every commit that head does not contain out of the queue, even one that
	// Keep or the pull request under test asks for. It is for jobs that hold secrets.
	OnlyMerged bool
}

// Run gives a verdict to each entry of list or, if list is nil, to each first-parent commit of the
// window. It only reads history, and does not rewrite the listing. An entry that cannot be found is
// no error, but is kept as Unknown, unless none at all is found.
func Run(ctx context.Context, source history.Source, list *listing.Listing, options Options) (*Result, error) {
	w, items, err := openWindow(ctx, source, list, options.Window)
	if err != nil {
		return nil, err
	}
	mayBeReported := commitsOf(items)
	if list != nil {
		mayBeReported = append(mayBeReported, w.Commits...)
	}
	unknownPRs, err := w.AskForPRs(ctx, mayBeReported)
	if err != nil {
		return nil, err
	}
	r, err := newRules(ctx, source, w, items, options)
	if err != nil {
		return nil, err
	}
	commits, err := r.judgeItems(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.keepTip(ctx, commits, list == nil); err != nil {
		return nil, err
	}
	var unlisted []window.Summary
	if list != nil {
		unlisted, err = r.findUnlisted(ctx)
		if err != nil {
			return nil, err
		}
	}
	r.applyBudget(commits)
	sortCommits(commits, options.Order, w.Lineage)
	warnings, lacksContents, err := r.warnings(ctx, commits)
	if err != nil {
		return nil, err
	}
	unselected := slices.Concat(r.skip.Warnings(), r.keep.Warnings())
	isHidden := func(c Commit) bool {
		return c.Reason == Unknown && !c.Queued && items[c.Entry].Problem == window.Hidden
	}
	return &Result{
		Frame: w.Frame, Commits: commits, Unlisted: unlisted, FromHistory: list == nil,
		Warnings:        slices.Concat(w.Warnings, unknownPRs, unselected, warnings),
		QueueIncomplete: list == nil && w.Truncated || slices.ContainsFunc(commits, isHidden),
		partial:         w.Partial || lacksContents || len(unselected) > 0,
	}, nil
}

// item is something to give a verdict to: an entry of the listing, or a commit of the window.
type item struct {
	window.Target
	entry window.Entry
	line  int
}

// openWindow returns the window and the items to judge.
func openWindow(ctx context.Context, source history.Source, list *listing.Listing, options window.Options) (*window.Window, []item, error) {
	var entries []window.Entry
	if list != nil {
		entries = WindowEntries(list.Entries)
	}
	w, err := window.Open(ctx, source, options, entries)
	if err != nil {
		return nil, nil, err
	}
	if list == nil {
		items, err := itemsFromHistory(ctx, w)
		return w, items, err
	}
	items := make([]item, len(entries))
	for i, entry := range entries {
		items[i] = item{w.Targets[i], entry, list.Entries[i].Line}
	}
	return w, items, nil
}

// WindowEntries returns a listing's entries in the form that a window takes.
func WindowEntries(listed []listing.Entry) []window.Entry {
	entries := make([]window.Entry, len(listed))
	for i, e := range listed {
		entries[i] = window.Entry{Hash: e.Hash, PR: e.PR, Subject: e.Subject, Repo: e.Repo}
	}
	return entries
}

// itemsFromHistory returns the newest commit of the pull request under test, if there is one, and
// then the window's first-parent commits, newest first.
func itemsFromHistory(ctx context.Context, w *window.Window) (items []item, err error) {
	add := func(c *history.Commit) {
		items = append(items, item{window.Target{Commit: c}, window.Entry{Hash: c.Hash.String()}, len(items) + 1})
	}
	underTest, err := w.PullTip(ctx)
	if underTest != nil {
		add(underTest)
	}
	for _, c := range slices.Backward(w.Commits) {
		if c != underTest && w.Lineage.OnFirstParentLine(c.Hash) {
			add(c)
		}
	}
	return items, err
}

// commitsOf returns the commits of the items that were found.
func commitsOf(items []item) (commits []*history.Commit) {
	for _, it := range items {
		if it.Commit != nil {
			commits = append(commits, it.Commit)
		}
	}
	return commits
}

// sortCommits sorts commits in place by ancestry, unless order is Listed. A commit that head does
// not contain counts as newer than head.
func sortCommits(commits []Commit, order Order, head *history.Lineage) {
	if order != Newest && order != Oldest {
		return
	}
	position := func(c Commit) int {
		if !head.Has(c.Hash) {
			return len(head.Commits)
		}
		return head.Position(c.Hash)
	}
	slices.SortStableFunc(commits, func(a, b Commit) int {
		if order == Newest {
			a, b = b, a
		}
		return cmp.Compare(position(a), position(b))
	})
}
