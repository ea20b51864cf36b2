package prune

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// ruling is a reason and its grounds.
type ruling struct {
	reason  Reason
	detail  string
	related *history.Commit
}

func (p *pruner) judgeEntries(ctx context.Context) error {
	firstLine := make(map[any]int, len(p.entries))
	p.result.Commits = make([]Commit, len(p.entries))
	p.prover.Expect(slices.DeleteFunc(p.listedCommits(), func(c *history.Commit) bool { return !p.window.Contains(c.Hash) }))
	for i, entry := range p.entries {
		t := p.targets[i]
		id := identity(i, entry, t)
		if line, seen := firstLine[id]; seen {
			p.result.Commits[i] = p.record(i, ruling{Duplicate, fmt.Sprintf("already listed on line %d", line), nil})
			continue
		}
		firstLine[id] = entry.Line
		r, err := p.judge(ctx, t)
		if err != nil {
			return err
		}
		p.result.Commits[i] = p.record(i, r)
	}
	return nil
}

// identity is equal for entries that are certainly the same commit.
func identity(index int, entry listing.Entry, t window.Target) any {
	switch {
	case t.Commit != nil:
		return t.Commit
	case t.Doubt == window.Ambiguous:
		return index
	case entry.Hash != "":
		return entry.Hash
	}
	return listing.Entry{PR: entry.PR, Repo: entry.Repo}
}

func (p *pruner) record(index int, r ruling) Commit {
	entry, t := p.entries[index], p.targets[index]
	c := Commit{Listed: entry.Hash, Entry: index, Line: entry.Line, Reason: r.reason, Detail: r.detail}
	if t.Commit == nil {
		c.Subject, c.PR = entry.Subject, entry.PR
		return c
	}
	c.Summary = p.window.Summarize(t.Commit)
	if r.related != nil {
		c.Related = r.related.Hash
	}
	if t.StandIn {
		c.Detail += "; listed as " + window.EntryName(entry)
	}
	askedFor := (r.reason == Forced || r.reason == UnderTest) && !p.options.OnlyMerged
	c.Queued = c.Verdict() == Keep && (p.window.Lineage.Has(c.Hash) || askedFor)
	return c
}

// judge returns the first rule that applies, short of duplicates and the budget.
func (p *pruner) judge(ctx context.Context, t window.Target) (ruling, error) {
	c, w := t.Commit, p.window
	switch {
	case c != nil && p.keep.Naming(c) != nil:
		return ruling{Forced, "kept by --keep " + p.keep.Naming(c).Spec, nil}, nil
	case c != nil && w.UnderTest(c):
		return ruling{UnderTest, fmt.Sprintf("part of pull request #%d", w.PR), nil}, nil
	case t.Doubt != 0:
		return ruling{Unknown, t.Doubt.Cause(), nil}, nil
	case !w.Contains(c.Hash):
		return p.judgeOutside(c), nil
	}
	return p.judgeInside(ctx, c)
}

// judgeOutside rules on a commit that is not in the window.
func (p *pruner) judgeOutside(c *history.Commit) ruling {
	w := p.window
	switch revert := p.proofs.undone[c.Hash]; {
	case revert != nil:
		return ruling{UndoneInBaseline, fmt.Sprintf("%s reverted it in %s, but head still has it", w.Baseline.Name, revert.Hash.Short()), revert}
	case w.InBaseline(c.Hash):
		return ruling{InBaseline, "already in " + w.Baseline.Name, nil}
	case w.TooOld(c.Hash):
		return ruling{TooOld, "merged " + words.Span(w.Cutoff.Sub(p.mergedAt(c))) + " before the cutoff", nil}
	}
	return ruling{Unmerged, "not merged into " + w.Head.Name, nil}
}

func (p *pruner) judgeInside(ctx context.Context, c *history.Commit) (ruling, error) {
	if backport := p.proofs.backported[c.Hash]; backport != nil {
		return ruling{Backported, p.window.Baseline.Name + " has the same change in " + backport.Hash.Short(), backport}, nil
	}
	if other := p.proofs.reverted[c.Hash]; other != nil {
		if p.window.Lineage.Position(other.Hash) < p.window.Lineage.Position(c.Hash) {
			return ruling{Reverted, "exactly reverts " + other.Hash.Short(), other}, nil
		}
		return ruling{Reverted, "exactly reverted by " + other.Hash.Short(), other}, nil
	}
	offPath, known, err := p.prover.OffPathIn(ctx, c, p.window.Lineage, p.options.Paths)
	if !known {
		p.unreadable++
	}
	p.anyOnPath = p.anyOnPath || known && !offPath
	switch skip, target := p.skip.Naming(c), p.proofs.revertsBackport[c.Hash]; {
	case offPath:
		return ruling{OffPath, "changes nothing under --path", nil}, nil
	case skip != nil:
		return ruling{Skipped, "skipped by --skip " + skip.Spec, nil}, err
	case p.measured[c.Hash]:
		return ruling{Measured, "has results already", nil}, err
	case target != nil:
		return ruling{Recent, fmt.Sprintf("reverts %s, which may be in %s", target.Hash.Short(), p.window.Baseline.Name), target}, err
	}
	return ruling{Recent, p.recency(c), nil}, err
}

func (p *pruner) mergedAt(c *history.Commit) time.Time { return p.window.Lineage.Landing(c.Hash).Time }

func (p *pruner) recency(c *history.Commit) string {
	merged := p.mergedAt(c)
	switch baseline := p.window.Baseline; {
	case merged.Before(p.window.Cutoff):
		return "dated before the cutoff, but " + p.window.LateEvidence(c.Hash).Hash.Short() + " shows that it may have landed later"
	case baseline != nil && merged.After(baseline.MergedAt):
		return "merged " + words.Span(merged.Sub(baseline.MergedAt)) + " after " + baseline.Name
	case baseline != nil:
		return "not in " + baseline.Name
	case !p.window.Cutoff.IsZero():
		return "merged " + words.Span(merged.Sub(p.window.Cutoff)) + " after the cutoff"
	}
	return "no baseline or cutoff applies"
}
