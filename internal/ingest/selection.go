package ingest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// Selection holds the globs of --metric, --higher-is-better and --lower-is-better. An empty Metrics
// selects every metric.
type Selection struct {
	Metrics, HigherIsBetter, LowerIsBetter []string
}

// Choice is what a Selection says about one metric.
type Choice struct {
	Selected bool
	// Better is Unknown unless a flag sets it.
	Better measure.Direction
}

// UnknownDirection is the warning for a metric whose direction neither its file nor a flag gives.
const UnknownDirection = "which way is better is unknown, so lower is assumed; say which with --higher-is-better or --lower-is-better"

// Resolve returns, for each metric, whether it is selected and which direction a flag gives it.
// Names has the printed names, as measure.Names returns them. A --metric that matches nothing is a
// usage error, and so is a metric that both direction flags match. A direction flag that matches
// nothing gets a warning.
func (s Selection) Resolve(names map[measure.Key]string) (choices map[measure.Key]Choice, warnings []string, err error) {
	wanted, higher, lower := compileGlobs(s.Metrics), compileGlobs(s.HigherIsBetter), compileGlobs(s.LowerIsBetter)
	choices = make(map[measure.Key]Choice, len(names))
	var conflicts []string
	for key, name := range names {
		spellings := append(key.Spellings(), name)
		choice := Choice{Selected: wanted.match(spellings) || len(wanted) == 0}
		switch up, down := higher.match(spellings), lower.match(spellings); {
		case up && down:
			conflicts = append(conflicts, name)
		case up:
			choice.Better = measure.Higher
		case down:
			choice.Better = measure.Lower
		}
		choices[key] = choice
	}
	if len(names) == 0 {
		return choices, nil, nil
	}
	if unmatched := wanted.unmatched("--metric", names); len(unmatched) > 0 {
		return nil, nil, usage.Errorf("%s", unmatched[0])
	}
	if len(conflicts) > 0 {
		return nil, nil, usage.Errorf("--higher-is-better and --lower-is-better both match %q; narrow one of them", slices.Min(conflicts))
	}
	return choices, append(higher.unmatched("--higher-is-better", names), lower.unmatched("--lower-is-better", names)...), nil
}

// unmatched returns a message for each glob that has matched no metric.
func (g globs) unmatched(flag string, names map[measure.Key]string) (messages []string) {
	for _, glob := range g {
		if !glob.matched {
			suggestion := suggestMetrics(glob.pattern, slices.Compact(slices.Sorted(maps.Values(names))))
			messages = append(messages, fmt.Sprintf("%s %q matches no metric%s", flag, glob.pattern, suggestion))
		}
	}
	return messages
}

// suggestMetrics returns the end of the message for a glob that matches nothing: the names that
// contain its text, or else a similar name, or else a few of all the names.
func suggestMetrics(pattern string, names []string) string {
	core := strings.ToLower(strings.Trim(pattern, "*"))
	containing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(strings.ToLower(name), core) })
	if len(containing) > 0 {
		return "; a glob must match the whole name, and these names contain it: " + words.Some(containing)
	}
	return cmp.Or(usage.DidYouMean(core, names), "; the results have "+words.Some(names))
}
