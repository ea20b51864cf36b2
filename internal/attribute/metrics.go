package attribute

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// checkSelection refuses a --metric that selects nothing.
func (a *attributor) checkSelection() error {
	names := a.metricNames()
	if idle := unmatched(a.options.Metrics, names); len(idle) > 0 && len(names) > 0 {
		return usage.Errorf("--metric %q matches no metric%s", idle[0], suggestMetrics(idle[0], names))
	}
	return nil
}

// orientSeries settles which way each metric is better.
func (a *attributor) orientSeries() error {
	higher, lower := compileGlobs(a.options.HigherIsBetter), compileGlobs(a.options.LowerIsBetter)
	var unknown complaints
	for _, s := range a.series {
		switch up, down := higher.match(s.name), lower.match(s.name); {
		case up && down:
			return usage.Errorf("--higher-is-better and --lower-is-better both match %q; narrow one of them", s.name)
		case up:
			s.better = results.Higher
		case down:
			s.better = results.Lower
		case s.better == results.Unknown && s.selected:
			unknown.add(s.file, s.name, "which way is better is unknown, so lower is assumed; say which with --higher-is-better or --lower-is-better")
		}
	}
	a.complain(unknown)
	a.warnOfIdleGlobs("--higher-is-better", a.options.HigherIsBetter)
	a.warnOfIdleGlobs("--lower-is-better", a.options.LowerIsBetter)
	return nil
}

func (a *attributor) warnOfIdleGlobs(flag string, patterns []string) {
	if names := a.metricNames(); len(names) > 0 {
		for _, pattern := range unmatched(patterns, names) {
			a.warnf("%s %q matches no metric%s", flag, pattern, suggestMetrics(pattern, names))
		}
	}
}

func (a *attributor) metricNames() (names []string) {
	for _, s := range a.series {
		names = append(names, s.name)
	}
	return names
}

func suggestMetrics(pattern string, names []string) string {
	core := strings.ToLower(strings.Trim(pattern, "*"))
	holding := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(strings.ToLower(name), core) })
	if len(holding) > 0 {
		return "; a glob fits the whole name, and these hold it: " + words.Some(holding)
	}
	return cmp.Or(usage.DidYouMean(core, names), "; the results have "+words.Some(names))
}
