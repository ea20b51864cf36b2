// Package prune gives each listed commit a verdict. A wrong drop hides a culprit and a wrong
// keep costs one run, so it drops only on proof. It is handed a history and a time, and
// touches no file, variable or clock.
package prune

import (
	"cmp"
	"context"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/proof"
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

// Options are the rules to prune by.
type Options struct {
	Window     window.Options
	Paths      *pathspec.Set
	Skip, Keep []string        // revisions, "#PR" or "A..B"
	Measured   []listing.Entry // commits that have results
	Budget     int             // 0 for none
	Order      Order           // empty means Listed
	// OnlyMerged leaves every commit that head does not contain out of the queue, even one that
	// Keep or the pull request under test asks for. It is for jobs that hold secrets.
	OnlyMerged bool
}

// pruner is the state of one run.
type pruner struct {
	options Options
	source  history.Source
	window  *window.Window
	prover  *proof.Prover
	result  *Result

	entries    []listing.Entry
	targets    []window.Target // one for each entry
	skip, keep window.Selections
	measured   map[history.Hash]bool
	proofs     proofs
	anyOnPath  bool
	unreadable int // commits whose paths could not be checked
}

// Run prunes a listing or, if that is nil, the window's first-parent commits.
func Run(ctx context.Context, source history.Source, list *listing.Listing, options Options) (*Result, error) {
	p := &pruner{options: options, source: source, prover: proof.New(source)}
	if list != nil {
		p.entries = list.Entries
	}
	var err error
	if p.window, err = window.Open(ctx, source, options.Window, p.entries); err != nil {
		return nil, err
	}
	p.targets = p.window.Targets
	p.result = &Result{Frame: p.window.Frame, FromHistory: list == nil}
	for _, step := range []func(context.Context) error{
		p.listFromHistory, p.learnPRs, p.readSelections, p.findMeasured, p.prove, p.judgeEntries, p.keepTip, p.findUnlisted, p.checkPaths,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	p.applyBudget()
	p.sort()
	p.warn()
	return p.result, p.warnOfEarlyForks(ctx)
}

// listFromHistory makes up the entries when there is no listing.
func (p *pruner) listFromHistory(ctx context.Context) error {
	if !p.result.FromHistory {
		return nil
	}
	list := func(c *history.Commit) {
		p.entries = append(p.entries, listing.Entry{Line: len(p.entries) + 1, Hash: c.Hash.String()})
		p.targets = append(p.targets, window.Target{Commit: c})
	}
	underTest, err := p.window.PullTip(ctx)
	if underTest != nil {
		list(underTest)
	}
	for _, c := range slices.Backward(p.window.Commits) {
		if c != underTest && p.window.Lineage.OnFirstParentLine(c.Hash) {
			list(c)
		}
	}
	return err
}

func (p *pruner) learnPRs(ctx context.Context) error {
	commits := p.listedCommits()
	if !p.result.FromHistory {
		commits = append(commits, p.window.Commits...)
	}
	return p.window.AskForPRs(ctx, commits)
}

func (p *pruner) readSelections(ctx context.Context) (err error) {
	if p.skip, err = p.window.Select(ctx, "--skip", p.options.Skip); err != nil {
		return err
	}
	p.keep, err = p.window.Select(ctx, "--keep", p.options.Keep)
	return err
}

func (p *pruner) findUnlisted(ctx context.Context) error {
	if p.result.FromHistory {
		return nil
	}
	p.prover.Expect(p.window.Commits)
	listed := make(map[*history.Commit]bool, len(p.targets))
	for _, t := range p.targets {
		listed[t.Commit] = true
	}
	for _, c := range slices.Backward(p.window.Commits) {
		if listed[c] {
			continue
		}
		r, err := p.judge(ctx, window.Target{Commit: c})
		if err != nil {
			return err
		}
		if r.reason.Verdict() != Drop {
			p.result.Unlisted = append(p.result.Unlisted, p.window.Summarize(c))
		}
	}
	return nil
}

// sort puts commits that head does not contain on the newest side.
func (p *pruner) sort() {
	if p.options.Order != Newest && p.options.Order != Oldest {
		return
	}
	lineage := p.window.Lineage
	position := func(c Commit) int {
		if !lineage.Has(c.Hash) {
			return len(lineage.Commits)
		}
		return lineage.Position(c.Hash)
	}
	slices.SortStableFunc(p.result.Commits, func(a, b Commit) int {
		if p.options.Order == Newest {
			a, b = b, a
		}
		return cmp.Compare(position(a), position(b))
	})
}

func (p *pruner) listedCommits() (commits []*history.Commit) {
	for _, t := range p.targets {
		if t.Commit != nil {
			commits = append(commits, t.Commit)
		}
	}
	return commits
}
