package prune

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/proof"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// rules has everything that is needed to judge a commit.
type rules struct {
	options    Options
	window     *window.Window
	prover     *proof.Prover
	items      []item
	skip, keep window.Selections
	measured   map[history.Hash]bool
	proofs     proofs
	// pathsUnknown collects the commits to which --path could not be applied.
	pathsUnknown map[history.Hash]bool
}

// newRules resolves --skip, --keep and --measured, and proves the reverts and backports, which may
// read file contents.
func newRules(ctx context.Context, source history.Source, w *window.Window, items []item, options Options) (*rules, error) {
	skip, err := w.Select(ctx, "--skip", options.Skip)
	if err != nil {
		return nil, err
	}
	keep, err := w.Select(ctx, "--keep", options.Keep)
	if err != nil {
		return nil, err
	}
	measured, err := findMeasured(ctx, source, w, options.Measured)
	if err != nil {
		return nil, err
	}
	prover := proof.New(source)
	proofs, err := findProofs(ctx, prover, w, commitsOf(items))
	if err != nil {
		return nil, err
	}
	return &rules{options, w, prover, items, skip, keep, measured, proofs, map[history.Hash]bool{}}, nil
}

// ruling is the outcome of the rules for one commit.
type ruling struct {
	reason  Reason
	detail  string          // the reason in words
	related *history.Commit // the other half of a revert or backport
}

// judgeItems returns one verdict for each item, in their order. A commit's second and later items
// are Duplicate. The tip rule and the budget are not yet applied.
func (r *rules) judgeItems(ctx context.Context) ([]Commit, error) {
	r.prover.Expect(slices.DeleteFunc(commitsOf(r.items), func(c *history.Commit) bool { return !r.window.Contains(c.Hash) }))
	firstLine := make(map[any]int, len(r.items))
	commits := make([]Commit, len(r.items))
	for i, it := range r.items {
		key := duplicateKey(i, it)
		if line, seen := firstLine[key]; seen {
			commits[i] = r.describe(i, ruling{Duplicate, fmt.Sprintf("already listed on line %d", line), nil})
			continue
		}
		firstLine[key] = it.line
		outcome, err := r.judge(ctx, it.Target)
		if err != nil {
			return nil, err
		}
		commits[i] = r.describe(i, outcome)
	}
	return commits, nil
}

// duplicateKey returns a map key that is equal for two items only if they are certainly the same
// commit. An ambiguous short hash equals no other item.
func duplicateKey(index int, it item) any {
	switch {
	case it.Commit != nil:
		return it.Commit
	case it.Problem == window.Ambiguous:
		return index
	case it.entry.Hash != "":
		return it.entry.Hash
	}
	return window.Entry{PR: it.entry.PR, Repo: it.entry.Repo}
}

// describe builds the Commit for the item at index from its ruling, and decides whether it is
// queued: it must be kept, and either be in head or be asked for by --keep or --pr.
func (r *rules) describe(index int, outcome ruling) Commit {
	it := r.items[index]
	c := Commit{Listed: it.entry.Hash, Entry: index, Line: it.line, Reason: outcome.reason, Detail: outcome.detail}
	if it.Commit == nil {
		c.Subject, c.PR = it.entry.Subject, it.entry.PR
		return c
	}
	c.Summary = r.window.Summarize(it.Commit)
	if outcome.related != nil {
		c.Related = outcome.related.Hash
	}
	if it.StandIn {
		c.Detail += "; listed as " + window.EntryName(it.entry)
	}
	askedFor := (c.Reason == Forced || c.Reason == UnderTest) && !r.options.OnlyMerged
	c.Queued = c.Verdict() == Keep && (r.window.Lineage.Has(c.Hash) || askedFor)
	return c
}

// findUnlisted returns, newest first, the window's commits that no item names and no rule drops.
func (r *rules) findUnlisted(ctx context.Context) (unlisted []window.Summary, err error) {
	r.prover.Expect(r.window.Commits)
	listed := make(map[*history.Commit]bool, len(r.items))
	for _, it := range r.items {
		listed[it.Commit] = true
	}
	for _, c := range slices.Backward(r.window.Commits) {
		if listed[c] {
			continue
		}
		outcome, err := r.judge(ctx, window.Target{Commit: c})
		if err != nil {
			return nil, err
		}
		if outcome.reason.Verdict() != Drop {
			unlisted = append(unlisted, r.window.Summarize(c))
		}
	}
	return unlisted, nil
}

// judge returns the ruling of the first rule that applies to a commit. Duplicate, Tip and
// OverBudget depend on other entries, and are decided elsewhere.
func (r *rules) judge(ctx context.Context, t window.Target) (ruling, error) {
	c, w := t.Commit, r.window
	switch {
	case c != nil && r.keep.Naming(c) != nil:
		return ruling{Forced, "kept by --keep " + r.keep.Naming(c).Spec, nil}, nil
	case c != nil && w.UnderTest(c):
		return ruling{UnderTest, fmt.Sprintf("part of pull request #%d", w.PR), nil}, nil
	case t.Problem != 0:
		return ruling{Unknown, t.Problem.Cause(), nil}, nil
	case !w.Contains(c.Hash):
		return r.judgeOutside(c), nil
	}
	return r.judgeInside(ctx, c)
}

// judgeOutside returns the ruling for a commit that is not in the window: it is in the baseline,
// too old, or not merged.
func (r *rules) judgeOutside(c *history.Commit) ruling {
	w := r.window
	switch revert := r.proofs.undone[c.Hash]; {
	case revert != nil:
		return ruling{UndoneInBaseline, fmt.Sprintf("%s reverted it in %s, but head still has it", w.Baseline.Name, revert.Hash.Short()), revert}
	case w.InBaseline(c.Hash):
		return ruling{InBaseline, "already in " + w.Baseline.Name, nil}
	case w.TooOld(c.Hash):
		return ruling{TooOld, "merged " + words.Span(w.Cutoff.Sub(r.mergedAt(c))) + " before the cutoff", nil}
	}
	return ruling{Unmerged, "not merged into " + w.Head.Name, nil}
}

// judgeInside returns the ruling for a commit in the window, which is Recent unless a rule drops
// it. If the commit's files cannot be read to apply --path, it records that in r.pathsUnknown.
func (r *rules) judgeInside(ctx context.Context, c *history.Commit) (ruling, error) {
	if backport := r.proofs.backported[c.Hash]; backport != nil {
		return ruling{Backported, r.window.Baseline.Name + " has the same change in " + backport.Hash.Short(), backport}, nil
	}
	if other := r.proofs.reverted[c.Hash]; other != nil {
		if r.window.Lineage.Position(other.Hash) < r.window.Lineage.Position(c.Hash) {
			return ruling{Reverted, "exactly reverts " + other.Hash.Short(), other}, nil
		}
		return ruling{Reverted, "exactly reverted by " + other.Hash.Short(), other}, nil
	}
	offPath, known, err := r.prover.OffPathIn(ctx, c, r.window.Lineage, r.options.Paths)
	if !known {
		r.pathsUnknown[c.Hash] = true
	}
	switch skip, target := r.skip.Naming(c), r.proofs.revertsBaseline[c.Hash]; {
	case offPath:
		return ruling{OffPath, "changes nothing under --path", nil}, nil
	case skip != nil:
		return ruling{Skipped, "skipped by --skip " + skip.Spec, nil}, err
	case r.measured[c.Hash]:
		return ruling{Measured, "has results already", nil}, err
	case target != nil:
		return ruling{Recent, fmt.Sprintf("reverts %s, which may be in %s", target.Hash.Short(), r.window.Baseline.Name), target}, err
	}
	return ruling{Recent, r.recentDetail(c), nil}, err
}

func (r *rules) mergedAt(c *history.Commit) time.Time { return r.window.Lineage.Landing(c.Hash).Time }

// recentDetail returns the sentence that explains a Recent verdict, such as "merged 3 days after
// v1.2".
func (r *rules) recentDetail(c *history.Commit) string {
	merged := r.mergedAt(c)
	switch baseline := r.window.Baseline; {
	case merged.Before(r.window.Cutoff):
		return "dated before the cutoff, but " + r.window.LateEvidence(c.Hash).Hash.Short() + " shows that it may have landed later"
	case baseline != nil && merged.After(baseline.MergedAt):
		return "merged " + words.Span(merged.Sub(baseline.MergedAt)) + " after " + baseline.Name
	case baseline != nil:
		return "not in " + baseline.Name
	case !r.window.Cutoff.IsZero():
		return "merged " + words.Span(merged.Sub(r.window.Cutoff)) + " after the cutoff"
	}
	return "no baseline or cutoff applies"
}
