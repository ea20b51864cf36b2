//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// pruned is what the checks read of prune's JSON.
type pruned struct {
	Baseline struct{ SHA string }
	Commits  []struct{ SHA, Reason, Related string }
}

func parsePruned(printed []byte) (result pruned, err error) {
	err = json.Unmarshal(printed, &result)
	return result, err
}

func hasReasons(printed []byte, want map[string]int) error {
	result, err := parsePruned(printed)
	if err != nil {
		return err
	}
	got := map[string]int{}
	for reason := range want {
		got[reason] = 0
	}
	for _, c := range result.Commits {
		got[c.Reason]++
	}
	if !maps.Equal(got, want) {
		return fmt.Errorf("the reasons are %v, not %v", got, want)
	}
	return nil
}

func listsCommits(printed []byte, want []string) error {
	result, err := parsePruned(printed)
	if err != nil {
		return err
	}
	var got []string
	for _, c := range result.Commits {
		got = append(got, c.SHA)
	}
	if !slices.Equal(got, want) {
		return fmt.Errorf("the %d commits are not the %d that git lists", len(got), len(want))
	}
	return nil
}

func agreesWithLoop(ours, theirs []byte) error {
	result, err := parsePruned(ours)
	if err != nil {
		return err
	}
	verdicts := lines(theirs)
	if len(verdicts) != len(result.Commits) || len(verdicts) == 0 {
		return fmt.Errorf("%d entries, where the loop has %d", len(result.Commits), len(verdicts))
	}
	for i, c := range result.Commits {
		want := "recent "
		if c.Reason == "in-baseline" {
			want = "stale "
		}
		if !strings.HasPrefix(verdicts[i], want+c.SHA) {
			return fmt.Errorf("%s is %s, where the loop says %q", c.SHA, c.Reason, verdicts[i])
		}
	}
	return nil
}

// patchIDs is what patchIDScript prints.
type patchIDs struct {
	onPath            map[string]bool
	forward, reversed map[string]string // by commit
}

func parsePatchIDs(printed []byte) patchIDs {
	ids := patchIDs{map[string]bool{}, map[string]string{}, map[string]string{}}
	for _, line := range lines(printed) {
		switch words := strings.Fields(line); words[0] {
		case "path":
			ids.onPath[words[1]] = true
		case "forward":
			ids.forward[words[2]] = words[1]
		case "reversed":
			ids.reversed[words[2]] = words[1]
		}
	}
	return ids
}

// agreesWithPatchID wants git's paths, and no two commits left unpaired that patch-id calls
// inverse. perfprune may prove more, since patch-id misses a revert whose context has changed.
func agreesWithPatchID(ours, theirs []byte) error {
	result, err := parsePruned(ours)
	if err != nil {
		return err
	}
	if len(result.Commits) != pathWindow {
		return fmt.Errorf("%d commits, not %d", len(result.Commits), pathWindow)
	}
	ids := parsePatchIDs(theirs)
	unpaired := map[string]string{} // by the patch that would undo it
	for _, c := range result.Commits {
		switch undone := unpaired[ids.forward[c.SHA]]; {
		case c.Reason == "reverted" && ids.onPath[c.SHA] == ids.onPath[c.Related]:
		case c.Reason == "reverted", ids.onPath[c.SHA] != (c.Reason == "recent"):
			return fmt.Errorf("%s is %s, which does not fit git log's paths", c.SHA, c.Reason)
		case undone != "":
			return fmt.Errorf("%s and %s stay, though patch-id calls them inverse", c.SHA, undone)
		case ids.reversed[c.SHA] != "":
			unpaired[ids.reversed[c.SHA]] = c.SHA
		}
	}
	return nil
}

// blames wants attribute to report the slowed metrics and no others, each at its commit.
func blames(printed []byte, culprits map[string]string) error {
	var result struct {
		Changes []struct {
			Metric   string
			FirstBad string `json:"first_bad"`
		}
	}
	if err := json.Unmarshal(printed, &result); err != nil {
		return err
	}
	got := map[string]string{}
	for _, change := range result.Changes {
		got[change.Metric] += change.FirstBad
	}
	if !maps.Equal(got, culprits) {
		return fmt.Errorf("the changes are %v, not %v", got, culprits)
	}
	return nil
}
