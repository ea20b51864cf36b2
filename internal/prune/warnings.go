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

// warn says what was kept for want of proof, and what was kept but not queued.
func (p *pruner) warn() {
	r := p.result
	r.Warnings, r.partial = slices.Concat(p.window.Warnings, r.Warnings), p.window.Partial
	r.Short = r.FromHistory && p.window.Truncated
	p.warnOfUnqueued()
	p.warnOfUnproved()
	if r.Cutoff.After(r.Now) {
		p.warnf("the cutoff %s is later than now, %s", r.Cutoff.Format(time.RFC3339), r.Now.Format(time.RFC3339))
	}
	listed := p.listedCommits()
	for _, s := range p.keep {
		if !slices.ContainsFunc(listed, s.Has) {
			p.warnf("--keep %s names no listed commit, so it has no effect", s.Spec)
		}
	}
}

// warnOfEarlyForks names the queued commits whose results cannot be compared with the baseline's.
func (p *pruner) warnOfEarlyForks(ctx context.Context) error {
	var queued []history.Hash
	for _, c := range p.result.Queue() {
		queued = append(queued, c.Hash)
	}
	forked, err := p.window.ForkedBeforeBaseline(ctx, queued)
	if len(forked) == 0 {
		return err
	}
	names := make([]string, len(forked))
	for i, hash := range forked {
		names[i] = hash.Short()
	}
	p.warnf("queued, but forked before the baseline %s (%s): such a commit lacks changes that the baseline has, "+
		"so the two cannot be compared; measure the merge that landed it", p.window.Baseline.Name, words.Some(names))
	return nil
}

func (p *pruner) warnOfUnqueued() {
	var causes []string
	names := map[string][]string{}
	for _, c := range p.result.With(Keep) {
		if c.Queued {
			continue
		}
		doubt := p.targets[c.Entry].Doubt
		cause := doubt.Explain()
		switch {
		case c.Reason == Unknown:
			p.result.Short = p.result.Short || doubt == window.Hidden
		case p.options.OnlyMerged:
			cause = "not in " + p.window.Head.Name + ", and only a pull_request event may queue unmerged code"
		default:
			cause = "not in " + p.window.Head.Name + "; --keep queues a commit that you trust"
		}
		if names[cause] == nil {
			causes = append(causes, cause)
		}
		names[cause] = append(names[cause], window.EntryName(p.entries[c.Entry]))
	}
	for _, cause := range causes {
		p.warnf("kept but not queued (%s): %s", words.Some(names[cause]), cause)
	}
}

func (p *pruner) warnOfUnproved() {
	var claims []string
	lacking := false
	for _, c := range slices.Backward(p.window.Commits) {
		if !p.prover.Lacks(c.Hash) || p.proofs.reverted[c.Hash] != nil || p.proofs.backported[c.Hash] != nil {
			continue
		}
		lacking = true
		if proof.ClaimsRevert(c) {
			claims = append(claims, c.Hash.Short())
		}
	}
	remedy := p.prover.Remedy()
	if len(claims) > 0 {
		p.warnf("a revert could not be checked without file contents, so both halves stay (%s); %s", words.Some(claims), remedy)
	}
	onBranch := p.window.Baseline != nil && !p.window.Lineage.Has(p.window.Baseline.Hash)
	if lacking && onBranch {
		p.warnf("backports to %s could not be checked without file contents; %s", p.window.Baseline.Name, remedy)
	}
	if p.unreadable > 0 {
		p.warnf("--path was not applied to %s whose files could not be read; %s", words.Count(p.unreadable, "commit"), remedy)
	}
	p.result.partial = p.result.partial || len(claims) > 0 || lacking && onBranch || p.unreadable > 0
}

func (p *pruner) warnf(format string, args ...any) {
	p.result.Warn(fmt.Sprintf(format, args...))
}
