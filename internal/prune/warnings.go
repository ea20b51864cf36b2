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

// warnings returns the rules' warnings, one line for each kind, and whether some commit was kept only
// because contents were not available. It fails if --path names nothing that exists.
func (r *rules) warnings(ctx context.Context, commits []Commit) (warnings []string, lacksContents bool, err error) {
	w := r.window
	missingPaths, err := r.prover.CheckPathsExist(ctx, r.options.Paths, w.Head, w.Commits)
	if err != nil {
		return nil, false, err
	}
	earlyForks, err := r.earlyForkWarnings(ctx, commits)
	if err != nil {
		return nil, false, err
	}
	unproved := r.missingContentWarnings()
	return slices.Concat(missingPaths, r.unqueuedWarnings(commits), unproved, r.optionWarnings(), earlyForks), len(unproved) > 0, nil
}

// unqueuedWarnings returns a warning for each cause that left kept commits out of the queue, with
// the names of those commits.
func (r *rules) unqueuedWarnings(commits []Commit) (warnings []string) {
	var causes []string
	names := map[string][]string{}
	for _, c := range commits {
		if c.Verdict() != Keep || c.Queued {
			continue
		}
		it := r.items[c.Entry]
		var cause string
		switch {
		case c.Reason == Unknown:
			cause = it.Problem.Explain()
		case r.options.OnlyMerged:
			cause = "not in " + r.window.Head.Name + ", and only a pull_request event may queue unmerged code"
		default:
			cause = "not in " + r.window.Head.Name + "; --keep queues a commit that you trust"
		}
		if names[cause] == nil {
			causes = append(causes, cause)
		}
		names[cause] = append(names[cause], window.EntryName(it.entry))
	}
	for _, cause := range causes {
		warnings = append(warnings, fmt.Sprintf("kept but not queued (%s): %s", words.Some(names[cause]), cause))
	}
	return warnings
}

// missingContentWarnings returns warnings about the revert, backport and --path checks that could
// not be made because file contents were not available.
func (r *rules) missingContentWarnings() (warnings []string) {
	w := r.window
	var claims []string
	lacking := false
	for _, c := range slices.Backward(w.Commits) {
		if !r.prover.Lacks(c.Hash) || r.proofs.reverted[c.Hash] != nil || r.proofs.backported[c.Hash] != nil {
			continue
		}
		lacking = true
		if proof.ClaimsRevert(c) {
			claims = append(claims, c.Hash.Short())
		}
	}
	warn := func(problem string) { warnings = append(warnings, problem+"; "+r.prover.Remedy()) }
	if len(claims) > 0 {
		warn("a revert could not be checked without file contents, so it and the commit that it reverts are both kept (" + words.Some(claims) + ")")
	}
	if lacking && w.Baseline != nil && !w.Lineage.Has(w.Baseline.Hash) {
		warn("backports to " + w.Baseline.Name + " could not be checked without file contents")
	}
	if len(r.pathsUnknown) > 0 {
		warn("--path was not applied to " + words.Count(len(r.pathsUnknown), "commit") + " whose files could not be read")
	}
	return warnings
}

// optionWarnings returns warnings about options that are probably mistakes: a cutoff in the future,
// and a --keep that names no listed commit.
func (r *rules) optionWarnings() (warnings []string) {
	if w := r.window; w.Cutoff.After(w.Now) {
		warnings = append(warnings, fmt.Sprintf("the cutoff %s is later than now, %s", w.Cutoff.Format(time.RFC3339), w.Now.Format(time.RFC3339)))
	}
	listed := commitsOf(r.items)
	for _, s := range r.keep {
		if !slices.ContainsFunc(listed, s.Has) {
			warnings = append(warnings, fmt.Sprintf("--keep %s names no listed commit, so it has no effect", s.Spec))
		}
	}
	return warnings
}

// earlyForkWarnings returns a warning if some queued commits are on branches that forked before the
// baseline. They lack changes that it has, so their results cannot be compared with its.
func (r *rules) earlyForkWarnings(ctx context.Context, commits []Commit) ([]string, error) {
	var queued []history.Hash
	for _, c := range commits {
		if c.Queued {
			queued = append(queued, c.Hash)
		}
	}
	forked, err := r.window.ForkedBeforeBaseline(ctx, queued)
	if len(forked) == 0 {
		return nil, err
	}
	names := make([]string, len(forked))
	for i, hash := range forked {
		names[i] = hash.Short()
	}
	return []string{fmt.Sprintf("queued, but forked before the baseline %s: %s. Such a commit lacks changes that the baseline has, "+
		"so the two cannot be compared; measure the merge that landed it", r.window.Baseline.Name, words.Some(names))}, nil
}
