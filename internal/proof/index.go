package proof

import (
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// changeKey is equal for commits that may make the same change. Equal keys still need a comparison.
type changeKey struct{ pathsHash, editSum uint64 }

// effort says how hard an index looks for a match among many similar edits.
type effort bool

const (
	// quick may miss a match, and is for searches in which a miss only keeps a commit.
	quick effort = false
	// thorough is for a release branch, where a revert that is missed can drop a commit.
	thorough effort = true
)

// index finds, among the commits added to it, one that another commit repeats or undoes.
// It reads trees of all the commits that it was made for, but file contents only of those
// that change the same paths as another.
type index struct {
	prover *Prover
	effort effort
	keys   map[history.Hash]changeKey
	open   map[changeKey][]*history.Commit
	// contexts has the Context part of each commit's editSum, whose Lines part is in its key.
	contexts map[history.Hash]uint64
	misses   map[changeKey]int // comparisons that found no match
}

// newIndex reads the commits' changes and computes the keys by which one of these can be matched with
// one of those, which may be the same list. The index starts empty; see add. Merges never match, as
// one would count its branch twice.
func (p *Prover) newIndex(ctx context.Context, these, those []*history.Commit, e effort) (*index, error) {
	x := &index{
		prover: p, effort: e, keys: map[history.Hash]changeKey{}, open: map[changeKey][]*history.Commit{},
		contexts: map[history.Hash]uint64{}, misses: map[changeKey]int{},
	}
	p.Expect(slices.Concat(these, those))
	ours, err := p.groupByPaths(ctx, these)
	if err != nil {
		return nil, err
	}
	theirs, err := p.groupByPaths(ctx, those)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(slices.Concat(these, those), func(c *history.Commit) bool {
		s := pathsHash(p.changes[c.Hash])
		a, b := ours[s], theirs[s]
		alone := len(a) == 0 || len(b) == 0 || len(a)+len(b) == 2 && a[0] == b[0]
		return alone || c.IsMerge()
	})
	p.expectContents(candidates)
	for _, c := range candidates {
		if _, done := x.keys[c.Hash]; done {
			continue
		}
		editSum, err := p.editSum(ctx, c)
		if err != nil {
			return nil, err
		}
		x.keys[c.Hash] = changeKey{pathsHash(p.changes[c.Hash]), editSum.Lines}
		x.contexts[c.Hash] = editSum.Context
	}
	return x, nil
}

// groupByPaths reads the commits' changes, and groups the commits by pathsHash. It leaves out merges
// and empty commits.
func (p *Prover) groupByPaths(ctx context.Context, commits []*history.Commit) (map[uint64][]*history.Commit, error) {
	groups := map[uint64][]*history.Commit{}
	for _, c := range slices.Backward(commits) { // newest first is faster, as packs store older versions as deltas
		if c.IsMerge() {
			continue
		}
		changes, err := p.changesOf(ctx, c)
		if err != nil {
			return nil, err
		}
		if len(changes) > 0 {
			s := pathsHash(changes)
			groups[s] = append(groups[s], c)
		}
	}
	return groups, nil
}

// add makes c available to take, which tries the most recently added commits first.
func (x *index) add(c *history.Commit) {
	if k, ok := x.keys[c.Hash]; ok {
		x.open[k] = append(x.open[k], c)
	}
}

// take removes and returns an added commit that c repeats or undoes, or returns nil. If eligible is
// not nil, only the commits that it accepts are tried.
//
// Many commits can share a key: all that only move lines, or that flip one flag in different places.
// Comparing every pair would take quadratic time. So once a key has had a few misses, a quick search
// compares its commits only if the lines around their edits are equal too.
func (x *index) take(ctx context.Context, c *history.Commit, d direction, eligible func(*history.Commit) bool) (*history.Commit, error) {
	const maxTries, fewMisses = 64, 8
	k, ok := x.keys[c.Hash]
	if !ok {
		return nil, nil
	}
	around := x.contexts[c.Hash]
	if d == undoes {
		k.editSum, around = -k.editSum, -around
	}
	open := x.open[k]
	for i := len(open) - 1; i >= max(0, len(open)-maxTries); i-- {
		other := open[i]
		unlikely := x.effort == quick && x.misses[k] >= fewMisses && x.contexts[other.Hash] != around
		if unlikely || eligible != nil && !eligible(other) {
			continue
		}
		match, err := x.prover.matches(ctx, c, d, other)
		if err != nil {
			return nil, err
		}
		if match {
			x.open[k] = slices.Delete(open, i, i+1)
			return other, nil
		}
		x.misses[k]++
	}
	return nil, nil
}
