package attribute

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// revisions holds the distinct commit names that the runs use, each resolved to a hash.
type revisions struct {
	// hashes has a whole or short hash for each. The window's Targets are in the same order.
	hashes []string
	// indexOf maps a run's Commit to its index in hashes. It lacks the names that were not found.
	indexOf map[string]int
	// typed lists the revisions that the user gave as REV=FILE.
	typed []string

	warnings []string
	partial  bool // a shallow clone may hide one of them
}

// resolveRevisions resolves the runs' branch names, tags and other revisions to hashes. Hashes that
// files name are left for window.Open, which looks up many at once. An unknown revision is an error
// if the user typed it or if no other is left. Otherwise its runs are ignored with a warning.
func resolveRevisions(ctx context.Context, source history.Source, runs []ingest.Run) (*revisions, error) {
	r := &revisions{indexOf: map[string]int{}}
	graph, seen := history.NewGraph(source), map[string]bool{}
	var unknown []string
	for i := range runs {
		run := &runs[i]
		if run.Named {
			r.typed = append(r.typed, run.Commit)
		}
		if seen[run.Commit] {
			continue
		}
		seen[run.Commit] = true
		hash := run.Commit
		if run.Named || !history.LooksLikeHash(hash) || hash != strings.ToLower(hash) {
			ref, err := graph.Resolve(ctx, run.Commit)
			if usage.Is(err) && !run.Named && len(runs) > 1 {
				unknown = append(unknown, run.Commit)
				r.partial = r.partial || errors.Is(err, history.ErrShallow)
				continue
			} else if err != nil {
				return nil, fmt.Errorf("%s: %w", run.File, err)
			}
			hash = ref.Hash.String()
		}
		r.indexOf[run.Commit] = len(r.hashes)
		r.hashes = append(r.hashes, hash)
	}
	if len(r.hashes) == 0 && len(unknown) > 0 {
		return nil, usage.Errorf("the results are of revisions that were %w (%s); run `git fetch --tags`, or check --repo",
			history.ErrNotFound, words.Some(unknown))
	}
	r.warnings = warningOfIgnored(unknown, window.NotFound)
	return r, nil
}

func (r *revisions) entries() []window.Entry {
	entries := make([]window.Entry, len(r.hashes))
	for i, hash := range r.hashes {
		entries[i] = window.Entry{Hash: hash}
	}
	return entries
}

// placeRuns groups the runs by the position of their commit. It ignores, with a warning, those
// whose commit was not found or is neither in head nor under test. It returns a usage error if no
// run is left and some were of commits outside head.
func placeRuns(y *ancestry, w *window.Window, r *revisions, runs []ingest.Run) (runsAt map[int][]*ingest.Run, warnings []string, err error) {
	runsAt = map[int][]*ingest.Run{}
	for i := range runs {
		if index, found := r.indexOf[runs[i].Commit]; found {
			if at, ok := y.positionOf(w.Targets[index]); ok {
				runsAt[at] = append(runsAt[at], &runs[i])
			}
		}
	}
	ignored := map[window.Problem][]string{}
	for i, target := range w.Targets {
		if _, ok := y.positionOf(target); !ok {
			ignored[target.Problem] = append(ignored[target.Problem], fmt.Sprintf("%.10s", r.hashes[i]))
		}
	}
	if len(runsAt) == 0 && len(ignored[notInHead]) > 0 {
		return nil, nil, usage.Errorf("head (%s) contains none of the commits that have results (%s); name their branch with --head, or their pull request with --pr",
			w.Head.Name, words.Some(ignored[notInHead]))
	}
	for _, why := range []window.Problem{notInHead, window.NotFound, window.Ambiguous, window.Hidden} {
		warnings = append(warnings, warningOfIgnored(ignored[why], why)...)
	}
	return runsAt, warnings, nil
}

// positionOf returns the position of a target's commit, and false if it is not in the ancestry. It
// is also false if the target was matched only to a squashed or rebased copy, which is not the code
// that was measured.
func (y *ancestry) positionOf(target window.Target) (at int, ok bool) {
	if target.Commit == nil || target.StandIn {
		return 0, false
	}
	at, ok = y.Positions[target.Commit.Hash]
	return at, ok
}

// notInHead is the zero value: the commit was found, but head does not contain it.
const notInHead window.Problem = 0

// warningOfIgnored returns one warning that the results of the named commits are ignored, or nil if
// there are no names.
func warningOfIgnored(names []string, why window.Problem) []string {
	if len(names) == 0 {
		return nil
	}
	explanation := "not in head"
	if why != notInHead {
		explanation = why.Explain()
	}
	return []string{fmt.Sprintf("the results of %s are ignored (%s): %s", words.Count(len(names), "commit"), words.Some(names), explanation)}
}
