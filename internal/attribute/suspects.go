package attribute

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/proof"
	"github.com/perfprune/perfprune/internal/words"
)

// blamer lists the commits that can have caused each step. Many metrics often move at one place,
// so it caches what it finds, and their changes share the lists.
type blamer struct {
	*timeline
	prover *proof.Prover
	paths  *pathspec.Set

	ranges   map[string]*commitRange // by keyOf their commits
	lists    map[string]suspectList  // by their ranges, likeliest first, and the commits that failed
	offPath  map[int]bool            // whether each suspect so far changes nothing under --path
	unproved map[string]bool         // short hashes of claimed reverts whose contents cannot be read
	unread   int                     // suspects whose paths could not be read

	unknownPRs []string // the warning, if the API could not be asked for their pull requests
}

func newBlamer(t *timeline, prover *proof.Prover, paths *pathspec.Set) *blamer {
	return &blamer{
		timeline: t, prover: prover, paths: paths,
		ranges: map[string]*commitRange{}, lists: map[string]suspectList{}, offPath: map[int]bool{}, unproved: map[string]bool{},
	}
}

// commitRange is the commits between two measured ones, classified as suspects, older commits and
// cleared ones.
type commitRange struct {
	id       int
	suspects []int // recent, and not cancelled by a revert; newest first
	older    []int // the same, but from before the window
	cleared  []Cleared
	reverts  []revert
}

// weightedRange is a range, and the weight of each of its suspects.
type weightedRange struct {
	*commitRange
	weight float64
}

// revert is a commit and its exact inverse.
type revert struct{ applied, undone int }

type suspectList struct {
	suspects []Suspect
	cleared  []Cleared
}

// blameAll fills in the Blame of each step. It returns the steps that a recent commit may have
// caused, and the changes of the others (stale), which get no suspects. Both come newest first. It
// may ask the API for the suspects' pull requests.
func (b *blamer) blameAll(ctx context.Context, steps []*foundStep) (recent []*foundStep, stale []Change, err error) {
	steps = slices.Clone(steps)
	slices.SortStableFunc(steps, func(x, y *foundStep) int { return y.gaps[0].bad - x.gaps[0].bad })
	involved := map[int]bool{}
	for _, step := range steps {
		if slices.ContainsFunc(step.gaps, func(g gap) bool { return slices.ContainsFunc(g.commits, b.isRecent) }) {
			recent = append(recent, step)
			for _, g := range step.gaps {
				for _, at := range g.commits {
					involved[at] = true
				}
			}
			continue
		}
		step.Blame = b.blameWithoutSuspects(step)
		for _, g := range step.gaps {
			step.Older += len(g.commits)
		}
		stale = append(stale, step.Change)
	}
	maps.DeleteFunc(involved, func(at int, _ bool) bool { return !b.isRecent(at) })
	b.unknownPRs, err = b.window.AskForPRs(ctx, b.CommitsAt(slices.Sorted(maps.Keys(involved))))
	if err != nil {
		return nil, nil, err
	}
	for _, step := range recent {
		if err := b.blame(ctx, step); err != nil {
			return nil, nil, err
		}
	}
	return recent, stale, nil
}

// blame fills in the ranges and the blame of a recent step.
func (b *blamer) blame(ctx context.Context, step *foundStep) error {
	step.Blame = b.blameWithoutSuspects(step)
	for _, g := range step.gaps {
		classified, err := b.classify(ctx, g.commits)
		if err != nil {
			return err
		}
		step.ranges = append(step.ranges, weightedRange{classified, g.probability})
		step.Older += len(classified.older)
	}
	list, err := b.listSuspects(ctx, step.chain.series, step.ranges)
	step.Suspects, step.Cleared = list.suspects, list.cleared
	return err
}

// listSuspects returns a step's suspects, likeliest first with those outside --path last, and its
// cleared commits. The first range is the one that detection chose. Results are cached.
func (b *blamer) listSuspects(ctx context.Context, s *series, ranges []weightedRange) (suspectList, error) {
	key := b.keyOfList(s, ranges)
	list, known := b.lists[key]
	if known {
		return list, nil
	}
	weights := weightsOf(ranges)
	suspects := slices.Sorted(maps.Keys(weights))
	b.prover.Expect(b.CommitsAt(suspects))
	for _, at := range suspects {
		if err := b.checkPaths(ctx, at); err != nil {
			return suspectList{}, err
		}
	}
	slices.SortFunc(suspects, func(x, y int) int {
		return cmp.Or(falseFirst(b.offPath[x], b.offPath[y]), cmp.Compare(weights[y], weights[x]), y-x)
	})
	likeliest := weightsOf(ranges[:1])
	for _, at := range suspects {
		_, inside := likeliest[at]
		list.suspects = append(list.suspects, Suspect{
			Summary: b.summarize(at), OffPath: b.offPath[at], UnderTest: b.isUnderTest(at),
			Outside: !inside, Untestable: b.whyUntestable(s, at),
		})
	}
	for _, r := range ranges {
		list.cleared = append(list.cleared, r.cleared...)
	}
	b.lists[key] = list
	return list, nil
}

// keyOfList returns the cache key for listSuspects. It is equal for two steps if their ranges are
// the same and rank alike, and the same suspects were run without giving a value.
func (b *blamer) keyOfList(s *series, ranges []weightedRange) string {
	var parts []int
	for _, r := range ranges {
		likelier := 0
		for _, other := range ranges {
			if other.weight > r.weight {
				likelier++
			}
		}
		parts = append(parts, -1, r.id, likelier)
		for _, at := range r.suspects {
			if _, measured := s.pointAt(at); b.wasTried(at) && !measured {
				parts = append(parts, at)
			}
		}
	}
	return keyOf(parts)
}

// keyOf encodes numbers as a map key.
func keyOf(numbers []int) string {
	var key []byte
	for _, n := range numbers {
		key = binary.AppendVarint(key, int64(n))
	}
	return string(key)
}

// weightsOf returns the weight of each suspect of some ranges.
func weightsOf(ranges []weightedRange) map[int]float64 {
	weights := map[int]float64{}
	for _, r := range ranges {
		for _, at := range r.suspects {
			weights[at] = r.weight
		}
	}
	return weights
}

// classify divides the commits between two measured ones into recent suspects, suspects from before
// the window, and commits that an exact revert clears. Results are cached.
func (b *blamer) classify(ctx context.Context, commits []int) (*commitRange, error) {
	key := keyOf(commits)
	if r := b.ranges[key]; r != nil {
		return r, nil
	}
	reverts, err := b.revertsIn(ctx, commits)
	if err != nil {
		return nil, err
	}
	inverse := map[int]int{}
	for _, r := range reverts {
		inverse[r.applied], inverse[r.undone] = r.undone, r.applied
	}
	r := &commitRange{id: len(b.ranges), reverts: reverts}
	for _, at := range slices.Backward(commits) {
		switch other, cancels := inverse[at]; {
		case cancels && b.isRecent(at):
			r.cleared = append(r.cleared, Cleared{b.summarize(at), b.Commits[other].Hash})
		case b.isRecent(at):
			r.suspects = append(r.suspects, at)
		case !cancels:
			r.older = append(r.older, at)
		}
	}
	b.ranges[key] = r
	return r, nil
}

// revertsIn returns the pairs of a commit and its exact revert among the commits between two
// neighbouring measured commits. A pair with a measured commit between its halves is not included,
// since that measurement saw only one half. Claimed reverts whose contents cannot be read are noted
// in b.unproved, for a warning.
func (b *blamer) revertsIn(ctx context.Context, positions []int) (reverts []revert, err error) {
	if len(positions) < 2 || b.window.Truncated || !slices.ContainsFunc(positions, b.isRecent) {
		return nil, nil
	}
	commits, lineage := b.CommitsAt(positions), b.window.Lineage
	if tip := positions[len(positions)-1]; !b.inHead(tip) {
		lineage = b.window.Graph.Lineage(b.Commits[tip].Hash, b.window.Repository)
		commits = slices.DeleteFunc(commits, func(c *history.Commit) bool { return !lineage.Has(c.Hash) })
	}
	pairs, err := b.prover.Reverts(ctx, commits, lineage)
	for _, pair := range pairs {
		reverts = append(reverts, revert{b.Positions[pair.Applied.Hash], b.Positions[pair.Revert.Hash]})
	}
	for _, c := range proof.Unpaired(commits, pairs) {
		if b.prover.Lacks(c.Hash) && proof.ClaimsRevert(c) {
			b.unproved[c.Hash.Short()] = true
		}
	}
	return reverts, err
}

// checkPaths records in b.offPath whether a commit changes nothing under --path. If its files
// cannot be read, it counts the commit in b.unread, for a warning.
func (b *blamer) checkPaths(ctx context.Context, at int) error {
	if _, checked := b.offPath[at]; checked {
		return nil
	}
	off, known, err := b.prover.OffPathIn(ctx, b.Commits[at], b.window.Lineage, b.paths)
	b.offPath[at] = off
	if !known {
		b.unread++
	}
	return err
}

// whyUntestable returns "failed" if a commit was run but has no value in the series, "skipped" if
// it has none and --skip names it, and otherwise "".
func (t *timeline) whyUntestable(s *series, at int) string {
	switch _, measured := s.pointAt(at); {
	case measured:
	case t.wasTried(at):
		return "failed"
	case t.isSkipped(at):
		return "skipped"
	}
	return ""
}

// lacksContents reports whether some suspect stays only because its files could not be read.
func (b *blamer) lacksContents() bool { return len(b.unproved) > 0 || b.unread > 0 }

func (b *blamer) warnings() (warnings []string) {
	if len(b.unproved) > 0 {
		warnings = append(warnings, fmt.Sprintf("a revert could not be checked without file contents, so it stays a suspect (%s); %s",
			words.Some(slices.Sorted(maps.Keys(b.unproved))), b.prover.Remedy()))
	}
	if b.unread > 0 {
		warnings = append(warnings, fmt.Sprintf("--path was not applied to %s whose files could not be read; %s",
			words.Count(b.unread, "suspect"), b.prover.Remedy()))
	}
	return append(warnings, b.unknownPRs...)
}
