package window

import (
	"cmp"
	"context"
	"maps"

	"github.com/perfprune/perfprune/internal/history"
)

// Pulls tells which pull request a commit belongs to.
type Pulls struct {
	reader    *reader
	lineage   *history.Lineage     // head's
	underTest *history.PullRequest // nil for none
	branch    pullBranch           // of that pull request
}

// PROf returns the number of a commit's pull request, from commit messages or from what the source has
// said so far, or 0 if that is unknown. It makes no request; see AskForPRs.
func (p *Pulls) PROf(c *history.Commit) int {
	r := p.reader
	switch {
	case p.lineage.Has(c.Hash):
		return cmp.Or(p.lineage.PR(c.Hash), r.numbers[c.Hash])
	case p.branch.commits[c.Hash]:
		return r.options.PR
	}
	return cmp.Or(r.numbers[c.Hash], history.OwnPR(c, r.options.Repository))
}

// UnderTest reports whether a commit belongs to the pull request under test.
func (p *Pulls) UnderTest(c *history.Commit) bool {
	if p.underTest == nil {
		return false
	}
	landing := p.lineage.Landing(c.Hash)
	return p.branch.commits[c.Hash] || landing != nil && (landing.Hash == p.underTest.Landed || p.PROf(c) == p.reader.options.PR)
}

// PullTip returns the newest commit of the pull request under test: its head or, once it is
// merged, the commit that landed it. For an event, it is the one at the time of the event. It
// returns nil if no pull request is under test.
func (p *Pulls) PullTip(ctx context.Context) (*history.Commit, error) {
	if p.underTest == nil {
		return nil, nil
	}
	return p.reader.newestCommitOf(ctx, p.underTest)
}

// pushedAfterEvent reports whether c belongs to the event's pull request but was pushed to it after
// the event, so that nobody has approved running it.
func (p *Pulls) pushedAfterEvent(c *history.Commit) bool {
	event := p.reader.options.EventPull
	return event.Number != 0 && p.PROf(c) == event.Number && !p.lineage.Has(c.Hash) && c.Hash != event.Head && !p.UnderTest(c)
}

// fetchNumbers asks a remote source for the pull requests of the commits that have none yet, and
// caches the answers for PROf. It asks about each commit only once, and does nothing for a clone.
func (p *Pulls) fetchNumbers(ctx context.Context, commits []*history.Commit) error {
	r := p.reader
	remote, ok := r.source.(history.Remote)
	if !ok {
		return nil
	}
	var unknown []history.Hash
	for _, c := range commits {
		if _, asked := r.numbers[c.Hash]; !asked && p.PROf(c) == 0 {
			unknown = append(unknown, c.Hash)
			r.numbers[c.Hash] = 0
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	numbers, err := remote.PullNumbers(ctx, unknown)
	maps.Copy(r.numbers, numbers)
	return err
}
