// Package notify tells a culprit's pull request what it did to the benchmark, in one comment, and
// edits that comment when the finding is accepted, fixed or retracted. It may import finding,
// report and githubapi.
package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/words"
)

const (
	// maxPosts limits the new comments of one job, so that a first job over a long window does
	// not alert a whole team at once. Edits alert no one, and have no limit.
	maxPosts = 5
	// maxFailures keeps a job from trying every pull request while GitHub is down.
	maxFailures = 3
)

// Notifier posts and edits the comments of one job.
type Notifier struct {
	Client *githubapi.Client
	// Server is GitHub's web address, and JobURL that of the running job, if there is one.
	Server, JobURL string
	// Key keeps apart the comments of jobs that run one benchmark on different kinds of machine.
	Key  string
	Head history.Hash
	// RepeatCommand returns a shell command that compares two commits.
	RepeatCommand func(before, after history.Hash) string
	// Save stores findings whose Notified field has changed.
	Save func(...*finding.Finding) error
}

// Result is what Notify did.
type Result struct {
	// URLs are those of the comments that were posted or edited.
	URLs []string
	// Warnings say which comments are left for the next job, and why.
	Warnings []string
}

// thread is a pull request with the findings that blame it.
type thread struct {
	number   int
	findings []*finding.Finding
}

// Notify posts or edits a comment on each culprit's pull request whose comment is missing or out of
// date. It then sets Notified on those findings, and saves them. The findings must be of one
// benchmark, oldest first. A comment that cannot be written is only a warning, and the next job
// tries again; an error means that the context ended or that saving failed.
func (n Notifier) Notify(ctx context.Context, findings []*finding.Finding) (Result, error) {
	var result Result
	var postponed []string
	posts, failures := 0, 0
	for _, t := range n.outdatedThreads(findings) {
		address, posted, err := n.postOrEdit(ctx, t, posts < maxPosts)
		switch {
		case ctx.Err() != nil:
			return result, ctx.Err()
		case errors.Is(err, errEnoughPosts):
			postponed = append(postponed, fmt.Sprint("#", t.number))
			continue
		case errors.Is(err, history.ErrNotFound):
			result.Warnings = append(result.Warnings, fmt.Sprintf("a culprit's message names #%d, which is no pull request of %s, so no comment is posted",
				t.number, n.Client.Repository()))
		case err != nil:
			result.Warnings = append(result.Warnings, fmt.Sprintf("the comment on #%d was not written, and the next job will try again: %v", t.number, err))
			// A refusal costs little and may concern one thread alone, as when that is locked.
			if !errors.Is(err, githubapi.ErrForbidden) {
				failures++
			}
			if failures == maxFailures {
				return result, nil
			}
			continue
		}
		if posted {
			posts++
		}
		if address != "" {
			result.URLs = append(result.URLs, address)
		}
		for _, f := range t.findings {
			f.Notified = n.commentState(f)
		}
		if err := n.Save(t.findings...); err != nil {
			return result, err
		}
	}
	if len(postponed) > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("a job posts at most %d comments; later jobs will comment on %s", maxPosts, words.Some(postponed)))
	}
	return result, nil
}

// commentState returns the state that a comment should show for a finding. New counts as Open. A
// finding that blames no one is Retracted if a comment has mentioned it, and otherwise gives "".
func (n Notifier) commentState(f *finding.Finding) finding.State {
	state := f.State(n.Head)
	blames := f.Kind != finding.Improvement && !f.Withdrawn && state != finding.Unconfirmed
	switch {
	case !blames && f.Notified == "":
		return ""
	case !blames:
		return finding.Retracted
	case state == finding.New:
		return finding.Open
	}
	return state
}

// outdatedThreads returns the pull requests whose comments are missing or out of date, the newest first.
func (n Notifier) outdatedThreads(findings []*finding.Finding) []thread {
	var threads []thread
	for _, f := range findings {
		if f.Culprit == nil || f.Culprit.PR == 0 || n.commentState(f) == "" {
			continue
		}
		i := slices.IndexFunc(threads, func(t thread) bool { return t.number == f.Culprit.PR })
		if i < 0 {
			threads, i = append(threads, thread{number: f.Culprit.PR}), len(threads)
		}
		threads[i].findings = append(threads[i].findings, f)
	}
	slices.Reverse(threads)
	return slices.DeleteFunc(threads, func(t thread) bool {
		return !slices.ContainsFunc(t.findings, func(f *finding.Finding) bool { return f.Notified != n.commentState(f) })
	})
}

var errEnoughPosts = errors.New("the job has posted all the comments that it may")

// postOrEdit updates the pull request's comment, or posts one if there is none and a finding has
// become open. It returns the comment's address, or "" if nothing was worth posting. It fails with
// errEnoughPosts if a new comment is needed and mayPost is false, and with history.ErrNotFound if
// the number is not a pull request's.
func (n Notifier) postOrEdit(ctx context.Context, t thread, mayPost bool) (address string, posted bool, err error) {
	// The number may come from a commit message, and be an issue's or another repository's.
	if _, err := remote.New(n.Client).PullRequest(ctx, t.number); err != nil {
		return "", false, err
	}
	marker := githubapi.Marker("culprit", n.Key, t.findings[0].Benchmark)
	existing, err := n.Client.FindComment(ctx, t.number, marker)
	isBadNews := func(f *finding.Finding) bool { return n.commentState(f) == finding.Open && f.Notified != finding.Open }
	jobURL := n.JobURL
	switch {
	case err != nil:
		return "", false, err
	case existing != nil:
		if !slices.ContainsFunc(t.findings, func(f *finding.Finding) bool { return isBadNews(f) && f.Notified == "" }) {
			jobURL = jobURLIn(existing.Body)
		}
	case !slices.ContainsFunc(t.findings, isBadNews):
		return "", false, nil
	case !mayPost:
		return "", false, errEnoughPosts
	}
	body := marker + "\n" + n.markdown(t.findings, jobURL, githubapi.MaxCommentBytes-len(marker)-1)
	comment, err := n.Client.Upsert(ctx, t.number, marker, body)
	return comment.URL, existing == nil, err
}
