package window

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/usage"
)

// Target is what an entry stands for.
type Target struct {
	Commit *history.Commit // nil if there is none
	// Doubt says why the entry cannot be placed. It can be Hidden even when Commit is set.
	Doubt Doubt
	// StandIn says that the entry's hash is not in head, and that Commit is the landed commit
	// with the same pull request and title.
	StandIn bool
	// Replaced is the commit that a stand-in stands for, if that still exists.
	Replaced *history.Commit
}

// Doubt is a reason why an entry cannot be placed.
type Doubt int

// The doubts. The zero value is none.
const (
	NotFound  Doubt = iota + 1
	Ambiguous       // its short hash fits several commits
	Hidden          // it may lie beyond a shallow clone's edge
	Foreign         // it links into another repository
)

func (w *Window) findTargets(ctx context.Context, entries []listing.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	w.Targets = make([]Target, len(entries))
	if err := w.findByHash(ctx, entries); err != nil {
		return err
	}
	if err := w.findByPR(ctx, entries); err != nil {
		return err
	}
	if err := w.Graph.Settle(ctx, w.targetHashes()...); err != nil {
		return err
	}
	if err := w.findStandIns(ctx, entries); err != nil {
		return err
	}
	for i, entry := range entries {
		switch t := &w.Targets[i]; {
		case t.Commit != nil || t.Doubt != 0:
		case w.IsForeign(entry):
			t.Doubt = Foreign
		case w.source.Shallow():
			t.Doubt = Hidden
		default:
			t.Doubt = NotFound
			w.Partial = w.Partial || entry.Hash == "" // the API knows pull requests that no message names
		}
	}
	if len(w.targetHashes()) == 0 {
		return w.nothingFound(entries)
	}
	return nil
}

func (w *Window) findByHash(ctx context.Context, entries []listing.Entry) error {
	var prefixes []string
	var owners []*Target
	for i, entry := range entries {
		if entry.Hash != "" {
			prefixes, owners = append(prefixes, entry.Hash), append(owners, &w.Targets[i])
		}
	}
	matches, err := w.source.Find(ctx, prefixes)
	for i := 0; i < len(matches) && err == nil; i++ {
		switch m := matches[i]; {
		case m.Ambiguous:
			owners[i].Doubt = Ambiguous
		case !m.Hash.IsZero():
			owners[i].Commit, err = w.listedCommit(ctx, m.Hash)
		}
	}
	return err
}

// listedCommit returns the commit that a listed hash stands for. A test merge stands for its pull request.
func (w *Window) listedCommit(ctx context.Context, hash history.Hash) (*history.Commit, error) {
	c, err := w.Graph.Commit(ctx, hash)
	if err == nil && w.pull != nil && w.pull.isTestMerge(c) {
		return w.PullTip(ctx)
	}
	return c, err
}

func (w *Window) findByPR(ctx context.Context, entries []listing.Entry) error {
	namesOnlyPR := func(entry listing.Entry) bool { return entry.Hash == "" && !w.IsForeign(entry) }
	var numbers []int
	for _, entry := range entries {
		if namesOnlyPR(entry) {
			numbers = append(numbers, entry.PR)
		}
	}
	slices.Sort(numbers)
	landed, open, err := w.findPulls(ctx, slices.Compact(numbers))
	for i, entry := range entries {
		if namesOnlyPR(entry) {
			w.Targets[i].Commit = cmp.Or(landed[entry.PR], open[entry.PR])
		}
	}
	return err
}

// findStandIns replaces hashes that were squashed, rebased or force-pushed away.
func (w *Window) findStandIns(ctx context.Context, entries []listing.Entry) error {
	lineage := w.Graph.Lineage(w.tip, w.Repository)
	labels := map[int]label{}
	depth := 0 // a commit that exists cannot have landed before its own fork point
	for i, entry := range entries {
		t := w.Targets[i]
		if entry.Hash == "" || t.Doubt != 0 || w.IsForeign(entry) || t.Commit != nil && lineage.Has(t.Commit.Hash) {
			continue
		}
		l := label{entry.PR, history.Title(entry.Subject)}
		if t.Commit != nil {
			l = label{cmp.Or(history.OwnPR(t.Commit, w.Repository), entry.PR), history.Title(t.Commit.Subject())}
		}
		if l.pr == 0 || l.title == "" {
			continue
		}
		if labels[i] = l; t.Commit == nil {
			depth = w.searchDepth()
		}
	}
	landed, err := w.findLanded(ctx, slices.Collect(maps.Values(labels)), depth)
	for i, l := range labels {
		if c := landed[l]; c != nil {
			w.Targets[i] = Target{Commit: c, StandIn: true, Replaced: w.Targets[i].Commit}
		}
	}
	return err
}

func (w *Window) searchDepth() int {
	if w.isRemote() {
		return remoteDepth
	}
	return localDepth
}

// markHidden doubts the commits that head may contain by a path that a shallow clone has cut.
func (w *Window) markHidden() {
	if !w.source.Shallow() {
		return
	}
	mayHide := w.Graph.MayHide(w.Head.Hash)
	for i := range w.Targets {
		t := &w.Targets[i]
		if c := t.Commit; c != nil && !w.Lineage.Has(c.Hash) && !w.InBaseline(c.Hash) && !w.UnderTest(c) && mayHide(c.Hash) {
			t.Doubt = Hidden
		}
		w.Partial = w.Partial || t.Doubt == Hidden
	}
}

func (w *Window) nothingFound(entries []listing.Entry) error {
	first := EntryName(entries[0])
	switch w.Targets[0].Doubt {
	case Hidden:
		return usage.Errorf("no listed commit was found: the first, %s, is another repository's or %w; %s", first, history.ErrBeyondEdge, history.Unshallow)
	case Ambiguous:
		return usage.Errorf("no listed commit was found: the first, %s, fits several commits; list longer hashes", first)
	case Foreign:
		return usage.Errorf("the listing is from another repository: it links to %s, and this is %s; point --repo or --github at that one", entries[0].Repo, w.Repository)
	}
	return usage.Errorf("%s was %w, nor was any other listed commit, so the listing seems to be from another repository; "+
		"point --repo or --github at that one, or run `git fetch` if this clone is behind", first, history.ErrNotFound)
}

// IsForeign reports whether an entry links into another repository.
func (w *Window) IsForeign(entry listing.Entry) bool {
	return entry.Repo != "" && w.Repository != "" && !strings.EqualFold(entry.Repo, w.Repository)
}

func (w *Window) targetHashes() (hashes []history.Hash) {
	for _, t := range w.Targets {
		if t.Commit != nil {
			hashes = append(hashes, t.Commit.Hash)
		}
	}
	return hashes
}

// EntryName returns an entry's short hash or "#N", for messages.
func EntryName(entry listing.Entry) string {
	if entry.Hash == "" {
		return "#" + strconv.Itoa(entry.PR)
	}
	return entry.Hash[:min(10, len(entry.Hash))]
}
