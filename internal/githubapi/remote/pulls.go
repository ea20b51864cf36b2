package remote

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
)

func (s *source) PullRequest(ctx context.Context, number int) (history.PullRequest, error) {
	type answer struct {
		HeadRefOid, BaseRefOid            oid
		BaseRefName                       string
		BaseRef                           refNode
		Merged                            bool
		MergeCommit, PotentialMergeCommit struct{ Oid oid }
	}
	missing := fmt.Errorf("pull request #%d is %w in %s", number, history.ErrNotFound, s.client.Repository())
	if number < 1 || number > math.MaxInt32 {
		return history.PullRequest{}, missing
	}
	var q githubapi.Query
	q.Add(`pullRequest(number: %s) { headRefOid baseRefOid baseRefName baseRef { target { ...commit } }
		merged mergeCommit { oid } potentialMergeCommit { oid } }`, q.Variable("Int!", number))
	answers, err := githubapi.Ask[answer](ctx, s.client, s.client.ReadingPulls(), &q)
	if err != nil {
		return history.PullRequest{}, err
	}
	a := answers[0]
	if a == nil {
		return history.PullRequest{}, missing
	}
	pull := history.PullRequest{Number: number, Head: a.HeadRefOid.hash(), TestMerge: a.PotentialMergeCommit.Oid.hash()}
	if a.Merged {
		pull.Landed = a.MergeCommit.Oid.hash()
	}
	// baseRefOid is an old tip of the base branch, so it is used only if that branch has been deleted.
	pull.Base = history.Ref{Name: a.BaseRefName, Hash: a.BaseRefOid.hash()}
	tip, err := s.peel(ctx, a.BaseRef.Target)
	if tip != nil {
		pull.Base.Hash = tip.Hash
	}
	return pull, err
}

type associatedPull struct {
	Number      int
	MergedAt    time.Time
	MergeCommit struct{ Oid oid }
	Repository  struct{ ID string }
}

// pullsOfCommit is a commit's pull requests. Repositories are compared by id, which survives a rename.
type pullsOfCommit struct {
	Repository             struct{ ID string }
	AssociatedPullRequests githubapi.Connection[associatedPull]
}

func addPullsOfCommit(q *githubapi.Query, commit history.Hash, paging string) {
	q.Add(`object(oid: %s) { ... on Commit { repository { id } associatedPullRequests(%s) {
		%s nodes { number mergedAt mergeCommit { oid } repository { id } } } } }`, q.Hash(commit), paging, githubapi.PageInfo)
}

func (s *source) PullNumbers(ctx context.Context, commits []history.Hash) (map[history.Hash]int, error) {
	answers, err := githubapi.AskEach[pullsOfCommit](ctx, s.client, s.client.ReadingPulls(), commits, githubapi.NewBatch(githubapi.PageSize), func(q *githubapi.Query, commit history.Hash) {
		addPullsOfCommit(q, commit, "first: 5") // few commits have more
	})
	if err != nil {
		return nil, err
	}
	numbers := map[history.Hash]int{}
	for i, a := range answers {
		if a == nil {
			continue
		}
		pulls := a.AssociatedPullRequests.Nodes
		if a.AssociatedPullRequests.PageInfo.HasNextPage {
			pulls, err = s.allPullsOf(ctx, commits[i])
			if err != nil {
				return nil, err
			}
		}
		pulls = slices.DeleteFunc(pulls, func(p associatedPull) bool { return p.MergedAt.IsZero() || p.Repository != a.Repository })
		if len(pulls) > 0 {
			numbers[commits[i]] = introducedBy(commits[i], pulls).Number
		}
	}
	return numbers, nil
}

// introducedBy picks the pull request whose merge is the commit, else the one that was merged first.
func introducedBy(commit history.Hash, pulls []associatedPull) associatedPull {
	if i := slices.IndexFunc(pulls, func(p associatedPull) bool { return p.MergeCommit.Oid.hash() == commit }); i >= 0 {
		return pulls[i]
	}
	return slices.MinFunc(pulls, func(a, b associatedPull) int { return a.MergedAt.Compare(b.MergedAt) })
}

func (s *source) allPullsOf(ctx context.Context, commit history.Hash) ([]associatedPull, error) {
	return githubapi.AskList(ctx, s.client, s.client.ReadingPulls(), func(q *githubapi.Query, paging string) {
		addPullsOfCommit(q, commit, paging)
	}, func(a *pullsOfCommit) githubapi.Connection[associatedPull] { return a.AssociatedPullRequests })
}
