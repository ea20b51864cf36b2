package attribute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/snapshot"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// placed is a measurement of a commit that head contains or that is under test.
type placed struct {
	*Measurement
	at int
}

// place opens the window, and puts the measurements in order of ancestry.
func (a *attributor) place(ctx context.Context, measurements []Measurement) error {
	entries, entryOf, err := a.listCommits(ctx, measurements)
	if err != nil {
		return err
	}
	if a.window, err = openWindow(ctx, a.source, a.options.Window, entries); err != nil {
		return err
	}
	a.ancestry = newAncestry(a.window.Lineage)
	if err := a.addPullRequest(ctx, entries); err != nil {
		return err
	}
	for i := range measurements {
		if entry, listed := entryOf[measurements[i].Commit]; listed {
			if at, ok := a.positionOf(a.window.Targets[entry]); ok {
				a.placed = append(a.placed, placed{&measurements[i], at})
			}
		}
	}
	slices.SortStableFunc(a.placed, func(x, y placed) int { return x.at - y.at })
	if err := a.explainIgnored(entries); err != nil {
		return err
	}
	a.takeStock()
	a.givePullRequestABase()
	return nil
}

// listCommits makes one entry of each way in which the measurements spell a commit.
func (a *attributor) listCommits(ctx context.Context, measurements []Measurement) (entries []listing.Entry, entryOf map[string]int, err error) {
	graph, seen := history.NewGraph(a.source), map[string]bool{}
	entryOf = map[string]int{}
	var unknown []string
	for _, m := range measurements {
		if seen[m.Commit] {
			continue
		}
		seen[m.Commit] = true
		hash := m.Commit
		if m.Named || !history.LooksLikeHash(hash) || hash != strings.ToLower(hash) {
			ref, err := graph.Resolve(ctx, m.Commit)
			if usage.Is(err) && !m.Named && len(measurements) > 1 {
				unknown = append(unknown, m.Commit)
				a.result.partial = a.result.partial || errors.Is(err, history.ErrBeyondEdge)
				continue
			} else if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", m.File, err)
			}
			hash = ref.Hash.String()
		}
		entryOf[m.Commit], entries = len(entries), append(entries, listing.Entry{Hash: hash})
	}
	if len(entries) == 0 && len(unknown) > 0 {
		return nil, nil, usage.Errorf("the results are of revisions that were %w (%s); run `git fetch --tags`, or check --repo",
			history.ErrNotFound, words.Some(unknown))
	}
	a.warnOfIgnored(unknown, causes[window.NotFound])
	return entries, entryOf, nil
}

// positionOf refuses a stand-in: it is other code than what was measured.
func (a *attributor) positionOf(t window.Target) (int, bool) {
	if t.Commit == nil || t.StandIn {
		return 0, false
	}
	at, ok := a.ancestry.positions[t.Commit.Hash]
	return at, ok
}

var causes = map[window.Doubt]string{
	0:                "not in head",
	window.NotFound:  "not found in the repository; run `git fetch`, or check --repo and --github",
	window.Ambiguous: "the short hash fits several commits; use a longer one",
	window.Hidden:    "unknown or beyond the shallow clone's edge; " + history.Unshallow,
}

// explainIgnored warns of the commits that could not be placed, and fails if none could.
func (a *attributor) explainIgnored(entries []listing.Entry) error {
	w := a.window
	ignored := map[window.Doubt][]string{}
	for i, t := range w.Targets {
		if _, ok := a.positionOf(t); !ok {
			ignored[t.Doubt] = append(ignored[t.Doubt], window.EntryName(entries[i]))
		}
	}
	if len(a.placed) == 0 && len(ignored[0]) > 0 {
		return usage.Errorf("head (%s) contains none of the commits that have results (%s); name their branch with --head, or their pull request with --pr",
			w.Head.Name, words.Some(ignored[0]))
	}
	for _, doubt := range []window.Doubt{0, window.NotFound, window.Ambiguous, window.Hidden} {
		a.warnOfIgnored(ignored[doubt], causes[doubt])
	}
	return nil
}

func (a *attributor) warnOfIgnored(names []string, cause string) {
	if len(names) > 0 {
		a.warnf("the results of %s are ignored (%s): %s", words.Count(len(names), "commit"), words.Some(names), cause)
	}
}

// takeStock notes which commits were tried, and on what machine.
func (a *attributor) takeStock() {
	a.tried, a.environments = map[int]bool{}, map[int]*snapshot.Snapshot{}
	for _, p := range a.placed {
		a.tried[p.at] = true
		if p.Environment != nil {
			merged := snapshot.Merge(a.environments[p.at], p.Environment)
			merged.Commit, a.environments[p.at] = a.ancestry.commits[p.at].Hash.String(), merged
		}
		if len(p.Metrics) > 0 {
			a.measured = append(a.measured, p.at)
		}
	}
	a.measured = slices.Compact(a.measured)
	for _, at := range a.measured {
		if a.result.Measured++; a.isRecent(at) {
			a.result.Recent++
		}
	}
}
