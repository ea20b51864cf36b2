package job

import (
	"fmt"
	"maps"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/words"
)

// warn adds warnings to the result, leaving out duplicates and any beyond the first 30.
func (r *Result) warn(warnings ...string) {
	const most = 30
	for _, warning := range warnings {
		if len(r.Warnings) < most && !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

func (r *Result) warnf(format string, args ...any) { r.warn(fmt.Sprintf(format, args...)) }

// successfulRuns returns this job's successful runs of a commit.
func (r *Result) successfulRuns(commit history.Hash) []measure.Run {
	sha := commit.String()
	return slices.DeleteFunc(slices.Clone(r.Runs), func(run measure.Run) bool { return run.Commit != sha || run.Status != measure.Succeeded })
}

// warnOfChangedConditions adds a warning if a reported fact about the workload or the machine has
// one value in all runs of before, and another in all runs of after. A difference in their results
// may then not be due to the code.
func (r *Result) warnOfChangedConditions(before, after history.Hash) {
	valuesAt := func(commit history.Hash) map[string][]string {
		values := map[string][]string{}
		for _, run := range r.successfulRuns(commit) {
			for _, facts := range []measure.Facts{run.Workload, run.Machine} {
				for name, value := range facts {
					values[name] = append(values[name], value)
				}
			}
		}
		return values
	}
	old, current := valuesAt(before), valuesAt(after)
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(old)) {
		a, b := slices.Compact(old[name]), slices.Compact(current[name])
		if len(a) == 1 && len(b) == 1 && a[0] != b[0] {
			changes = append(changes, fmt.Sprintf("%s from %s to %s", name, a[0], b[0]))
		}
	}
	if len(changes) > 0 {
		r.warnf("the workload or the environment changes between %s and %s (%s), which can move the results too", before.Short(), after.Short(), words.Some(changes))
	}
}

func (r *Result) warnOfOtherBenchmarks(open int) {
	if open > 0 {
		r.warnf("the store has %s from another command or --build, which this job does not follow", words.Count(open, "open regression"))
	}
}
