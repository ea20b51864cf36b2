package attribute

import (
	"context"
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/window"
)

// timeline is the commit history with each run attached to its commit. Throughout this package a
// commit is identified by its position in the ancestry, in a variable that is usually called "at".
type timeline struct {
	*ancestry
	window *window.Window
	skip   window.Selections

	// runsAt has the runs of each commit, successful or not, in the order in which they were read.
	runsAt map[int][]*ingest.Run
	// tried lists the keys of runsAt, and measured those of them that have a metric. Both are sorted.
	tried, measured []int
	// snapshots has the merged snapshots of each commit that has any.
	snapshots map[int]*snapshot.Snapshot

	warnings []string
	partial  bool // a shallow clone may hide a revision that has results
}

// newTimeline opens the window, and attaches the runs to the commits that head contains or that are
// under test. Other runs are ignored with a warning.
func newTimeline(ctx context.Context, source history.Source, runs []ingest.Run, options Options) (*timeline, error) {
	revisions, err := resolveRevisions(ctx, source, runs)
	if err != nil {
		return nil, err
	}
	w, err := openWindow(ctx, source, options.Window, revisions)
	if err != nil {
		return nil, err
	}
	y := newAncestry(w.Lineage)
	if err := addPullRequest(ctx, y, w, revisions); err != nil {
		return nil, err
	}
	runsAt, ignored, err := placeRuns(y, w, revisions, runs)
	if err != nil {
		return nil, err
	}
	skip, err := w.Select(ctx, "--skip", options.Skip)
	if err != nil {
		return nil, err
	}
	tried := slices.Sorted(maps.Keys(runsAt))
	measured := slices.DeleteFunc(slices.Clone(tried), func(at int) bool { return !slices.ContainsFunc(runsAt[at], hasMetrics) })
	grafted := graftPullRequest(y, w, measured)
	return &timeline{
		ancestry: y, window: w, skip: skip, runsAt: runsAt, tried: tried, measured: measured, snapshots: mergeSnapshots(y, runsAt),
		warnings: slices.Concat(skip.Warnings(), revisions.warnings, ignored, grafted),
		partial:  revisions.partial || len(skip.Warnings()) > 0,
	}, nil
}

func hasMetrics(run *ingest.Run) bool { return len(run.Metrics) > 0 }

func mergeSnapshots(y *ancestry, runsAt map[int][]*ingest.Run) map[int]*snapshot.Snapshot {
	snapshots := map[int]*snapshot.Snapshot{}
	for at, runs := range runsAt {
		for _, run := range runs {
			if run.Snapshot != nil {
				snapshots[at] = snapshot.Merge(snapshots[at], run.Snapshot)
				snapshots[at].Commit = y.Commits[at].Hash.String()
			}
		}
	}
	return snapshots
}

// isRecent reports whether a commit is in the window or under test.
func (t *timeline) isRecent(at int) bool {
	return t.window.Contains(t.Commits[at].Hash) || t.isUnderTest(at)
}

// isUnderTest reports whether a commit belongs to the pull request of --pr.
func (t *timeline) isUnderTest(at int) bool { return t.window.UnderTest(t.Commits[at]) }

// inHead reports whether head contains a commit. The others belong to an open pull request.
func (t *timeline) inHead(at int) bool { return at < len(t.window.Lineage.Commits) }

// wasTried reports whether a commit has any run, even a failed or empty one.
func (t *timeline) wasTried(at int) bool { return t.runsAt[at] != nil }

func (t *timeline) isSkipped(at int) bool { return t.skip.Naming(t.Commits[at]) != nil }

func (t *timeline) countRecentMeasured() (n int) {
	for _, at := range t.measured {
		if t.isRecent(at) {
			n++
		}
	}
	return n
}

func (t *timeline) summarize(at int) window.Summary { return t.window.Summarize(t.Commits[at]) }

func (t *timeline) summarizeAll(commits []int) (summaries []window.Summary) {
	for _, at := range commits {
		summaries = append(summaries, t.summarize(at))
	}
	return summaries
}
