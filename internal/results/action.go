package results

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/usage"
)

// An actionEntry is one run of one suite in github-action-benchmark's data.js.
type actionEntry struct {
	Commit  struct{ ID string }
	Tool    string
	Benches excerpt // decoded one run at a time, to save memory
}

type actionBench struct {
	Name, Unit string
	Value      excerpt
}

var toolDirections = map[string]Direction{"customSmallerIsBetter": Lower, "customBiggerIsBetter": Higher}

func readActionHistory(c *collector, document object) error {
	c.claim("github-action-benchmark")
	var suites map[string][]actionEntry
	if err := json.Unmarshal(document["entries"], &suites); err != nil {
		return usage.Errorf(`"entries" should map each suite to a list of runs with "commit" and "benches": %w`, err)
	}
	var commits []string
	entries := map[string][]suiteEntry{}
	for _, suite := range slices.Sorted(maps.Keys(suites)) {
		for _, entry := range suites[suite] {
			commit := normalizeCommit(entry.Commit.ID)
			if commit == "" {
				c.warnf("a run of %q names no commit and is left out", suite)
				continue
			}
			if entries[commit] == nil {
				commits = append(commits, commit)
			}
			entries[commit] = append(entries[commit], suiteEntry{suite, entry})
		}
	}
	for _, commit := range commits {
		if run := actionRun(c, commit, entries[commit]); len(run.Metrics) > 0 {
			c.history = append(c.history, run)
		} else {
			c.failed = append(c.failed, commit)
		}
	}
	return nil
}

type suiteEntry struct {
	suite string
	actionEntry
}

// actionRun joins the suites of one commit. A suite that ran again gives repeats.
func actionRun(c *collector, commit string, entries []suiteEntry) Run {
	run := runBuilder{commit: commit}
	for _, entry := range entries {
		var list benchList
		var benches []actionBench
		if json.Unmarshal(entry.Benches, &benches) != nil {
			c.warnf(`the "benches" of %s are not a list of "name", "unit" and "value", and are left out`, commit)
			continue
		}
		for _, b := range benches {
			// For Go, the action leaves the rest of the line in the unit.
			unit, _, _ := strings.Cut(b.Unit, "\t")
			list.add(c, &run, Metric{
				Suite: entry.suite, Name: b.Name, Unit: strings.TrimSpace(unit), Better: toolDirections[entry.Tool],
				Value: b.Value.number(),
			})
		}
	}
	return run.finish()
}

// A benchList numbers the benchmarks that share a name in one of the action's lists, which do
// not say what package or binary each is from. Neighbours of one name are repeats.
type benchList struct {
	previous string
	uses     map[scopedName]int
}

func (l *benchList) add(c *collector, run *runBuilder, m Metric) {
	if l.uses == nil {
		l.uses = map[scopedName]int{}
	}
	m.Better = cmp.Or(m.Better, guessDirection(m.Name, m.Unit))
	d := measure.DimensionOf(m.Unit)
	key := scopedName{m.Name, d.Of + "/" + d.Per}
	if m.Name != l.previous || l.uses[key] == 0 {
		l.uses[key]++
	}
	l.previous = m.Name
	if n := l.uses[key]; n > 1 {
		m.Name += fmt.Sprintf(" #%d", n)
	}
	c.addTo(run, m, "")
}
